//! Reads an attribute's record in Attr.td.

use super::{Definition, Records, spellings};
use crate::import::draft::{Draft, KeyGroup, SourceSpan};
use crate::model::Subject;
use crate::spec::{ArgumentType, Severity};
use crate::text::tablegen::{Call, Value};

/// The fields that map to a spec key or are derived from other fields.
const SUPPORTED_FIELDS: [&str; 11] = [
    "AdditionalMembers",
    "Args",
    "Documentation",
    "LangOpts",
    "ParseKind",
    "PragmaAttributeSupport",
    "SemaHandler",
    "SimpleHandler",
    "Spellings",
    "StrictEnumParameters",
    "Subjects",
];

/// A `MutualExclusions` record of Attr.td.
pub struct Exclusion {
    pub members: Vec<String>,
    pub location: SourceSpan,
}

fn collect_names(list: &Value) -> Vec<String> {
    list.as_items().iter().filter_map(Value::as_name).map(String::from).collect()
}

impl Definition<'_> {
    pub fn is_attribute(&self) -> bool {
        self.get_attribute_class().is_some()
    }

    pub fn to_exclusion(&self) -> Option<Exclusion> {
        Some(Exclusion {
            members: collect_names(self.find_class("MutualExclusions")?.iter_values().next()?),
            location: self.get_location(),
        })
    }

    fn get_subject_list(&self, records: &Records) -> Option<Call> {
        records.resolve_instance(self.get_value("Subjects"), |class| class == "SubjectList")
    }

    /// Returns the subjects under their spec names.
    pub fn get_subjects(&self, records: &Records) -> Vec<String> {
        let list = self.get_subject_list(records);
        Subject::records_to_names(
            list.as_ref().and_then(|list| list.iter_values().next()).map_or_else(Vec::new, collect_names),
        )
    }

    /// Returns the targets under their spec names, or `None` if a spec cannot express them.
    pub fn get_targets(&self) -> Option<Vec<String>> {
        fn collect_targets(value: &Value) -> Option<Vec<String>> {
            let collect_all = |values: &mut dyn Iterator<Item = &Value>| {
                Some(values.map(collect_targets).collect::<Option<Vec<_>>>()?.concat())
            };
            match value {
                Value::Text(arch) => Some(vec![arch.clone()]),
                Value::Name(name) => Some(vec![name.strip_prefix("Target")?.trim_end_matches(".Arches").into()]),
                Value::List(items) => collect_all(&mut items.iter()),
                Value::Call(call) if matches!(&*call.class, "TargetArch" | "!listconcat") => {
                    collect_all(&mut call.iter_values())
                }
                _ => None,
            }
        }
        let target = self.find_class("TargetSpecificAttr").and_then(|call| call.iter_values().next());
        target.map_or(Some(Vec::new()), collect_targets)
    }
}

impl Draft {
    /// Fails with the reason if no spec can express the attribute.
    pub fn read_record(&mut self, definition: &Definition, records: &Records) -> Result<(), String> {
        if definition.is_subclass_of(&["TypeAttr"]) {
            return Err("a spec has no such type attribute".into());
        } else if definition.is_subclass_of(&["IgnoredAttr"]) || definition.get_value("Ignored").as_integer() == Some(1)
        {
            return Err("Clang only parses and ignores it".into());
        }
        self.spec.clang = true;
        self.read_spellings(definition, records)?;
        self.read_subjects(definition, records);
        self.spec.targets =
            definition.get_targets().ok_or("its targets are neither a record nor a list of architectures")?;
        for language in definition.get_value("LangOpts").as_items() {
            let get_option_name = || {
                Some(
                    records
                        .resolve_instance(language, |class| class == "LangOpt")?
                        .iter_values()
                        .next()?
                        .as_text()?
                        .into(),
                )
            };
            let name = language.as_name().map(String::from).or_else(get_option_name);
            self.spec.languages.push(name.ok_or("an element of `LangOpts` has no option name")?);
        }
        for argument in definition.get_value("Args").as_items() {
            self.add_argument(argument, records, &definition.get_field_location("Args"))?;
        }
        self.report_unsupported_fields(definition);
        Ok(())
    }

