//! Checks individually valid specs for conflicts with each other or with the tree.

use crate::diagnostic::suggest_similar_name;
use crate::facts::RuleId;
use crate::model::attribute::Attribute;
use crate::model::common::identifiers::remove_duplicates;
use crate::model::common::rejection::{DiagnosticSink, Rejection, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::Model;
use crate::model::ir::IrKind;
use crate::model::subject::Subject;
use std::collections::{HashMap, HashSet};

impl Model {
    pub(crate) fn check_duplicate_names(&self, facts: TreeFacts, rejections: &mut Vec<Rejection>) {
        let (mut seen_names, mut slugs, mut ir_names) = (HashSet::new(), HashMap::new(), HashMap::new());
        for attribute in self.iter_attributes() {
            // Test file names are derived from the slug.
            let slug = attribute.get_slug();
            if let Some(other_name) =
                slugs.insert(slug.clone(), &attribute.name).filter(|other_name| **other_name != attribute.name)
            {
                let message = format!("{other_name} and {} would both have tests named `attr-{slug}`", attribute.name);
                let sink = &mut DiagnosticSink::new(attribute.origin.as_ref(), rejections);
                sink.reject(GivenTwice, "name", message, "give one of them another `name`");
            }
            let mut keyed_names = vec![("name", attribute.name.clone())];
            let diagnostics = attribute.list_diagnostics(self, facts).into_iter();
            keyed_names.extend(diagnostics.map(|diagnostic| ("diagnostic", diagnostic.name)));
            keyed_names.extend(attribute.table.iter().map(|table| ("table", table.clone())));
            keyed_names.retain(|keyed_name| !seen_names.insert(keyed_name.clone()));
            let ir_keys = match attribute.ir.kind {
                IrKind::Existing(_) | IrKind::None => Vec::new(),
                IrKind::String => attribute.list_string_keys(),
                _ => vec![attribute.ir.name.clone()],
            };
            for key in ir_keys {
                // An IR keyword is global across all targets.
                let is_disjoint = |other: &&Attribute| {
                    [attribute, other].iter().all(|candidate| candidate.ir.kind.get_bitcode_number().is_none())
                        && attribute.targets.is_disjoint(&other.targets, facts)
                };
                let owners: &mut Vec<_> = ir_names.entry(key.clone()).or_default();
                keyed_names.extend((!owners.iter().all(is_disjoint)).then_some(("ir.name", key)));
                owners.push(attribute);
            }
            if let Some((key, name)) = keyed_names.first() {
                let message = format!("the specs use the {key} `{name}` more than once");
                let sink = &mut DiagnosticSink::new(attribute.origin.as_ref(), rejections);
                sink.reject(GivenTwice, key, message, "use a unique value for each attribute");
            }
        }
    }

    /// Returns help text if `name` is not a Clang attribute in the model or the tree.
    pub(super) fn get_unknown_attribute_help(&self, name: &str, facts: TreeFacts) -> Option<String> {
        let is_peer = self.find_attribute(name).is_some_and(|peer| peer.clang);
        if is_peer || !facts.has_tree() || facts.is_attribute(name) {
            return None;
        }
        let peers = self.iter_attributes().filter(|peer| peer.clang);
        let candidates = (peers.map(|peer| peer.name.clone())).chain(facts.list_clang_attributes());
        Some(suggest_similar_name(name, candidates).unwrap_or("use the attribute's record name from Attr.td".into()))
    }

    /// The specs take precedence over exclusions that an earlier spec version generated.
    fn are_mutually_exclusive(&self, first_name: &str, second_name: &str, facts: TreeFacts) -> bool {
        let has_exclusion =
            |name, excluded_name| Some(self.find_attribute(name)?.list_exclusions().contains(&excluded_name));
        match (has_exclusion(first_name, second_name), has_exclusion(second_name, first_name)) {
            (None, None) => facts.are_mutually_exclusive(first_name, second_name),
            (forward, reverse) => forward == Some(true) || reverse == Some(true),
        }
    }

    pub(super) fn check_references(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        for (key, referenced_names) in attribute.list_references() {
            for referenced_name in referenced_names.iter().filter(|_| !self.is_removal()) {
                if let Some(help) = self.get_unknown_attribute_help(referenced_name, facts) {
                    let message = format!("Clang has no attribute with the name `{referenced_name}`");
                    sink.reject(OtherIsKnown, key, message, &help);
                }
            }
        }
        if let IrKind::Existing(record) = &attribute.ir.kind
            && let Some(peer) = self.find_attribute(record).filter(|peer| !peer.clang)
            && let Some(missing_property) = (attribute.list_ir_properties().into_iter())
                .find(|property| !peer.list_ir_properties().contains(property))
        {
            let message = format!(
                "`{}` is set at an IR position where {record} is invalid: it lacks the property {missing_property}",
                attribute.ir.name
            );
            sink.reject(ExistingIsSound, "ir.name", message, "check the `subjects` and `ir.on` of both");
        }
        for needed_name in attribute.get_needed_attributes() {
            if facts.is_never_on_a_declaration(needed_name)
                || self.are_mutually_exclusive(&attribute.name, needed_name, facts)
            {
                let message = format!(
                    "`{}` needs `{needed_name}`, which can never be present on the same declaration",
                    attribute.name
                );
                sink.reject(NeededCanStandBeside, "needs", message, "remove it from `needs`");
            }
        }
        for excluded_name in attribute
            .excludes
            .iter()
            .filter(|excluded_name| facts.is_never_on_a_declaration(excluded_name))
            .filter(|excluded_name| !attribute.is_on_statements() || !facts.has_trait(excluded_name, &["StmtAttr"]))
        {
            let message = format!("Clang never attaches `{excluded_name}` to a declaration, so it cannot be excluded");
            sink.reject(ExcludedHasAClass, "excludes", message, "remove it from `excludes`");
        }
        let dependencies = remove_duplicates(
            attribute
                .list_attached_attributes()
                .into_iter()
                .chain(attribute.get_needed_attributes().iter().map(String::as_str)),
        );
        for (index, first_name) in dependencies.iter().enumerate() {
            for second_name in dependencies[index + 1..]
                .iter()
                .filter(|second_name| self.are_mutually_exclusive(first_name, second_name, facts))
            {
                let message = format!(
                    "`{}` is combined with `{first_name}` and `{second_name}`, which exclude each other",
                    attribute.name
                );
                let key = if attribute.get_implied_attributes().is_empty() { "needs" } else { "implies" };
                sink.reject(CompanionsAgree, key, message, "remove one from `implies` or `needs`");
            }
        }
        for implied_name in attribute.get_implied_attributes() {
            if self.are_mutually_exclusive(&attribute.name, implied_name, facts) {
                let message = format!("`{}` both implies and excludes `{implied_name}`", attribute.name);
                sink.reject(ImpliedAndExcluded, "implies", message, "remove it from `implies` or `excludes`");
            }
            let peer = self.find_attribute(implied_name);
            if !peer.map_or_else(|| is_default_constructible(implied_name, facts), |peer| peer.args.is_empty()) {
                let message = format!(
                    "`{implied_name}` cannot be implied: it takes arguments, or is not a simple declaration attribute"
                );
                let help = "use handler = \"explicit\", and create the attribute in the handler";
                sink.reject(ImpliedTakesNoArguments, "implies", message, help);
            }
            let mut missing_names = peer.map(Attribute::list_attached_attributes).unwrap_or_default();
            missing_names
                .retain(|name| *name != attribute.name && !attribute.list_attached_attributes().contains(name));
            if !missing_names.is_empty() {
                let message = format!(
                    "an implied attribute skips its handler, so `{implied_name}` would not add {}",
                    missing_names.join(" and ")
                );
                let help = "add the missing attributes to `implies`";
                sink.reject(ImpliedHasAHandler, "implies", message, help);
            }
        }
    }

    /// Skips a record that an earlier run may have generated; the plan determines its ownership.
    pub(super) fn check_record_name(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let (name, existing_spellings) = (&attribute.name, &attribute.existing_definition.spellings);
        if !attribute.existing_definition.has_record {
            return;
        }
        let has_generated_docs = facts.get_records().get_field_values("docs", name) == [format!("{name}Docs")];
        let has_different_spelling = !existing_spellings.is_empty()
            && !existing_spellings.iter().any(|spelling| attribute.spellings.contains(spelling));
        if !facts.is_attribute(name)
            || !facts.get_listing(RuleId::ClangRecord).has_key(name)
            || has_different_spelling && !has_generated_docs
        {
            let spelling_suffix = existing_spellings.first().map(|spelling| format!(", spelled `{spelling}`"));
            let spelling_suffix = spelling_suffix.unwrap_or_default();
            let message = format!("conflict: Clang already has the record {name}{spelling_suffix}");
            sink.reject(RecordIsFree, "name", message, "choose another `name`");
        }
    }

    pub(super) fn check_spelling_conflicts(&self, attribute: &Attribute, facts: TreeFacts, sink: &mut DiagnosticSink) {
        let find_other_owner = |field, value: &str| {
            let mut owners = facts.get_records().find_keys_by_field(field, value).into_iter();
            owners.find(|owner| *owner != attribute.name)
        };
        if !self.is_removal() {
            self.check_shared_spellings(attribute, facts, sink);
        }
        let docs_record = format!("{}Docs", attribute.name);
        if self.find_attribute(&docs_record).is_some() || find_other_owner("docs", &docs_record).is_some() {
            let message = format!("another attribute uses the record {docs_record}");
            sink.reject(DocsRecordIsFree, "name", message, "choose another `name`");
        }
        if facts.has_tree() && !Subject::can_format_diagnostic(&attribute.subjects, facts) {
            let message = format!(
                "this tree cannot generate the wrong-subject diagnostic for an attribute that applies to {}",
                attribute.list_subject_names().join(" and ")
            );
            let help = "use other `subjects`";
            sink.reject(SubjectCanBeNamed, "subjects", message, help);
        }
        for subject in &attribute.subjects {
            if let Some(reason) = subject.find_unsupported_reason(facts) {
                let message = format!("`{}` {reason}", subject.name);
                sink.reject(SubjectIsComplete, "subjects", message, "use other `subjects`");
            }
        }
    }
}

/// Whether the tree's attribute `name` can be created without arguments.
fn is_default_constructible(name: &str, facts: TreeFacts) -> bool {
    // Without AttributeCommonInfo, an attribute with several spellings needs a spelling index.
    let count_spellings = || remove_duplicates(facts.get_records().get_field_values("spellings", name)).len();
    !facts.has_trait(name, &["Args"])
        && !facts.is_never_on_a_declaration(name)
        && (count_spellings() <= 1 || facts.has_fact(RuleId::CommonInfo))
}

impl Model {
    pub(crate) fn check_duplicate_pass_names(&self, rejections: &mut Vec<Rejection>) {
        let to_lowercase = |name: &String| name.to_lowercase();
        let mut seen_names: HashSet<_> =
            self.iter_attributes().map(|attribute| to_lowercase(&attribute.name)).collect();
        for pass in self.iter_passes().filter(|pass| !seen_names.insert(to_lowercase(&pass.name))) {
            let message = format!("the specs use the name `{}` more than once", pass.name);
            let sink = &mut DiagnosticSink::new(Some(&pass.origin), rejections);
            sink.reject(GivenTwice, "name", message, "use a unique `name` for each pass");
        }
    }
}
