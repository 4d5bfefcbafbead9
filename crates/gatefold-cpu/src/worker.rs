//! Runs a task as a hardware worker does: it passes long words through, and evicts when it is full.
//!
//! So what its output folds to does not depend on the back end, and nothing is spilled to disk.

use std::sync::{Mutex, PoisonError};

use gatefold_ir::{Contents, Origin, Records, Site, Splitter, WordRule};

use crate::engine::share;
use crate::{Counts, Folder, Program};

/// Takes a task's output.
pub trait Sink: Send {
    /// Why it could not.
    type Error: Send;

    /// Takes a partial result, with both parts packed.
    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<(), Self::Error>;

    /// Takes a word that was not mapped, and the offset in the task of the byte after it.
    fn long_word(&mut self, text: &[u8], end: u64) -> Result<(), Self::Error>;
}

/// What a task runs with, besides its input.
pub struct Task<'a> {
    /// The job.
    pub program: &'a Program,
    /// As for [`Folder::new`].
    pub table: &'a Contents,
    /// The origin of the task's first byte.
    pub start: Origin,
    /// How many threads may work.
    pub threads: usize,
    /// How many bytes of pairs each may hold before it evicts them. Without a table, every pair goes out
    /// as it was mapped.
    pub table_bytes: Option<usize>,
}

/// How a task went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Worked {
    /// As a worker counts them: a bypassed word is a record and a pair out.
    pub counts: Counts,
    /// The long words.
    pub bypassed: u64,
    /// The pairs that went out before the end.
    pub evictions: u64,
    /// The earliest check that failed, and for a word the offset in the task of the byte after it.
    pub fault: Option<(Site, u64)>,
}

enum Stop<E> {
    Fault(Site, u64),
    Sink(E),
}

/// Maps and folds the chunks. After a fault it takes no more of them.
pub fn work<S: Sink>(
    task: &Task,
    chunks: impl Iterator<Item = Records> + Send,
    sink: &mut S,
) -> Result<Worked, S::Error> {
    let shared = Mutex::new((sink, Worked::default()));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let step = |folder: &mut Folder, mut records: Records| {
        // Only text needs this, and there offsets never start again.
        let offset = records.start.offset.saturating_sub(task.start.offset);
        let mut passed = Ok(());
        let mapped = folder.map_short(&mut records, task.table_bytes.is_some(), |word, end| {
            if passed.is_ok() {
                let (sink, worked) = &mut *lock();
                worked.bypassed += 1;
                passed = sink.long_word(word, offset + end as u64);
            }
        });
        passed.map_err(Stop::Sink)?;
        if let Err(site) = mapped {
            let end = match task.program.job.splitter {
                Splitter::Words(rule) => offset + faulty_end(folder, &records, rule),
                _ => 0,
            };
            return Err(Stop::Fault(site, end));
        }
        if folder.table_bytes() > task.table_bytes.unwrap_or(0) {
            let (sink, worked) = &mut *lock();
            worked.evictions += folder.counts().pairs_out;
            folder.evict(|key, accumulator| sink.pair(key, accumulator)).map_err(Stop::Sink)?;
        }
        Ok(())
    };
    let outcome = share(task.program, false, task.threads, task.table, chunks, step);
    let (sink, worked) = &mut *lock();
    match outcome {
        Ok(mut folder) => {
            worked.counts = folder.counts();
            worked.counts.records += worked.bypassed;
            worked.counts.pairs_out += worked.bypassed + worked.evictions;
            folder.evict(|key, accumulator| sink.pair(key, accumulator))?;
        }
        Err(Stop::Fault(site, end)) => worked.fault = Some((site, end)),
        Err(Stop::Sink(error)) => return Err(error),
    }
    Ok(*worked)
}

/// Where the first word that faults ends. A block of records does not say, so this tries each.
fn faulty_end(folder: &mut Folder, text: &Records, rule: WordRule) -> u64 {
    let mut end = 0;
    for word in text.bytes.split(|&byte| !rule.is_letter(byte)) {
        let start = Origin { offset: text.start.offset + end, ..text.start };
        let mut alone = Records { bytes: word.to_vec(), start, ..Records::default() };
        end += word.len() as u64;
        if folder.map_short(&mut alone, false, |_, _| ()).is_err() {
            break;
        }
        end += 1;
    }
    end
}
