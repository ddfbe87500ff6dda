//! Detects a declaration in the tree that would shadow an attribute's class in a generated entry.

use super::slot::Slot;
use crate::diagnostic::{Diagnostic, Result};
use crate::rules::Site;
use crate::text::{Extent, Language, ListPattern, Pattern};
use crate::tree::File;

/// Searches the top level of `file`, and each block that encloses the entry of `slot`.
pub fn check_class_shadowing(site: &Site, file: &File, slot: &Slot) -> Result<()> {
    let (owner, source) = (&slot.owners[0], &file.source);
    let class_name = format!("{}Attr", owner.get_name());
    let is_new_use = slot.language == Language::Cpp
        && slot.existing_entries.is_empty()
        && slot.expected_text.as_ref().is_some_and(|text| text.contains(&class_name));
    // A substring search is cheaper than the regex, and rules out most files.
    if !is_new_use || !source.contains_text(owner.get_name()) || !source.contains_text(&class_name) {
        return Ok(());
    }
    let declaration_regex = format!(
        r"(?:\b(?:bool|void|auto|unsigned|int|struct|class|using|[A-Z]\w*)\s+|[\w>]\s*[*&]+\s*)(?<key>{class_name})\s*[=;({{]"
    );
    let head = Pattern::from(declaration_regex);
    let scope_steps = &site.list.scope;
    let shadowing_entry = (0..=scope_steps.len()).find_map(|depth| {
        let list_pattern = ListPattern {
            scope: &scope_steps[..depth],
            head: &head,
            extent: Extent::Match,
            required_pattern: None,
            includes_nested: false,
            is_raw: false,
        };
        source.parse_list(list_pattern).ok()?.entries.into_iter().next()
    });
    let Some(entry) = shadowing_entry else {
        return Ok(());
    };
    let (path, line) = (&file.path, source.get_line_number(entry.span.start));
    let diagnostic = Diagnostic::new(format!("{path}:{line} already uses the name `{class_name}`"));
    let location = owner.get_origin().map(|origin| origin.locate_key("name"));
    Err(diagnostic.with_location(location).with_help("choose another `name`").into())
}
