//! Attributes that share a spelling, on different targets or in different namespaces.
//!
//! The host is the attribute whose `ParsedAttr::Kind` the others reuse.

use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::attribute::argument::{Argument, Type};
use crate::model::attribute::spelling::{Spelling, SpellingOwner, SpellingSyntax};
use crate::model::common::identifiers::remove_duplicates;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;
use crate::model::entry::Entry;
use crate::model::subject::targets::Targets;

/// Another attribute, in the specs or in the tree, that uses one of the same identifiers.
pub(crate) struct SpellingPeer {
    pub name: String,
    pub spellings: Vec<Spelling>,
    pub targets: Targets,
    pub signature: ParseSignature,
    /// `None` if this attribute cannot be the host.
    pub host: Option<SpellingOwner>,
}

/// The properties of an attribute's arguments that affect how Clang parses them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ParseSignature {
    pub starts_with_identifier: bool,
    pub has_type_argument: bool,
    pub has_string_arguments: bool,
    pub argument_count: usize,
}

impl ParseSignature {
    pub(crate) fn from_arguments(arguments: &[Argument]) -> Self {
        let first_type = arguments.first().map(|argument| &argument.r#type);
        Self {
            starts_with_identifier: matches!(first_type, Some(Type::Identifier | Type::Enum(_))),
            has_type_argument: first_type == Some(&Type::Type),
            has_string_arguments: arguments.iter().any(Argument::is_string),
            argument_count: arguments.len(),
        }
    }

    fn from_record(name: &str, facts: TreeFacts) -> Self {
        let classes = facts.get_listing(RuleId::RecordDetails).get_field_values("arguments", name);
        let first_class = classes.first().map_or("", String::as_str);
        Self {
            starts_with_identifier: first_class.ends_with("Identifier") || first_class.ends_with("Enum"),
            has_type_argument: first_class == "Type",
            has_string_arguments: (classes.iter()).any(|class| class.ends_with("String") || class.ends_with("Enum")),
            argument_count: classes.len(),
        }
    }
}

impl SpellingPeer {
    /// Whether a use could refer to this peer or to the attribute with `spellings`.
    /// Only a distinct namespace disambiguates them.
    pub(crate) fn is_ambiguous_with(&self, spellings: &[Spelling]) -> bool {
        let is_namespaced = |candidates: &[Spelling]| {
            candidates.iter().all(
                |spelling| matches!(&spelling.syntax, SpellingSyntax::Brackets(namespace) if !namespace.is_empty()),
            )
        };
        spellings.iter().any(|spelling| self.spellings.contains(spelling))
            || !is_namespaced(spellings) && !is_namespaced(&self.spellings)
    }
}

impl Model {
    /// Returns the peers in the tree, then those in the specs, each group in TableGen order.
    pub(crate) fn find_spelling_peers(&self, attribute: &Attribute, facts: TreeFacts) -> Vec<SpellingPeer> {
        let records = facts.get_records();
        let identifiers = attribute.list_spelling_names();
        let variants = identifiers.iter().flat_map(|identifier| [identifier.clone(), format!("__{identifier}__")]);
        let mut record_names =
            remove_duplicates(variants.flat_map(|identifier| records.find_keys_by_field("spellings", &identifier)));
        record_names.retain(|name| *name != attribute.name && self.find_attribute(name).is_none());
        record_names.sort();
        let tree_peers = record_names.into_iter().map(|name| {
            let shared_kind = facts.get_listing(RuleId::RecordDetails).get_first_field_value("parse_kind", &name);
            let host =
                SpellingOwner { is_shared_kind: shared_kind.is_some(), kind: shared_kind.unwrap_or(name.clone()) };
            SpellingPeer {
                spellings: Spelling::list_from_record(&name, facts),
                targets: Targets::from_record(&name, facts),
                signature: ParseSignature::from_record(&name, facts),
                host: (!facts.has_trait(&name, &["SemaHandler"])).then_some(host),
                name,
            }
        });
        let spec_peers = identifiers.iter().flat_map(|identifier| self.iter_attributes_with_spelling(identifier));
        let mut spec_peers = Vec::from_iter(spec_peers.filter(|peer| peer.clang && peer.name != attribute.name));
        spec_peers.sort_by_key(|peer| &peer.name);
        spec_peers.dedup_by_key(|peer| *peer as *const Attribute);
        let spec_peers = spec_peers.into_iter().map(|peer| SpellingPeer {
            name: peer.name.clone(),
            spellings: peer.list_spellings(),
            targets: peer.targets.clone(),
            signature: ParseSignature::from_arguments(&peer.args),
            host: (peer.name < attribute.name)
                .then(|| SpellingOwner { kind: peer.name.clone(), is_shared_kind: false }),
        });
        tree_peers.chain(spec_peers).collect()
    }

    /// The exclusions of `attribute`. If it has a host, Clang does not check it automatically,
    /// so the result also includes the attributes that exclude it.
    pub fn list_effective_exclusions<'a>(&'a self, attribute: &'a Attribute) -> Vec<&'a str> {
        let excluding_peers = self.iter_attributes().filter(|_| attribute.spelling_owner.is_some());
        let excluding_peers = excluding_peers.filter(|peer| peer.excludes.contains(&attribute.name));
        remove_duplicates(attribute.list_exclusions().into_iter().chain(excluding_peers.map(|peer| &*peer.name)))
    }

    pub(crate) fn assign_hosts(&mut self, facts: TreeFacts) {
        let find_host = |attribute: &Attribute| {
            if !attribute.is_spelled() || attribute.targets.is_unrestricted() {
                return None;
            }
            let (spellings, peers) = (attribute.list_spellings(), self.find_spelling_peers(attribute, facts));
            let mut ambiguous_peers = peers.into_iter().filter(|peer| peer.is_ambiguous_with(&spellings));
            ambiguous_peers.find_map(|peer| peer.host)
        };
        let hosts: Vec<_> = self.iter_attributes().map(find_host).collect();
        for (attribute, host) in self.entries.iter_mut().filter_map(Entry::as_attribute_mut).zip(hosts) {
            attribute.spelling_owner = host;
        }
    }
}
