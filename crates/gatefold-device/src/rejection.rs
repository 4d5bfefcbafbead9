//! Decodes `cause_o`, which says why a sealed worker rejected a task.

use std::fmt;

/// One of a task's streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "docs/reference/format.md describes them")]
pub enum TaskPart {
    Descriptor,
    Table,
    Split,
    Result,
    /// One of a reducer's inputs. On `cause_o` it has the same code as a split.
    Input,
}

/// What was wrong with a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A field has a value that the format does not allow, or a frame is out of place.
    Format,
    /// A frame's tag does not verify.
    Tag,
    /// The stream, or the task's input, ends too early or too late.
    Length,
    /// The stream is not the one that was expected at this point.
    WrongStream,
    /// The worker had no job's keys, or lost them.
    NoKey,
}

/// Why a task was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The stream that was being processed.
    pub part: TaskPart,
    /// What was wrong.
    pub reason: Reason,
}

impl Rejection {
    /// Decodes a value of `cause_o`, or returns `None` for an unknown code.
    pub fn from_code(code: u64) -> Option<Rejection> {
        use {Reason::*, TaskPart::*};
        let part = *[Descriptor, Table, Split, Result].get(code as usize >> 3)?;
        let reason = (code as usize & 7).checked_sub(1)?;
        let reason = *[Format, Tag, Length, WrongStream, NoKey].get(reason)?;
        Some(Rejection { part, reason })
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = match self.part {
            TaskPart::Descriptor => "descriptor",
            TaskPart::Table => "table",
            TaskPart::Split => "split",
            TaskPart::Result => "result",
            TaskPart::Input => "reducer's input",
        };
        match (self.reason, self.part) {
            (Reason::Format, _) => write!(f, "the {part} is malformed, or a frame is out of place"),
            (Reason::Tag, _) => {
                write!(f, "the {part} does not verify: it was changed, or is another job's")
            }
            (Reason::Length, TaskPart::Result) => write!(f, "the result has too many frames"),
            (Reason::Length, _) => write!(f, "the {part} is cut short, or bytes follow it"),
            (Reason::WrongStream, _) => write!(f, "another stream stands in place of the {part}"),
            (Reason::NoKey, _) => write!(f, "the device has no job loaded"),
        }
    }
}
