//! The errors of sealing, opening and verifying.

use std::io;
use std::path::{Path, PathBuf};

use gatefold_format::{MAX_INPUTS, MAX_MANIFEST_BYTES, MAX_TASKS, StreamName};
use gatefold_store::Store;

use crate::{Fingerprint, TaskId};

/// Why a stream is not the one that was sealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// There is no such file.
    #[error("is missing")]
    Missing,
    /// It ends before its last frame.
    #[error("is cut short")]
    Cut,
    /// Bytes follow its last frame.
    #[error("goes on after its last frame")]
    Extended,
    /// A frame belongs to the stream with this name.
    #[error("holds a frame of {0}")]
    Foreign(StreamName),
    /// A frame has the wrong index.
    #[error("has frame {found} where frame {expected} belongs")]
    OutOfOrder {
        /// The index that was expected.
        expected: u32,
        /// The index that was found.
        found: u32,
    },
    /// A frame breaks the format.
    #[error("has a malformed frame {0}")]
    Malformed(u32),
    /// A frame's tag is wrong.
    #[error("does not verify at frame {0}: it was changed, or is from another job or attempt")]
    Forged(u32),
    /// A result's keyless checksum is wrong.
    #[error("fails its checksum")]
    Checksum,
    /// The stream verifies, but its contents are not valid for its kind.
    #[error("is not as the format requires")]
    Invalid,
}

/// Why something could not be sealed or opened.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A stream failed verification.
    #[error("{0} {1}")]
    Stream(StreamName, Cause),
    /// Some tasks have no result. This holds the first of them, and their number.
    #[error("task {0} has no result (tasks without one: {1}); `exec` runs those that are left")]
    Unfinished(TaskId, usize),
    /// A device refused a job, and by design does not say why.
    #[error(
        "the device refused the job: its wrapped key is for another device, or the key or the \
         design was changed"
    )]
    Refused,
    /// A device in hardware refused a task.
    #[error("the device refused it: {0}")]
    TaskRefused(String),
    /// A reducer was given a stream that its descriptor does not name.
    #[error("an input is not one of this reducer's")]
    NotAnInput,
    /// A reducer was given every input that exists, and still waits. This holds how many it waits
    /// for, if it reported that.
    #[error("its barrier still waits for {} of its inputs", .0.map_or("all".to_owned(), |n| n.to_string()))]
    Waiting(Option<u32>),
    /// The bundle has no wrapped key for the device.
    #[error("the bundle is not addressed to this device, whose fingerprint is {0}")]
    NotAddressed(Fingerprint),
    /// The manifest is invalid.
    #[error("{}: {}", .0.display(), .1)]
    Manifest(PathBuf, String),
    /// A key or a folder is not of the kind that is needed.
    #[error("{}: {}", .0.display(), .1)]
    Unusable(PathBuf, String),
    /// The path for a new key or bundle is already taken.
    #[error("{} exists already, and is never overwritten", .0.display())]
    Exists(PathBuf),
    /// A folder has a complete result of this task, and none of its results belong to the bundle.
    #[error(
        "{} holds the results of another job, which are never overwritten; give this job a folder \
         of its own (if result {} is this job's and is damaged, `exec --redo {}` mends it)",
        .0.display(), .1, .1
    )]
    Occupied(PathBuf, TaskId),
    /// A stream would exceed the limit on frames.
    #[error("{0} would pass 64 GiB; lower `--split-size`")]
    TooLong(StreamName),
    /// A round would have too many tasks.
    #[error("a round has at most {MAX_TASKS} tasks; raise `--split-size`")]
    TooManyTasks,
    /// A reducer would have too many inputs.
    #[error("a reducer has at most {MAX_INPUTS} inputs; raise `--split-size`")]
    TooManyInputs,
    /// A round's manifest would be too large for any host to read.
    #[error("the list of tasks would pass {} MiB; raise `--split-size`", MAX_MANIFEST_BYTES >> 20)]
    ManifestTooLarge,
    /// The job has reached the limit on rounds.
    #[error("a sealed job has at most 65,536 rounds")]
    TooManyRounds,
    /// A file or folder could not be used.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    /// A stream could not be read or written.
    #[error("{0}: {1}")]
    Io(StreamName, io::Error),
    /// aws-lc failed at an operation that cannot fail on a working machine.
    #[error("the cryptographic library failed")]
    Library,
}

impl Error {
    /// Whether sealed data failed verification, as opposed to an accident on this machine.
    pub fn is_rejection(&self) -> bool {
        use Error::*;
        matches!(
            self,
            Stream(..)
                | Unfinished(..)
                | Manifest(..)
                | NotAddressed(_)
                | Refused
                | TaskRefused(_)
                | NotAnInput
                | Waiting(_)
        )
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::File(path.to_owned(), cause)
    }

    /// Like [`Error::at`], for an object in a store.
    pub(crate) fn in_store(store: &dyn Store, name: &str) -> impl Fn(io::Error) -> Error {
        move |cause| Error::File(store.location(name), cause)
    }

    /// Like [`Error::at`], for publishing a file that must be new.
    pub(crate) fn creating(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists(path.to_owned()),
            _ => Error::at(path)(cause),
        }
    }

    pub(crate) fn if_exists(path: &Path) -> Result<(), Error> {
        if path.symlink_metadata().is_ok() { Err(Error::Exists(path.to_owned())) } else { Ok(()) }
    }
}

impl From<aws_lc_rs::error::Unspecified> for Error {
    fn from(_: aws_lc_rs::error::Unspecified) -> Error {
        Error::Library
    }
}
