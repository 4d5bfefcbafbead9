//! Runs `open` on an arbitrary result or shuffle, such as a host or a holder of the key could
//! write.

use super::Gatefold;
use super::stored::{self, Change, EXEC, OPEN};

pub fn seeds() -> Vec<Vec<u8>> {
    stored::seeds("results/", |_, plain| plain.to_vec())
}

pub fn run(bytes: &[u8], gatefold: Gatefold) -> bool {
    let Some(change) = Change::of("results/", bytes) else { return false };
    let folder = stored::folder(&change.files());
    let part = change.path.split_once('.').map(|(_, part)| part.parse().unwrap());
    let mut tasks = stored::named("separate").manifest.tasks.iter();
    let reducer = tasks.find(|task| {
        part.is_some_and(|part| task.role == gatefold_seal::TaskRole::Reducer { part })
    });
    reducer.is_none_or(|task| gatefold(folder.path(), &format!("{EXEC} --redo {}", task.id)))
        && gatefold(folder.path(), OPEN)
}
