//! Inlines calls to a fork's small CodeGen helpers, so that the idioms can match their bodies.

use super::portable::{rename_identifier, replace_in_code};
use crate::import::Reader;
use crate::import::idioms::IDIOMS;
use crate::text::{Function, Pattern, normalize_cpp, split_arguments};
use crate::tree::{self, File};
use crate::uses;
use std::sync::LazyLock;

const MAX_HELPER_STATEMENTS: usize = 4;
const MAX_INLINED_CALLS: usize = 8;

impl Reader<'_> {
    pub(super) fn list_codegen_files(&self) -> &[File] {
        self.codegen_files.get_or_init(|| {
            let tree = &self.engine.tree;
            let paths = tree::walk_sources(&tree.checkout.get_directory(uses::CODEGEN_DIRECTORY))
                .map(|entry| entry.into_path());
            let mut paths =
                Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|end| end == "cpp" || end == "h")));
            paths.sort();
            let read_file = |path: &std::path::PathBuf| {
                tree.read_tree_path(path.strip_prefix(&tree.checkout.root).ok()?.to_str()?, None).ok()?
            };
            paths.iter().filter_map(read_file).collect()
        })
    }

    /// Replaces each unqualified call of a small function in `code`, which is in `file`, with its body.
    pub(super) fn inline_helpers(&self, code: &str, file: &File) -> String {
        let inline_call = |code: &String| self.inline_first_call(code, file);
        std::iter::successors(Some(normalize_cpp(code)), inline_call).take(MAX_INLINED_CALLS).last().unwrap_or_default()
    }

    fn inline_first_call(&self, code: &str, file: &File) -> Option<String> {
        static CALL: LazyLock<Pattern> =
            LazyLock::new(|| r#""(?:\\.|[^"\\])*"|(?:[.>:]\w+)|\b(\w+)(?:<([\w:,]+)>)?\("#.into());
        static UPSTREAM_NAME: LazyLock<Pattern> = LazyLock::new(|| {
            format!(r"\A(?:{}|(?:{}))\z", IDIOMS.portable.module_members, IDIOMS.portable.names).into()
        });
        CALL.get_regex().captures_iter(code.as_bytes()).find_map(|captures| {
            let name =
                &code[captures.get(1).filter(|name| !UPSTREAM_NAME.get_regex().is_match(name.as_bytes()))?.range()];
            let mut files = [file].into_iter().chain(std::iter::once_with(|| self.list_codegen_files()).flatten());
            let (file, function) = files.find_map(|file| Some((file, file.source.find_function(name)?)))?;
            let call = captures.get_match().range();
            let (arguments, length) = split_arguments(&code[call.end..]);
            let types = captures.get(2).map_or_default(|types| Vec::from_iter(code[types.range()].split(',')));
            let body = substitute_parameters(file, &function, &types, &arguments)?;
            let rest = code.get(call.end + length + 1..)?;
            let (body, rest) = match body.strip_prefix("return").filter(|value| value.matches(';').count() == 1) {
                Some(value) => (value.trim().trim_end_matches(';'), rest),
                // Only a whole statement can become several.
                None => (&*body, rest.strip_prefix(';').filter(|_| call.start == 0)?),
            };
            Some(normalize_cpp(&format!("{} {body} {rest}", &code[..call.start])))
        })
    }
}

/// Returns the normalized body of `function` for one call, if it is small.
fn substitute_parameters(file: &File, function: &Function, types: &[&str], arguments: &[&str]) -> Option<String> {
    let source = &file.source;
    let declarations = normalize_cpp(&source.extract_text(&function.parameters));
    let names = split_arguments(&declarations)
        .0
        .into_iter()
        .filter_map(|declaration| declaration.split('=').next()?.rsplit([' ', '*', '&']).next());
    let names = Vec::from_iter(names.map(String::from));
    if names.len() != arguments.len() || source.split_statements(&function.body).len() > MAX_HELPER_STATEMENTS {
        return None;
    }
    let type_pairs = source.list_template_parameters(function).into_iter().zip(types);
    let pairs = Vec::from_iter(names.into_iter().zip(arguments).chain(type_pairs));
    // Two steps, because an argument may contain the name of another parameter.
    let mut body = normalize_cpp(&source.extract_text(&function.body));
    for (index, (name, _)) in pairs.iter().enumerate() {
        body = rename_identifier(&body, name, &format!("Parameter__{index}"));
    }
    for (index, (_, value)) in pairs.iter().enumerate() {
        body = replace_in_code(&body, &format!(r"\bParameter__{index}\b"), value);
    }
    Some(body)
}
