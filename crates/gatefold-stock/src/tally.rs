//! Takes a round's totals, and finishes them into the result or the next round.

use std::mem;

use anyhow::{Context, Result, bail, ensure};
use gatefold_tools::Notice;

use crate::state::{Finisher, State, Step};

/// The error for totals that the job could not have made from its input.
pub(crate) const INCONSISTENT_TOTALS: &str =
    "the job's totals do not agree with its input and options";

/// Collects one round's totals for a stock job, and checks their order.
pub struct Tally {
    finisher: Box<dyn Finisher>,
    input_bytes: u64,
    passes: usize,
    /// The pass and the key that were taken last.
    last: Option<(usize, Vec<u128>)>,
}

impl Tally {
    /// Gets ready for the current round's totals. The input must have been read once.
    pub fn new(State { input_bytes, job }: State) -> Result<Tally> {
        let finisher = job.resume(input_bytes)?;
        Ok(Tally { passes: finisher.passes(), finisher, input_bytes, last: None })
    }

    /// Returns `Some` if the job's result rows are simply its totals, which may be too many to hold
    /// in memory. The value is the least count that is listed. The job's sheet then has no rows,
    /// and the totals need to be taken only for its plot.
    pub fn min_listed_count(&self) -> Option<u64> {
        self.finisher.min_listed_count()
    }

    /// Takes the leaves of a key and its value: every key of pass 0 in order, then of pass 1, and
    /// so on.
    pub fn take(&mut self, pass: usize, key: &[u128], value: &[u128]) -> Result<()> {
        ensure!(pass < self.passes, INCONSISTENT_TOTALS);
        match &mut self.last {
            // One loop compares and copies, as there may be millions of keys.
            Some((last_pass, last)) if last.len() == key.len() => {
                let mut order = mem::replace(last_pass, pass).cmp(&pass);
                for (last, &leaf) in last.iter_mut().zip(key) {
                    order = order.then(mem::replace(last, leaf).cmp(&leaf));
                }
                ensure!(order.is_lt(), INCONSISTENT_TOTALS);
            }
            Some(_) => bail!(INCONSISTENT_TOTALS),
            None => self.last = Some((pass, key.to_vec())),
        }
        self.finisher.take(pass, key, value)
    }

    /// Ends the round. `notify` works like [`crate::Engine::notify`].
    pub fn finish(self, notify: &dyn Fn(Notice)) -> Result<Step> {
        self.finisher.finish(self.input_bytes, notify)
    }
}

/// Converts the leaves of a key or a value to exactly `N` numbers of type `T`, or fails.
pub fn numbers<T, const N: usize>(leaves: &[u128]) -> Result<[T; N]>
where
    T: Copy + Default + TryFrom<u128>,
{
    ensure!(leaves.len() == N, INCONSISTENT_TOTALS);
    let mut numbers = [T::default(); N];
    for (number, &leaf) in numbers.iter_mut().zip(leaves) {
        *number = T::try_from(leaf).ok().context(INCONSISTENT_TOTALS)?;
    }
    Ok(numbers)
}
