//! Writes users' files so that none is ever seen half written.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::generated::Generated;
use crate::interruption::{Undo, postpone};
use crate::{DraftFile, PUBLIC_MODE, SECRET_MODE, SyncedFile, is_same_file, real_path};

/// Replaces the file with what `fill` writes, or leaves it as it was.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> io::Result<()> {
    let mut outputs = Outputs::default();
    outputs.write(path, fill)?;
    outputs.publish()
}

/// Files that appear together. Until then they are hidden drafts, which go when this is dropped.
#[derive(Default)]
pub struct Outputs {
    drafts: Vec<SyncedFile>,
    /// The folders that were made for them, the latest first.
    folders: Vec<Undo>,
    generated: Option<Generated>,
}

impl Outputs {
    /// Files for a folder that may hold the user's own too. They replace only what an earlier set
    /// of this kind wrote, and only while it is unchanged.
    pub fn generated_in(folder: &Path) -> Outputs {
        Outputs { generated: Some(Generated::of(folder)), ..Outputs::default() }
    }

    /// Fails if this generated file would replace one of the user's, so that no work is spent on it.
    pub fn require_room(&self, path: &Path) -> io::Result<()> {
        self.generated.iter().try_for_each(|it| it.require_room(path)).map_err(unwritten(path))
    }

    /// Makes a folder and those above it, if they are not there.
    pub fn create_folder(&mut self, folder: &Path) -> io::Result<()> {
        let _postponed = postpone();
        let folder = std::path::absolute(folder).map_err(unwritten(folder))?;
        let missing = folder.ancestors().take_while(|it| !it.exists()).map(Path::to_owned);
        for new in Vec::from_iter(missing).into_iter().rev() {
            self.folders.insert(0, Undo::new(|| drop(fs::remove_dir(new))));
        }
        fs::create_dir_all(&folder).map_err(unwritten(&folder))
    }

    /// Adds a file. One that it replaces keeps its mode.
    pub fn write(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<()> {
        let mode = fs::metadata(path).map_or(PUBLIC_MODE, |existing| existing.permissions().mode());
        self.draft(path, mode, fill).map_err(unwritten(path))
    }

    /// Adds a file of these bytes.
    pub fn write_bytes(&mut self, path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.write(path, |out| out.write_all(bytes.as_ref()))
    }

    /// Adds a file that only the user can read.
    pub fn write_private(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.draft(path, SECRET_MODE, |out| out.write_all(bytes)).map_err(unwritten(path))
    }

    fn draft(
        &mut self,
        path: &Path,
        mode: u32,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<()> {
        self.generated.iter().try_for_each(|generated| generated.require_room(path))?;
        if let Ok(existing) = fs::metadata(path) {
            // A pipe or a device is written to, not replaced.
            if !existing.is_file() {
                return fill_buffered(File::create(path)?, fill);
            }
            // So is the file behind /dev/stdout, which may be a log that is being appended to.
            if let Some(stream) = standard_stream(&existing) {
                return fill_buffered(stream, fill);
            }
            // Renaming would replace a file that its owner has made read-only.
            if existing.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
        }
        // A draft named after a user's file could have too long a name.
        let mut draft = DraftFile::with_prefix(&real_path(path), ".tmp", mode)?;
        fill_buffered(&mut draft, fill)?;
        let draft = draft.sync()?;
        self.generated.iter_mut().try_for_each(|generated| generated.add(path, &draft.path))?;
        self.drafts.push(draft);
        Ok(())
    }

    /// Gives the files their names.
    pub fn publish(mut self) -> io::Result<()> {
        if let Some((path, list)) = self.generated.take().map(Generated::into_list) {
            self.write_bytes(&path, list)?;
        }
        let _postponed = postpone();
        for draft in self.drafts.drain(..) {
            let target = draft.target.clone();
            draft.replace().map_err(unwritten(&target))?;
        }
        self.folders.into_iter().for_each(Undo::cancel);
        Ok(())
    }
}

fn fill_buffered(
    file: impl Write + Send,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffered = BufWriter::new(file);
    fill(&mut buffered)?;
    buffered.flush()
}

/// Adds the path to an error and keeps its kind, by which callers know a closed pipe.
fn unwritten(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    #[derive(Debug, thiserror::Error)]
    #[error("cannot write {}", .0.display())]
    struct Unwritten(PathBuf, #[source] io::Error);

    move |cause| io::Error::new(cause.kind(), Unwritten(path.to_owned(), cause))
}

/// Standard output or standard error, if it has been redirected to this file.
fn standard_stream(file: &Metadata) -> Option<File> {
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let mut streams = streams.into_iter().flatten().map(File::from);
    streams.find(|stream| stream.metadata().is_ok_and(|it| is_same_file(&it, file)))
}
