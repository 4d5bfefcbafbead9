//! The kinds of failure, which the library returns and the command's exit status tells.

use gatefold_lang::Report;
use gatefold_runtime::is_rejection;
use gatefold_runtime::options::Usage;

/// Why something failed. It displays as the command's message would, with every cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The job does not compile, or one of its checks failed, such as that for overflow. The
    /// message shows the source line.
    Job,
    /// Options or arguments are wrong, or wrong for the job.
    Usage,
    /// Sealed data failed verification: it was changed, is incomplete, or is for another job or
    /// device.
    Verification,
    /// The input is bad, or the run failed otherwise, as for a missing file or tool.
    Failed,
}

impl Error {
    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Not a `From`, which would make `anyhow` part of the interface.
    pub(crate) fn new(error: anyhow::Error) -> Error {
        let text = format!("{error:#}");
        let message = text.strip_prefix("error: ").unwrap_or(&text).to_owned();
        Error { kind: ErrorKind::of(&error), message }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Error {
        Error { kind: ErrorKind::Usage, message: message.into() }
    }
}

impl ErrorKind {
    pub(crate) fn of(error: &anyhow::Error) -> ErrorKind {
        match error {
            _ if is_rejection(error) => ErrorKind::Verification,
            _ if error.is::<Usage>() => ErrorKind::Usage,
            _ if error.downcast_ref().is_some_and(Report::is_about_override) => ErrorKind::Usage,
            _ if error.is::<Report>() => ErrorKind::Job,
            _ => ErrorKind::Failed,
        }
    }
}
