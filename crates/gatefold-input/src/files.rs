//! Lists the files that a user's paths stand for, and notices when one changes.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gatefold_tools::PrivateFolder;
use rustix::buffer::spare_capacity;
use rustix::io::{pread, retry_on_intr};

use crate::{Error, folder, lakehouse};

/// The path that stands for standard input.
const STANDARD_INPUT: &str = "-";

/// A file, a pipe or standard input.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// None for standard input.
    path: Option<PathBuf>,
    /// Known only for a regular file.
    pub(crate) size: Option<u64>,
    /// A regular file's version at the time that it was listed.
    version: Option<Version>,
    /// The folder of a pipe's copy, which lasts as long as this does.
    _copy: Option<Arc<PrivateFolder>>,
}

/// Tells a file from every other, and from itself before any change. No program can set a file's
/// time of change back, as it can that of modification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Version {
    device: u64,
    inode: u64,
    size: u64,
    times: [i64; 4],
}

impl Version {
    fn of(file: &Metadata) -> Version {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        // A pipe's times move while it is being filled.
        let times = if file.is_file() { times } else { [0; 4] };
        Version { device: file.dev(), inode: file.ino(), size: file.len(), times }
    }

    /// Fails unless the file still has this version.
    fn check(self, now: io::Result<Metadata>) -> io::Result<()> {
        if now.is_ok_and(|now| Version::of(&now) == self) {
            return Ok(());
        }
        Err(io::Error::other(
            "the file changed while it was being read; run again once it is complete, or on a copy",
        ))
    }
}

impl Input {
    /// An argument, or a file in a folder.
    fn new(path: PathBuf, metadata: &Metadata) -> Input {
        let path = Some(path).filter(|path| path != STANDARD_INPUT);
        let version = (path.is_some() && metadata.is_file()).then(|| Version::of(metadata));
        Input { path, size: version.map(|version| version.size), version, _copy: None }
    }

    /// What errors call it.
    pub(crate) fn name(&self) -> String {
        self.path.as_ref().map_or("standard input".to_owned(), |path| path.display().to_string())
    }

    /// Its path, if it is a regular file.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| self.size.is_some())
    }

    /// Its bytes. In place of their end comes an error, if the file has changed since it was listed.
    pub(crate) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match (self.open_regular()?, &self.path) {
            (Some(file), _) => Box::new(file),
            (None, Some(path)) => Box::new(File::open(path)?),
            (None, None) => Box::new(io::stdin()),
        })
    }

    /// Opens it if it is a regular file.
    pub(crate) fn open_regular(&self) -> io::Result<Option<Watched>> {
        let (Some(path), Some(version)) = (&self.path, self.version) else { return Ok(None) };
        Ok(Some(Watched { file: File::open(path)?, version }))
    }

    /// Fails if the file has changed since it was listed. Whoever reads it other than to the end of
    /// [`Input::open`] must call this afterwards.
    pub(crate) fn check_unchanged(&self) -> Result<(), Error> {
        let (Some(path), Some(version)) = (self.file(), self.version) else { return Ok(()) };
        version.check(fs::metadata(path)).map_err(|cause| Error::at(self.name())(cause))
    }

    /// A temporary copy, as a regular file.
    fn copied(&self) -> Result<Input, Error> {
        let mut stream = self.open().map_err(Error::at(self.name()))?;
        let mut copy = || {
            let folder = PrivateFolder::new().map_err(io::Error::other)?;
            let path = folder.path().join(self.name().replace(['/', '\\'], "_"));
            io::copy(&mut stream, &mut File::create(&path)?)?;
            let metadata = path.metadata()?;
            Ok(Input { _copy: Some(Arc::new(folder)), ..Input::new(path, &metadata) })
        };
        copy().map_err(Error::at(format!("a temporary copy of {}", self.name())))
    }
}

/// A regular file, whose version is checked at its end.
pub(crate) struct Watched {
    pub(crate) file: File,
    version: Version,
}

impl Watched {
    /// Its size when it was listed.
    pub(crate) fn size(&self) -> u64 {
        self.version.size
    }

    pub(crate) fn check_unchanged(&self) -> io::Result<()> {
        self.version.check(self.file.metadata())
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.file.read(buffer)? {
            0 if !buffer.is_empty() => self.check_unchanged().map(|()| 0),
            count => Ok(count),
        }
    }
}

