//! Moves statements of a handler into `code.check`, each with its diagnostics.

use super::portable::{self, rename_identifier, replace_in_code};
use crate::import::Reader;
use crate::import::draft::{Draft, KeyGroup, SourceSpan, UnimportedItem};
use crate::import::idioms::IDIOMS;
use crate::spec::Diagnostic;
use crate::text::tablegen::Value;
use heck::ToSnakeCase;

/// Accumulates the statements for `code.check`.
#[derive(Default)]
pub struct CheckCollector {
    statements: Vec<CheckStatement>,
    /// The variables that `statements` declare.
    pub locals: Vec<String>,
}

struct CheckStatement {
    code: String,
    location: SourceSpan,
    diagnostics: Vec<(Diagnostic, Option<UnimportedItem>)>,
}

impl Reader<'_> {
    /// Copies diagnostic `name` under an attribute-specific name, because the original may take
    /// different arguments in another release.
    fn copy_diagnostic(&self, name: &str, draft: &Draft) -> Option<(Diagnostic, Option<UnimportedItem>)> {
        let record = self.get_diagnostics().get(name)?;
        let (severity, suffix) = name.split_once('_')?;
        let (severity_class, modifiers) = record.record.parents.split_first()?;
        let text = severity_class.iter_values().next()?.as_text()?;
        let is_copyable =
            matches!((severity, &*severity_class.class), ("err", "Error") | ("warn", "Warning") | ("note", "Note"))
                && modifiers.iter().all(|modifier| modifier.class == "InGroup")
                && !["%sub{", "%enum_select", "\n"].iter().any(|directive| text.contains(directive));
        let stem = draft.name.to_snake_case();
        let has_attribute_name = [Some(&stem), draft.spec.spelling.as_ref()]
            .into_iter()
            .flatten()
            .any(|identifier| suffix.contains(identifier) && identifier.contains('_'));
        let suffix = if has_attribute_name || suffix.starts_with(&stem) {
            suffix.into()
        } else {
            format!("{stem}_{}", suffix.trim_start_matches("attribute_"))
        };
        let flag = suffix.to_lowercase().replace('_', "-");
        let group = modifiers
            .first()
            .and_then(|modifier| self.get_diagnostics().resolve_instance(modifier.iter_values().next()?, |_| true));
        let is_flag_unchanged = modifiers.is_empty()
            || group.is_some_and(|group| group.iter_values().next().and_then(Value::as_text) == Some(&flag));
        let unimported = (!is_flag_unchanged)
            .then(|| record.get_location().to_unimported(format!("the flag of `{name}` becomes -W{flag}")));
        is_copyable.then(|| (Diagnostic { name: format!("{severity}_{suffix}"), text: text.into() }, unimported))
    }
}

impl CheckCollector {
    /// `variables` pairs each handler variable with the name of the argument that was read into it.
    pub fn try_add_statement(
        &mut self,
        code: &str,
        location: &SourceSpan,
        variables: &[(String, String)],
        draft: &Draft,
        reader: &Reader,
    ) -> Option<()> {
        let quoted_spelling = format!("\"'{}'\"", draft.spec.spelling.as_ref()?);
        let mut allowed_names = [&self.locals[..], &draft.option_reads].concat();
        let is_reserved = |name: &String| {
            ["S", "D", "St", "Loc"].contains(&&**name) || draft.spec.args.iter().any(|argument| argument.name == *name)
        };
        let declared_names = portable::list_declared_names(code);
        // An argument name must not capture another variable. Lambdas are rejected because their
        // `return` does not exit the handler.
        let is_captured = |name: &String| {
            variables.iter().any(|(from, argument)| {
                name == argument && !variables.iter().any(|pair| pair.0 == *name) && from != argument
            })
        };
        if declared_names.iter().any(is_reserved)
            || portable::list_used_names(code).iter().any(is_captured)
            || ["[&", "[=", "[]"].iter().any(|lambda_prefix| code.contains(lambda_prefix))
        {
            return None;
        }
        let mut code = [
            (r"\bAL\.getLoc\(\)", "Loc"),
            (r"\bAL\.isRegularKeywordAttribute\(\)", "false"),
            // Any other member of `AL` becomes an unknown name, which fails the portability check.
            (r"<<\s*AL\.get(?:Attr)?Name\(\)", "<< AL"),
            (r"\bAL\.", "Unknown."),
            (r"<<\s*&?AL\b", &format!("<< {quoted_spelling}")),
            (r"\breturn(?:\s+nullptr)?\s*;", "return false;"),
        ]
        .iter()
        .fold(code.to_owned(), |code, (from, replacement)| replace_in_code(&code, from, replacement));
        for (variable, argument) in variables {
            // The attribute is built from the original value, so the code must not modify
            // `variable`.
            (replace_in_code(
                &code,
                &format!(r"\b{variable}\s*(?:[-+*/|&]|<<|>>)?=[^=]|(?:\+\+|--|&){variable}\b|\b{variable}(?:\+\+|--)"),
                "",
            ) == code)
                .then_some(())?;
            code = rename_identifier(&code, variable, argument);
            allowed_names.push(argument.clone());
        }
        portable::is_portable(&code, &IDIOMS.portable.in_sema, &allowed_names).then_some(())?;
        // A statement that does not return, diagnose or declare is not part of a check.
        (code.contains("return false;") || code.contains("S.Diag(") || !declared_names.is_empty()).then_some(())?;
        let mut diagnostics = Vec::new();
        for name in portable::list_used_names(&code).iter().filter_map(|name| name.strip_prefix("diag::")) {
            let diagnostic_copy = reader.copy_diagnostic(name, draft)?;
            code = rename_identifier(&code, &format!("diag::{name}"), &format!("diag::{}", diagnostic_copy.0.name));
            diagnostics.push(diagnostic_copy);
        }
        self.locals.extend(declared_names);
        self.statements.push(CheckStatement { code, location: location.clone(), diagnostics });
        Some(())
    }

    pub fn write_to_draft(mut self, draft: &mut Draft) {
        // Drop declarations of variables that only unimported code uses.
        for index in (0..self.statements.len()).rev() {
            let (statement, later_statements) = self.statements[index..].split_first().expect("the index is in range");
            let is_used = |name: &String| {
                later_statements
                    .iter()
                    .any(|later_statement| portable::list_used_names(&later_statement.code).contains(name))
            };
            let declared_names = portable::list_declared_names(&statement.code);
            if statement.location.file.source.parse_if_statement(&statement.location.span).is_none()
                && !statement.code.contains('{')
                && !declared_names.is_empty()
                && !declared_names.iter().any(is_used)
            {
                draft.track_span(KeyGroup::Record, self.statements.remove(index).location);
            }
        }
        let code = Vec::from_iter(self.statements.iter().map(|statement| &*statement.code)).join("\n");
        draft.spec.code.check = Some(code).filter(|code| !code.is_empty());
        for CheckStatement { location, diagnostics, .. } in self.statements {
            draft.track_span(KeyGroup::Check, location);
            for (diagnostic, unimported) in diagnostics {
                if draft.spec.diagnostic.iter().all(|existing_diagnostic| existing_diagnostic.name != diagnostic.name) {
                    draft.spec.diagnostic.push(diagnostic);
                    draft.unimported.extend(unimported);
                }
            }
        }
    }
}
