//! The fabric of the Zynq that `scripts/test-board` emulates: projects' RTL under Verilator.
//!
//! Renode starts this with a folder of projects, and sends a request a line on standard input:
//!
//! | Request | What it does |
//! |---|---|
//! | `configure HEX` | Starts the project whose bitstream has this data. The value is 0 if none has |
//! | `read OFFSET`, `write OFFSET VALUE` | Accesses a register |
//! | `run` | Runs for a step of emulated time |
//!
//! The answer ends in `done VALUE INTERRUPT BUSY`, where `BUSY` asks for more steps. Before that
//! come any `fetch ADDRESS BYTES`, to which Renode replies in hex, and `store ADDRESS HEX`.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, io};

use anyhow::{Context, Result, bail};
use gatefold_device::{Cosimulation, Design, DeviceMemory, SourceFile, map};

const STEP_CYCLES: u32 = 1000;
/// Verilator is too slow to run all the time. So unless the driver is waiting, the clock pauses
/// this many steps after the last use of a register or of memory.
const QUIET_STEPS: u32 = 5;
const MEMORY_BYTES: u32 = 512 << 20;
const PAGE_BYTES: u32 = 4096;

/// The pages of Renode's memory that the fabric has touched during this request, while the CPU
/// stands still. Each is kept as it was fetched, and as it is now.
#[derive(Default)]
struct Pages(BTreeMap<u32, [Vec<u8>; 2]>);

impl DeviceMemory for Pages {
    fn device_view(&mut self, address: u32, bytes: usize) -> Option<&mut [u8]> {
        let (page, offset) = (address - address % PAGE_BYTES, (address % PAGE_BYTES) as usize);
        let fetch = || {
            println!("fetch {page} {PAGE_BYTES}");
            let contents = hex::decode(receive().expect("Renode replies")).expect("it is hex");
            [contents.clone(), contents]
        };
        let [_, now] = (page < MEMORY_BYTES).then(|| self.0.entry(page).or_insert_with(fetch))?;
        now.get_mut(offset..offset + bytes)
    }
}

impl Pages {
    fn store_changes(self) {
        for (page, [_, now]) in self.0.iter().filter(|(_, [before, now])| before != now) {
            println!("store {page} {}", hex::encode(now));
        }
    }
}

fn receive() -> Option<String> {
    io::stdin().lines().next()?.ok()
}

/// The sources of the project whose .bit file ends in the length of this data, and then the data.
fn sources(projects: &Path, data: &[u8]) -> Result<Option<Vec<SourceFile>>> {
    let ending = [&(data.len() as u32).to_be_bytes(), data].concat();
    for project in fs::read_dir(projects)? {
        let project = project?.path();
        if fs::read(project.join("board/gatefold.bit"))?.ends_with(&ending) {
            let source = |path: &str| {
                let name = path.rsplit('/').next().unwrap_or(path).to_owned();
                Ok(SourceFile { name, text: fs::read_to_string(project.join(path))? })
            };
            let list = fs::read_to_string(project.join("sources.txt"))?;
            return list.lines().map(source).collect::<Result<_>>().map(Some);
        }
    }
    Ok(None)
}

fn main() -> Result<()> {
    let projects = env::args_os().nth(1).context("name the folder of projects")?;
    let (mut fabric, mut is_awaited, mut quiet_steps) = (None::<Cosimulation>, false, 0);
    while let Some(request) = receive() {
        let mut pages = Pages::default();
        let words: Vec<_> = request.split(' ').collect();
        let value = match (&words[..], &mut fabric) {
            (["configure", data], fabric) => {
                let sources = sources(projects.as_ref(), &hex::decode(data)?)?;
                let start = |sources: &[SourceFile]| {
                    let top = Design { sources, top: "gatefold_zynq", parameters: &[] };
                    Cosimulation::new(&top, &mut pages)
                };
                (*fabric, is_awaited) = (sources.as_deref().map(start).transpose()?, false);
                fabric.is_some().into()
            }
            (["read", offset], Some(fabric)) => fabric.access(offset.parse()?, None, &mut pages)?,
            (["write", offset, value], Some(fabric)) => {
                let (offset, value) = (offset.parse()?, value.parse()?);
                if offset == map::wake::OFFSET {
                    is_awaited = value != 0;
                }
                fabric.access(offset, Some(value), &mut pages)?
            }
            (["run"], Some(fabric)) => fabric.run(STEP_CYCLES, &mut pages).map(|()| 0)?,
            _ => bail!("the fabric cannot answer `{request}`"),
        };
        quiet_steps = if request == "run" && pages.0.is_empty() { quiet_steps + 1 } else { 0 };
        pages.store_changes();
        let interrupts = fabric.as_ref().is_some_and(Cosimulation::interrupts);
        let is_busy = fabric.is_some() && (quiet_steps < QUIET_STEPS || is_awaited && !interrupts);
        println!("done {value} {interrupts} {is_busy}");
    }
    Ok(())
}
