//! Accesses single signals of a model, and checks the handshake rule that all AXI channels share.

use crate::{Error, Model, Port};

/// A signal of at most 64 bits: either a port, or one of several equal slices of a port.
#[derive(Clone, Copy)]
pub struct Pin {
    port: Port,
    word: usize,
    shift: usize,
    mask: u64,
}

impl Pin {
    pub fn find(model: &Model, name: &str) -> Result<Pin, Error> {
        Pin::find_slice(model, name, 0, 1)
    }

    /// Finds the ports with these names, each preceded by `prefix`.
    pub fn all<const N: usize>(
        model: &Model,
        prefix: &str,
        names: [&str; N],
    ) -> Result<[Pin; N], Error> {
        let found = names.iter().map(|name| Pin::find(model, &format!("{prefix}{name}")));
        let found = found.collect::<Result<Vec<_>, _>>()?;
        Ok(std::array::from_fn(|index| found[index]))
    }

    /// Finds slice `index` of a port that holds `count` equal slices.
    pub fn find_slice(model: &Model, name: &str, index: usize, count: usize) -> Result<Pin, Error> {
        let port = model.port(name)?;
        let bits = model.bits(port) / count;
        let (word, shift) = (index * bits / 64, index * bits % 64);
        Ok(Pin { port, word, shift, mask: u64::MAX >> (64 - bits) << shift })
    }

    #[inline]
    pub fn get(self, model: &Model) -> u64 {
        (model.word(self.port, self.word) & self.mask) >> self.shift
    }

    #[inline]
    pub fn is_high(self, model: &Model) -> bool {
        self.get(model) != 0
    }

    #[inline]
    pub fn set(self, model: &mut Model, value: impl Into<u64>) {
        let others = model.word(self.port, self.word) & !self.mask;
        model.set_word(self.port, self.word, others | value.into() << self.shift & self.mask);
    }
}

/// Checks that a channel's payload stays valid and unchanged until it is accepted.
pub struct StabilityCheck<T> {
    channel: &'static str,
    stalled: Option<T>,
}

impl<T: Copy + PartialEq> StabilityCheck<T> {
    pub fn new(channel: &'static str) -> Self {
        StabilityCheck { channel, stalled: None }
    }

    /// Checks one cycle, and returns the payload if it is transferred in that cycle.
    #[inline]
    pub fn observe(&mut self, offer: Option<T>, ready: bool) -> Result<Option<T>, Error> {
        if self.stalled.is_some() && self.stalled != offer {
            let channel = self.channel;
            return Err(Error::Protocol(format!("{channel} changed or dropped what it offered")));
        }
        self.stalled = offer.filter(|_| !ready);
        Ok(offer.filter(|_| ready))
    }

    /// A reset lets the channel drop its offer.
    pub fn reset(&mut self) {
        self.stalled = None;
    }
}

/// Fails with [`Error::Protocol`] unless the hardware has kept this rule.
pub fn require_protocol(holds: bool, rule: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Protocol(rule.to_owned())) }
}
