//! Determines for which declarations a statement in CodeGen runs.

use crate::import::Reader;
use crate::import::draft::SourceSpan;
use crate::import::idioms::{IDIOMS, LoweringFunction};
use crate::spec::On;
use crate::text::{Function, Span, normalize_cpp, split_arguments};
use crate::tree::File;
use memchr::memmem;
use std::collections::BTreeMap;

const MAX_CALL_DEPTH: usize = 3;

/// The variables that hold the IR function in a member of `CodeGenFunction`, or by convention.
const FUNCTION_VARIABLES: [&str; 3] = ["CurFn", "F", "Fn"];

#[derive(Clone)]
pub struct LoweringContext {
    /// What each variable marks. For a function of the fork, this follows from its caller.
    pub function: LoweringFunction,
    /// Set if the enclosing conditions narrow the scope that `function` specifies.
    pub restricted_scope: Option<On>,
    /// Whether no unconditional call leads here from a known function.
    pub is_guessed: bool,
    /// The names that the marked declaration may have.
    pub declarations: Vec<String>,
}

impl LoweringContext {
    /// Follows the blocks of `function` down to the statement at `offset`, and returns that.
    /// Fails if a condition on the way may skip it.
    pub fn descend_to(&mut self, file: &File, function: &Function, offset: usize) -> Option<Span> {
        let (source, idioms) = (&file.source, &IDIOMS.lowering);
        let get_code = |span: &Span| SourceSpan::new(file, span.clone()).get_normalized_code();
        // Upstream's other functions return early only for values that have no declaration.
        let may_return_early = self.function.is_of_one_target || self.function.function != function.name;
        let nestings = source.find_enclosing_blocks(&function.body, offset);
        for (depth, nesting) in nestings.iter().enumerate() {
            let preceding_statements = nesting.statements[..nesting.index].iter();
            for early_return in
                preceding_statements.filter(|span| may_return_early && get_code(span).contains("return"))
            {
                let condition = get_code(&source.parse_if_statement(early_return)?.condition);
                match idioms.skips_declarations.is_match(&condition) {
                    true => self.restricted_scope = Some(On::Definition),
                    false => idioms.skips_data.is_match(&condition).then_some(())?,
                }
            }
            let statement = &nesting.statements[nesting.index];
            if depth + 1 == nestings.len() {
                return Some(statement.clone());
            }
            let condition = get_code(&source.parse_if_statement(statement)?.condition);
            match idioms.for_calls.is_match(&condition) {
                true => self.restricted_scope = Some(On::Call),
                false => idioms.harmless.is_match(&condition).then_some(())?,
            }
        }
        None
    }

    pub fn get_scope(&self, variable: &str) -> Option<On> {
        match (*self.function.marks.get(variable)?, self.restricted_scope) {
            (On::Return, Some(_)) => None,
            (scope, restricted_scope) => Some(restricted_scope.unwrap_or(scope)),
        }
    }
}

impl Reader<'_> {
    pub(super) fn find_lowering_context(&self, file: &File, function: &Function) -> LoweringContext {
        self.trace_callers(file, function, MAX_CALL_DEPTH).unwrap_or_else(|| {
            let parameters = list_parameters(file, function);
            let list_names = |is_type: fn(&str) -> bool| {
                parameters.iter().filter(move |(r#type, _)| is_type(r#type)).map(|(_, name)| name.clone())
            };
            let globals = Vec::from_iter(list_names(|r#type| r#type.contains("GlobalVariable")));
            let variables =
                list_names(|r#type| r#type.ends_with("llvm::Function")).chain(FUNCTION_VARIABLES.map(String::from));
            let is_for_globals = !globals.is_empty();
            let variables = if is_for_globals { globals } else { variables.collect() };
            LoweringContext {
                function: LoweringFunction {
                    function: String::new(),
                    marks: variables.into_iter().map(|name| (name, On::Definition)).collect(),
                    is_of_one_target: false,
                    is_for_globals,
                    marks_calls: false,
                },
                restricted_scope: None,
                is_guessed: true,
                declarations: list_names(|r#type| r#type.ends_with("Decl"))
                    .chain(IDIOMS.lowering.declarations.clone())
                    .collect(),
            }
        })
    }

    /// Succeeds if `function` is a known one, or if its only call is an unconditional one from there.
    fn trace_callers(&self, file: &File, function: &Function, remaining_depth: usize) -> Option<LoweringContext> {
        if let Some(known) = IDIOMS.lowering.context.iter().find(|candidate| candidate.function == function.name) {
            let declarations = IDIOMS.lowering.declarations.clone();
            return Some(LoweringContext {
                function: known.clone(),
                restricted_scope: None,
                is_guessed: false,
                declarations,
            });
        }
        let needle = format!("{}(", function.name);
        let calls = self.list_codegen_files().iter().flat_map(|file| {
            let offsets = memmem::find_iter(file.source.get_text(), &needle);
            let offsets = offsets.filter(|&offset| {
                file.source.get_mask()[offset] != b' '
                    && crate::text::get_identifier_before(file.source.get_text(), offset).is_empty()
            });
            offsets.filter_map(move |offset| Some((file, file.source.find_enclosing_function(offset)?, offset)))
        });
        let [(caller_file, caller, offset)] = &Vec::from_iter(calls)[..] else { return None };
        let mut context = self.trace_callers(caller_file, caller, remaining_depth.checked_sub(1)?)?;
        let statement = context.descend_to(caller_file, caller, *offset)?;
        caller_file.source.parse_if_statement(&statement).is_none().then_some(())?;
        let call = normalize_cpp(&caller_file.source.extract_text(&(offset + needle.len()..statement.end)));
        let pairs = Vec::from_iter(
            list_parameters(file, function).into_iter().map(|(_, name)| name).zip(split_arguments(&call).0),
        );
        let marks = &context.function.marks;
        let members = marks.get_key_value("CurFn").map(|(name, scope)| (name.clone(), *scope));
        let marks = BTreeMap::from_iter(
            pairs.iter().filter_map(|(name, argument)| Some((name.clone(), *marks.get(*argument)?))).chain(members),
        );
        let is_declaration = |(_, argument): &&(String, &str)| context.declarations.iter().any(|name| name == argument);
        context.declarations = pairs
            .iter()
            .filter(is_declaration)
            .map(|(name, _)| name.clone())
            .chain(IDIOMS.lowering.declarations.clone())
            .collect();
        context.function.marks = marks;
        Some(context)
    }
}

/// The type, without `*` and `&`, and the name of each parameter.
fn list_parameters(file: &File, function: &Function) -> Vec<(String, String)> {
    let code = normalize_cpp(&file.source.extract_text(&function.parameters));
    let pairs = split_arguments(&code)
        .0
        .into_iter()
        .map(|parameter| parameter.rsplit_once([' ', '*', '&']).unwrap_or_default());
    pairs.map(|(r#type, name)| (r#type.into(), name.into())).collect()
}
