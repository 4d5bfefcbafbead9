//! Connects libFuzzer to the target that `GATEFOLD_FUZZ` names.

#![no_main]

mod targets;

use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;
use std::{env, fs};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("GATEFOLD_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("GATEFOLD_FUZZ names a target")
});

fn write_seeds() {
    let Some(corpus) = env::var_os("GATEFOLD_FUZZ_CORPUS") else { return };
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

/// Runs the command in this process, so that its coverage counts.
fn gatefold(folder: &Path, arguments: &str) -> bool {
    env::set_current_dir(folder).unwrap();
    let words = ["gatefold"].into_iter().chain(arguments.split(' '));
    gatefold::command_line(words.map(Into::into)) == ExitCode::SUCCESS
}

fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (TARGET.run)(bytes, &gatefold);
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match targets::mutated(&bytes[..size], seed.into()).filter(|text| text.len() <= max_size) {
        Some(text) => {
            bytes[..text.len()].copy_from_slice(&text);
            text.len()
        }
        None => fuzzer_mutate(bytes, size, max_size),
    }
});
