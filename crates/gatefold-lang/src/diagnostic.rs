//! Errors that point into the job's source.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use gatefold_format::{stored, v1};
use syn::spanned::Spanned;

use crate::limits;

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// A job file.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
}

impl Source {
    /// Makes a source from its text, and the name that messages should show for it.
    pub fn new(name: &str, text: &str) -> Source {
        Source { name: name.to_owned(), text: text.trim_start_matches('\u{feff}').to_owned() }
    }

    /// Reads the job file at this path, up to the limit on its size.
    pub fn read_text(path: &Path) -> io::Result<String> {
        let mut bytes = Vec::new();
        File::open(path)?.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > limits::SOURCE_BYTES {
            return Err(io::Error::other(limits::too_long()));
        }
        io::read_to_string(&bytes[..])
    }

    pub(crate) fn line(&self, span: Span) -> usize {
        1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
    }
}

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Stands for the file as a whole.
    pub const FILE: Span = Span { start: usize::MAX, end: usize::MAX };
}

impl From<proc_macro2::Span> for Span {
    fn from(span: proc_macro2::Span) -> Span {
        Span { start: span.byte_range().start, end: span.byte_range().end }
    }
}

impl<T: Spanned> From<&T> for Span {
    fn from(syntax: &T) -> Span {
        syntax.span().into()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub notes: Vec<String>,
    help: Option<String>,
}

stored!(struct Source as v1::job::Source { name, text });
stored!(struct Span as v1::job::Span { start, end });
stored!(struct Diagnostic as v1::job::Diagnostic { span, message, notes, help });

pub(crate) fn error(at: impl Into<Span>, message: impl Into<String>) -> Diagnostic {
    Diagnostic { span: at.into(), message: message.into(), notes: Vec::new(), help: None }
}

/// An error for valid Rust that is outside the job language.
pub(crate) fn unsupported(at: impl Into<Span>, what: &str, instead: &str) -> Diagnostic {
    error(at, format!("a job cannot use {what}")).help(instead)
}

impl From<syn::Error> for Diagnostic {
    fn from(problem: syn::Error) -> Diagnostic {
        error(problem.span(), problem.to_string())
    }
}

impl Diagnostic {
    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    /// Suggests the candidate nearest to a name that was not found, if one is near.
    pub fn suggest<'a>(self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Diagnostic {
        let distance =
            |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
        match candidates.map(|candidate| (distance(candidate), candidate)).min() {
            Some((edits, near)) if 3 * edits <= name.len() => {
                self.help(format!("did you mean `{near}`?"))
            }
            _ => self,
        }
    }

    pub fn report(&self, source: &Source) -> Report {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        let bytes = self.span.start..self.span.end;
        group = if source.text.get(bytes.clone()).is_some() {
            let snippet = Snippet::source(&source.text).path(&source.name);
            group.element(snippet.annotation(AnnotationKind::Primary.span(bytes)))
        } else {
            group.element(annotate_snippets::Origin::path(&source.name))
        };
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        Report::of(group.elements(notes.chain(help)))
    }
}

/// A diagnostic, rendered as rustc would. It begins with `error:`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    plain: String,
    coloured: String,
    is_about_override: bool,
}

impl Report {
    fn of(group: Group<'_>) -> Report {
        let groups = [group];
        Report {
            plain: Renderer::plain().render(&groups),
            coloured: Renderer::styled().render(&groups),
            is_about_override: false,
        }
    }

    pub(crate) fn plain(message: &str) -> Report {
        Report::of(Group::with_title(Level::ERROR.primary_title(message)))
    }

    pub(crate) fn of_override(self) -> Report {
        Report { is_about_override: true, ..self }
    }

    /// Whether the job is not at fault, but an [`Override`](crate::Override) that names nothing in it
    /// or cannot be parsed.
    pub fn is_about_override(&self) -> bool {
        self.is_about_override
    }

    /// The text with a terminal's colours.
    pub fn coloured(&self) -> &str {
        &self.coloured
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain)
    }
}

impl std::error::Error for Report {}
