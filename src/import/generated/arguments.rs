//! Reads arguments and members from a generated handler and record.

use crate::import::draft::Draft;
use crate::import::idioms::{IDIOMS, capture_all};
use crate::import::record::{Definition, arguments::parse_integer};
use crate::spec::ArgumentType as Type;
use crate::text::{Language, Source, normalize_cpp};
use strum::VariantArray;

impl Draft {
    pub(super) fn read_generated_arguments(&mut self, handler: &str) {
        let mut argument_reads = IDIOMS.ours.reads.find_all(handler).into_iter();
        let is_text = |r#type| matches!(r#type, Type::String | Type::Identifier | Type::Enum | Type::Type);
        // Before LLVM 10, and in llvm-attr's first release, integers were stored as plain numbers.
        let supports_dependent_values = handler.contains("->isInstantiationDependent()){S.Diag");
        for index in 0..self.spec.args.len() {
            let argument = &mut self.spec.args[index];
            argument.dependent |= !supports_dependent_values;
            let captures = (!is_text(argument.r#type)).then(|| argument_reads.next()).flatten();
            let mut types = Type::VARIANTS.iter().filter(|_| argument.r#type == Type::Expr);
            let parsed_type = types.find(|candidate| {
                captures.as_ref().is_some_and(|captures| captures.get(&candidate.to_string()).is_some())
            });
            if let Some(&r#type) = parsed_type.filter(|candidate| **candidate != Type::Expr) {
                argument.name = argument.name.strip_suffix("Expr").unwrap_or(&argument.name).into();
                let is_bool = ["bool NAME;", "bool NAME=", "<bool,4>NAME;"].iter().any(|code| {
                    handler.replace("_;", ";").replace("_=", "=").contains(&code.replace("NAME", &argument.name))
                });
                argument.r#type = if is_bool { Type::Bool } else { r#type };
            }
            let names = [argument.name.clone(), format!("{}_", argument.name)];
            if let Some(captures) = captures {
                let get_bound = |name| captures.get(name).and_then(parse_integer);
                self.set_range(index, get_bound("least"), get_bound("most"));
            }
            if self.optional_indices.contains(&index) {
                let initializers = names.iter().flat_map(|name| capture_all(&format!("{name} = $$x;"), handler));
                self.spec.args[index].default =
                    initializers.into_iter().find_map(|code| self.parse_literal(index, &code));
            }
        }
    }

    /// The user's `code.members` follow the generated members.
    pub(super) fn read_generated_members(&mut self, record: &Definition) {
        let text = record.get_value("AdditionalMembers").as_text().unwrap_or_default();
        let source = Source::new(text.into(), Language::Cpp);
        let members = source.split_statements(&source.get_full_span()).into_iter();
        let generated_members =
            members.take_while(|span| IDIOMS.ours.members.is_match(&normalize_cpp(&source.extract_text(span))));
        let end = generated_members.last().map_or(0, |span| span.end.min(text.len()));
        self.spec.covers_members = text[..end].contains("static void cover(");
        let user_members = textwrap::dedent(text[end..].trim_end());
        self.spec.code.members =
            Some(user_members.trim_start_matches('\n').into()).filter(|user_members: &String| !user_members.is_empty());
    }
}
