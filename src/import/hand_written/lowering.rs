//! Reads the hand-written CodeGen lowering of an attribute.

use super::lowering_context::LoweringContext;
use super::portable::{self, rename_identifier, replace_in_code};
use crate::import::Reader;
use crate::import::draft::{Draft, ImportedLowering, KeyGroup, SourceSpan};
use crate::import::idioms::{IDIOMS, IdiomCaptures};
use crate::spec::{Argument, ArgumentType, Kind, On};
use crate::text::{Language, Source, Span, normalize_cpp, split_arguments};
use crate::tree::File;
use crate::uses::SourceMatch;

/// A statement that runs for each declaration with the attribute, and for no other.
struct LoweringStatement {
    location: SourceSpan,
    /// The statement's text, with the attribute renamed to `A`.
    text: String,
    /// `text` with the fork's helpers inlined.
    inlined_code: String,
    context: LoweringContext,
}

/// The statements that one test for the attribute guards.
struct GuardedBlock {
    test: SourceSpan,
    /// From the test to the last statement, if nothing else depends on the test.
    construct: Option<SourceSpan>,
    statements: Vec<LoweringStatement>,
}

/// The IR mark that a statement sets, if the `ir` keys can express it.
#[derive(PartialEq)]
struct Mark {
    kind: Kind,
    name: String,
    is_for_globals: bool,
    is_return_attribute: bool,
}

impl GuardedBlock {
    fn from_hit(hit: &SourceMatch, draft: &Draft, reader: &Reader) -> Option<Self> {
        let source = &hit.file.source;
        let function = source.find_enclosing_function(hit.offset)?;
        let mut context = reader.find_lowering_context(&hit.file, &function);
        let statement = SourceSpan::new(&hit.file, context.descend_to(&hit.file, &function, hit.offset)?);
        let covers_all_targets = !context.function.is_of_one_target || !draft.spec.targets.is_empty();
        (covers_all_targets && !source.has_conditional_code(function.body.start, &statement.span)).then_some(())?;
        Self::from_test(hit, &statement, &context, draft, reader).or_else(|| {
            // The test may be in a template, as in `lower<NameAttr>(D, F)`.
            let code = format!("void helper(){{{}}}", reader.inline_helpers(&statement.get_text(), &hit.file));
            let offset = code.find(&format!("<{}>", draft.get_class_name()))? + 1;
            let file = File { path: hit.file.path.clone(), source: Source::new(code.into(), Language::Cpp).into() };
            let inner_span = context.descend_to(&file, &file.source.find_enclosing_function(offset)?, offset)?;
            let inner_statement = SourceSpan::new(&file, inner_span);
            let mut block = Self::from_test(&SourceMatch { file, offset }, &inner_statement, &context, draft, reader)?;
            block.statements.iter_mut().for_each(|inner| inner.location = statement.clone());
            Some(Self { test: statement.clone(), construct: Some(statement), ..block })
        })
    }

    fn from_test(
        hit: &SourceMatch,
        statement: &SourceSpan,
        context: &LoweringContext,
        draft: &Draft,
        reader: &Reader,
    ) -> Option<Self> {
        let (source, idioms, mut context) = (&hit.file.source, &IDIOMS.lowering, context.clone());
        let get_location = |span: &Span| SourceSpan::new(&hit.file, span.clone());
        let branch = source.parse_if_statement(&statement.span);
        let test = match &branch {
            Some(branch) => (!branch.has_else).then(|| get_location(&branch.condition))?,
            None => statement.clone(),
        };
        let (statements, attribute_variable) = hit.find_guarded_statements()?;
        let captures = idioms.tests.match_exact(&test.get_normalized_code())?;
        match captures.get("also") {
            Some(extra_condition) if idioms.for_calls.is_match(extra_condition) => {
                context.restricted_scope = Some(On::Call)
            }
            extra_condition => {
                extra_condition.is_none_or(|extra_condition| idioms.harmless.is_match(extra_condition)).then_some(())?
            }
        }
        let guarded_span = test.span.start..statements.last()?.end;
        let is_marked_declaration = context.declarations.iter().any(|name| Some(&**name) == captures.get("of"));
        (is_marked_declaration && !source.has_conditional_code(statement.span.start, &guarded_span)).then_some(())?;
        let getter_regex = format!(r"\b\w+->getAttr<{}>\(\)", draft.get_class_name());
        let build_statement = |span: &Span| {
            let mut text = replace_in_code(&get_location(span).get_dedented_text(), &getter_regex, "A");
            if let Some(variable) = &attribute_variable {
                text = rename_identifier(&text, variable, "A");
            }
            let inlined_code = reader.inline_helpers(&text, &hit.file);
            LoweringStatement { location: get_location(span), text, inlined_code, context: context.clone() }
        };
        let is_self_contained = branch.is_some() && guarded_span.end <= statement.span.end;
        let construct = is_self_contained.then(|| statement.clone());
        Some(Self { test, construct, statements: statements.iter().map(build_statement).collect() })
    }
}

