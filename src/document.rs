//! A hand-written TOML file, with source locations for its errors.

use crate::diagnostic::{Diagnostic, Location, Result, refuse, suggest_similar_name};
use crate::limits;
use serde::de::DeserializeOwned;
use std::sync::{Arc, OnceLock};
use std::{ops::Range, path::Path};
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

#[derive(Clone, Debug, Default)]
pub struct Document {
    path: Arc<str>,
    text: Arc<str>,
    real_path: Arc<OnceLock<Option<String>>>,
}

impl Document {
    pub fn new(path: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Self { path: path.into(), text: text.into(), real_path: Arc::default() }
    }

    pub fn from_file(path: &Path, max_bytes: u64) -> Result<Self> {
        let display_path = path.display().to_string();
        match String::from_utf8(limits::read_file(path, max_bytes)?) {
            Ok(text) => Ok(Self::new(&display_path, &text)),
            Err(error) => refuse(format!("{display_path} is not UTF-8: {error}"), "save it as UTF-8"),
        }
    }

    pub fn get_path(&self) -> &str {
        &self.path
    }

    /// The canonical path, which does not depend on the working directory.
    pub fn get_real_path(&self) -> Option<&str> {
        let canonicalize_path = || Some(std::fs::canonicalize(&*self.path).ok()?.display().to_string());
        self.real_path.get_or_init(canonicalize_path).as_deref()
    }

    pub fn get_text(&self) -> &str {
        &self.text
    }

    pub fn get_location(&self, span: Range<usize>) -> Location {
        Location { path: self.path.clone(), text: self.text.clone(), span }
    }

    /// The location of the value at the dotted `key_path`, or else of its nearest ancestor.
    pub fn locate_key(&self, key_path: &str) -> Location {
        let mut nearest_span = 0..0;
        for (key, value) in self.parse_table().iter().flat_map(Spanned::get_ref) {
            visit_values(key.get_ref(), value, &mut |visited_path, value| {
                if format!("{key_path}.").starts_with(&format!("{visited_path}.")) {
                    nearest_span = value.span();
                }
            });
        }
        self.get_location(nearest_span)
    }

    pub fn parse_table(&self) -> Result<Spanned<DeTable<'_>>> {
        Ok(DeTable::parse(&self.text).map_err(|error| self.convert_error(&error))?)
    }

    pub fn deserialize_table<T: DeserializeOwned>(&self, table: Spanned<DeTable>) -> Result<T> {
        Ok(T::deserialize(Deserializer::from(table)).map_err(|error| self.convert_error(&error))?)
    }

    fn convert_error(&self, error: &toml::de::Error) -> Diagnostic {
        let message = error.message().replace("unknown field", "unknown key").replace("variant", "value");
        let diagnostic = Diagnostic::new(&message).with_location(error.span().map(|span| self.get_location(span)));
        // serde's message quotes the unknown name first, then the expected names.
        let mut quoted_names = message.split('`').skip(1).step_by(2);
        if message.starts_with("unknown") {
            let suggestion =
                quoted_names.next().and_then(|unknown_name| suggest_similar_name(unknown_name, quoted_names));
            return diagnostic.with_help(suggestion.unwrap_or_default());
        }
        let prefix = &self.text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let line = self.text.lines().nth(prefix.iter().filter(|&&byte| byte == b'\n').count());
        let has_any_char = |characters: &[char]| line.is_some_and(|line| line.contains(characters));
        if has_any_char(&['“', '”', '‘', '’', '„']) {
            diagnostic.with_help("this line has curly quotes; TOML needs straight ones, as in \"text\"")
        } else if has_any_char(&['\u{a0}', '\u{200b}', '\u{202f}', '\u{3000}']) {
            diagnostic.with_help("this line has a no-break or invisible space; replace it with an ASCII space")
        } else if line.is_some_and(|line| line.starts_with("```")) {
            diagnostic.with_help("this line is a Markdown fence; delete it")
        } else {
            diagnostic
        }
    }
}

/// Calls `visit` with the dotted path and spanned value of `value` and of each descendant.
pub fn visit_values(path: &str, value: &Spanned<DeValue>, visit: &mut impl FnMut(&str, &Spanned<DeValue>)) {
    visit(path, value);
    let join_path = |segment: &dyn std::fmt::Display| match path {
        "" => segment.to_string(),
        _ => format!("{path}.{segment}"),
    };
    match value.get_ref() {
        DeValue::Table(table) => {
            table.iter().for_each(|(key, value)| visit_values(&join_path(key.get_ref()), value, visit))
        }
        DeValue::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| visit_values(&join_path(&index), item, visit))
        }
        _ => {}
    }
}
