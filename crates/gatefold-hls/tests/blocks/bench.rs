//! What the block tests share: senders and receivers that pause at random.

use std::collections::VecDeque;

use fastrand::Rng;
use gatefold_device::{Design, SourceFile};

pub use crate::block::Bench;
use crate::block::files;

/// Every block in `rtl/`.
pub fn library() -> Vec<SourceFile> {
    files(concat!(env!("CARGO_MANIFEST_DIR"), "/rtl"))
}

impl Bench {
    pub fn new(top: &str, parameters: &[(&str, u32)]) -> Bench {
        Bench::of(&Design { sources: &library(), top, parameters }, 1_000_000)
    }

    /// Up to 128 bits from the middle of a port.
    pub fn bits(&self, name: &str, first: usize, count: usize) -> u128 {
        let bytes = self.bytes(name);
        (first..first + count)
            .rfold(0, |high, at| high << 1 | u128::from(bytes[at / 8] >> (at % 8) & 1))
    }

    /// Whether the sender is active in this cycle. It cycles through fast and slow periods of
    /// another length than the receiver's, so that every mix of speeds occurs.
    pub fn sends(&mut self) -> bool {
        self.is_active(170)
    }

    /// Whether the receiver is ready in this cycle.
    pub fn receives(&mut self) -> bool {
        self.is_active(230)
    }

    fn is_active(&mut self, period: u64) -> bool {
        !self.jitter || self.random.u8(..8) < [4, 8, 1][(self.cycle / period % 3) as usize]
    }

    /// Drives `{stream}_ready_i` at random.
    pub fn push_back(&mut self, stream: &str) {
        let ready = self.receives();
        self.set(&format!("{stream}_ready_i"), ready);
    }

    /// Whether an item leaves an output stream in this cycle.
    pub fn leaves(&self, stream: &str) -> bool {
        self.is(&format!("{stream}_valid_o")) && self.is(&format!("{stream}_ready_i"))
    }
}

/// Offers items in order, and holds each until it is taken.
pub struct Source<T> {
    items: VecDeque<T>,
    offering: bool,
}

impl<T: Clone + Default> Source<T> {
    pub fn new(items: impl IntoIterator<Item = T>) -> Source<T> {
        Source { items: items.into_iter().collect(), offering: false }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// This cycle's valid bit and data.
    pub fn offer(&mut self, bench: &mut Bench) -> (bool, T) {
        self.offering |= !self.is_empty() && bench.sends();
        (self.offering, if self.offering { self.items[0].clone() } else { T::default() })
    }

    /// Reacts to this cycle's ready bit.
    pub fn answer(&mut self, ready: bool) {
        if self.offering && ready {
            self.items.pop_front();
            self.offering = false;
        }
    }
}

/// Drives the input of a block that takes several streams of 16-bit items.
pub fn offer_all(sources: &mut [Source<u16>], bench: &mut Bench, data_port: &str) {
    let offers: Vec<_> = sources.iter_mut().map(|source| source.offer(bench)).collect();
    bench.set("in_valid_i", mask(offers.iter().map(|offer| offer.0)));
    let data: Vec<u8> = offers.iter().flat_map(|offer| offer.1.to_le_bytes()).collect();
    bench.set_bytes(data_port, &data);
    bench.settle();
    // A shuffle's lanes share one bit.
    let step = usize::from(data_port != "in_pairs_i");
    for (index, source) in sources.iter_mut().enumerate() {
        source.answer(bench.bits("in_ready_o", index * step, 1) == 1);
    }
}

/// The bits as a number, the first lowest.
pub fn mask(bits: impl DoubleEndedIterator<Item = bool>) -> u64 {
    bits.rfold(0, |high, bit| high << 1 | u64::from(bit))
}

/// Sends a task's bytes to the ports `in_*`, with letters in the null bytes.
pub struct ByteSource {
    beats: Source<(Vec<u8>, bool)>,
    width: usize,
}

impl ByteSource {
    pub fn new(bytes: &[u8], width: usize, random: &mut Rng) -> ByteSource {
        let mut beats: Vec<_> = bytes.chunks(width).map(|beat| (beat.to_vec(), false)).collect();
        if beats.is_empty() || (bytes.len().is_multiple_of(width) && random.bool()) {
            beats.push((Vec::new(), false));
        }
        beats.last_mut().unwrap().1 = true;
        ByteSource { beats: Source::new(beats), width }
    }

    pub fn is_empty(&self) -> bool {
        self.beats.is_empty()
    }

    /// Drives the inputs and settles the block.
    pub fn drive(&mut self, bench: &mut Bench) {
        let (valid, (mut data, last)) = self.beats.offer(bench);
        bench.set("in_valid_i", valid);
        bench.set("in_last_i", last);
        bench.set("in_keep_i", (1u64 << data.len()) - 1);
        data.resize(self.width, b'x');
        bench.set_bytes("in_data_i", &data);
        bench.settle();
        self.beats.answer(bench.is("in_ready_o"));
    }
}