/// The files that some paths stood for at one moment. Every pass over them reads the same bytes, or fails.
#[derive(Clone, Debug)]
pub struct Inputs(pub(crate) Vec<Input>);

impl Inputs {
    /// Lists them in the order given. A folder stands for its data files, by name, and `-` for
    /// standard input. It is an error to reach one file twice.
    pub fn list(paths: &[PathBuf]) -> Result<Inputs, Error> {
        inputs(paths).map(Inputs)
    }

    /// Appends other inputs, which may be the same files in another role.
    pub fn chain(self, others: Inputs) -> Inputs {
        Inputs([self.0, others.0].concat())
    }

    /// Copies `-` and any pipes to temporary files, so that they can be read more than once.
    pub fn spooled(self) -> Result<Inputs, Error> {
        let spool = |input: Input| if input.size.is_some() { Ok(input) } else { input.copied() };
        self.0.into_iter().map(spool).collect::<Result<_, _>>().map(Inputs)
    }

    /// Their paths, in which standard input is `-`.
    pub fn paths(&self) -> Vec<PathBuf> {
        let path = |input: &Input| input.path.clone().unwrap_or_else(|| STANDARD_INPUT.into());
        self.0.iter().map(path).collect()
    }
}

/// The paths of [`Inputs::list`].
pub fn list(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    Ok(Inputs::list(paths)?.paths())
}

/// This many bytes of a file, for any thread. Unlike with `read_exact_at`, none is cleared first.
pub fn read_at(file: &File, offset: u64, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size);
    while bytes.len() < size {
        let at = offset + bytes.len() as u64;
        if retry_on_intr(|| pread(file, spare_capacity(&mut bytes), at))? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    bytes.truncate(size);
    Ok(bytes)
}

/// See [`Inputs::list`].
pub(crate) fn inputs(paths: &[PathBuf]) -> Result<Vec<Input>, Error> {
    if paths.iter().filter(|path| *path == STANDARD_INPUT).count() > 1 {
        let cause = "standard input is named twice, and can be read only once";
        return Err(Error::Option(cause.to_owned()));
    }
    let mut listing = Listing::default();
    for path in paths {
        let metadata = look_up(path)?;
        if !metadata.is_dir() {
            listing.add(path.clone(), &metadata)?;
            continue;
        }
        let before = listing.inputs.len();
        folder::walk(path, &metadata, &mut |file, metadata| listing.add(file, metadata))?;
        if listing.inputs.len() == before {
            return Err(Error::of_file(path.display(), "this folder has no data files"));
        }
    }
    Ok(listing.inputs)
}

fn look_up(path: &Path) -> Result<Metadata, Error> {
    if path == STANDARD_INPUT {
        let stream = io::stdin().as_fd().try_clone_to_owned();
        return stream
            .and_then(|it| File::from(it).metadata())
            .map_err(Error::at("standard input"));
    }
    if is_url(path) {
        let cause = "this is a URL, and only local files are read; download it, or pipe it to `-`";
        return Err(Error::of_file(path.display(), cause));
    }
    fs::metadata(path).map_err(Error::at(path.display()))
}

/// Whether it is a URL. The system would take `s3://bucket` for a folder in one called `s3:`.
pub fn is_url(path: &Path) -> bool {
    let is_in_scheme = |letter: char| letter.is_ascii_alphanumeric() || "+-.".contains(letter);
    path.to_string_lossy().split_once("://").is_some_and(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.chars().all(is_in_scheme)
    })
}

#[derive(Default)]
struct Listing {
    inputs: Vec<Input>,
    /// The position of each file that can hold anything.
    positions: HashMap<Version, usize>,
    lakehouse: lakehouse::Guard,
}

impl Listing {
    fn add(&mut self, path: PathBuf, metadata: &Metadata) -> Result<(), Error> {
        self.lakehouse.check_file(&path)?;
        let input = Input::new(path, metadata);
        // To read it once could be wrong too, as tools that save space link equal files together.
        if (metadata.len() > 0 || metadata.file_type().is_fifo())
            && let Some(first) = self.positions.insert(Version::of(metadata), self.inputs.len())
        {
            let cause = format!(
                "this is the same file as {}, and would count twice; name the inputs so that it is \
                 reached once, or give a copy if it is meant to count twice",
                self.inputs[first].name()
            );
            return Err(Error::of_file(input.name(), cause));
        }
        self.inputs.push(input);
        Ok(())
    }
}
