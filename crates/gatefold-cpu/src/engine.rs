//! Shares the chunks of an input among threads, and merges their tables.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::{panic, thread};

use gatefold_ir::{Contents, Records, Site};

use crate::long_words::LongWords;
use crate::memories::Memories;
use crate::{Counts, Folder, Program, Totals};

/// Why a run failed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error<E> {
    /// A chunk could not be decoded.
    #[error(transparent)]
    Input(E),
    /// A check in `map` failed.
    #[error("the job failed its check number {}", .0.0)]
    Fault(Site),
    /// See [`Folder::has_too_many_pairs`].
    #[error("the job made more pairs or keys than one run can hold")]
    TooManyPairs,
}

/// Decodes, maps and folds every chunk, on up to `threads` threads, the caller's among them.
/// `table` is as for [`Folder::new`].
///
/// Of several failures, the earliest chunk's is returned, whatever the number of threads.
pub fn run<C: Send, E: Send>(
    program: &Program,
    key_has_word: bool,
    threads: usize,
    table: &Contents,
    chunks: impl Iterator<Item = C> + Send,
    decode: impl Fn(C) -> Result<Records, E> + Sync,
) -> Result<(Totals, Counts), Error<E>> {
    let step = |folder: &mut Folder, chunk| fold(folder, decode(chunk));
    let folder = share(program, key_has_word, threads, table, chunks, step)?;
    if folder.has_too_many_pairs() {
        return Err(Error::TooManyPairs);
    }
    let counts = folder.counts();
    Ok((folder.finish(), counts))
}

/// Gives each chunk to `step` with its thread's folder, and merges the folders.
pub(crate) fn share<'a, C: Send, E: Send>(
    program: &'a Program,
    key_has_word: bool,
    threads: usize,
    table: &Contents,
    chunks: impl Iterator<Item = C> + Send,
    step: impl Fn(&mut Folder, C) -> Result<(), E> + Sync,
) -> Result<Folder<'a>, E> {
    let chunks = Mutex::new(chunks.fuse().enumerate());
    let failed = AtomicBool::new(false);
    let long_words = Arc::<LongWords>::default();
    let memories = Arc::new(Memories::new(program, table));
    // Chunks are taken in order and always finished, so none before a failed one is skipped.
    let next = || chunks.lock().ok().filter(|_| !failed.load(Ordering::Relaxed))?.next();
    let work = || {
        let mut folder =
            Folder::sharing(program, key_has_word, memories.clone(), long_words.clone());
        while let Some((number, chunk)) = next() {
            if let Err(error) = step(&mut folder, chunk) {
                failed.store(true, Ordering::Relaxed);
                return Err((number, error));
            }
        }
        Ok(folder)
    };
    let outcomes = thread::scope(|scope| {
        // If the system refuses a thread, those that run take its share.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let mut outcomes = vec![work()];
        for other in others {
            outcomes.push(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        outcomes
    });
    let (mut folders, mut failures) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(folder) => folders.push(folder),
            Err(failure) => failures.push(failure),
        }
    }
    if let Some((_, error)) = failures.into_iter().min_by_key(|&(number, _)| number) {
        return Err(error);
    }
    folders.sort_by_key(|folder| folder.counts().pairs_out);
    let mut largest = folders.pop().expect("the caller's thread did not fail");
    folders.into_iter().for_each(|folder| largest.merge(folder));
    Ok(largest)
}

fn fold<E>(folder: &mut Folder, records: Result<Records, E>) -> Result<(), Error<E>> {
    folder.map(&mut records.map_err(Error::Input)?).map_err(Error::Fault)?;
    if folder.has_too_many_pairs() { Err(Error::TooManyPairs) } else { Ok(()) }
}
