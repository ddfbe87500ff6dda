//! Records what a run generates: in the ledger, and as digests for the commit's trailers.

use super::amendment::format_original_rule;
use super::trailers::{Digest, EntryTrailer, format_spec_name};
use crate::ledger::GeneratedEntries;
use crate::plan::Plan;
use crate::plan::order::EntryOrder;
use crate::plan::slot::{Ownership, Slot};
use crate::template::RuleContext;
use foldhash::HashMap;

impl Plan {
    /// Must be called after the actions of `slots` are final.
    pub(in crate::plan) fn record_generated(&mut self, slots: &[Slot], orders: &[EntryOrder]) {
        let mut digests = HashMap::<&str, Vec<Digest>>::default();
        for slot in slots.iter().filter(|_| !self.operation.is_removal()) {
            let Some(text) = slot.get_generated_text() else {
                continue;
            };
            for owner in &slot.owners {
                let state = get_state(&mut self.generated_entries, owner);
                state.insert(&slot.rule, &slot.key, text.into());
                if let Ownership::Amended(amendment_base) = &slot.ownership
                    && let Some(original) = &amendment_base.original
                {
                    state.insert(&format_original_rule(&slot.rule), &slot.key, original.clone());
                }
                let digest = Digest::from_entry(owner.get_name(), slot, text);
                match slot.has_separate_digest {
                    true => drop(self.trailers.part_digests.insert(digest)),
                    false => digests.entry(owner.get_name()).or_default().push(digest),
                }
            }
        }
        for order in orders {
            get_state(&mut self.generated_entries, &order.owner).insert(&order.rule, "", order.all_keys.clone());
            self.trailers.part_digests.insert(Digest::from_order(&order.rule, &order.all_keys));
        }
        let to_trailer = |context: &RuleContext| EntryTrailer {
            name: context.get_name().into(),
            digest: Digest::combine_digests(digests.remove(context.get_name()).unwrap_or_default()),
            spec_name: format_spec_name(context.get_origin().map_or("", |origin| origin.get_path())),
        };
        let is_recorded = |context: &&RuleContext| {
            self.operation.is_removal() || self.generated_entries.contains_key(context.get_name())
        };
        self.trailers.entries = self.contexts.iter_entries().filter(is_recorded).map(to_trailer).collect();
    }
}

fn get_state<'a>(
    states: &'a mut std::collections::BTreeMap<String, GeneratedEntries>,
    owner: &RuleContext,
) -> &'a mut GeneratedEntries {
    states.entry(owner.get_name().into()).or_insert_with(|| GeneratedEntries {
        spec: owner.get_origin().and_then(|origin| origin.get_real_path()).map(String::from),
        ..GeneratedEntries::default()
    })
}
