//! Generates the branch name and the commit messages for a model.

use crate::markup::{self, Markup};
use crate::model::amendment::Amendment;
use crate::model::attribute::Attribute;
use crate::model::entries::Model;
use crate::model::entry::Entry;
use crate::model::ir::IrKind;
use crate::model::pass::Pass;
use crate::spec::{Inlining, Origin};
use std::mem::discriminant;

/// The width of a commit message.
const COMMIT_COLUMNS: usize = 72;

const ATTRIBUTE_NOUNS: [&str; 2] = ["attribute", "attributes"];

/// The subprojects that a commit edits.
#[derive(Clone, Copy, PartialEq)]
pub enum Subprojects {
    Clang,
    Llvm,
    Both,
}

/// In order of precedence.
#[derive(PartialEq, Eq, PartialOrd, Ord, strum::Display)]
enum Verb {
    Remove,
    Add,
    Update,
    Document,
}

/// The commit message text for one entry.
struct EntrySummary<'a> {
    verb: Verb,
    /// The singular and plural forms.
    noun: [&'static str; 2],
    title: &'a str,
    description: String,
}

impl Model {
    pub fn get_branch_name(&self) -> String {
        let first_entry = self.entries.iter().min_by_key(|entry| entry.get_origin().map(|origin| origin.order));
        format!("attr/{}", first_entry.map_or("", Entry::get_title))
    }

    /// Formats the message of a commit that edits the entries whose origins satisfy `is_changed`.
    /// `adds_files` distinguishes a new pass from a modified one.
    pub fn format_commit_message(
        &self,
        subprojects: Subprojects,
        is_changed: impl Fn(&Origin) -> bool,
        adds_files: bool,
    ) -> String {
        let changed_entries =
            Vec::from_iter(self.entries.iter().filter(|entry| entry.get_origin().is_some_and(&is_changed)));
        // The subject line names the entries of the first kind.
        let leading_entries =
            changed_entries.chunk_by(|left, right| discriminant(*left) == discriminant(*right)).next();
        let leading_count = leading_entries.map_or(0, <[_]>::len);
        let summaries = changed_entries
            .iter()
            .enumerate()
            .map(|(index, entry)| entry.summarize(subprojects, adds_files && index < leading_count));
        let summaries = Vec::from_iter(summaries);
        let verbs = summaries.iter().map(|summary| &summary.verb);
        let verb = verbs.chain(self.is_removal().then_some(&Verb::Remove)).min().unwrap_or(&Verb::Update);
        let titles = Vec::from_iter(summaries[..leading_count].iter().map(|summary| summary.title));
        let noun = summaries.first().map_or(ATTRIBUTE_NOUNS, |summary| summary.noun);
        let bodies = summaries
            .iter()
            .map(|summary| markup::convert_markdown(&summary.description, Markup::Plain, "", COMMIT_COLUMNS));
        let paragraphs = [format_subject_line(subprojects, &verb.to_string(), &titles, noun)].into_iter().chain(bodies);
        paragraphs.collect::<Vec<_>>().join("\n\n")
    }
}

impl Entry {
    fn summarize(&self, subprojects: Subprojects, adds_files: bool) -> EntrySummary<'_> {
        match self {
            Self::Attribute(attribute) => EntrySummary {
                verb: match attribute.existing_definition.has_record || attribute.get_owned_keyword().is_some() {
                    true => Verb::Update,
                    false => Verb::Add,
                },
                noun: ATTRIBUTE_NOUNS,
                title: if subprojects == Subprojects::Llvm { &attribute.ir.name } else { attribute.get_title() },
                description: attribute.format_description(subprojects),
            },
            Self::Amendment(amendment) => EntrySummary {
                verb: match amendment.excludes.is_empty() && !amendment.widening.is_asked_for {
                    true => Verb::Document,
                    false => Verb::Update,
                },
                noun: ATTRIBUTE_NOUNS,
                title: amendment.get_title(),
                description: amendment.format_description(),
            },
            Self::Option(option) => EntrySummary {
                verb: if adds_files { Verb::Add } else { Verb::Update },
                noun: ["option", "options"],
                title: &option.flag,
                description: format!("`-f{}`: {}", option.flag, option.docs.get_summary()),
            },
            Self::CallingConvention(convention) => convention.attribute.summarize_type_attribute(
                ["calling convention", "calling conventions"],
                &format!("`{}`, with the number {}", convention.get_ir_keyword(), convention.number),
            ),
            Self::AddressSpace(space) => (space.attribute).summarize_type_attribute(
                ["address space", "address spaces"],
                &format!("`addrspace({})`", space.number),
            ),
            Self::Pass(pass) => EntrySummary {
                verb: if adds_files { Verb::Add } else { Verb::Update },
                noun: ["pass", "passes"],
                title: &pass.title,
                description: pass.format_description(),
            },
        }
    }
}

