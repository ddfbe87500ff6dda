//! Reads the entries that llvm-attr generated. User edits to them are detected later, by
//! comparing each entry with the text that the spec would generate.

mod arguments;
mod edits;
mod evidence;
mod preservation;

pub use evidence::GenerationEvidence;

use super::Reader;
use super::draft::{Draft, SourceSpan};
use super::idioms::{IDIOMS, capture_all};
use super::record::{Definition, to_record_name};
use crate::facts::RuleId;
use crate::model::{Subject, remove_duplicates};
use crate::spec::{Diagnostic, Handler, Kind, On, PragmaScope, Requirement, Severity};
use crate::text::normalize_cpp;
use heck::ToSnakeCase;
use strum::VariantArray;

fn to_record_names(classes: Vec<String>) -> Vec<String> {
    remove_duplicates(classes.iter().filter_map(|class| to_record_name(class)))
}

/// Returns the dedented text between the braces of `function`.
fn extract_body(function: &SourceSpan) -> Option<String> {
    let text = function.get_text();
    let body = text.split_once("{\n")?.1.trim_end().strip_suffix('}')?;
    Some(textwrap::dedent(body).trim_end().into())
}

impl Reader<'_> {
    /// Returns the normalized code of the attribute's handler.
    pub fn read_generated_clang_parts(&self, draft: &mut Draft, record: &Definition) -> String {
        let name = &draft.name.clone();
        let handler =
            self.find_entry(RuleId::SemaHandler, name).or_else(|| self.find_entry(RuleId::SemaStatement, name));
        let handler = handler.map(|location| location.get_normalized_code()).unwrap_or_default();
        draft.read_generated_arguments(&handler);
        draft.read_generated_members(record);
        let spec = &mut draft.spec;
        let format_diagnostic =
            |suffix: &dyn std::fmt::Display| format!("diag::err_{}_{suffix})", name.to_snake_case());
        // An `existing` attribute that requires a pointer generates that check implicitly.
        let requirement_code = handler.split("!T->hasPointerRepresentation()").next().unwrap_or_default();
        spec.requires = Vec::from_iter(
            Requirement::VARIANTS
                .iter()
                .copied()
                .filter(|requirement| requirement_code.contains(&format_diagnostic(requirement))),
        );
        spec.implies = to_record_names(capture_all("D->addAttr($x::CreateImplicit(", &handler));
        spec.needs =
            to_record_names(capture_all("if (!D->hasAttr<$x>())", &self.get_entry_code(&[RuleId::SemaNeeds], name)));
        let conflicting_classes = capture_all(
            "getAttr<$x>()) { Diag(B->getLocation(), diag::err_",
            &self.get_entry_code(&[RuleId::SemaClash], name),
        );
        spec.excludes.extend(to_record_names(conflicting_classes));
        spec.repeatable = self.get_entry_code(&[RuleId::SemaMerge], name).contains("specific_attrs")
            || !spec.args.is_empty()
                && self.find_entry(RuleId::SemaStatement, name).is_some()
                && self.find_entry(RuleId::SemaStatementValues, name).is_none();
        let option = self
            .find_entry(RuleId::FlagOption, &format!("mark_{}", name.to_snake_case()))
            .map(|location| location.get_normalized_code())
            .unwrap_or_default();
        spec.flag = [capture_all(r#"BoolFOption<"$$x""#, &option), capture_all(r#"], "f$$x""#, &option)].concat().pop();
        spec.keyword = (spec.spelling.as_ref())
            .and_then(|spelling| self.engine.get_list(RuleId::KeywordMacro).get_first_field_value("macro", spelling));
        let pragmas = self.engine.get_list(RuleId::PragmaSyntax);
        let words = ["namespace", "word"].map(|field| pragmas.get_field_values(field, name)).concat();
        spec.pragma = (!words.is_empty()).then(|| words.join(" "));
        if self.get_entry_code(&[RuleId::PragmaSyntax], name).contains("\",true,") {
            spec.pragma_scope = PragmaScope::Enclosing;
        }
        spec.list_file = self.find_entry(RuleId::ListableAttribute, name).is_some();
        spec.table = self.engine.get_list(RuleId::CodegenTable).get_first_field_value("table", name);
        spec.debug_info = self.find_entry(RuleId::DebugAnnotation, name).is_some();
        if record.find_field("Subjects").is_none() {
            let statements = capture_all("!isa<$x>(St)", &handler);
            spec.subjects =
                (!statements.is_empty()).then(|| Subject::records_to_names(statements)).or(spec.subjects.take());
            if handler.contains("diag::warn_attribute_type_not_supported")
                || handler.contains("diag::warn_attribute_wrong_decl")
            {
                spec.wrong_subject = Severity::Warning;
            }
        }
        if self.find_entry(RuleId::SemaHandler, name).and_then(|location| extract_body(&location)).is_some() {
            spec.handler = Handler::Explicit;
        }
        self.read_generated_code(draft);
        self.read_generated_lowering(draft);
        handler
    }

    /// Finds a generated optimizer rule for `name`. An IR-only string or metadata attribute has no
    /// record, only these rules.
    pub fn find_generated_rule(&self, name: &str) -> Option<SourceSpan> {
        let is_generated = self.find_entry(RuleId::InlineGuard, name).is_some()
            || self.get_entry_code(&[RuleId::InlineFunction], name).contains(&format!("void propagate{name}("));
        let mut sites = IDIOMS.ours.rule_sites.iter().filter(|site| is_generated || IDIOMS.ours.sites.contains(site));
        sites.find_map(|site| self.find_entry(site, name))
    }

    pub fn read_generated_rule(&self, draft: &mut Draft) {
        let code = self.get_entry_code(&IDIOMS.ours.rule_sites, &draft.name);
        if let Some(captures) = IDIOMS.ours.rules.find_all(&code).first() {
            draft.spec.ir.kind = Some(captures.get("string").map_or(Kind::Metadata, |_| Kind::String));
            draft.spec.ir.name = captures.get("string").or(captures.get("metadata")).map(String::from);
        }
    }

    fn read_generated_code(&self, draft: &mut Draft) {
        let read_body = |site| self.find_entry(site, &draft.name).and_then(|location| extract_body(&location));
        let check =
            read_body(RuleId::SemaCheck).map(|code| code.trim_end_matches("return true;").trim_end().to_owned());
        let used_diagnostics = capture_all("diag::$x", &normalize_cpp(check.as_deref().unwrap_or_default()));
        (draft.spec.code.function, draft.spec.code.global, draft.spec.code.check) =
            (read_body(RuleId::OwnFunction), read_body(RuleId::OwnGlobal), check);
        let prefix = format!("{}_", draft.name.to_snake_case());
        let is_attribute_diagnostic = |name: &&str| {
            used_diagnostics.iter().any(|used_name| used_name == name)
                || name.split_once('_').is_some_and(|(_, suffix)| suffix.starts_with(&prefix))
        };
        for name in self.engine.get_list(RuleId::SemaDiagnostic).iter_keys().filter(is_attribute_diagnostic) {
            let text = self
                .get_diagnostics()
                .get(name)
                .and_then(|record| Some(record.classes.first()?.iter_values().next()?.as_text()?.to_owned()));
            draft.spec.diagnostic.extend(text.map(|text| Diagnostic { name: name.into(), text }));
        }
        // Drop the diagnostics that spec keys generate, for this attribute or for one whose name
        // starts with `prefix`.
        draft.spec.diagnostic.retain(|diagnostic| {
            used_diagnostics.contains(&diagnostic.name) || !diagnostic.text.starts_with("%0 attribute requires ")
        });
    }

    fn read_generated_lowering(&self, draft: &mut Draft) {
        let (name, idioms) = (&draft.name, &IDIOMS.ours);
        let has_keyword = draft.spec.ir.has_keyword_kind();
        let ir = &mut draft.spec.ir;
        let marks = idioms.marks.find_all(&self.get_entry_code(&idioms.lowering_sites, name));
        let Some(captures) = marks.first() else {
            match has_keyword {
                true => ir.on = On::Nowhere,
                false => ir.kind = Some(Kind::None),
            }
            return;
        };
        let kinds_by_placeholder =
            [("annotation", Kind::Annotation), ("string", Kind::String), ("metadata", Kind::Metadata)];
        if let Some((kind, key)) =
            kinds_by_placeholder.into_iter().find_map(|(placeholder, kind)| Some((kind, captures.get(placeholder)?)))
        {
            (ir.kind, ir.name) = (Some(kind), Some(key.into()));
        } else if !has_keyword {
            let ir_record = captures.get("kind").and_then(|record| self.ir_records.get(record));
            (ir.kind, ir.name) = (Some(Kind::Existing), ir_record.map(|ir_record| ir_record.get_keyword()));
        }
        let call_code = self.get_entry_code(&[RuleId::CodegenCall], name);
        let is_on_declarations = !call_code.is_empty() || self.find_entry(RuleId::CodegenDeclaration, name).is_some();
        ir.on = match self.find_entry(RuleId::CodegenDefinition, name) {
            _ if call_code.contains("RetAttrs.") => On::Return,
            _ if call_code.contains("AttrOnCallSite") => On::Call,
            Some(_) if !is_on_declarations => On::Definition,
            _ => On::Everywhere,
        };
    }
}
