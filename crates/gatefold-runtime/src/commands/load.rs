//! Puts a bitstream into this Zynq's fabric, and tests it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};
use gatefold_device::linux::{Bitstream, Header, Setup};

use crate::board::{self, Prebuilt, Project};
use crate::events;
use crate::options::{Backend, MachineOptions, Usage};

/// Over four times the size of the largest chip's.
const MOST_BYTES: u64 = 64 << 20;

/// Loads the bitstream at this path. In simulation, the path may be its project's folder.
pub fn load(path: &Path, on: Backend, with_self_test: bool) -> Result<()> {
    let is_simulated = on == Backend::Sim;
    let bitstream = match path.is_dir() {
        true if is_simulated => None,
        true => bail!(Usage("name the bitstream, such as board/gatefold.bit".to_owned())),
        false => Some(read(path).with_context(|| format!("cannot load {}", path.display()))?),
    };
    let folder = if bitstream.is_some() { &path.with_file_name(".") } else { path };
    let project = Project::open(folder)?;
    if let Some(bitstream) = &bitstream {
        check(bitstream, path, &project)
            .with_context(|| format!("cannot load {}", path.display()))?;
        if !is_simulated {
            configure(bitstream, &project)?;
        }
    }
    if !with_self_test {
        return Ok(());
    }
    if !project.has_design() {
        events::note("no self-test ran, as the job's gatefold.design is not beside the bitstream");
        return Ok(());
    }
    let machine = MachineOptions::built(on, folder);
    let prebuilt = Prebuilt::find(&machine)?.context("a self-test needs a worker")?;
    // Nothing here is the owner's data, so a result that fails to verify is no cause for status 3.
    let compared =
        crate::self_test::self_test(prebuilt).map_err(|error| Error::msg(format!("{error:#}")));
    events::status(format_args!("self-test passed: {}", compared.context("the self-test failed")?));
    Ok(())
}

fn read(path: &Path) -> Result<Bitstream> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Bitstream::parse(&bytes).map_err(Error::msg)
}

/// The registers of any other design might never answer.
fn check(bitstream: &Bitstream, path: &Path, project: &Project) -> Result<()> {
    let (board, stamp) = (project.manifest.board, project.manifest.stamp);
    let Some(Header { part, user_id }) = &bitstream.header else {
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
        "it was not built from the project whose gatefold.json lies beside it; run vivado.tcl again"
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
