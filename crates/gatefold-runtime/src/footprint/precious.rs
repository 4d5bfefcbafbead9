//! Recognises the files that no output replaces, whether or not the command names them.

use std::fs::{File, Metadata};
use std::io::Read;
use std::path::Path;

use gatefold_seal::Bundle;

/// What is at this real path, if it must stay. `replaced` is the file that an output would replace.
pub(super) fn describe(place: &Path, replaced: Option<&Metadata>) -> Option<&'static str> {
    if Bundle::owns(place) {
        return Some("part of a bundle");
    }
    replaced.filter(|it| it.is_file())?;
    let mut head = Vec::new();
    drop(File::open(place).and_then(|file| file.take(256).read_to_end(&mut head)));
    if is_key(&String::from_utf8_lossy(&head)) {
        Some("a key")
    } else if gatefold_seal::begins_stream(&head) {
        Some("a sealed job's data or result")
    } else {
        place.extension().is_some_and(|ending| ending == "rs").then_some("a job file")
    }
}

/// Whether a file begins as a job key file does, or as either half of an identity.
fn is_key(head: &str) -> bool {
    let has_field = |field: &&str| head.contains(&format!("\"{field}\":"));
    let first_line = head.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    ["format", "job", "key", "salt"].iter().all(has_field)
        || first_line.starts_with("-----BEGIN ") && first_line.contains(" KEY-----")
}
