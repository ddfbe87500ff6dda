//! Lowers specs to the model.

use crate::model::amendment::Amendment;
use crate::model::attribute;
use crate::model::attribute::ir::PeerKeyword;
use crate::model::common::rejection::{DiagnosticSink, Rejection};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::{Model, Purpose};
use crate::model::entry::Entry;
use crate::model::ir::bitcode;
use crate::model::option::CompilerOption;
use crate::model::pass::Pass;
use crate::model::types::{address_space::AddressSpace, convention::CallingConvention};
use crate::spec;
use crate::spec::Specs;

impl Model {
    /// Also returns the rejections of invalid specs. [`Model::find_conflicts`] reports conflicts.
    pub fn lower_specs(specs: &Specs, facts: TreeFacts, purpose: Purpose) -> (Self, Vec<Rejection>) {
        let (mut entries, mut rejections) = (Vec::new(), Vec::new());
        let clang_specs = specs.iter_attributes().filter(|spec| spec.clang);
        let peer_names: Vec<String> = clang_specs.map(attribute::lower::derive_record_name).collect();
        let keywords = PeerKeyword::collect_from_specs(specs);
        let option_names = Vec::from_iter(specs.iter_options().map(CompilerOption::derive_name));
        let mut lowered_options = Vec::new();
        for (spec, origin) in &specs.entries {
            let sink = &mut DiagnosticSink::new(Some(origin), &mut rejections);
            entries.push(match spec {
                spec::Entry::Attribute(spec) => {
                    let attribute = attribute::lower::lower_attribute(
                        spec,
                        origin,
                        &peer_names,
                        &keywords,
                        &option_names,
                        facts,
                        sink,
                    );
                    attribute.validate_spec(spec, facts, sink);
                    Entry::Attribute(attribute.into())
                }
                // The text that an amendment replaced is available only from git history.
                spec::Entry::Amend(_) if purpose == Purpose::Remove => continue,
                spec::Entry::Amend(spec) => {
                    Entry::Amendment(Amendment::from_spec(spec, origin, &peer_names, facts, sink).into())
                }
                // Specs that share an option may each repeat it.
                spec::Entry::Option(spec) if lowered_options.contains(&spec) => continue,
                spec::Entry::Option(spec) => {
                    lowered_options.push(spec);
                    Entry::Option(CompilerOption::from_spec(spec, origin, sink).into())
                }
                spec::Entry::CallingConvention(spec) => {
                    let convention = CallingConvention::from_spec(spec, origin, facts, sink);
                    convention.attribute.validate_spec(&spec.to_attribute(), facts, sink);
                    Entry::CallingConvention(convention.into())
                }
                spec::Entry::AddressSpace(spec) => {
                    let space = AddressSpace::from_spec(spec, origin, facts, sink);
                    space.attribute.validate_spec(&spec.to_attribute(), facts, sink);
                    Entry::AddressSpace(space.into())
                }
                spec::Entry::Pass(spec, files) => {
                    let attributes = Vec::from_iter(entries.iter().filter_map(Entry::as_attribute));
                    let type_attributes = Vec::from_iter(entries.iter().filter_map(Entry::as_type_attribute));
                    Entry::Pass(Pass::from_spec(spec, files, origin, &attributes, &type_attributes, sink).into())
                }
            });
        }
        let attributes = entries.iter_mut().filter_map(Entry::as_attribute_mut);
        bitcode::assign_next_numbers(
            attributes.filter_map(|attribute| attribute.ir.kind.get_bitcode_number_mut()),
            facts,
        );
        Pass::assign_shared_sources(entries.iter_mut().filter_map(Entry::as_pass_mut));
        let mut model = Self::new(entries, purpose);
        model.assign_hosts(facts);
        model.check_duplicate_names(facts, &mut rejections);
        model.check_duplicate_pass_names(&mut rejections);
        model.check_duplicate_dialect_names(&mut rejections);
        (model, rejections)
    }
}