fn format_subject_line(subprojects: Subprojects, verb: &str, titles: &[&str], [singular, plural]: [&str; 2]) -> String {
    let tags = match subprojects {
        Subprojects::Clang => "[Clang]",
        Subprojects::Llvm => "[IR]",
        Subprojects::Both => "[Clang][IR]",
    };
    let format_with_titles = |noun| format!("{tags} {verb} the {} {noun}", titles.join(" and "));
    match titles.len() {
        1 => format_with_titles(singular),
        2 if format_with_titles(plural).len() <= COMMIT_COLUMNS => format_with_titles(plural),
        count => format!("{tags} {verb} {count} {plural}"),
    }
}

impl Pass {
    fn format_description(&self) -> String {
        format!("`{}`: A pass that Clang runs {}.", self.title, self.describe_stage())
    }
}

impl Amendment {
    fn format_description(&self) -> String {
        let mut sentences = vec![format!("`{}`:", self.get_title())];
        if self.amends_docs() {
            let rewrite_sentence = self.get_existing_docs_record().map(|_| "Rewrite its documentation.");
            sentences.push(rewrite_sentence.unwrap_or("Document it.").into());
        }
        if self.widening.is_asked_for {
            sentences.push("Accept it in more places.".into());
        }
        if !self.excludes.is_empty() {
            let excluded_names = self.excludes.join(" or ");
            sentences.push(format!("Reject it together with {excluded_names}."));
        }
        sentences.join("\n")
    }
}

impl Attribute {
    fn summarize_type_attribute(&self, noun: [&'static str; 2], ir_form: &str) -> EntrySummary<'_> {
        let (title, summary, syntax) = (self.get_title(), self.docs.get_summary(), self.format_source_syntax());
        EntrySummary {
            verb: if self.existing_definition.has_record { Verb::Update } else { Verb::Add },
            noun,
            title,
            description: format!("`{title}`: {summary}\nWrite it as `{syntax}`.\nIn the IR it is {ir_form}."),
        }
    }

    fn format_description(&self, subprojects: Subprojects) -> String {
        let (title, docs) = match subprojects {
            Subprojects::Llvm => (&*self.ir.name, &self.ir_docs),
            Subprojects::Clang | Subprojects::Both if self.is_spelled() || self.ir.resolved_spec.doc.is_none() => {
                (self.get_title(), &self.docs)
            }
            Subprojects::Clang | Subprojects::Both => (self.get_title(), &self.ir_docs),
        };
        let summary = match docs.get_summary() {
            summary if !summary.is_empty() => summary,
            _ if self.is_spelled() => "See its documentation.".into(),
            _ => "An attribute that only compiler code creates.".into(),
        };
        let mut sentences = vec![format!("`{title}`: {summary}")];
        if subprojects != Subprojects::Llvm {
            sentences.extend(self.describe_clang_changes());
        }
        if subprojects != Subprojects::Clang {
            sentences.extend(self.describe_llvm_changes());
        }
        sentences.join("\n")
    }

    fn describe_clang_changes(&self) -> Vec<String> {
        let notation = self.ir.format_notation();
        let lowering_sentence = match self.ir.kind {
            IrKind::Metadata => Some(format!("Clang lowers it to the metadata `{notation}`.")),
            IrKind::Annotation => Some(format!("Clang lowers it to the annotation `{notation}`.")),
            IrKind::None => None,
            _ => Some(format!("Clang lowers it to the IR attribute `{notation}`.")),
        };
        let sentences = [
            self.is_spelled().then(|| format!("Write it as `{}`.", self.format_source_syntax())),
            (self.pragma.as_ref()).map(|pragma| format!("Its pragma is `{}`.", pragma.format_source())),
            (self.keyword.as_ref()).map(|keyword| format!("Its keyword is `{keyword}`.")),
            self.suppresses_optnone().then(|| "It keeps `optnone` off a function.".into()),
            (self.flag.as_ref()).map(|flag| format!("`-f{flag}` puts it on every function.")),
            (!self.get_implied_attributes().is_empty())
                .then(|| format!("It implies {}.", self.get_implied_attributes().join(" and "))),
            lowering_sentence.filter(|_| self.is_lowered()),
        ];
        sentences.into_iter().flatten().collect()
    }

    fn describe_llvm_changes(&self) -> Vec<String> {
        let inlining_sentence = match self.ir.inlining {
            _ if !self.has_inlining_rule() => None,
            Inlining::Allow => None,
            Inlining::Keep => Some("A function that has it is inlined only into one that has it too."),
            Inlining::Never => Some("A function that has it is never inlined."),
            Inlining::Match => Some("A call is inlined only if caller and callee agree on it."),
            Inlining::Propagate => Some("A caller gains it from a callee that is inlined."),
        };
        let number = self.ir.kind.get_bitcode_number();
        let number = number.map(|number| format!("Its bitcode number is {}.", number.value));
        number.into_iter().chain(inlining_sentence.map(String::from)).collect()
    }
}
