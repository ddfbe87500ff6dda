//! Typed queries for the facts that the model needs from a tree.

use crate::facts::{Facts, Listing, RuleId};
use crate::markup::Markup;
use std::sync::LazyLock;

/// Without a tree, every listing is empty.
#[derive(Clone, Copy, Default)]
pub struct TreeFacts<'a>(Option<&'a dyn Facts>);

impl<'a> TreeFacts<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self(Some(facts))
    }

    /// Whether a tree is present and its listing `id` does not contain `key`.
    pub(crate) fn is_missing(self, id: RuleId, key: &str) -> bool {
        self.0.is_some_and(|facts| !facts.get_listing(id).has_key(key))
    }

    pub fn has_tree(self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn get_listing(self, id: RuleId) -> &'a Listing {
        static EMPTY: LazyLock<Listing> = LazyLock::new(Listing::default);
        self.0.map_or(&EMPTY, |facts| facts.get_listing(id))
    }

    pub(crate) fn has_fact(self, id: RuleId) -> bool {
        !self.get_listing(id).is_empty()
    }

    /// Every record that Clang's Attr.td defines or includes.
    pub(crate) fn get_records(self) -> &'a Listing {
        self.get_listing(RuleId::Records)
    }

    /// The names of the records that are attributes.
    pub(crate) fn list_clang_attributes(self) -> Vec<String> {
        self.get_records().find_keys_by_field("is_attribute", "Attr")
    }

    /// The attribute records whose name equals `query` ignoring case.
    pub(crate) fn find_attributes_ignoring_case(self, query: &str) -> impl Iterator<Item = String> {
        let matching_names = (self.get_records().iter_keys()).filter(|name| name.eq_ignore_ascii_case(query));
        matching_names.filter(move |name| self.is_attribute(name)).map(String::from)
    }

    pub(crate) fn is_attribute(self, name: &str) -> bool {
        self.get_records().get_first_field_value("is_attribute", name).is_some()
    }

    /// Whether the subject `name` matches only a subset of a declaration class.
    pub(crate) fn is_subset(self, name: &str) -> bool {
        self.get_listing(RuleId::RecordDetails).get_first_field_value("is_subset", name).is_some()
    }

    /// Whether Clang only parses the attribute `name`, or attaches it to a type or a statement.
    pub(crate) fn is_never_on_a_declaration(self, name: &str) -> bool {
        self.has_trait(name, &["ASTNode", "Ignored", "TypeAttr", "StmtAttr"])
            || (self.get_records().get_entry_text(name)).is_some_and(|text| text.contains(": IgnoredAttr"))
    }

    /// Whether Attr.td declares the attributes `name` and `other_name` mutually exclusive.
    pub(crate) fn are_mutually_exclusive(self, name: &str, other_name: &str) -> bool {
        let exclusions = self.get_listing(RuleId::ClangExclusion);
        let contains_other = |key: &String| key.split(',').any(|member| member == other_name);
        name != other_name && exclusions.find_keys_by_field("members", name).iter().any(contains_other)
    }

    /// Whether the record `name` sets any of `trait_names` to a non-default value.
    pub(crate) fn has_trait(self, name: &str, trait_names: &[&str]) -> bool {
        let traits = self.get_records().get_field_values("traits", name);
        traits.iter().any(|trait_name| trait_names.contains(&&**trait_name))
    }

    /// Whether Attr.td's classes declare `field`.
    pub(crate) fn has_feature(self, field: &str) -> bool {
        self.get_listing(RuleId::Features).has_key(field)
    }

    /// LLVM's attributes that are keywords.
    pub(crate) fn get_ir_kinds(self) -> &'a Listing {
        self.get_listing(RuleId::IrRecord)
    }

    /// The markup language of Clang's attribute reference.
    pub fn get_docs_markup(self) -> Markup {
        match self.has_fact(RuleId::MarkdownDocs) {
            true => Markup::Markdown,
            false => Markup::Rst,
        }
    }
}
