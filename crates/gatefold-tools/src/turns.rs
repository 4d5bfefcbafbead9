//! Lets threads use one value in a fixed order, while they do the rest of their work in parallel.

use std::mem;
use std::sync::mpsc::{self, Receiver, SyncSender};

/// Hands out turns at a value, which is passed from each turn to the next along a chain of channels.
pub struct Turns<T>(Receiver<T>);

/// The right to use the value once. Dropping it unused cancels all later turns.
pub struct Turn<T> {
    from_previous: Receiver<T>,
    to_next: SyncSender<T>,
}

impl<T> Turns<T> {
    /// Holds the value for the first turn.
    pub fn new(value: T) -> Turns<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        _ = sender.send(value);
        Turns(receiver)
    }

    /// The turn after the last that was handed out.
    pub fn issue(&mut self) -> Turn<T> {
        let (to_next, from_this) = mpsc::sync_channel(1);
        Turn { from_previous: mem::replace(&mut self.0, from_this), to_next }
    }
}

impl<T> Turn<T> {
    /// Waits for all earlier turns, and then runs `step`. Returns `None` if one of them failed,
    /// panicked or was dropped.
    pub fn take<U, E>(self, step: impl FnOnce(&mut T) -> Result<U, E>) -> Option<Result<U, E>> {
        let mut value = self.from_previous.recv().ok()?;
        Some(step(&mut value).inspect(|_| _ = self.to_next.send(value)))
    }
}
