//! Maps a stream's items on several threads, and consumes the results in order. One thread does all
//! the work on an item, so that it stays in one core's cache.

use std::sync::Mutex;
use std::thread;

use crate::Turns;

/// Runs `work` on each item, using up to `threads` threads including the caller's, and passes the
/// results to `take` in the items' order. Each thread gets its own state from `start`. The first
/// error from `take` stops all threads.
pub fn in_order<S, T, U, E: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> U + Sync,
    take: impl FnMut(U) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (queue, failure) = (Mutex::new((items.fuse(), Turns::new(take))), Mutex::new(Ok(())));
    let next = || {
        let (items, turns) = &mut *queue.lock().ok()?;
        Some((items.next()?, turns.issue()))
    };
    let serve = || {
        let mut state = None;
        while let Some((item, turn)) = next() {
            let result = work(state.get_or_insert_with(&start), item);
            match turn.take(|take| take(result)) {
                Some(Ok(())) => {}
                Some(error) => return *failure.lock().expect("only one fails") = error,
                None => return,
            }
        }
    };
    thread::scope(|scope| {
        // If the system cannot start a thread, the others do its share.
        (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, serve));
        serve();
    });
    failure.into_inner().expect("only one fails")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_up_to_the_first_error() {
        for threads in 0..5 {
            let mut taken = Vec::new();
            let work = |(): &mut (), item: u32| {
                (0..item * 7 % 5).for_each(|_| thread::yield_now());
                item
            };
            let take = |item| {
                taken.push(item);
                if item < 50 { Ok(()) } else { Err(item) }
            };
            assert_eq!(in_order(threads, 0.., || (), work, take), Err(50));
            assert!(taken.into_iter().eq(0..=50));
        }
    }
}
