//! Bundles, results, key files and an identity of format 1, which every release must open.
//!
//! Nothing in `format1` may ever change. Its identity is public, and serves only these tests.

use std::path::Path;

use super::{OPEN, files_below};
use crate::Folder;

/// A copy of a stored job, and of its device.
fn stored(job: &str) -> Folder {
    let (folder, root) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format1"));
    for (path, bytes) in files_below(&root.join(job)) {
        folder.write(path.to_str().unwrap(), bytes);
    }
    folder.restore("device", &files_below(&root.join("device")));
    folder
}

/// Finishes a job from its stored results, and again from its stored bundle alone.
fn opens_and_runs(job: &str, on: &str) {
    for keep_results in [true, false] {
        let folder = stored(job);
        if !keep_results {
            folder.remove("results");
            folder.exec(on).ok();
        }
        let printed = loop {
            match folder.gatefold(&format!("{OPEN} --next-round bundle")).ok() {
                nothing if nothing.is_empty() => folder.exec(on).ok(),
                printed => break printed,
            };
        };
        assert_eq!(printed, folder.read("expected.tsv"), "{job}");
    }
}

const JOBS: [&str; 5] = ["words", "operations", "kmeans", "separate", "match"];

#[test]
fn on_the_cpu() {
    JOBS.iter().for_each(|job| opens_and_runs(job, "--on cpu"));
}

#[test]
#[ignore = "builds six simulators; scripts/long-tests runs it"]
fn in_hardware() {
    JOBS.iter().for_each(|job| opens_and_runs(job, "--on sim"));
}
