//! Drops the rejected keys of a draft, and lists the code that they covered as unimported.

use super::Reader;
use super::draft::{Draft, KeyGroup};
use super::hand_written::portable::rename_identifier;
use crate::model::Subject;
use crate::spec::{self, ArgumentType, Inlining, Kind, On};
use heck::ToUpperCamelCase;

impl Draft {
    /// Drops or weakens `key`. Returns whether the spec changed.
    pub fn drop_rejected_key(&mut self, key: &str, reason: &str, reader: &Reader) -> bool {
        let original_toml = self.spec.to_string();
        let (spec, key_segments) = (&mut self.spec, Vec::from_iter(key.split('.')));
        let mut add_note = |description: &str| {
            self.unimported.push(self.record_location.to_unimported(format!("{description}: {reason}")))
        };
        let key_group = match key_segments[..] {
            ["args", index, "name"] => {
                self.rename_argument(index.parse().unwrap_or(0), reason);
                None
            }
            ["args"] if spec.args.iter().any(|argument| argument.r#type == ArgumentType::Param) => {
                let param_arguments = spec.args.iter_mut().filter(|argument| argument.r#type == ArgumentType::Param);
                param_arguments.for_each(|argument| {
                    (argument.r#type, argument.dependent) = (ArgumentType::Unsigned, argument.many)
                });
                add_note("`param` arguments were changed to `unsigned`");
                None
            }
            ["args", ..] if spec.ir.kind == Some(Kind::Int) && spec.clang => self.drop_ir_keys(reason),
            ["args", index, "values"] => {
                spec.args[index.parse().unwrap_or(0)].quoted = Some(true);
                add_note("the enum values were changed to quoted strings");
                None
            }
            ["subjects", ..] => {
                let is_statement =
                    |subject: &String| Subject::from_name(subject, reader.engine.get_facts()).is_statement();
                if let Some(subjects) = spec.subjects.as_mut().filter(|subjects| !subjects.iter().all(is_statement)) {
                    subjects.retain(|subject| !is_statement(subject));
                    add_note("the statement subjects were not imported");
                }
                None
            }
            ["ir", "preserve"] if spec.ir.preserve.take().is_some() => None,
            ["pragma" | "keyword"] => {
                *(if key == "pragma" { &mut spec.pragma } else { &mut spec.keyword }) = None;
                add_note(&format!("the {key} was not imported"));
                None
            }
            ["ir", "inlining"] | ["ir"] if !matches!(spec.ir.inlining, None | Some(Inlining::Allow)) => {
                spec.ir.inlining = Some(Inlining::Allow);
                add_note("the inliner rule was not imported");
                None
            }
            ["ir", "outlining"] | ["ir"] if spec.ir.outlining.take().is_some() => None,
            ["ir", "doc"] if spec.ir.doc.take().is_some() => None,
            ["doc_rst"] if spec.doc_rst.take().is_some() => None,
            ["ir", ..] if spec.clang => self.drop_ir_keys(reason),
            ["excludes"] => std::mem::take(&mut spec.excludes).first().map(|_| KeyGroup::Excludes),
            ["implies"] => std::mem::take(&mut spec.implies).first().map(|_| KeyGroup::Implies),
            ["requires"] => std::mem::take(&mut spec.requires).first().map(|_| KeyGroup::Requires),
            ["code", "members"] => spec.code.members.take().map(|_| KeyGroup::Members),
            ["code", "function" | "global"] => {
                (spec.code.function, spec.code.global) = (None, None);
                Some(KeyGroup::Function)
            }
            ["code", ..] | ["diagnostic", ..] => {
                (spec.code.check, spec.diagnostic) = (None, Vec::new());
                Some(KeyGroup::Check)
            }
            ["languages" | "targets" | "suppresses"] if spec.spelling.is_none() || key == "suppresses" => {
                let lists = [
                    ("languages", &mut spec.languages),
                    ("targets", &mut spec.targets),
                    ("suppresses", &mut spec.suppresses),
                ];
                lists.into_iter().filter(|(name, _)| *name == key).for_each(|(_, list)| list.clear());
                add_note(&format!("`{key}` was not imported"));
                None
            }
            _ => None,
        };
        key_group.into_iter().for_each(|key_group| self.drop_key_group(key_group, reason));
        self.spec.to_string() != original_toml
    }

    fn rename_argument(&mut self, index: usize, reason: &str) {
        let (old_name, code) = (self.spec.args[index].name.clone(), &mut self.spec.code);
        if old_name.starts_with(&self.name) && !old_name.contains('_') {
            return;
        }
        let new_name = if old_name.contains('_') {
            old_name.to_upper_camel_case()
        } else {
            format!("{}{old_name}", self.name.replace('_', ""))
        };
        code.check = code.check.as_ref().map(|check| rename_identifier(check, &old_name, &new_name));
        for block in [&mut code.function, &mut code.global, &mut code.members].into_iter().flatten() {
            *block = rename_identifier(
                &block.replace(&format!("A->get{old_name}("), &format!("A->get{new_name}(")),
                &format!("get{old_name}"),
                &format!("get{new_name}"),
            );
        }
        self.unimported.push(
            self.record_location.to_unimported(format!("get{old_name}() was renamed to get{new_name}(): {reason}")),
        );
        self.spec.args[index].name = new_name;
    }

    /// The first call disables Clang's lowering, except what `[attribute.code]` can express. The
    /// next call drops the IR keyword.
    fn drop_ir_keys(&mut self, reason: &str) -> Option<KeyGroup> {
        let ir = &mut self.spec.ir;
        let has_keyword = ir.has_keyword_kind();
        let was_for_definitions = ir.on == On::Definition;
        if has_keyword && ir.on != On::Nowhere {
            ir.on = On::Nowhere;
        } else {
            if ir.inlining.is_some_and(|rule| rule != Inlining::Allow) {
                self.unimported
                    .push(self.record_location.to_unimported(format!("the inliner rule was not imported: {reason}")));
            }
            *ir = spec::Ir { kind: Some(Kind::None), ..spec::Ir::default() };
            self.unimported.extend(
                has_keyword
                    .then(|| self.record_location.to_unimported(format!("the IR keyword was not imported: {reason}"))),
            );
        }
        let lowering = self.lowering.take()?;
        let Some(code) = &lowering.code else {
            return Some(KeyGroup::Lowering);
        };
        self.add_custom_code(code, lowering.is_for_globals);
        let lowering_spans = self.tracked_spans.iter_mut().filter(|(key_group, _)| *key_group == KeyGroup::Lowering);
        lowering_spans.for_each(|(key_group, _)| *key_group = KeyGroup::Function);
        if !was_for_definitions && !lowering.is_for_globals {
            self.unimported.push(lowering.location.to_unimported(format!(
                "unlike this code, `code.function` does not mark declarations or calls: {reason}"
            )));
        }
        None
    }
}
