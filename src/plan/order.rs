//! Keeps the entries of an `ordered` site, such as the passes of a pipeline, in spec order.

use super::Operation;
use super::scan::SiteScan;
use super::slot::{Ownership, Slot, SlotAction};
use crate::diagnostic::{Diagnostic, Result};
use crate::template::RuleContext;

/// The entries of one spec in one site. Each list of keys is joined with spaces.
pub struct EntryOrder {
    /// The rule id under which the ledger stores the order.
    pub rule: String,
    pub owner: RuleContext,
    /// The keys that the tree has, in its order.
    pub actual_keys: String,
    /// The same keys in the spec's order.
    pub expected_keys: String,
    /// All keys in the spec's order.
    pub all_keys: String,
    /// The user has reordered the entries, and the spec has not.
    pub is_edited: bool,
    site_id: String,
}

impl EntryOrder {
    /// Returns an order for each spec that has several entries in the site.
    pub fn find_all(site_scan: &SiteScan) -> Vec<Self> {
        let slots = Vec::from_iter(site_scan.slots.iter().filter(|slot| slot.is_expected && site_scan.site.ordered));
        let get_spec_path = |slot: &Slot| slot.owners[0].get_origin().map(|origin| origin.get_path().to_owned());
        let join_keys = |slots: &[&Slot]| Vec::from_iter(slots.iter().map(|slot| &*slot.key)).join(" ");
        let to_order = |slots: &[&Slot]| {
            let mut present_slots =
                Vec::from_iter(slots.iter().copied().filter(|slot| !slot.existing_entries.is_empty()));
            let expected_keys = join_keys(&present_slots);
            present_slots.sort_by_key(|slot| slot.existing_entries[0].lines.start());
            Self {
                rule: format!("{}:order", site_scan.site.get_id()),
                owner: slots[0].owners[0].clone(),
                actual_keys: join_keys(&present_slots),
                expected_keys,
                all_keys: join_keys(slots),
                is_edited: false,
                site_id: site_scan.site.get_id().into(),
            }
        };
        let groups = slots.chunk_by(|previous, next| get_spec_path(previous) == get_spec_path(next));
        groups.filter(|slots| slots.len() > 1).map(to_order).collect()
    }

    pub fn is_mismatched(&self) -> bool {
        self.actual_keys != self.expected_keys
    }

    /// Schedules a sort of `site_scan` if this order belongs to it. Returns a warning, if any.
    pub fn enforce_order(&self, site_scan: &mut SiteScan, operation: Operation) -> Result<Option<Diagnostic>> {
        if site_scan.site.get_id() != self.site_id || !self.is_mismatched() {
            return Ok(None);
        }
        let diagnostic = Diagnostic::new(format!(
            "the entries of `{}` in {} are in a different order than in the spec",
            self.site_id, site_scan.file.path
        ))
        .with_note(format!("the tree: {}\nthe spec: {}", self.actual_keys, self.expected_keys));
        if self.is_edited && !operation.is_forced() {
            return Ok(Some(diagnostic.with_help("your order is kept; `apply --update --force` restores the spec's")));
        }
        if !operation.is_update() {
            return Err(diagnostic.with_help("`apply --update` reorders the entries").into());
        }
        let keys = Vec::from_iter(self.all_keys.split(' ').map(String::from));
        for slot in site_scan.slots.iter_mut().filter(|slot| keys.contains(&slot.key)) {
            if let (SlotAction::Keep(index), Ownership::Generated { .. }) = (&slot.action, &slot.ownership) {
                slot.action = SlotAction::Replace(*index, slot.existing_entries[*index].text.trim_end().into());
            }
        }
        site_scan.orders.push(keys);
        Ok(None)
    }
}