    fn read_spellings(&mut self, definition: &Definition, records: &Records) -> Result<(), String> {
        let (mut forms, mut unsupported) = spellings::list_spellings(definition, records);
        let location = definition.get_field_location("Spellings");
        self.read_pragma_and_keyword(definition, records, &mut forms, &mut unsupported);
        if !matches!(definition.get_value("Spellings"), Value::List(_)) {
            return Err("cannot parse `Spellings` as a list".into());
        } else if forms.is_empty() && !unsupported.is_empty() {
            return Err(
                "all of its spellings use an unsupported syntax, such as a pragma in one of Clang's namespaces".into(),
            );
        }
        let unimported = unsupported
            .iter()
            .map(|spelling| location.to_unimported(format!("the spelling `{spelling}` uses an unsupported syntax")));
        self.unimported.extend(unimported);
        if !forms.is_empty() {
            self.set_spelling_keys(forms);
        }
        Ok(())
    }

    fn read_subjects(&mut self, definition: &Definition, records: &Records) {
        let mut subjects = definition.get_subjects(records);
        if subjects.is_empty() && definition.is_subclass_of(&["StmtAttr"]) {
            subjects.push("Stmt".into());
        } else if subjects.is_empty() && definition.is_subclass_of(&["DeclOrStmtAttr", "InheritableParamOrStmtAttr"]) {
            self.unimported.push(
                self.record_location.to_unimported("the attribute also applies to any statement; the spec does not"),
            );
        }
        let is_error = |list: Call| list.iter_values().any(|value| value.as_name() == Some("ErrorDiag"));
        if definition.get_subject_list(records).map(is_error) == Some(false) && self.spec.spelling.is_some() {
            self.spec.wrong_subject = Severity::Warning;
        }
        self.spec.subjects = Some(subjects).filter(|subject_names| *subject_names != ["Function"]);
    }

    fn report_unsupported_fields(&mut self, definition: &Definition) {
        let has_expressions =
            self.spec.args.iter().any(|argument| matches!(argument.r#type, ArgumentType::Expr | ArgumentType::Type));
        for field in &definition.fields {
            let is_supported = match &*field.name {
                "TemplateDependent" => has_expressions,
                name => SUPPORTED_FIELDS.contains(&name),
            };
            if !is_supported {
                self.unimported
                    .push(field.location.to_unimported(format!("no spec key corresponds to `{}`", field.name)));
            }
        }
        if definition.is_subclass_of(&["DeclOrTypeAttr"]) {
            self.unimported.push(
                self.record_location.to_unimported("the attribute also applies to types, which is not supported"),
            );
        } else if !definition
            .classes
            .iter()
            .any(|call| call.class.contains("Inheritable") || call.class.contains("Stmt"))
        {
            self.unimported.push(
                self.record_location
                    .to_unimported("redeclarations do not inherit this attribute, but will with the spec"),
            );
        }
    }

    /// Declares each excluded pair in one spec only: the first member's, if `is_imported` is true
    /// for both.
    pub fn read_exclusions(&mut self, exclusions: &[Exclusion], is_imported: impl Fn(&str) -> bool) {
        for Exclusion { members, location } in exclusions {
            let Some(self_index) = members.iter().position(|name| *name == self.name) else {
                continue;
            };
            let excluded_members = members.iter().enumerate().filter(|&(index, member)| {
                index > self_index || index < self_index && !self.is_generated && !is_imported(member)
            });
            self.spec.excludes.extend(excluded_members.map(|(_, member)| member.clone()));
            self.track_span(KeyGroup::Excludes, location.clone());
        }
    }
}
