//! The static types that the checker infers for template values.

use super::Origin;
use crate::rules::{EntryKind, Fact};
use crate::template::view;
use minijinja::machinery::ast;
use schemars::{JsonSchema, schema_for};
use serde_json::Value as Json;
use std::{collections::BTreeMap, rc::Rc};
use strum::VariantArray;

pub type Bindings<'r> = BTreeMap<&'r str, Type<'r>>;

#[derive(Clone, Default)]
pub enum Type<'r> {
    #[default]
    Unknown,
    /// A string, a number or a boolean.
    Scalar,
    /// A string from a fixed set of variants.
    Enum(Rc<[String]>),
    List(Rc<Type<'r>>),
    Record(Rc<BTreeMap<String, Type<'r>>>),
    /// The context of a spec entry or of the run, including the `[let]` values.
    Context(EntryKind),
    Tree,
    Listing(&'r Fact),
    Snippet(&'r str, Option<EntryKind>),
    Macro(Rc<Macro<'r>>),
}

pub struct Macro<'r> {
    pub definition: &'r ast::Macro<'r>,
    pub origin: Origin<'r>,
    /// The variables captured at the definition.
    pub closure: Bindings<'r>,
}

impl<'r> Type<'r> {
    pub fn from_item_type(item_type: Self) -> Self {
        Self::List(item_type.into())
    }

    pub fn from_fields<'k>(fields: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        let fields = fields.into_iter().map(|(name, field_type)| (name.into(), field_type));
        Self::Record(Rc::new(fields.collect()))
    }

    pub fn get_item_type(&self) -> Self {
        match self {
            Self::List(item_type) => (**item_type).clone(),
            Self::Listing(_) => Self::Scalar,
            _ => Self::Unknown,
        }
    }

    /// Returns the type of a value that has either type `self` or type `other`.
    pub fn unify_with(self, other: Self) -> Self {
        match (&self, &other) {
            _ if self.compute_fingerprint() == other.compute_fingerprint() => self,
            (Self::List(item_type), Self::List(_)) if matches!(**item_type, Self::Unknown) => other,
            (Self::List(_), Self::List(item_type)) if matches!(**item_type, Self::Unknown) => self,
            _ => Self::Unknown,
        }
    }

    /// Returns a string that is equal for equal types.
    pub fn compute_fingerprint(&self) -> String {
        match self {
            Self::Unknown => "?".into(),
            Self::Scalar => "plain".into(),
            Self::Enum(variants) => variants.join("|"),
            Self::List(item_type) => format!("[{}]", item_type.compute_fingerprint()),
            Self::Record(fields) => format!("{:?}", fields.keys()),
            Self::Context(entry_kind) => format!("{entry_kind:?}"),
            Self::Tree => "tree".into(),
            Self::Listing(fact) => format!("tree.{}", fact.id),
            Self::Snippet(name, entry_kind) => format!("{name}({entry_kind:?})"),
            Self::Macro(macro_type) => format!("{:p}", macro_type.definition),
        }
    }

    /// Returns the fields that are visible to a rule for `entry_kind`.
    pub fn list_view_fields(entry_kind: EntryKind) -> BTreeMap<String, Self> {
        match entry_kind {
            EntryKind::Attribute | EntryKind::Audit => Self::list_struct_fields::<view::Attribute>(),
            EntryKind::Amend => Self::list_struct_fields::<view::Amendment>(),
            EntryKind::Option => Self::list_struct_fields::<view::CompilerOption>(),
            EntryKind::CallingConvention => Self::list_struct_fields::<view::CallingConvention>(),
            EntryKind::AddressSpace => Self::list_struct_fields::<view::AddressSpace>(),
            EntryKind::TypeAttribute => Self::list_struct_fields::<view::TypeAttribute>(),
            EntryKind::Pass => Self::list_struct_fields::<view::Pass>(),
            EntryKind::Run => {
                let entries = EntryKind::VARIANTS.iter().filter_map(|&list_kind| {
                    Some((list_kind.get_list_name()?.into(), Self::from_item_type(Self::Context(list_kind))))
                });
                Self::list_struct_fields::<view::Run>().into_iter().chain(entries).collect()
            }
        }
    }

    fn list_struct_fields<T: JsonSchema>() -> BTreeMap<String, Self> {
        let schema = schema_for!(T).to_value();
        Self::parse_properties(&schema, &schema)
    }

    fn parse_properties(schema: &Json, root: &Json) -> BTreeMap<String, Self> {
        let fields = schema["properties"].as_object().into_iter().flatten();
        (fields.map(|(name, field_schema)| (name.clone(), Self::from_schema(field_schema, root)))).collect()
    }

    fn from_schema(schema: &Json, root: &Json) -> Self {
        if let Some(target) = schema["$ref"].as_str().and_then(|path| root.pointer(&path[1..])) {
            return Self::from_schema(target, root);
        }
        let iter_array = |key: &str| schema[key].as_array().into_iter().flatten();
        let alternatives = iter_array("anyOf").chain(iter_array("oneOf"));
        let alternatives = alternatives.filter(|alternative| alternative["type"] != "null");
        let mut alternatives: Vec<Self> =
            alternatives.map(|alternative| Self::from_schema(alternative, root)).collect();
        let direct_variants = iter_array("enum").chain([&schema["const"]]).flat_map(Json::as_str);
        let mut variants: Vec<String> = direct_variants.map(String::from).collect();
        for alternative in &alternatives {
            if let Self::Enum(nested_variants) = alternative {
                variants.extend(nested_variants.iter().cloned());
            }
        }
        match () {
            _ if !variants.is_empty() => Self::Enum(variants.into()),
            _ if alternatives.len() == 1 => alternatives.remove(0),
            _ if schema["properties"].is_object() => Self::Record(Self::parse_properties(schema, root).into()),
            _ if schema["items"].is_object() => Self::from_item_type(Self::from_schema(&schema["items"], root)),
            _ => Self::Scalar,
        }
    }
}
