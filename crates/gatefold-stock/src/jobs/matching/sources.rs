//! The patterns of `match`, from the command line and from files.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use gatefold_ir::limits::WINDOW_BYTES;

use crate::patterns::{checked, read_patterns};
use crate::request::{Request, Usage};

/// The value of one `-e` or `-f`.
pub(super) enum Source {
    Text(OsString),
    File(PathBuf),
}

/// Every pattern, in the order given.
pub(super) fn patterns(sources: &[Source], request: &Request) -> Result<Vec<Vec<u8>>> {
    let mut patterns = Vec::new();
    for source in sources {
        match source {
            Source::Text(text) => {
                patterns.push(checked(text.as_encoded_bytes(), WINDOW_BYTES).map_err(Usage)?)
            }
            Source::File(path) => {
                request.check_extra_inputs([path.as_path()])?;
                patterns.extend(read_patterns(path, WINDOW_BYTES, &request.options)?);
            }
        }
    }
    Ok(patterns)
}
