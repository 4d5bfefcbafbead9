//! A state machine over bytes, as gates.

use std::collections::HashMap;

/// A set of bytes, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ByteSet(pub [u128; 2]);

impl ByteSet {
    pub fn of(bytes: impl IntoIterator<Item = u8>) -> ByteSet {
        let mut set = ByteSet::default();
        bytes.into_iter().for_each(|byte| set.0[usize::from(byte / 128)] |= 1 << (byte % 128));
        set
    }
}

/// One wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Signal {
    Constant(bool),
    /// Whether the byte is in the class with this number.
    Class(usize),
    /// This bit of the state before the byte. All are 0 before a text's first.
    State(usize),
    Gate(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Not(Signal),
    And(Signal, Signal),
    Or(Signal, Signal),
}

/// The logic that takes one byte.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Circuit {
    pub classes: Vec<ByteSet>,
    /// Each reads only those before it.
    pub gates: Vec<Gate>,
    /// Each bit of the state after the byte.
    pub next: Vec<Signal>,
    known_gates: HashMap<Gate, usize>,
}

impl Circuit {
    pub fn class(&mut self, bytes: ByteSet) -> Signal {
        Signal::Class(self.classes.iter().position(|&known| known == bytes).unwrap_or_else(|| {
            self.classes.push(bytes);
            self.classes.len() - 1
        }))
    }

    /// Adds a bit to the state, whose entry in `next` the caller sets later.
    pub fn add_state(&mut self) -> usize {
        self.next.push(Signal::Constant(false));
        self.next.len() - 1
    }

    /// The value that a signal had at the byte before.
    pub fn earlier(&mut self, signal: Signal) -> Signal {
        Signal::State(self.next.iter().position(|&known| known == signal).unwrap_or_else(|| {
            self.next.push(signal);
            self.next.len() - 1
        }))
    }

    pub fn not(&mut self, a: Signal) -> Signal {
        match a {
            Signal::Constant(value) => Signal::Constant(!value),
            _ => self.gate(Gate::Not(a)),
        }
    }

    pub fn and(&mut self, a: Signal, b: Signal) -> Signal {
        match (a.min(b), a.max(b)) {
            (Signal::Constant(true), other) => other,
            (Signal::Constant(false), _) => Signal::Constant(false),
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Signal, b: Signal) -> Signal {
        match (a.min(b), a.max(b)) {
            (Signal::Constant(false), other) => other,
            (Signal::Constant(true), _) => Signal::Constant(true),
            (a, b) => self.gate(Gate::Or(a, b)),
        }
    }

    /// `a` and not `b`.
    pub fn and_not(&mut self, a: Signal, b: Signal) -> Signal {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    fn gate(&mut self, gate: Gate) -> Signal {
        Signal::Gate(*self.known_gates.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.gates.len() - 1
        }))
    }
}
