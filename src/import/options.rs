//! Imports language options, both generated and hand-written.

use super::draft::{SourceSpan, UnimportedItem};
use super::idioms::{IDIOMS, capture_all};
use super::record::arguments::parse_integer;
use super::record::docs::DocText;
use super::selection::Selection;
use super::{Entry, ImportRequest, Reader};
use crate::facts::RuleId;
use crate::markup::Markup;
use crate::model::{CompilerOption, is_identifier, remove_duplicates};
use crate::spec::{self, Literal, OptionType};
use crate::text::{Language, Pattern, tablegen::unquote_literals};
use heck::ToKebabCase;

/// The code of one option, wherever the tree has it.
struct OptionCode {
    field: SourceSpan,
    /// The records of its flags, and the statements that parse and forward them.
    records: Vec<SourceSpan>,
    statements: Vec<SourceSpan>,
    /// The statements that test the option and define a macro.
    macros: Vec<SourceSpan>,
}

/// Returns the first capture group of `pattern` in `text`.
fn find_group(pattern: &str, text: &str) -> Option<String> {
    let pattern = Pattern::from(pattern);
    Some(String::from_utf8_lossy(&pattern.get_regex().captures(text.as_bytes())?[1]).into())
}

impl Reader<'_> {
    /// The member of `LangOptions` whose name or flag is `query`.
    pub fn find_option_name(&self, query: &str) -> Option<String> {
        let generated_name = self.engine.get_facts().find_options(query).pop();
        generated_name.or_else(|| self.engine.get_list(RuleId::OptionField).has_key(query).then(|| query.into()))
    }

    /// Without a baseline, those that llvm-attr generated, that are named, or that an attribute needs.
    pub fn read_options(&self, selection: &Selection, request: &ImportRequest) -> Vec<Entry> {
        let (fields, details) =
            (self.engine.get_list(RuleId::OptionField), self.engine.get_list(RuleId::SpellingDetails));
        let attributes = selection.names.iter().filter(|name| selection.has_record(name));
        let records = attributes.flat_map(|name| {
            let languages = self.get_clang_record(name).map(|record| record.get_value("LangOpts").clone());
            let languages = languages.iter().flat_map(|list| list.as_items()).filter_map(|item| item.as_name());
            Vec::from_iter(languages.chain([&**name]).map(String::from))
        });
        let mut needed_names = Vec::from_iter(records.flat_map(|record| details.get_field_values("options", &record)));
        needed_names.retain(|name| !IDIOMS.common_options.contains(name));
        let is_selected = |name: &&str| match request {
            ImportRequest::Since(baseline) => !baseline.get_list(RuleId::OptionField).has_key(name),
            _ if needed_names.iter().any(|needed_name| needed_name == name) => true,
            ImportRequest::All => self.is_generated_option(name),
            ImportRequest::Named(queries) => {
                queries.iter().any(|query| self.find_option_name(query.trim()).as_deref() == Some(name))
            }
        };
        remove_duplicates(fields.iter_keys().filter(is_selected))
            .into_iter()
            .filter_map(|name| self.read_option(name))
            .collect()
    }

    fn is_generated_option(&self, name: &str) -> bool {
        self.engine.get_list(RuleId::OptionRecords).has_key(&format!("foption_{name}"))
    }

    /// The top-level statements of the function of `site` that match `pattern`.
    fn find_statements(&self, site: RuleId, pattern: &str) -> Vec<SourceSpan> {
        let Some((file, list)) = self.get_list(site) else { return Vec::new() };
        let pattern = Pattern::from(pattern);
        let mut spans = file.source.split_statements(&list.scope);
        spans.retain(|span| pattern.get_regex().is_match(&file.source.get_mask()[span.clone()]));
        spans.into_iter().map(|span| SourceSpan::new(&file, span)).collect()
    }

    fn find_option_code(&self, name: &str) -> Option<OptionCode> {
        let mut statements =
            self.find_statements(RuleId::OptionParsing, &format!(r"\bOpts\.(?:{name}\s*=[^=]|set{name}\()"));
        let listing = self.engine.get_list(RuleId::OptionRecords);
        let mut record_names = listing.find_keys_by_field("member", name);
        record_names
            .extend(statements.iter().flat_map(|statement| capture_all("OPT_$x", &statement.get_normalized_code())));
        let record_names = remove_duplicates(record_names);
        let files = self.engine.list_fact_files(self.engine.rules.find_list(RuleId::OptionRecords.as_ref())?).ok()?;
        let locate_record = |record: &String| {
            let (path, span) = listing.find_entry_span(record)?;
            Some(SourceSpan::new(files.iter().find(|file| file.path == path)?, span))
        };
        if !record_names.is_empty() {
            let pattern = format!(r"\bOPT_(?:f|fno_)?(?:{})\b", record_names.join("|"));
            statements.extend(self.find_statements(RuleId::OptionForwarding, &pattern));
            statements.extend(self.find_statements(RuleId::OptionGeneration, &pattern));
        }
        Some(OptionCode {
            field: self.find_entry(RuleId::OptionField, name)?,
            records: record_names.iter().filter_map(locate_record).collect(),
            statements,
            macros: self.find_statements(RuleId::OptionMacro, &format!(r"\bLangOpts\.{name}\b")),
        })
    }

    fn read_option(&self, name: &str) -> Option<Entry> {
        let (code, is_generated) = (self.find_option_code(name)?, self.is_generated_option(name));
        let mut items = Vec::new();
        let mut spec = match code.read_spec(name, &mut items) {
            Ok(spec) => spec,
            Err(reason) => return Some(Entry::new(name, None, vec![code.field.to_unimported(reason)])),
        };
        if let Some(note) = self.find_entry(RuleId::OptionReleaseNote, name) {
            let markup = if note.file.source.language == Language::Rst { Markup::Rst } else { Markup::Markdown };
            let text = DocText::from_markup(&format!(" {}", &note.get_text()[1..]), markup).markdown;
            spec.doc = find_group(r"(?s)LangOptions::\w+`\.\s+(.*)", &text).unwrap_or(spec.doc);
        }
        spec.name = Some(name.into()).filter(|name| *name != CompilerOption::derive_name(&spec));
        // A statement may also handle other flags, which the spec does not replace.
        let is_exclusive = |statement: &&SourceSpan| {
            let records = remove_duplicates(capture_all("OPT_$x", &statement.get_normalized_code()));
            records.len() <= code.records.len().max(2) && statement.get_line_range().count() <= MAX_STATEMENT_LINES
        };
        let macros = code.macros.iter().filter(|statement| read_macro(statement, name).is_some()).take(1);
        let spans = [&code.field]
            .into_iter()
            .chain(&code.records)
            .chain(code.statements.iter().filter(is_exclusive))
            .chain(macros);
        let replaced_spans = spans.filter(|_| !is_generated).cloned().collect();
        Some(Entry { is_generated, replaced_spans, ..Entry::new(name, Some(spec.to_string()), items) })
    }
}

