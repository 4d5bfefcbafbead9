//! A device's side of the protocol, in software. The RTL does the same in hardware.

use std::io::{Read, Write};

use aws_lc_rs::constant_time::verify_slices_are_equal;
use gatefold_format::{Digest, Header, MAX_DESIGN_BYTES, StreamKind, StreamName};
use zeroize::Zeroizing;

use crate::frame::Position;
use crate::{
    Barrier, Cause, Descriptor, Error, Identity, JobKey, Opener, Purpose, Sealer, Subkey, TaskId,
};

/// The keys of a job whose design has been authenticated.
pub struct Session {
    task: Subkey,
    input: Subkey,
    output: Subkey,
    partition: Subkey,
}

/// A task whose descriptor and table have been verified.
pub struct OpenTask<R, W> {
    /// The split's position in the input.
    pub header: Header,
    /// The table's plaintext; empty if there is none.
    pub table: Zeroizing<Vec<u8>>,
    /// The records. Call [`Opener::require_end`] on this before finishing the result.
    pub split: Opener<R>,
    /// Seals the task's result.
    pub result: Sealer<W>,
    /// Seals a mapper's shuffles.
    pub shuffles: Shuffles,
}

/// A mapper's shuffle streams. Their frames go to the same output as its result's.
#[derive(Default)]
pub struct Shuffles(Vec<Position>);

impl Shuffles {
    /// Seals a frame that a [`crate::Partitioner`] filled.
    pub fn send<W: Write>(
        &mut self,
        partition: usize,
        frame: &mut [u8],
        last: bool,
        result: &mut Sealer<W>,
    ) -> Result<(), Error> {
        self.0[partition].seal(frame, last, &mut result.out).map(drop)
    }
}

impl Session {
    /// Unwraps a job's key and opens its design. Every rejection gives the same error, so that it
    /// reveals nothing.
    pub fn load(
        identity: &Identity,
        wrapped: &[u8],
        design: impl Read,
    ) -> Result<(Session, Zeroizing<Vec<u8>>), Error> {
        Session::resume(&identity.decrypt(wrapped).ok_or(Error::Refused)?, design)
    }

    /// Like [`Session::load`], for a wrapped key that has already been decrypted.
    pub fn resume(
        unwrapped: &[u8],
        design: impl Read,
    ) -> Result<(Session, Zeroizing<Vec<u8>>), Error> {
        let (key, digest) = JobKey::parse(unwrapped).ok_or(Error::Refused)?;
        let refuse = |error: Error| if error.is_rejection() { Error::Refused } else { error };
        let (session, design) = Session::start(&key, &digest, design).map_err(refuse)?;
        verify_slices_are_equal(&key.digest(&design), &digest).map_err(|_| Error::Refused)?;
        Ok((session, design))
    }

    /// Starts a session for a clear bundle. It can neither open nor make a sealed stream.
    pub fn clear(design: impl Read) -> Result<(Session, Zeroizing<Vec<u8>>), Error> {
        Session::start(&JobKey::CLEAR, &Digest::default(), design)
    }

    fn start(
        key: &JobKey,
        digest: &Digest,
        design: impl Read,
    ) -> Result<(Session, Zeroizing<Vec<u8>>), Error> {
        let mut stream =
            Opener::new(design, &key.subkey(Purpose::Design(digest)), StreamName::DESIGN, None);
        let (design, _) = stream.read(MAX_DESIGN_BYTES)?;
        stream.require_end()?;
        let purposes = [Purpose::Task(digest), Purpose::Input, Purpose::Output, Purpose::Partition];
        let [task, input, output, partition] = purposes.map(|purpose| key.subkey(purpose));
        Ok((Session { task, input, output, partition }, design))
    }

    /// The key of the PRF that assigns each pair to a reducer.
    pub fn partition_key(&self) -> &[u8; 32] {
        self.partition.bytes()
    }

    /// Verifies a reducer's descriptor. Returns the barrier for its inputs, and the sealer for its
    /// result.
    pub fn open_reducer<W: Write>(
        &self,
        task: TaskId,
        descriptor: impl Read,
        output: W,
    ) -> Result<(Barrier<'_>, Sealer<W>), Error> {
        let name = task.name(StreamKind::Task);
        let mut stream = Opener::new(descriptor, &self.task, name, None);
        let (text, tag) = stream.read(Descriptor::BYTES)?;
        stream.require_end()?;
        let Some(Descriptor::Reduce { first, inputs }) = Descriptor::parse(&text, task.round)
        else {
            return Err(Error::Stream(name, Cause::Invalid));
        };
        let result = Sealer::new(output, &self.output, task.name(StreamKind::Result), Some(tag));
        Ok((Barrier::new(&self.output, first, inputs), result))
    }

    /// Verifies a task's descriptor and table, and opens its split. `table_bytes` is the size of
    /// the design's table, or 0 if it has none. `partitions` is the design's number of partitions,
    /// if it is a mapper.
    pub fn open<R: Read, W: Write>(
        &self,
        task: TaskId,
        table_bytes: usize,
        partitions: Option<u8>,
        mut input: R,
        output: W,
    ) -> Result<OpenTask<R, W>, Error> {
        let name = task.name(StreamKind::Task);
        let (text, tag) =
            Opener::new(&mut input, &self.task, name, None).read(Descriptor::BYTES)?;
        let (table_name, split, header) = match Descriptor::parse(&text, task.round) {
            Some(Descriptor::Map { partitions: asked, table, split, header })
                if asked == partitions && table.is_some() == (table_bytes > 0) =>
            {
                (table, split, header)
            }
            _ => return Err(Error::Stream(name, Cause::Invalid)),
        };
        let mut table = Zeroizing::default();
        if let Some(name) = table_name {
            (table, _) = Opener::new(&mut input, &self.input, name, None).read(table_bytes)?;
            if table.len() != table_bytes {
                return Err(Error::Stream(name, Cause::Invalid));
            }
        }
        let result = task.name(StreamKind::Result);
        let shuffle =
            |part| Position::start(&self.output, StreamName { part, ..result }, Some(tag));
        Ok(OpenTask {
            header,
            table,
            split: Opener::new(input, &self.input, split, None),
            result: Sealer::new(output, &self.output, result, Some(tag)),
            shuffles: Shuffles((1..=partitions.unwrap_or(0)).map(shuffle).collect()),
        })
    }
}
