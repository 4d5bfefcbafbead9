//! The folder `board` of a project, which goes with its bitstream.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use gatefold_device::SourceFile;
use gatefold_eda::Board;
use gatefold_format::v1::project as format;
use gatefold_format::{Stored, WorkerId, stored};
use gatefold_hls::{Blueprint, Design, Role, Target};
use gatefold_seal::{Partitioning, Recipient, Reducers, Task};
use serde::de::DeserializeOwned;

use crate::events;
use crate::job::Job;
use crate::options::Usage;
use crate::scheme::{Scheme, Workers};

pub const FOLDER: &str = "board";
pub const MANIFEST: &str = "gatefold.json";
pub const DESIGN: &str = "gatefold.design";
pub const PUBLIC_KEY: &str = "gatefold.pub";

/// What a host must know of a bitstream. Of a sealed job it shows no more than the ports do.
#[derive(Clone)]
pub struct Manifest {
    pub board: Board,
    pub clock_khz: u32,
    /// The bitstream's user ID.
    pub stamp: u32,
    pub worker: WorkerId,
    pub part: Part,
}

/// Which of a job's designs is in the bitstream.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Combined,
    Mapper,
    Reducer,
}

/// The job, and its designs as they were built.
pub struct Built {
    pub job: Rc<Job>,
    /// In the order that pairs pass through them.
    pub blueprints: Vec<Blueprint>,
    /// None in the combined scheme.
    pub partitioning: Option<Partitioning>,
}

#[derive(Clone)]
pub struct Project {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

stored!(enum Part as format::Part { Combined, Mapper, Reducer });

impl Stored for Built {
    type Format = format::Built;

    fn to_stored(&self) -> format::Built {
        // The format has a bundle's number for the reducers' design, which no project reads.
        let reducers = self.partitioning.map(|partitioning| Reducers { design: 0, partitioning });
        let sizing = self.blueprints.iter().find_map(|blueprint| blueprint.sizing);
        format::Built {
            family: sizing.map(|sizing| sizing.family).unwrap_or_default().to_stored(),
            job: self.job.to_stored(),
            blueprints: self.blueprints.to_stored(),
            reducers,
        }
    }

    fn from_stored(
        format::Built { job, mut blueprints, family, reducers }: format::Built,
    ) -> Built {
        let sizings = blueprints.iter_mut().filter_map(|blueprint| blueprint.sizing.as_mut());
        sizings.for_each(|sizing| sizing.family = family);
        let partitioning = reducers.map(|reducers| reducers.partitioning);
        Built {
            job: Stored::from_stored(job),
            blueprints: Stored::from_stored(blueprints),
            partitioning,
        }
    }
}

impl Manifest {
    pub fn is_sealed(&self) -> bool {
        self.worker == WorkerId::Sealed
    }

    pub fn store(&self) -> format::Manifest {
        let &Manifest { board, clock_khz, stamp, worker, part } = self;
        let (identifier, sealed) = (worker.design_register(), self.is_sealed());
        let (format, board, part) = (format::VERSION, board.name().to_owned(), part.to_stored());
        format::Manifest { format, board, clock_khz, stamp, identifier, sealed, part }
    }

    /// Returns `None` for a version or a board that this release does not know.
    fn load(stored: format::Manifest) -> Option<Manifest> {
        let format::Manifest { format, board, clock_khz, stamp, identifier, sealed, part } = stored;
        let (board, part) = (board.parse().ok()?, Part::from_stored(part));
        let worker = if sealed { WorkerId::Sealed } else { WorkerId::Clear(identifier) };
        (format == format::VERSION).then_some(Manifest { board, clock_khz, stamp, worker, part })
    }
}

impl Part {
    pub fn of(role: Role) -> Part {
        match role {
            Role::Combined => Part::Combined,
            Role::Mapper(_) => Part::Mapper,
            Role::Reducer => Part::Reducer,
        }
    }

    pub fn name(self) -> &'static str {
        ["worker", "mapper", "reducer"][self as usize]
    }

    /// Leaves out the tasks that are for the job's other design.
    pub fn retain_runnable(self, tasks: &mut Vec<&Task>) -> Result<()> {
        let all = tasks.len();
        tasks.retain(|task| self.runs(task));
        let (others, holds) = (all - tasks.len(), format!("the bitstream holds a {}", self.name()));
        if others > 0 {
            ensure!(others < all, "{holds}, and no task that was asked for is for one");
            events::note(format_args!("{holds}; tasks left for another design: {others}"));
        }
        Ok(())
    }

