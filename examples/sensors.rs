//! The energy and the peak of each channel, from raw sensor records.
//!
//! `gatefold run sensors.rs capture.bin`
use gatefold_job::*;

/// Eight bytes: these fields in order, each little-endian.
pub struct Reading {
    pub tick: u32,
    pub channel: u16,
    pub level: i16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signal {
    pub energy: u64,
    pub peak: u16,
    pub last_tick: u32,
}

pub fn map(reading: Reading, out: &mut Emit<u16, Signal>) {
    let size = reading.level.unsigned_abs();
    let energy = (size as u64).pow(2);
    out.emit(reading.channel, Signal { energy, peak: size, last_tick: reading.tick });
}

pub fn reduce(a: Signal, b: Signal) -> Signal {
    Signal {
        energy: a.energy + b.energy,
        peak: a.peak.max(b.peak),
        last_tick: a.last_tick.max(b.last_tick),
    }
}

#[test]
fn a_negative_level_can_be_the_peak() {
    let mut out = Emit::new();
    for (tick, level) in [(0, 3), (1, -4)] {
        map(Reading { tick, channel: 2, level }, &mut out);
    }
    assert_eq!(out.reduced(reduce), [(2, Signal { energy: 25, peak: 4, last_tick: 1 })]);
}
