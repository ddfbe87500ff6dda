//! A named address space.

use super::lower_type_attribute;
use crate::model::attribute::Attribute;
use crate::model::common::identifiers::is_valid_name;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::tree_facts::TreeFacts;
use crate::model::subject::targets::Targets;
use crate::output::format_table;
use crate::rules::PROJECT;
use crate::spec::{self, Origin};

/// Clang's qualifiers have 23 bits for an address space, and the languages take the first values.
const MAX_NUMBER: u32 = 8_000_000;
/// Mach-O limits the name of a segment or section to this length.
const MAX_MACH_O_NAME_LENGTH: usize = 16;

pub struct AddressSpace {
    pub attribute: Attribute,
    pub targets: Targets,
    pub number: u32,
    pub converts_to_default: bool,
    pub section: Option<String>,
}

impl AddressSpace {
    pub(crate) fn from_spec(
        spec: &spec::AddressSpace,
        origin: &Origin,
        facts: TreeFacts,
        sink: &mut DiagnosticSink,
    ) -> Self {
        if !(1..=MAX_NUMBER).contains(&spec.number) {
            let message = format!("a named address space cannot have the number {}", spec.number);
            let help = format!("use a number from 1 to {MAX_NUMBER}; 0 is the default address space");
            sink.reject(NumberFits, "number", message, &help);
        }
        let is_section_name = |name: &&String| is_valid_name(name, |_| true, ".$,-");
        if let Some(section) = spec.section.as_ref().filter(|name| !is_section_name(name)) {
            let help = "use letters, digits, `_`, `.`, `$` and `-`, or `SEGMENT,SECTION` for Mach-O";
            sink.reject(SectionIsValid, "section", format!("`{section}` cannot be a section name"), help);
        }
        let space = Self {
            attribute: lower_type_attribute(&spec.to_attribute(), origin, facts, sink),
            targets: Targets::from_spec(&spec.targets, facts, sink),
            number: spec.number,
            converts_to_default: spec.converts_to_default,
            section: spec.section.clone(),
        };
        if let Some(architecture) = space.find_conflicting_architecture(facts) {
            let message = format!("{architecture} gives the address space {} a meaning of its own", spec.number);
            let help = "choose another `number`; those from 24 to 100 are free on every upstream target";
            sink.reject(AddressSpaceIsNotTheTargets, "number", message, help);
        }
        space
    }

    fn find_conflicting_architecture(&self, facts: TreeFacts) -> Option<&'static String> {
        // Clang applies a conversion or a section to the number on every target.
        let is_confined = facts.has_tree() && !self.converts_to_default && self.section.is_none();
        let own_architectures = self.targets.list_architectures(facts).filter(|_| is_confined);
        let ranges = PROJECT.address_spaces.iter().filter(|range| (range.first..=range.last).contains(&self.number));
        let mut architectures = ranges.flat_map(|range| &range.arches);
        architectures.find(|architecture| own_architectures.as_ref().is_none_or(|own| own.contains(architecture)))
    }

    /// Mach-O needs a segment. Unless `section` has one, `.name` becomes `__DATA,__name`.
    pub fn get_mach_o_section(&self) -> Option<String> {
        let section = self.section.as_ref()?;
        let name = format!("__{}", section.trim_start_matches(['.', '_']));
        Some(if section.contains(',') { section.clone() } else { format!("__DATA,{name:.MAX_MACH_O_NAME_LENGTH$}") })
    }

    pub(crate) fn format_usage(&self) -> String {
        let mut rows = self.attribute.list_spelling_rows();
        rows.push(("In the IR", format!("ptr addrspace({})", self.number)));
        rows.extend(self.section.clone().map(|section| ("Its globals go to", section)));
        let query =
            format!("is{}(V)  // or V->getType()->getPointerAddressSpace() == {}", self.attribute.name, self.number);
        rows.push(("Query in a pass", query));
        format_table(self.attribute.get_title(), &rows)
    }
}
