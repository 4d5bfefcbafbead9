//! Puts a bitstream into this Zynq's fabric, and tests it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};
use gatefold_device::linux::{Bitstream, Header, Setup};
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Kind, parse, parse_path};

use crate::board::{self, Project};
use crate::events;
use crate::machine::Machine;
use crate::options::{Backend, MachineOptions, Usage};
use crate::self_test::self_test;

/// Over four times the size of the largest chip's.
const MOST_BYTES: u64 = 64 << 20;

flags! {
    /// A bitstream to load.
    #[derive(Default)]
    pub struct LoadPlan {
        /// The bitstream in a project's folder `board`; with --on sim, the project's folder will do
        path: PathBuf = Flag::parsed("the bitstream", "FILE.bit", parse_path)
            .file(Access::Read, |path| path.is_file().then_some(path)),
        /// This Zynq, or the project's sources under Verilator
        on: Option<Backend> = Flag::parsed("--on", "ON", |it| match parse(it) {
            Ok(on @ (Backend::Board | Backend::Sim)) => Ok(on),
            _ => Err("give board or sim".to_owned()),
        })
        .kind(Kind::Choice(&[("board", ""), ("sim", "")]))
        .default("board"),
        /// Skip the self-test of a bitstream from Vivado
        no_test: bool = Flag::switch("--no-test"),
    }
}

impl LoadPlan {
    /// Loads the bitstream, and compares its worker with the interpreter.
    pub fn load(&self) -> Result<()> {
        let (path, on) = (&self.path, self.on.unwrap_or(Backend::Board));
        let cannot_load = || format!("cannot load {}", path.display());
        let bitstream = match path.is_dir() {
            true if on == Backend::Sim => None,
            true => bail!(Usage("name the bitstream, such as board/gatefold.bit".to_owned())),
            false => Some(read(path).with_context(cannot_load)?),
        };
        let folder = if bitstream.is_some() { &path.with_file_name(".") } else { path };
        let project = Project::open(folder)?;
        if let Some(bitstream) = &bitstream {
            check(bitstream, path, &project).with_context(cannot_load)?;
            self.require_self_test(bitstream, &project)?;
            if on == Backend::Board {
                configure(bitstream, &project)?;
            }
        }
        if self.no_test {
            return Ok(());
        }
        if !project.has_design() {
            events::note(
                "no self-test ran, as the job's gatefold.design is not beside the bitstream",
            );
            return Ok(());
        }
        let options = MachineOptions { on: Some(on), ..MachineOptions::default() };
        // Nothing here is the owner's data, so a result that fails to verify is no cause for status 3.
        let compared = self_test(Machine { options, project: Some(project) })
            .map_err(|error| Error::msg(format!("{error:#}")))
            .context("the self-test failed")?;
        events::status(format_args!("self-test passed: {compared}"));
        Ok(())
    }

    /// No vendor vouches for the open tools, so only a self-test shows that their bitstream works.
    fn require_self_test(&self, bitstream: &Bitstream, project: &Project) -> Result<()> {
        if bitstream.header.as_ref().is_some_and(|header| header.is_open_flow) {
            let rule = "a bitstream from open tools is always self-tested";
            ensure!(!self.no_test, Usage(format!("{rule}: leave out `--no-test`")));
            ensure!(
                project.has_design(),
                "{rule}, which needs the job's gatefold.design beside it"
            );
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Bitstream> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Bitstream::parse(&bytes).map_err(Error::msg)
}

/// The registers of any other design might never answer.
fn check(bitstream: &Bitstream, path: &Path, project: &Project) -> Result<()> {
    let (board, stamp) = (project.manifest.board, project.manifest.stamp);
    let Some(Header { part, user_id, .. }) = &bitstream.header else {
        let name = format!("gatefold-{stamp:08x}.bin");
        ensure!(path.ends_with(&name), "this project's encrypted bitstream is called {name}");
        return Ok(());
    };
    ensure!(
        board.part().starts_with(&format!("xc{part}-")),
        "it is for the part xc{part}, and the {} has {}",
        board.name(),
        board.part()
    );
    ensure!(
        *user_id == Some(stamp),
        "it was not built from the project whose gatefold.json lies beside it; run vivado.tcl again, or `build --bitstream`"
    );
    Ok(())
}

fn configure(bitstream: &Bitstream, project: &Project) -> Result<()> {
    let (zynq, manifest) = (board::zynq()?, &project.manifest);
    let (chip, wanted) = (&zynq.chip, manifest.board.device().name);
    ensure!(
        *chip == wanted,
        "the bitstream is for the {}'s {wanted}, and this board has the {chip}",
        manifest.board.name()
    );
    let mut files = Vec::new();
    for (name, mode) in project.files() {
        let path = project.folder.join(name);
        let contents =
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        files.push((name, contents, mode));
    }
    let setup = Setup { bitstream, clock_hz: u64::from(manifest.clock_khz) * 1000, kept: &files };
    let megahertz = board::lock_fabric(&zynq)?.configure(&setup)? as f64 / 1e6;
    events::status(format_args!(
        "loaded the {}, with a clock of {megahertz:.1} MHz",
        manifest.part.name()
    ));
    Ok(())
}
