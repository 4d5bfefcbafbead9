//! Messages for the user that do not end a run.

use std::fmt;

/// Something that the user should be told.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// What a command has done or is doing.
    Status(String),
    /// Something that the user might not expect, but that does no harm.
    Note(String),
    /// Something that may make the result less useful, or the run slow or unsafe.
    Warning(String),
}

impl Notice {
    /// A [`Notice::Status`] with this text.
    pub fn status(text: impl fmt::Display) -> Notice {
        Notice::Status(text.to_string())
    }

    /// A [`Notice::Note`] with this text.
    pub fn note(text: impl fmt::Display) -> Notice {
        Notice::Note(text.to_string())
    }

    /// A [`Notice::Warning`] with this text.
    pub fn warning(text: impl fmt::Display) -> Notice {
        Notice::Warning(text.to_string())
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Notice::Status(text) => f.write_str(text),
            Notice::Note(text) => write!(f, "note: {text}"),
            Notice::Warning(text) => write!(f, "warning: {text}"),
        }
    }
}