impl LoweringStatement {
    /// Parses metadata whose operands are the attribute's arguments, in order.
    fn parse_metadata_with_values(&self, draft: &Draft) -> Option<IdiomCaptures> {
        let captures = IDIOMS.lowering.metadata_with_values.match_exact(&self.inlined_code)?;
        let (operands, _) = split_arguments(captures.get("operands")?);
        let is_value = |(operand, argument): (&&str, &Argument)| {
            let getter = IDIOMS
                .lowering
                .operands
                .match_exact(operand)
                .and_then(|captures| Some(captures.get("getter")?.to_owned()));
            let is_plain = matches!(argument.r#type, ArgumentType::Int | ArgumentType::Unsigned | ArgumentType::String);
            is_plain && !argument.many && getter == Some(format!("get{}", argument.name))
        };
        let args = &draft.spec.args;
        (!args.is_empty() && operands.len() == args.len() && operands.iter().zip(args).all(is_value))
            .then_some(captures)
    }

    fn parse_mark(&self, draft: &Draft, reader: &Reader) -> Option<(Mark, On)> {
        let (idioms, code) = (&IDIOMS.lowering, &self.inlined_code);
        let call_captures = idioms.metadata.match_exact(code).or_else(|| idioms.adds.match_exact(code));
        let call_captures = call_captures.or_else(|| self.parse_metadata_with_values(draft))?;
        let attribute_captures = call_captures
            .get("what")
            .map(|attribute_code| idioms.attributes.match_exact(attribute_code).ok_or(()))
            .transpose()
            .ok()?;
        let captures = attribute_captures.as_ref().unwrap_or(&call_captures);
        let has_matching_values = match (captures.get("value"), &draft.spec.args[..]) {
            (None, []) => true,
            (None, _) => captures.get("operands").is_some(),
            (Some(value), [argument]) if !argument.many && argument.r#type != ArgumentType::Bool => {
                idioms.values.match_exact(value)?.get("getter")?.strip_prefix("get") == Some(&argument.name)
            }
            _ => false,
        };
        let (kind, name) = match (captures.get("kind"), captures.get("key")) {
            (Some(record), _) => {
                let kind = match captures.get("value") {
                    _ if record != draft.name || !draft.spec.ir.has_keyword_kind() => Kind::Existing,
                    Some(_) => Kind::Int,
                    None => Kind::Enum,
                };
                (kind, reader.ir_records.get(record)?.get_keyword())
            }
            (None, key) => (attribute_captures.as_ref().map_or(Kind::Metadata, |_| Kind::String), key?.into()),
        };
        let scope = self.context.get_scope(call_captures.get("to")?)?;
        let mark = Mark {
            kind,
            name,
            is_for_globals: self.context.function.is_for_globals,
            is_return_attribute: scope == On::Return,
        };
        has_matching_values.then_some((mark, scope))
    }

    fn is_for_definitions(&self) -> bool {
        self.context.function.marks.keys().all(|variable| self.context.get_scope(variable) == Some(On::Definition))
    }

    /// Rewrites `text` for `[attribute.code]`, which runs for definitions. Returns `None` if the
    /// code is not portable.
    fn to_custom_code(&self, text: &str, draft: &Draft) -> Option<String> {
        let target = if self.context.function.is_for_globals { "GV" } else { "F" };
        let mut code = replace_in_code(text, r"\bcast<llvm::Function>\(GV\)", target);
        for (variable, _) in
            self.context.function.marks.iter().filter(|(variable, _)| {
                matches!(self.context.get_scope(variable), Some(On::Everywhere | On::Definition))
            })
        {
            code = replace_in_code(&code, &format!(r"\b{variable}\.addAttribute\("), "F->addFnAttr(");
            code = replace_in_code(&code, &format!(r"\b{variable}->"), &format!("{target}->"));
        }
        code = replace_in_code(&code, &format!(r"\b(?:{})\b", IDIOMS.portable.module_members), "CGM.$0");
        let is_disallowed =
            |name: &String| name == "return" || name == if self.context.function.is_for_globals { "F" } else { "GV" };
        let can_move = self.context.restricted_scope != Some(On::Call)
            && !portable::list_used_names(&code).iter().any(is_disallowed);
        (can_move && portable::is_portable(&code, &IDIOMS.portable.in_codegen, &draft.option_reads)).then_some(code)
    }
}

impl Draft {
    pub fn add_custom_code(&mut self, code: &str, is_for_globals: bool) {
        let custom_code = &mut self.spec.code;
        let block = if is_for_globals { &mut custom_code.global } else { &mut custom_code.function };
        match block {
            Some(block) if block.contains(code) => {}
            Some(block) if portable::list_declared_names(code).is_empty() => *block += &format!("\n{code}"),
            Some(block) => *block += &format!("\n{{\n{}\n}}", textwrap::indent(code, "  ")),
            None => *block = Some(code.into()),
        }
    }

