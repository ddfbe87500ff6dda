//! Imports an attribute's documentation as Markdown.

use super::Definition;
use crate::facts::RuleId;
use crate::import::Reader;
use crate::import::draft::{Draft, SourceSpan};
use crate::markup::{self, Markup};
use crate::model::UNDOCUMENTED_RECORDS;
use crate::text::{COLUMN_LIMIT, Language, tablegen::Value};

/// A longer paragraph is wrapped.
const MAX_LINE_LENGTH: usize = 110;

#[derive(PartialEq)]
pub struct DocText {
    pub markdown: String,
    /// The original reST, if converting `markdown` back would not reproduce it.
    pub rst: Option<String>,
}

/// An entry of Clang's attribute reference.
#[derive(PartialEq)]
pub struct ReferenceEntry {
    pub record: String,
    pub heading: Option<String>,
    pub text: DocText,
}

fn has_same_words(left_text: &str, right_text: &str) -> bool {
    left_text.split_whitespace().eq(right_text.split_whitespace())
}

impl DocText {
    pub fn from_markup(text: &str, markup: Markup) -> Self {
        let text = textwrap::dedent(&text.replace('\t', "        "));
        let text = text.trim_end().trim_start_matches('\n');
        let is_rst = markup == Markup::Rst;
        let markdown = if is_rst { markup::from_rst(text) } else { text.into() };
        let convert_markup = |markup| {
            markup::check_depth(&markdown).ok().map(|()| markup::convert_markdown(&markdown, markup, "", COLUMN_LIMIT))
        };
        let is_lossy =
            is_rst && !convert_markup(markup).is_some_and(|round_trip_text| has_same_words(&round_trip_text, text));
        let wrap_text = || convert_markup(Markup::Markdown).filter(|_| is_rst);
        Self {
            rst: is_lossy.then(|| text.into()),
            markdown: markup::to_single_line(&markdown, MAX_LINE_LENGTH).or_else(wrap_text).unwrap_or(markdown.clone()),
        }
    }
}

/// Returns the leading comment lines of `lines`, without their comment markers.
fn extract_comment<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let lines = lines.map_while(|line| line.trim().strip_prefix("//"));
    lines.map(|line| line.trim_start_matches('/').trim()).collect()
}

fn comment_to_markdown(lines: &[&str]) -> Option<String> {
    let text = lines.join("\n").replace('\\', "\\\\").replace('*', "\\*").replace('<', "\\<");
    Some(DocText::from_markup(&text, Markup::Markdown).markdown).filter(|text| !text.is_empty())
}

impl Reader<'_> {
    pub fn read_attribute_reference(&self, definition: &Definition) -> Option<ReferenceEntry> {
        let name = definition.get_value("Documentation").as_items().iter().find_map(Value::as_name);
        let record = self.records.get(name.filter(|name| !UNDOCUMENTED_RECORDS.contains(name))?)?;
        let text =
            DocText::from_markup(record.get_value("Content").as_text()?, self.engine.get_facts().get_docs_markup());
        (!text.markdown.is_empty()).then(|| ReferenceEntry {
            record: record.name.into(),
            heading: record.get_value("Heading").as_text().map(String::from),
            text,
        })
    }

    fn read_language_reference(&self, keyword: &str) -> Option<DocText> {
        let location = [RuleId::LangrefFunction, RuleId::LangrefParameter]
            .into_iter()
            .find_map(|site| self.find_entry(site, keyword))?;
        let (text, is_rst) = (location.get_text(), location.file.source.language == Language::Rst);
        let body = text.split_once('\n')?.1.trim_start_matches('\n');
        let body = body.strip_prefix(':').filter(|_| !is_rst).map_or(body.into(), |remainder| format!(" {remainder}"));
        Some(DocText::from_markup(&body, if is_rst { Markup::Rst } else { Markup::Markdown }))
            .filter(|text| !text.markdown.is_empty())
    }

    /// `ir_record` is the record of the IR keyword that the attribute adds.
    pub fn read_docs(&self, draft: &mut Draft, record: Option<&Definition>, ir_record: Option<&Definition>) {
        let read_preceding_comment = |SourceSpan { file, span }| {
            let preceding_text =
                file.source.extract_text(&(span.start.saturating_sub(2000)..file.source.find_line_start(span.start)));
            comment_to_markdown(&Vec::from_iter(extract_comment(preceding_text.lines().rev()).into_iter().rev()))
        };
        let langref_text = ir_record.and_then(|ir_record| self.read_language_reference(&ir_record.get_keyword()));
        let summary = ir_record.and_then(|ir_record| read_preceding_comment(ir_record.get_location()));
        let spec = &mut draft.spec;
        let text = match record {
            Some(record) if spec.spelling.is_some() => self.read_attribute_reference(record).map(|reference| {
                let has_other_spellings = !spec.aliases.is_empty() || !spec.forms.is_empty();
                spec.heading =
                    reference.heading.filter(|heading| !has_other_spellings || Some(heading) != spec.spelling.as_ref());
                reference.text
            }),
            Some(record) => comment_to_markdown(&extract_comment(record.get_location().get_text().lines().skip(1)))
                .map(|markdown| DocText { markdown, rst: None }),
            None => None,
        };
        let get_introduction = |text: &DocText| match spec.spelling {
            Some(_) => markup::extract_first_paragraph(&text.markdown),
            None => text.markdown.clone(),
        };
        let to_plain_text = |text: &str| markup::convert_markdown(text, Markup::Plain, "", COLUMN_LIMIT);
        let text = match (text, langref_text, summary) {
            // The comment is the same text without markup, so prefer the LangRef version.
            (Some(text), Some(langref_text), _)
                if spec.spelling.is_none()
                    && has_same_words(&to_plain_text(&text.markdown), &to_plain_text(&langref_text.markdown)) =>
            {
                Some(langref_text)
            }
            (Some(text), Some(langref_text), _) => {
                spec.ir.doc =
                    Some(langref_text.markdown).filter(|ir_doc| !has_same_words(ir_doc, &get_introduction(&text)));
                Some(text)
            }
            (Some(text), None, summary) => {
                let default_summary = to_plain_text(&markup::extract_first_sentence(&text.markdown));
                spec.ir.doc = summary.filter(|summary| !has_same_words(&to_plain_text(summary), &default_summary));
                Some(text)
            }
            (None, None, summary) => summary.map(|markdown| DocText { markdown, rst: None }),
            (None, langref_text, _) => langref_text,
        };
        let title = spec.spelling.as_ref().or(ir_record.and(spec.ir.name.as_ref()));
        let placeholder_doc = title.map(|title| format!("`{title}` has no documentation yet."));
        (spec.doc, spec.doc_rst) = text.map_or((placeholder_doc, None), |text| (Some(text.markdown), text.rst));
    }
}
