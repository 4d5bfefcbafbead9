//! Parses the format's two JSON files: the manifest and the job key file.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{MAX_TASKS, VERSION};

/// Parses a JSON file, after checking that its `format` member is the version that we read.
pub(super) fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, String> {
    /// Counts the tasks without storing them, so that a huge list takes no memory.
    #[derive(Deserialize)]
    struct TaskCount {
        #[serde(default)]
        tasks: Vec<IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    // serde's own messages quote the text, which may be a secret.
    let damaged = |cause: serde_json::Error| {
        format!("it is damaged, or another kind of file (line {})", cause.line())
    };
    let Versioned { format } = serde_json::from_slice(json).map_err(damaged)?;
    if format != VERSION {
        return Err(format!("it has format {format}, and this Gatefold reads format {VERSION}"));
    }
    // Each task takes at least two bytes, so a shorter file cannot have too many.
    if json.len() > 2 * MAX_TASKS
        && serde_json::from_slice::<TaskCount>(json).map_err(damaged)?.tasks.len() > MAX_TASKS
    {
        return Err(format!("it has more than {MAX_TASKS} tasks"));
    }
    serde_json::from_slice(json).map_err(damaged)
}
