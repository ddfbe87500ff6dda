//! Errors and warnings, each with a cause, a source location and a suggested fix.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::{fmt::Display, ops::Range, sync::Arc};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// All diagnostics from one step, so that the user can fix them together.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.iter().map(|diagnostic| diagnostic.render(Level::ERROR)).collect::<Vec<_>>().join("\n\n"))]
pub struct Error(pub Vec<Diagnostic>);

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub title: String,
    pub location: Option<Location>,
    notes: Vec<String>,
    help: Option<String>,
    /// The id of the check that reported this diagnostic.
    pub check_id: Option<String>,
}

/// A span in a spec or a rule file.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub path: Arc<str>,
    pub text: Arc<str>,
    pub span: Range<usize>,
}

impl Diagnostic {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), location: None, notes: Vec::new(), help: None, check_id: None }
    }

    pub fn with_location(mut self, location: impl Into<Option<Location>>) -> Self {
        self.location = location.into();
        self
    }

    /// Sets the location unless a more precise one is already set.
    pub fn with_default_location(mut self, get_location: impl FnOnce() -> Location) -> Self {
        self.location.get_or_insert_with(get_location);
        self
    }

    /// Converts to a warning with `title`. The old title becomes a note, and the help is dropped.
    pub fn with_summary(self, title: &str) -> Self {
        let notes = [self.title].into_iter().chain(self.notes).collect();
        Self { notes, ..Self::new(title) }
    }

    pub fn with_check_id(mut self, check_id: &str) -> Self {
        self.check_id = Some(check_id.into());
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into()).filter(|help| !help.is_empty());
        self
    }

    pub fn print_warning(&self) {
        crate::print_stderr!("{}", self.render(Level::WARNING));
    }

    fn render(&self, level: Level) -> String {
        let snippet = self.location.iter().map(|Location { path, text, span }| {
            Snippet::source(&**text).path(&**path).annotation(AnnotationKind::Primary.span(span.clone()))
        });
        let group = Group::with_title(level.primary_title(&self.title))
            .elements(snippet)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        Renderer::styled().render(&[group])
    }
}

impl Error {
    /// Returns an error unless `diagnostics` is empty.
    pub fn fail_if_any(diagnostics: Vec<Diagnostic>) -> Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Self(diagnostics)) }
    }

    pub fn map(self, transform: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self(self.0.into_iter().map(transform).collect())
    }

    /// Reports the details of the first diagnostic as notes under a new `title` and `help`.
    pub fn with_summary(mut self, title: impl Into<String>, help: &str) -> Self {
        let first_diagnostic = self.0.remove(0);
        let notes =
            if first_diagnostic.notes.is_empty() { vec![first_diagnostic.title] } else { first_diagnostic.notes };
        Diagnostic { notes, ..Diagnostic::new(title).with_help(help) }.into()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

/// Returns an error with the cause in `title` and the suggested fix in `help`.
pub fn refuse<T>(title: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(title).with_help(help).into())
}

pub trait Context<T> {
    /// Turns another library's error into "cannot ACTION: CAUSE".
    fn with_context(self, action: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn with_context(self, action: impl Display) -> Result<T> {
        self.map_err(|cause| Diagnostic::new(format!("cannot {action}: {cause}")).into())
    }
}

/// "did you mean ...?" for the candidate most similar to `name`, if any is similar enough.
pub fn suggest_similar_name<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let name = name.to_lowercase();
    let get_distance = |candidate: &S| strsim::osa_distance(&name, &candidate.as_ref().to_lowercase());
    let is_similar = |candidate: &S| {
        let candidate_name = candidate.as_ref().to_lowercase();
        let min_length = name.len().min(candidate_name.len());
        let is_substring = candidate_name.contains(&name) || name.contains(&candidate_name);
        get_distance(candidate) <= (name.len() / 3).max(1) || is_substring && min_length >= 4
    };
    let best_match = candidates.into_iter().filter(is_similar).min_by_key(get_distance)?;
    Some(format!("did you mean `{}`?", best_match.as_ref()))
}
