//! Runs `exec` on a bundle with an arbitrary manifest, wrapped key, design, descriptor, table or
//! split.

use gatefold_hls::Blueprint;

use super::stored::{self, Change, EXEC};
use super::{Gatefold, ir};

const DESIGNS: &str = "bundle/designs";

pub fn seeds() -> Vec<Vec<u8>> {
    stored::seeds("bundle/", |path, plain| match path.starts_with(DESIGNS) {
        true => ir::seed(plain),
        false => plain.to_vec(),
    })
}

pub fn run(bytes: &[u8], gatefold: Gatefold) -> bool {
    let Some(mut change) = Change::of("bundle/", bytes) else { return false };
    let design;
    if change.is_plain && change.path.starts_with(DESIGNS) {
        design = ir::design(change.bytes);
        if Blueprint::decode(&design).is_ok_and(|blueprint| !ir::is_small(&blueprint.job)) {
            return false;
        }
        change.bytes = &design;
    }
    let mut files = change.files();
    files.retain(|path, _| !path.starts_with("results/"));
    let folder = stored::folder(&files);
    gatefold(folder.path(), EXEC) && gatefold(folder.path(), "tasks bundle --results results")
}
