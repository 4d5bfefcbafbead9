//! Cuts sorted runs into stretches of keys, each of which has all the entries of its keys.

use std::io;
use std::sync::Arc;

use super::order::Entry;
use super::run::Run;
use super::{Batch, Order};

/// How many entries a search first passes over.
const NEAR: usize = 64;

/// A place in a run.
struct Cursor<I> {
    batch: Arc<Batch>,
    /// The first entry not yet taken.
    next: usize,
    later: I,
}

/// The stretches in order, each unsorted and of about `bytes` or more.
pub(super) fn stretches(
    runs: Vec<Run>,
    order: &Order,
    bytes: usize,
) -> io::Result<impl Iterator<Item = io::Result<Batch>>> {
    let mut cursors = Vec::new();
    for run in runs {
        let mut later = run.into_batches().map(|batch| batch.map(Arc::new));
        cursors.extend(later.next().transpose()?.map(|batch| Cursor { batch, next: 0, later }));
    }
    Ok(std::iter::from_fn(move || {
        let mut stretch = Batch::new(cursors.first()?.batch.entry_bytes);
        stretch.entries.reserve(2 * bytes);
        while stretch.bytes() < bytes && !cursors.is_empty() {
            if let Err(error) = advance(&mut cursors, order, &mut stretch) {
                return Some(Err(error));
            }
        }
        Some(Ok(stretch))
    }))
}

/// Takes every entry up to the earliest end of a batch. Keys ascend strictly in a run, so no later batch has any.
fn advance<I: Iterator<Item = io::Result<Arc<Batch>>>>(
    cursors: &mut Vec<Cursor<I>>,
    order: &Order,
    stretch: &mut Batch,
) -> io::Result<()> {
    let batches = cursors.iter().map(|cursor| &cursor.batch);
    let earliest = batches.min_by(|a, b| order.compare(last(a), last(b), 0));
    let earliest = earliest.expect("a run is left").clone();
    for at in (0..cursors.len()).rev() {
        let Cursor { batch, next, later } = &mut cursors[at];
        // Among many runs the end is near, and a look far ahead would miss the cache.
        let (mut end, mut beyond) = (*next, batch.len());
        while end < beyond {
            let middle = end.midpoint(beyond).min(2 * end - *next + NEAR);
            match order.compare((batch.entry(middle), batch), last(&earliest), 0).is_le() {
                true => end = middle + 1,
                false => beyond = middle,
            }
        }
        let taken = &batch.entries[*next * batch.entry_bytes..end * batch.entry_bytes];
        stretch.adopt(taken, batch, &order.word_offsets);
        *next = end;
        if end == batch.len() {
            match later.next().transpose()? {
                Some(following) => (*batch, *next) = (following, 0),
                None => drop(cursors.swap_remove(at)),
            }
        }
    }
    Ok(())
}

#[inline]
fn last(batch: &Batch) -> Entry<'_> {
    (&batch.entries[batch.entries.len() - batch.entry_bytes..], batch)
}