    pub fn runs(self, task: &Task) -> bool {
        task.is_reducer() == (self == Part::Reducer)
    }
}

impl Project {
    /// `path` is that folder, or the one that `build` wrote. Of two designs this takes the mapper.
    pub fn open(path: &Path) -> Result<Project> {
        let places = [path.to_owned(), path.join(FOLDER), path.join("mapper").join(FOLDER)];
        let Some(folder) = places.into_iter().find(|folder| folder.join(MANIFEST).exists()) else {
            bail!(
                "there is no {MANIFEST} in {}: `gatefold build --board` writes it into the folder \
                 `{FOLDER}`, which must stay together",
                path.display()
            );
        };
        let path = folder.join(MANIFEST);
        let manifest = Manifest::load(read(&path)?).with_context(|| unreadable(&path))?;
        Ok(Project { folder, manifest })
    }

    /// Whether the design file is there. The host of a sealed job need not have been given it.
    pub fn has_design(&self) -> bool {
        self.folder.join(DESIGN).exists()
    }

    /// The name and the mode of each file that a run may need.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let sealed = self.manifest.is_sealed();
        let design = self.has_design().then_some((DESIGN, if sealed { 0o600 } else { 0o644 }));
        [(MANIFEST, 0o644)].into_iter().chain(design).chain(sealed.then_some((PUBLIC_KEY, 0o644)))
    }

    /// Those files, and the sources that a simulation reads.
    pub fn paths(&self) -> Vec<PathBuf> {
        let list = self.folder.join("..").join(gatefold_eda::Project::SOURCES);
        let names = fs::read_to_string(&list).unwrap_or_default();
        let sources = names.lines().map(|name| list.with_file_name(name)).chain([list.clone()]);
        self.files().map(|(name, _)| self.folder.join(name)).chain(sources).collect()
    }

    /// The files that Vivado would read.
    pub fn sources(&self) -> Result<Vec<SourceFile>> {
        let read = |name: &str| {
            let why = || format!("`--on sim` needs the whole project, and cannot read its {name}");
            fs::read_to_string(self.folder.join("..").join(name)).with_context(why)
        };
        let source = |path: &str| {
            let name = Path::new(path).file_name().unwrap_or_default().display().to_string();
            Ok(SourceFile { name, text: read(path)? })
        };
        read(gatefold_eda::Project::SOURCES)?.lines().map(source).collect()
    }

    pub fn built(&self) -> Result<Built> {
        let path = self.folder.join(DESIGN);
        ensure!(
            self.has_design(),
            "this needs the project's {DESIGN}, which is not with {MANIFEST}"
        );
        let built = Built::from_stored(read(&path)?);
        let is_sound = built.job.compiled.job.validate().is_ok()
            && !built.blueprints.is_empty()
            && built.blueprints.iter().all(|it| Blueprint::decode(&it.encode()).is_ok())
            && built.scheme().roles().eq(built.blueprints.iter().map(|it| it.role))
            && built.require(&built.job).is_ok();
        ensure!(is_sound, unreadable(&path));
        Ok(built)
    }

    /// The designs that were built, which must be for this job.
    pub fn workers(&self, job: &Job) -> Result<Workers> {
        let built = self.built()?;
        built.require(job)?;
        let design = if self.manifest.is_sealed() { Design::from_blueprint } else { Design::clear };
        let designs = built.blueprints.iter().map(design).collect::<Result<_, _>>()?;
        Ok(Workers::built(built.scheme(), designs))
    }

    /// Requires that a clear bundle's design is the one in the bitstream.
    pub fn require_design(&self, design: &Blueprint) -> Result<()> {
        let Built { job, blueprints, .. } = self.built()?;
        let mut own = blueprints.iter().filter(|own| Part::of(own.role) == self.manifest.part);
        ensure!(
            own.any(|own| own.digest() == design.digest()),
            "the bitstream holds the {} of `{}`, and this task needs another design: \
             give `run --cluster` the bitstream's `--project DIR`",
            self.manifest.part.name(),
            job.name
        );
        Ok(())
    }

    /// The target that it was built for, as far as that decides how a stock job slices its table.
    pub fn target(&self, asked: Target) -> Result<Target> {
        self.require_sealed(asked.sealed)?;
        let Blueprint { sizing, role, .. } = self.built()?.blueprints[0];
        let bus_bits = sizing.map_or(asked.bus_bits, |sizing| sizing.bus_bits);
        let (device, clock_mhz) =
            (self.manifest.board.device(), self.manifest.clock_khz as f64 / 1e3);
        Ok(Target { device, bus_bits, clock_mhz, role, ..asked })
    }

    /// A sealed worker's public key.
    pub fn recipient(&self) -> Result<Recipient> {
        Ok(Recipient::read(&self.folder.join(PUBLIC_KEY))?)
    }

    /// Refuses a mapper or a reducer alone, as `run` cannot load a second bitstream midway.
    pub fn require_whole_job(&self) -> Result<()> {
        let part = self.manifest.part;
        ensure!(
            part == Part::Combined,
            "the bitstream holds only the job's {}, and `run` needs all of the job on one board: \
             use `exec` or `--cluster` with a board for each design, or `--scheme combined`",
            part.name()
        );
        Ok(())
    }

    /// Requires that a job to run here is sealed just if the worker is, and comes with no identity.
    pub fn check_keys(&self, sealed: bool, identity: Option<&Path>) -> Result<()> {
        let why = "the bitstream holds the identity, so leave out `--identity`";
        ensure!(identity.is_none(), Usage(why.to_owned()));
        self.require_sealed(sealed)
    }

    pub fn require_sealed(&self, sealed: bool) -> Result<()> {
        match (self.manifest.is_sealed(), sealed) {
            (true, false) => {
                bail!("the bitstream's worker is sealed: use `run --sealed`, or `seal` and `exec`")
            }
            (false, true) => bail!(
                "the bitstream's worker is not sealed: build it with `--sealed --identity FILE`"
            ),
            _ => Ok(()),
        }
    }
}

