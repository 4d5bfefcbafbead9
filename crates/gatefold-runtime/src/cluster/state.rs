//! Where a run on a cluster keeps its bundle, its results and its key, until it has succeeded.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use gatefold_seal::{Bundle, KeyFile};
use gatefold_store::Outputs;
use gatefold_store::interruption::{Undo, postpone};
use gatefold_tools::cache_subfolder;

use super::Stamp;
use crate::events;
use crate::rounds::RunFiles;

/// Written once the bundle and its key are whole: the stamp's `files`, then the state's own.
const STAMP: &str = "stamp";
/// The folder of the bundle and the results, or a link to it.
const WORK: &str = "work";
const WORK_PREFIX: &str = "gatefold-run-";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

/// A folder that only the user can read. Dropping it removes it, unless it is to be kept.
pub struct State {
    folder: PathBuf,
    _lock: File,
    /// The stamp's digest of the files that the run reads. None if the run cannot be resumed.
    inputs: Option<String>,
    work: PathBuf,
    /// Whether an earlier run left it.
    pub is_resumed: bool,
    is_kept: bool,
    /// Removes it or, once the run can be resumed, says so.
    if_interrupted: Option<Undo>,
}

impl State {
    /// Finds this run's state, or makes one. Its bundle and results go into `work_dir`, if that is given.
    pub fn open(stamp: Stamp, work_dir: Option<&Path>) -> Result<State> {
        let runs = cache_subfolder("runs")?;
        sweep(&runs);
        let at = || format!("cannot keep the run's files in {}", runs.display());
        let (mut folder, mut files) = (runs.join(stamp.plan), stamp.files);
        let _lock = match claim(&folder) {
            // The same command is under way, and keeps its folder.
            Err(busy) if busy.kind() == io::ErrorKind::WouldBlock => {
                (folder, files) = (folder.with_extension(std::process::id().to_string()), None);
                claim(&folder)
            }
            lock => lock,
        }
        .with_context(at)?;
        let work = folder.join(WORK);
        let mut state = State {
            folder,
            _lock,
            inputs: files,
            work,
            is_resumed: false,
            is_kept: false,
            if_interrupted: None,
        };
        state.is_resumed = state.is_whole();
        state.expect_interruption(state.is_resumed);
        if !state.is_resumed {
            let _postponed = postpone();
            empty(&state.folder).with_context(at)?;
            match work_dir {
                Some(parent) => link_work(parent, &state.work)
                    .with_context(|| format!("cannot use `--work-dir {}`", parent.display()))?,
                None => fs::create_dir(&state.work).with_context(at)?,
            }
        }
        state.work = state.work.canonicalize().with_context(at)?;
        Ok(state)
    }

    /// Whether its bundle was made from the same versions of the input, and is still undamaged.
    fn is_whole(&self) -> bool {
        let stamp = fs::read_to_string(self.folder.join(STAMP)).unwrap_or_default();
        let (Some(files), Some(listed)) = (&self.inputs, stamp.strip_suffix("\nend\n")) else {
            return false;
        };
        let (mut listed, found) =
            (listed.lines(), HashSet::<String>::from_iter(self.fixed_files()));
        listed.next() == Some(files)
            && listed.all(|file| found.contains(file))
            && KeyFile::read(&self.files().key).is_ok()
            && Bundle::open(&self.files().bundle).is_ok()
    }

    /// The size and time of each file that no later round replaces. Results have checksums.
    fn fixed_files(&self) -> impl Iterator<Item = String> {
        let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let own = list(self.folder.clone()).filter(|file| file.file_name() == "identity.key");
        let streams = list(self.files().bundle).flat_map(move |folder| list(folder.path()));
        own.chain(streams).filter_map(|file| {
            let (found, path) = (file.metadata().ok()?, file.path());
            let name = Path::new(path.parent()?.file_name()?).join(file.file_name());
            Some(format!("{name:?} {} {} {}", found.len(), found.mtime(), found.mtime_nsec()))
        })
    }

    fn expect_interruption(&mut self, can_resume: bool) {
        let (_postponed, folder) = (postpone(), self.folder.clone());
        let step = Undo::new(move || if can_resume { tell_kept(&folder) } else { remove(&folder) });
        self.if_interrupted.replace(step).into_iter().for_each(Undo::cancel);
    }

    /// The folder for the key file and a local cluster's identity, which never go into `--work-dir`.
    pub fn private(&self) -> &Path {
        &self.folder
    }

    pub fn files(&self) -> RunFiles {
        RunFiles::new(&self.folder, &self.work)
    }

    /// From now on, a run that is killed can be resumed.
    pub fn mark_planned(&mut self) -> Result<()> {
        let Some(files) = &self.inputs else { return Ok(()) };
        let own: String = self.fixed_files().map(|file| file + "\n").collect();
        let mut stamp = Outputs::default();
        stamp.write_private(&self.folder.join(STAMP), format!("{files}\n{own}end\n").as_bytes())?;
        stamp.publish()?;
        self.expect_interruption(true);
        Ok(())
    }

    /// Keeps it for the same command, if that could resume, and says so.
    pub fn keep(&mut self) {
        if self.inputs.is_some() && !self.is_kept {
            self.is_kept = true;
            tell_kept(&self.folder);
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let _postponed = postpone();
        self.if_interrupted.take().into_iter().for_each(Undo::cancel);
        if !self.is_kept {
            remove(&self.folder);
        }
    }
}

fn tell_kept(folder: &Path) {
    events::note(format_args!("the same command resumes this run, from {}", folder.display()));
}

fn claim(folder: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let lock = File::open(folder)?;
    lock.try_lock()?;
    Ok(lock)
}

/// Workers may run as other users, so there the umask decides who may read and write.
fn link_work(parent: &Path, link: &Path) -> io::Result<()> {
    fs::create_dir_all(parent)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(WORK_PREFIX).permissions(Permissions::from_mode(0o777));
    symlink(builder.tempdir_in(parent.canonicalize()?)?.keep(), link)
}

fn empty(folder: &Path) -> io::Result<()> {
    // The stamp is removed first, so that a partly removed folder is never resumed.
    drop(fs::remove_file(folder.join(STAMP)));
    if let Ok(work) = fs::read_link(folder.join(WORK))
        && work.file_name().is_some_and(|name| name.to_string_lossy().starts_with(WORK_PREFIX))
    {
        drop(fs::remove_dir_all(work));
    }
    fs::read_dir(folder)?.try_for_each(|entry| {
        let path = entry?.path();
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))
    })
}

fn remove(folder: &Path) {
    drop(empty(folder).and_then(|()| fs::remove_dir(folder)));
}

/// Removes the folders of killed runs that are too old to keep, or that cannot be resumed.
fn sweep(runs: &Path) {
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    for folder in fs::read_dir(runs).into_iter().flatten().flatten().map(|entry| entry.path()) {
        // One that has only just been made may not be locked yet.
        let limit = if folder.join(STAMP).exists() { KEPT_FOR } else { Duration::from_secs(10) };
        if age(&folder).is_some_and(|age| age > limit)
            && let Ok(_lock) = claim(&folder)
        {
            remove(&folder);
        }
    }
}
