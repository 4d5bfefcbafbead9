//! Reads a file that may be anyone's, up to a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use zeroize::Zeroizing;

use crate::Error;

/// The file's bytes, or `None` if there are more than `most`.
pub(crate) fn read(path: &Path, most: u64) -> Result<Option<Zeroizing<Vec<u8>>>, Error> {
    let read = || -> io::Result<_> {
        let file = File::open(path)?;
        let (size, mut bytes) = (file.metadata()?.len(), Zeroizing::new(Vec::new()));
        if size > most {
            return Ok(None);
        }
        // With room for it all, growing leaves no copy behind.
        bytes.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX))?;
        let length = file.take(most + 1).read_to_end(&mut bytes)?;
        Ok((length as u64 <= most).then_some(bytes))
    };
    read().map_err(Error::at(path))
}