impl Built {
    pub fn scheme(&self) -> Scheme {
        match (self.blueprints[0].role, self.partitioning) {
            (Role::Mapper(mapping), Some(partitioning)) => Scheme::Separate(mapping, partitioning),
            _ => Scheme::Combined,
        }
    }

    /// Requires that these are this job's designs. The error says how the two jobs differ.
    fn require(&self, job: &Job) -> Result<()> {
        let is_same = |built: &Blueprint| -> Result<bool> {
            let job = job.for_role(built.role, built.bus_bytes())?;
            Ok(Blueprint { job, ..*built }.encode() == built.encode())
        };
        if self.blueprints.iter().all(|built| is_same(built).unwrap_or(false)) {
            return Ok(());
        }
        let (then, now) = (&self.job.compiled.job, &job.compiled.job);
        let mut tables = then.tables.iter().zip(&now.tables).enumerate();
        let difference = match tables.find(|(_, (then, now))| then.capacity != now.capacity) {
            _ if self.job.name != job.name => format!("this job is `{}`", job.name),
            _ if then.splitter != now.splitter => "its records were others".to_owned(),
            Some((number, (then, now))) => {
                let name = match &job.compiled.tables[..] {
                    several @ [_, _, ..] => format!(" `{}`", several[number].name),
                    _ => String::new(),
                };
                format!("its table{name} had room for {} rows, not {}", then.capacity, now.capacity)
            }
            _ => "its text, its options or its `-D` values were others".to_owned(),
        };
        bail!(
            "the bitstream was built for the job `{}`, and {difference}: give the options that \
             `build` was given, or run `gatefold build JOB INPUT... --board NAME` for this job",
            self.job.name
        )
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    serde_json::from_slice(text).with_context(|| unreadable(path))
}

fn unreadable(path: &Path) -> String {
    format!("{} is damaged, or needs a later Gatefold", path.display())
}

#[cfg(test)]
mod tests {
    use gatefold_hls::{Device, Family};

    use super::*;
    use crate::options::JobOptions;

    /// A sealed bitstream refuses any job whose design has another digest than its own.
    #[test]
    fn a_stored_design_keeps_its_digest_in_every_family() {
        let options = JobOptions { name: "wordcount".into(), ..JobOptions::default() };
        let job = Rc::new(Job::without_input(&options, None).unwrap().0);
        for family in [Family::Series7, Family::Series7Open] {
            let target =
                Target { device: Device { family, ..Device::default() }, ..Target::default() };
            let blueprint = job.design(&target).unwrap().blueprint();
            let built = Built { job: job.clone(), blueprints: vec![blueprint], partitioning: None };
            let text = serde_json::to_string(&built.to_stored()).unwrap();
            let read = Built::from_stored(serde_json::from_str(&text).unwrap());
            assert_eq!(read.blueprints[0].digest(), built.blueprints[0].digest());
        }
    }
}
