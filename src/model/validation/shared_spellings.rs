//! Checks that Clang can distinguish the attributes that share a spelling.

use crate::facts::RuleId;
use crate::model::analysis::shared_spellings::{ParseSignature, SpellingPeer};
use crate::model::attribute::Attribute;
use crate::model::attribute::lower::get_spelling_key;
use crate::model::attribute::spelling::Spelling;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;

impl Model {
    pub(super) fn check_shared_spellings(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let (spellings, identifiers, mut has_seen_host) =
            (attribute.list_spellings(), attribute.list_spelling_names(), false);
        for peer in self.find_spelling_peers(attribute, facts) {
            let is_shared = |identifier: &String| {
                peer.spellings.iter().any(|spelling| spelling.name.trim_matches('_') == identifier.trim_matches('_'))
            };
            let index = identifiers.iter().position(is_shared).unwrap_or(0);
            let key = match index < attribute.spellings.len() {
                true => get_spelling_key(index),
                false => "forms".into(),
            };
            let (identifier, peer_name) = (&identifiers[index], &peer.name);
            let is_ambiguous = peer.is_ambiguous_with(&spellings);
            if is_ambiguous && !attribute.targets.is_disjoint(&peer.targets, facts) {
                let message = match self.find_attribute(peer_name) {
                    Some(_) => format!("the specs use the spelling `{identifier}` more than once"),
                    None => format!("the spelling `{identifier}` belongs to Clang's attribute {peer_name}"),
                };
                let help = match peer.targets.list_architectures(facts) {
                    Some(_) => {
                        "set `targets` to targets that the other attribute lacks, or choose another spelling; use [[amend]] to add targets to the other attribute"
                    }
                    None => {
                        "choose another spelling, or a `namespace` with `syntax = []`; use [[amend]] to change the other attribute"
                    }
                };
                return sink.reject(SpellingIsFree, &key, message, help);
            }
            let is_host = is_ambiguous && peer.host.is_some() && !has_seen_host;
            has_seen_host |= is_host;
            if let Some((reason, help)) = attribute.find_sharing_error(&peer, facts).filter(|_| is_host) {
                let message = format!("`{identifier}` is also the spelling of {peer_name}, {reason}");
                return sink.reject(SpellingCanBeShared, &key, message, &help);
            }
            let is_distinguishable = facts.has_fact(RuleId::ParserSeesScopes)
                && (!is_ambiguous || attribute.spelling_owner.as_ref().is_some_and(|host| host.is_shared_kind));
            if !is_distinguishable
                && ParseSignature::from_arguments(&attribute.args).is_incompatible_with(peer.signature, facts)
            {
                let message = format!(
                    "this tree would parse the arguments of `{identifier}` as those of {peer_name}, or the reverse"
                );
                let help = "use the same argument types, or choose another spelling";
                return sink.reject(NamesakesParseAlike, "args", message, help);
            }
        }
    }
}

impl Attribute {
    /// Returns `(reason, help)` if this attribute cannot reuse the parsed kind of `host_peer`.
    fn find_sharing_error(&self, host_peer: &SpellingPeer, facts: TreeFacts) -> Option<(String, String)> {
        let missing_spelling =
            self.list_spellings().into_iter().find(|spelling| !host_peer.spellings.contains(spelling));
        if let Some(spelling) = missing_spelling {
            let host_spellings: Vec<_> = host_peer.spellings.iter().map(Spelling::to_string).collect();
            let help =
                format!("restrict `syntax` to {}; `gcc` is `__attribute__` and `[[gnu::]]`", host_spellings.join(", "));
            Some((format!("which cannot be written as `{spelling}`"), help))
        } else if !self.languages.is_empty()
            || self.is_on_statements()
            || self.subjects.iter().any(|subject| subject.custom_label.is_some() || facts.is_subset(&subject.name))
        {
            let help = "remove `languages`, and use `subjects` such as Function or Var; `code.check` can narrow them";
            Some(("so Clang checks only its targets and whole classes of declaration".into(), help.into()))
        } else if self.name < host_peer.name && facts.has_tree() && !facts.has_fact(RuleId::HasAttributeIsJoined) {
            let help = format!("choose a `name` that sorts after {}", host_peer.name);
            Some(("which this tree's `__has_attribute` would no longer find".into(), help))
        } else {
            None
        }
    }
}

impl ParseSignature {
    /// Whether a parser that dispatches on the identifier alone would misparse either attribute.
    fn is_incompatible_with(self, other: Self, facts: TreeFacts) -> bool {
        let both_take_one_string =
            [self, other].iter().all(|signature| signature.has_string_arguments && signature.argument_count == 1);
        let strings_differ = (self.has_string_arguments || other.has_string_arguments) && !both_take_one_string;
        self.argument_count > 0
            && (self.starts_with_identifier && !other.starts_with_identifier
                || self.has_type_argument != other.has_type_argument
                || strings_differ && facts.has_fact(RuleId::StringsAreParsedApart))
    }
}
