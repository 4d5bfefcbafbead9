//! Writes users' files so that none is ever seen half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces the file with what `fill` writes, or leaves it as it was.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    replace(path, |file| {
        let mut buffered = BufWriter::new(file);
        fill(&mut buffered)?;
        buffered.flush()
    })
    .with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A pipe or a device, such as /dev/stdout, is written to, not replaced.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fill(&File::create(path)?);
    }
    if existing.is_some() && is_key(path) {
        return Err(io::Error::other("it is a key, and is never overwritten"));
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mode = existing.map_or(0o666, |metadata| metadata.permissions().mode());
    // `tempfile_in` would name the draft in its errors.
    let create = |draft: &Path| File::options().write(true).create_new(true).mode(mode).open(draft);
    let draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
    fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Whether the file begins as an identity or a job key file does. Either may be the only copy.
fn is_key(path: &Path) -> bool {
    let mut head = Vec::new();
    drop(File::open(path).and_then(|file| file.take(256).read_to_end(&mut head)));
    let head = String::from_utf8_lossy(&head);
    let is_job_key = ["format", "job", "key", "salt"]
        .iter()
        .all(|field| head.contains(&format!("\"{field}\":")));
    is_job_key || head.starts_with("-----BEGIN PRIVATE KEY-----")
}
