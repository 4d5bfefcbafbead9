//! Reads an untrusted file, up to a size limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use zeroize::Zeroizing;

use crate::Error;

/// Returns the file's bytes, or `None` if there are more than `max_bytes`.
pub(crate) fn read(path: &Path, max_bytes: u64) -> Result<Option<Zeroizing<Vec<u8>>>, Error> {
    let read = || -> io::Result<_> {
        let file = File::open(path)?;
        let (size, mut bytes) = (file.metadata()?.len(), Zeroizing::new(Vec::new()));
        if size > max_bytes {
            return Ok(None);
        }
        // Reserving it all at once avoids reallocation, which would leave an unwiped copy behind.
        bytes.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX))?;
        let length = file.take(max_bytes + 1).read_to_end(&mut bytes)?;
        Ok((length as u64 <= max_bytes).then_some(bytes))
    };
    read().map_err(Error::at(path))
}
