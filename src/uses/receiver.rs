//! Distinguishes a member of an attribute class, such as `getName()`, from those of other classes.

use crate::text::{Pattern, get_identifier_before};
use memchr::memmem;

/// Whether the `->`, `.` or `::` at `offset` in the masked C++ `code` has a receiver of `class`.
pub fn has_receiver_class(code: &[u8], offset: usize, class: &str) -> bool {
    let contains_class = |text: &[u8]| memmem::find(text, class.as_bytes()).is_some();
    let prefix = code[..offset].trim_ascii_end();
    let identifier = get_identifier_before(prefix, prefix.len());
    if identifier.is_empty() {
        // The result of a call, as in `D->getAttr<NameAttr>()`.
        return (prefix.rsplit(|byte| b";{}".contains(byte)).next()).is_some_and(contains_class);
    }
    let variable = String::from_utf8_lossy(identifier);
    let declaration_pattern =
        Pattern::from(format!(r"\b(?:auto|[A-Z]\w*)\b(?:[\s*&>]|const\b)+{variable}\b\s*(?:[=:(][^;{{]*|[,);])"));
    let nearest_declaration = declaration_pattern.get_regex().find_iter(prefix).last();
    contains_class(identifier) || nearest_declaration.is_some_and(|declaration| contains_class(declaration.as_bytes()))
}
