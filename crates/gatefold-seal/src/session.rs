//! A device's share of the protocol, in software. The RTL does the same in hardware.

use std::io::{Read, Write};

use aws_lc_rs::constant_time::verify_slices_are_equal;
use zeroize::Zeroizing;

use crate::format::{Header, Kind, MOST_DESIGN_BYTES, Name};
use crate::{Cause, Descriptor, Error, Identity, JobKey, Opener, Purpose, Sealer, Subkey, TaskId};

/// The keys of a job whose design has been authenticated.
pub struct Session {
    task: Subkey,
    input: Subkey,
    output: Subkey,
}

/// A task whose descriptor and table have been verified.
pub struct OpenTask<R, W> {
    /// Where in the input its split starts.
    pub header: Header,
    /// The table's plaintext; empty if there is none.
    pub table: Zeroizing<Vec<u8>>,
    /// The records. Its end must be required before the result is finished.
    pub split: Opener<R>,
    /// Takes the result.
    pub result: Sealer<W>,
}

impl Session {
    /// Unwraps a job's key, and returns its design too. Every refusal looks the same.
    pub fn load(
        identity: &Identity,
        wrapped: &[u8],
        design: impl Read,
    ) -> Result<(Session, Zeroizing<Vec<u8>>), Error> {
        let (key, digest) = JobKey::unwrap(wrapped, identity).ok_or(Error::Refused)?;
        let mut stream =
            Opener::new(design, &key.subkey(Purpose::Design(&digest)), Name::DESIGN, None);
        let refuse = |error: Error| if error.is_rejection() { Error::Refused } else { error };
        let (design, _) = stream.read(MOST_DESIGN_BYTES).map_err(refuse)?;
        stream.require_end().map_err(refuse)?;
        verify_slices_are_equal(&key.digest(&design), &digest).map_err(|_| Error::Refused)?;
        let [task, input, output] =
            [Purpose::Task(&digest), Purpose::Input, Purpose::Output].map(|use_| key.subkey(use_));
        Ok((Session { task, input, output }, design))
    }

    /// Opens a task's input as far as its split. `table_bytes` is the size of the design's table,
    /// or 0 if it has none.
    pub fn open<R: Read, W: Write>(
        &self,
        task: TaskId,
        table_bytes: usize,
        mut input: R,
        output: W,
    ) -> Result<OpenTask<R, W>, Error> {
        let name = task.name(Kind::Task);
        let (text, tag) =
            Opener::new(&mut input, &self.task, name, None).read(Descriptor::BYTES)?;
        let descriptor = Descriptor::parse(&text)
            .filter(|descriptor| descriptor.table.is_some() == (table_bytes > 0))
            .ok_or(Error::Stream(name, Cause::Invalid))?;
        let mut table = Zeroizing::default();
        if let Some(name) = descriptor.table {
            (table, _) = Opener::new(&mut input, &self.input, name, None).read(table_bytes)?;
            if table.len() != table_bytes {
                return Err(Error::Stream(name, Cause::Invalid));
            }
        }
        Ok(OpenTask {
            header: descriptor.header,
            table,
            split: Opener::new(input, &self.input, descriptor.split, None),
            result: Sealer::new(output, &self.output, task.name(Kind::Result), Some(tag)),
        })
    }
}
