//! What a command reads and writes, and the one check that it destroys nothing.
//!
//! Files are compared by device and inode, and places by their real paths, so neither links nor
//! `..` nor a redirection can hide that two names are one file.

mod inputs;
mod precious;

use std::fmt;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gatefold_input::is_url;
use gatefold_seal::Results;
use gatefold_store::{is_same_file, real_path};
use gatefold_tools::flags::{Access, Flags, Given};

use crate::board::Project;
use crate::options::Usage;
use inputs::Inputs;

/// The paths that a command reads and writes.
#[derive(Default)]
pub struct Footprint {
    /// Files, and folders that stand for all of their files.
    reads: Vec<Named>,
    writes: Vec<(Named, Writing)>,
    /// A folder of sealed results, in which only the results' own names are taken.
    results: Option<PathBuf>,
    /// A bundle that goes to the host, where nothing may lie in the clear.
    outgoing: Option<PathBuf>,
}

/// A path, with the flag or the words by which messages call it.
struct Named {
    role: &'static str,
    path: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
enum Writing {
    /// A file that takes the place of any that is there.
    File,
    /// A folder to add files to, or a key or a bundle. Whatever writes it spares what is there.
    Sparing,
    /// Standard output, where it takes the results.
    Printed,
    /// A standard stream that takes only messages, and so may share its file with an output.
    Messages,
}

/// An output that is a file or a folder, or will be.
struct Destination<'a> {
    named: &'a Named,
    writing: Writing,
    place: PathBuf,
    existing: Option<Metadata>,
}

impl Footprint {
    /// Every path that these flags name, so that a new flag cannot be forgotten.
    pub fn of(flags: &impl Flags) -> Footprint {
        let mut footprint = Footprint::default();
        for Given { name, path } in flags.given() {
            let Some((access, path)) = path else { continue };
            match access {
                Access::Read => footprint.read(name, [path]),
                Access::Replace => footprint.write(name, path),
                Access::Create | Access::AddResults | Access::CreateBundle => {
                    footprint.add(name, path, Writing::Sparing);
                }
                // One that does not open ends the command when it is needed.
                Access::ReadProject => footprint.read(
                    "the project's file",
                    Project::open(path).iter().flat_map(Project::paths),
                ),
                Access::ReadResults | Access::AddToBundle => {}
            }
            match access {
                Access::ReadResults | Access::AddResults => footprint.results = Some(path.into()),
                Access::CreateBundle | Access::AddToBundle => {
                    footprint.outgoing = Some(path.into())
                }
                _ => {}
            }
        }
        footprint
    }

    /// Adds standard output and standard error, which a shell may have sent to any file.
    pub fn with_streams(mut self, prints_results: bool) -> Footprint {
        let output = if prints_results { Writing::Printed } else { Writing::Messages };
        self.add("standard output", Path::new("/dev/stdout"), output);
        self.add("standard error", Path::new("/dev/stderr"), Writing::Messages);
        self
    }

    /// Adds files or folders that are read. `role` is the flag or the words that messages use for them.
    pub(crate) fn read(&mut self, role: &'static str, paths: impl IntoIterator<Item: AsRef<Path>>) {
        let named = paths.into_iter().map(|path| Named { role, path: path.as_ref().to_owned() });
        self.reads.extend(named);
    }

    /// Adds a file that replaces any other of its name.
    pub(crate) fn write(&mut self, role: &'static str, path: &Path) {
        self.add(role, path, Writing::File);
    }

    fn add(&mut self, role: &'static str, path: &Path, writing: Writing) {
        self.writes.push((Named { role, path: path.to_owned() }, writing));
    }

    /// The paths that are read, as they were given.
    pub fn paths_read(&self) -> impl Iterator<Item = &Path> {
        self.reads.iter().map(|named| named.path.as_path())
    }

    /// Fails if an output would replace anything but an ordinary file that the command has no other
    /// use for, or would become part of the input.
    pub fn check(&self) -> Result<()> {
        let outputs = self.writes.iter().map(|(named, writing)| Destination::find(named, *writing));
        let outputs: Vec<Destination> =
            outputs.filter_map(Result::transpose).collect::<Result<_>>()?;
        // Listing a large folder takes a while, and a run that prints to a pipe has no need to.
        if outputs.is_empty() {
            return Ok(());
        }
        let inputs = Inputs::list(&self.reads);
        for (number, output) in outputs.iter().enumerate() {
            let replaced = output.existing.as_ref().filter(|_| output.writing != Writing::Sparing);
            if let Some(what) = precious::describe(&output.place, replaced) {
                bail!("cannot write {}: it is {what}, and is never overwritten", output.named);
            }
            let clash = || outputs[..number].iter().find_map(|other| output.clash(other));
            let objection = inputs.objection(&output.place, replaced);
            if let Some(why) = objection.or_else(clash).or_else(|| self.misplacement(output)) {
                bail!(Usage(format!("cannot write {}: {why}", output.named)));
            }
        }
        Ok(())
    }

    /// Why a file may not lie where it would in the command's own results or bundle.
    fn misplacement(&self, Destination { place, writing, .. }: &Destination) -> Option<String> {
        let is_result = |folder: &&PathBuf| {
            place.parent() == Some(&real_path(folder)) && Results::has_result_name(place)
        };
        let is_inside = |bundle: &&PathBuf| place.starts_with(real_path(bundle));
        if *writing == Writing::Sparing {
            None
        } else if let Some(folder) = self.results.as_ref().filter(is_result) {
            Some(format!("that is the name of a result in {}; give it another", folder.display()))
        } else {
            let bundle = self.outgoing.as_ref().filter(is_inside)?.display();
            Some(format!("it is inside the bundle {bundle}, which the host gets; put it elsewhere"))
        }
    }
}

impl<'a> Destination<'a> {
    /// None for a pipe, a device or a file without a name, where nothing can be destroyed.
    fn find(named: &'a Named, writing: Writing) -> Result<Option<Destination<'a>>> {
        if is_url(&named.path) {
            let why = "outputs are local files, and this is a URL; write it here, and then copy it";
            bail!(Usage(format!("cannot write {named}: {why}")));
        }
        let (existing, place) = (named.path.metadata().ok(), real_path(&named.path));
        // `a.csv/` and `nowhere/../a.csv` name no file, so nothing below would see what they replace.
        if existing.is_none() && place.exists() {
            let why = "its path goes through a folder that does not exist";
            bail!(Usage(format!("cannot write {named}: {why}")));
        }
        let is_stored = |it: &Metadata| (it.is_file() || it.is_dir()) && it.nlink() > 0;
        let is_stored = existing.as_ref().is_none_or(is_stored);
        Ok(is_stored.then_some(Destination { named, writing, place, existing }))
    }

    fn clash(&self, other: &Destination) -> Option<String> {
        let both = self.existing.as_ref().zip(other.existing.as_ref());
        let is_same = self.place == other.place || both.is_some_and(|(a, b)| is_same_file(a, b));
        (is_same && ![self.writing, other.writing].contains(&Writing::Messages))
            .then(|| format!("it is also {}; give each output a file of its own", other.named))
    }
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Named { role, path } = self;
        if role.starts_with('-') {
            write!(f, "`{role} {}`", path.display())
        } else if role.starts_with("standard") {
            write!(f, "{role} ({})", real_path(path).display())
        } else {
            write!(f, "{role} {}", path.display())
        }
    }
}
