//! What a worker's registers say went wrong in a task.

use crate::{Counters, Error, Register};

/// The bits of [`Register::Errors`].
const TRUNCATED_ROW: u64 = 1;
const KEEP_GAP: u64 = 2;

/// A check in `map` that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Which check it was. It is never 0.
    pub code: u32,
    /// For rows, the row's number in the task, from 0. For words, the offset of the byte after
    /// the word, rounded down to even, which orders it among the ends of long words.
    pub position: u64,
}

impl Fault {
    /// Returns the fault that a trailer reports, if any. Fails if the trailer says that the task's
    /// input was malformed.
    pub fn of(trailer: &Counters) -> Result<Option<Fault>, Error> {
        match trailer.get(Register::Errors) {
            0 => {}
            errors if errors & KEEP_GAP != 0 => return Err(Error::KeepGap),
            TRUNCATED_ROW => return Err(Error::TruncatedRow),
            _ => return Err(Error::Malformed("an unknown error flag is set")),
        }
        let code = u32::try_from(trailer.get(Register::FaultCode))
            .map_err(|_| Error::Malformed("the fault code is out of range"))?;
        Ok((code != 0).then(|| Fault { code, position: trailer.get(Register::FaultPosition) }))
    }
}