/// A longer statement does more than parse or forward one flag.
const MAX_STATEMENT_LINES: usize = 3;

/// The macro that `statement` defines as a spec would.
fn read_macro(statement: &SourceSpan, name: &str) -> Option<String> {
    let conditional = format!(r#"if\(LangOpts\.{name}\)\{{?Builder\.defineMacro\("(\w+)"(?:,"1")?\);\}}?"#);
    let numeric = format!(r#"Builder\.defineMacro\("(\w+)",(?:llvm::)?Twine\(LangOpts\.{name}\)\);"#);
    [conditional, numeric]
        .iter()
        .find_map(|pattern| find_group(&format!(r"\A{pattern}\z"), &statement.get_normalized_code()))
}

impl OptionCode {
    /// Fails with the reason if no spec can express the option.
    fn read_spec(&self, name: &str, items: &mut Vec<UnimportedItem>) -> Result<spec::CompilerOption, &'static str> {
        let field_code = self.field.get_normalized_code();
        let [records, statements] = [&self.records, &self.statements]
            .map(|spans| String::from_iter(spans.iter().map(SourceSpan::get_normalized_code)));
        let mut report = |reason: String| items.push(self.field.to_unimported(reason));
        let is_enum_field = field_code.contains("ENUM_LANGOPT");
        let arguments = Vec::from_iter(field_code.split(',').skip(1 + usize::from(is_enum_field)));
        let flags = capture_all(r#"],"$$x""#, &records)
            .into_iter()
            .chain(capture_all(r#"FOption<"$$x""#, &records).into_iter().map(|flag| format!("f{flag}")));
        let flags = Vec::from_iter(
            flags.chain(capture_all(r#"FFlag<"$$x""#, &records).into_iter().map(|flag| format!("f{flag}"))),
        );
        let primary_flag = flags.iter().min_by_key(|flag| flag.starts_with("fno-"));
        let flag = primary_flag
            .and_then(|flag| flag.strip_prefix('f'))
            .map(|flag| flag.trim_end_matches('=').trim_start_matches("no-"));
        let mut spec = spec::CompilerOption {
            flag: flag.map_or_else(|| name.to_kebab_case(), String::from),
            ..Default::default()
        };
        match (primary_flag, flag) {
            (None, _) => report(format!("no flag that sets the option was found; the spec adds -f{}", spec.flag)),
            (Some(old_flag), None) => report(format!("-{old_flag} becomes -f{}", spec.flag)),
            (Some(_), Some(_)) => {}
        }
        spec.values = find_group(r#"\bValues<"([^"]+)""#, &records)
            .map_or_default(|list| list.split(',').map(String::from).collect());
        let default =
            arguments.get(1).and_then(|code| parse_integer(code).or(code.parse::<bool>().ok().map(i64::from)));
        let default = default.or_else(|| {
            let enumerator = arguments.get(1)?.rsplit(['_', ':']).next()?;
            spec.values.iter().position(|word| word.eq_ignore_ascii_case(enumerator))?.try_into().ok()
        });
        let default = default.ok_or("cannot determine the default of the option")?;
        let takes_value = primary_flag.is_some_and(|flag| flag.ends_with('=')) || arguments.first() != Some(&"1");
        (spec.r#type, spec.default) = match (&spec.values[..], takes_value) {
            ([], _) if is_enum_field => return Err("cannot determine the words that the option accepts"),
            ([], true) => (OptionType::Unsigned, Some(Literal::Integer(default))),
            ([], false) => (OptionType::Bool, Some(Literal::Bool(true))),
            (words, _) => (OptionType::Enum, words.get(default as usize).cloned().map(Literal::Text)),
        };
        spec.default.take_if(|_| default == 0);
        if is_enum_field {
            report(format!("get{name}() becomes the member {name}, which has the index of the word"));
        }
        let find_bound = |pattern: &str| find_group(pattern, &statements)?.parse().ok();
        if spec.r#type == OptionType::Unsigned {
            (spec.min, spec.max) = (find_bound(r"\|\|Value<(\d+)"), find_bound(r"\|\|Value>(\d+)"));
        }
        let is_generated = records.contains("def foption_");
        let complex_statements =
            self.statements.iter().filter(|statement| statement.get_line_range().count() > MAX_STATEMENT_LINES);
        items.extend(
            complex_statements.filter(|_| !is_generated).map(|statement| statement.to_quoted_unimported("not read")),
        );
        for statement in &self.macros {
            match read_macro(statement, name).filter(|macro_name| is_identifier(macro_name) && spec.r#macro.is_none()) {
                Some(macro_name) => spec.r#macro = Some(macro_name),
                None => items.push(statement.to_quoted_unimported("macro definition not imported")),
            }
        }
        let find_literal = |code: &str| find_group(r#"("(?:\\.|[^"\\])*\s(?:\\.|[^"\\])*")[>),]"#, code);
        let description = find_literal(&records).or_else(|| find_literal(&field_code));
        spec.doc = description.map_or(format!("Sets `{name}`."), |literal| unquote_literals(&literal));
        Ok(spec)
    }
}