    /// Imports all `statements` or none, because one may depend on another.
    fn import_lowering_statements(&mut self, statements: Vec<LoweringStatement>) {
        let Some(first_statement) = statements.first() else { return };
        let text = Vec::from_iter(statements.iter().map(|statement| &*statement.text)).join("\n");
        let inlined_code = Vec::from_iter(statements.iter().map(|statement| &*statement.inlined_code)).join("\n");
        let code = [text, inlined_code].iter().find_map(|text| first_statement.to_custom_code(text, self));
        let code = code.filter(|_| first_statement.is_for_definitions());
        if let Some(code) = &code {
            self.add_custom_code(code, first_statement.context.function.is_for_globals);
        }
        for LoweringStatement { location, .. } in statements {
            match code {
                Some(_) => self.track_span(KeyGroup::Function, location),
                None => self.report_unimported(location, "CodeGen statement not imported"),
            }
        }
    }
}

impl Reader<'_> {
    /// `hits` are the attribute's mentions in CodeGen. Unrecognized ones are listed as unimported.
    pub fn read_lowering(&self, draft: &mut Draft, hits: &[SourceMatch]) {
        let mut guarded_blocks = Vec::new();
        for hit in hits {
            match GuardedBlock::from_hit(hit, draft, self) {
                Some(block) => guarded_blocks.push(block),
                None if hit.is_lowering() => {
                    draft.report_unimported(
                        SourceSpan::new(&hit.file, hit.offset..hit.offset + 1),
                        "CodeGen statement not imported",
                    );
                }
                None => {}
            }
        }
        let has_keyword = draft.spec.ir.has_keyword_kind();
        let has_no_return = |statement: &&LoweringStatement| !statement.text.contains("return");
        let statements = guarded_blocks.iter().flat_map(|block| block.statements.iter().take_while(has_no_return));
        let mut marks =
            Vec::from_iter(statements.filter_map(|statement| statement.parse_mark(draft, self)).map(|(mark, _)| mark));
        marks.retain(|mark| !has_keyword || Some(mark.kind) == draft.spec.ir.kind);
        // Prefer a mark that the attribute defines to an existing one that it reuses.
        let primary_mark = marks.into_iter().min_by_key(|mark| mark.kind == Kind::Existing);
        let (mut scopes, mut has_call_marks) = (Vec::new(), false);
        for GuardedBlock { test, construct, statements } in guarded_blocks {
            if statements.iter().any(|statement| statement.context.is_guessed) {
                let reason = "cannot determine when this function runs; the spec assumes for every definition";
                draft.unimported.push(test.to_unimported(reason));
            }
            draft.constructs.extend(construct);
            let unconditional_count = statements.iter().take_while(has_no_return).count();
            let mut other_statements = Vec::new();
            for (index, statement) in statements.into_iter().enumerate() {
                let mark = statement
                    .parse_mark(draft, self)
                    .filter(|(mark, _)| index < unconditional_count && Some(mark) == primary_mark.as_ref());
                if IDIOMS.lowering.aliases.is_match(&normalize_cpp(&statement.text)) {
                    draft.track_span(KeyGroup::Record, statement.location);
                } else if let Some((_, scope)) = mark {
                    scopes.push(scope);
                    has_call_marks |=
                        statement.context.function.marks_calls || statement.context.function.is_for_globals;
                    draft.track_span(KeyGroup::Lowering, statement.location.clone());
                    draft.lowering = Some(ImportedLowering {
                        is_for_globals: statement.context.function.is_for_globals,
                        code: statement.to_custom_code(&statement.text, draft),
                        location: statement.location,
                    });
                } else {
                    other_statements.push(statement);
                }
            }
            draft.import_lowering_statements(other_statements);
            draft.track_span(KeyGroup::Record, test);
        }
        let ir = &mut draft.spec.ir;
        match (primary_mark, scopes.first()) {
            (Some(mark), Some(&first_scope)) => {
                let has_single_scope = !mark.is_for_globals && scopes.iter().all(|scope| *scope == first_scope);
                ir.on = if has_single_scope { first_scope } else { On::Everywhere };
                if ir.on == On::Everywhere && !has_call_marks && mark.kind != Kind::Metadata {
                    let reason = "unlike this code, the spec also sets the mark on direct calls";
                    draft
                        .unimported
                        .extend(draft.lowering.as_ref().map(|lowering| lowering.location.to_unimported(reason)));
                }
                (ir.kind, ir.name) = (Some(mark.kind), Some(mark.name));
            }
            _ if has_keyword => ir.on = On::Nowhere,
            _ => ir.kind = Some(Kind::None),
        }
    }
}
