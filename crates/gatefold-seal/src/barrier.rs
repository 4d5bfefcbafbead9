//! A reducer's barrier, in software. `gf_barrier` is the same in hardware.

use std::io::{self, Chain, Cursor, Read};

use gatefold_format::{StreamName, Tag};

use crate::{Error, Opener, Subkey};

/// An input whose name has been read and then put back in front of the rest.
type Input<R> = Opener<Chain<Cursor<[u8; 8]>, R>>;

/// Counts down a reducer's distinct inputs.
pub struct Barrier<'a> {
    key: &'a Subkey,
    first: StreamName,
    admitted: Vec<bool>,
    waiting: u32,
}

impl<'a> Barrier<'a> {
    pub(crate) fn new(key: &'a Subkey, first: StreamName, inputs: u32) -> Self {
        Barrier { key, first, admitted: vec![false; inputs as usize], waiting: inputs }
    }

    /// How many inputs have not yet been admitted.
    pub fn waiting(&self) -> u32 {
        self.waiting
    }

    /// Admits an input and returns its stream. A repeated input is verified and discarded, and
    /// gives `None`. The caller must abandon the task unless the whole stream verifies and nothing
    /// follows it.
    pub fn admit<R: Read>(&mut self, mut input: R) -> Result<Option<Input<R>>, Error> {
        let (mut link, mut name) = (Tag::default(), [0; 8]);
        let read = input.read_exact(&mut link).and_then(|()| input.read_exact(&mut name));
        read.map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => Error::NotAnInput,
            _ => Error::Io(self.first, cause),
        })?;
        let is_same_partition =
            |name: &StreamName| StreamName { number: self.first.number, ..*name } == self.first;
        let name = StreamName::parse(name).filter(is_same_partition).ok_or(Error::NotAnInput)?;
        let was_admitted = name
            .number
            .checked_sub(self.first.number)
            .and_then(|at| self.admitted.get_mut(at as usize));
        let is_repeat = std::mem::replace(was_admitted.ok_or(Error::NotAnInput)?, true);
        let mut stream =
            Opener::new(Cursor::new(name.bytes()).chain(input), self.key, name, Some(link));
        if is_repeat {
            return stream.discard().map(|()| None);
        }
        self.waiting -= 1;
        Ok(Some(stream))
    }
}
