//! Gives the pairs of words that came many times, while mapping each of them once.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::Program;
use crate::long_words::LongWords;
use crate::mapper::Mapper;
use crate::memories::Memories;
use crate::sorted::Batch;
use crate::spill_buffer::Combining;
use crate::tokenise::{self, Head};

/// The pairs that are multiplied at a time.
const BATCH_BYTES: usize = 1 << 18;

/// Has the effect of mapping each word so many times. All have been mapped before, without a fault.
/// Words with the same number should be neighbours, as they are then handled together.
pub(crate) fn map(
    repeats: &[(u32, Head)],
    mapper: &mut Mapper,
    memories: Arc<Memories>,
    long_words: &mut RefCell<LongWords>,
) {
    let (program, times) = (mapper.program, &AtomicU32::new(0));
    let (spill_buffer, counts) = (&mut mapper.spill_buffer, &mut mapper.counts);
    let pairs_mapped = &mut counts.pairs_mapped;
    let outlet = Box::new(move |pairs: &mut Batch| {
        let (count, times) = (pairs.entries().len(), times.load(Ordering::Relaxed));
        *pairs_mapped += count as u64 * u64::from(times);
        spill_buffer.take(&multiplied(program, &pairs.entries, times), long_words);
        Some(count)
    });
    let mut once = Mapper::new(program, memories, BATCH_BYTES, Combining::Never, outlet);
    let (mut records, no_words) = (Vec::new(), RefCell::default());
    for alike in repeats.chunk_by(|a, b| a.0 == b.0) {
        times.store(alike[0].0, Ordering::Relaxed);
        counts.records += alike.len() as u64 * u64::from(alike[0].0);
        records.clear();
        records.extend(alike.iter().map(|&(_, word)| tokenise::short_record(word)));
        once.map(records.as_flattened(), &no_words).expect("these words had no fault before");
        once.spill_buffer.flush(&no_words.borrow());
    }
}

/// What so many copies of each pair reduce to. As `reduce` is associative, doubling gets there.
fn multiplied(program: &Program, pairs: &[u8], times: u32) -> Vec<u8> {
    let each = Vec::from_iter(0..(pairs.len() / program.shape.pair.bytes) as u32);
    let (mut total, mut copy) = (pairs.to_vec(), Vec::new());
    for bit in (0..times.ilog2()).rev() {
        copy.clone_from(&total);
        program.reduce(&mut total, &copy, &each);
        if times >> bit & 1 == 1 {
            program.reduce(&mut total, pairs, &each);
        }
    }
    total
}
