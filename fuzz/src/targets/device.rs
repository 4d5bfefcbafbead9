//! Parses an arbitrary device file, and plans a worker for the chip that it describes.

use std::sync::LazyLock;

use gatefold_hls::{Design, Device, Target};
use gatefold_ir::Job;
use gatefold_lang::{Source, compile};

use super::{Gatefold, files};

/// The jobs to plan: one with a hash table, and one with multipliers and a table of its own.
static JOBS: LazyLock<[Job; 2]> = LazyLock::new(|| {
    let files = files("crates/gatefold/tests/end_to_end/jobs");
    ["picky.rs", "weighted.rs"].map(|name| {
        compile(Source::new(name, str::from_utf8(&files[name]).unwrap()), &[]).unwrap().job
    })
});

pub fn seeds() -> Vec<Vec<u8>> {
    let describe = |name| {
        let area = Device::named(name).unwrap().capacity;
        let (lut, ff, bram36, dsp) = (area.lut, area.ff, area.bram36, area.dsp);
        format!("name = \"{name}\"\nlut = {lut}\nff = {ff}\nbram36 = {bram36}\ndsp = {dsp} # a\n")
    };
    let others = files("crates/gatefold-ir").remove("Cargo.toml");
    Device::NAMES.map(|name| describe(name).into_bytes()).into_iter().chain(others).collect()
}

pub fn run(bytes: &[u8], _: Gatefold) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let device = match Device::from_toml(text, "chip") {
        Ok(device) => device,
        Err(message) => {
            assert!(!message.contains(char::is_control), "{message:?}");
            return false;
        }
    };
    assert!(!device.name.contains(char::is_control), "{:?}", device.name);
    // Planning takes a thousand times as long as parsing, so only one file in sixteen is planned.
    let sum: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    if let Some(job) = JOBS.get(sum % 32) {
        let target = Target { device, sealed: bytes.len() % 2 == 1, ..Target::default() };
        drop(Design::new(job, "job", &target).map_err(|error| error.to_string()));
    }
    true
}
