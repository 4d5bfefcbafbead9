//! Follows which of a job's pairs would leave a worker's tables.

use std::convert::Infallible;
use std::hash::{DefaultHasher, Hasher};

use gatefold_device::{Entry, StreamFormat};
use gatefold_ir::{Layout, Type};

/// A direct-mapped table in which a pair evicts any other key from its slot, as in a reduce bank.
pub struct TableModel {
    key: Layout,
    format: StreamFormat,
    /// The key that each slot holds. Their number is a power of two.
    slots: Vec<Option<Vec<u8>>>,
    /// As many pairs as were evicted or flushed, as a worker would send them. Only their keys are right.
    pub evicted: Vec<u8>,
    pub long_word_bytes: u64,
}

impl TableModel {
    pub fn new(key: &[Type], format: StreamFormat, slots: usize) -> TableModel {
        let (key, slots) = (Layout::packed(key), vec![None; slots]);
        TableModel { key, format, slots, evicted: Vec::new(), long_word_bytes: 0 }
    }

    pub fn evictions(&self) -> u64 {
        (self.evicted.len() / self.format.pair_bytes()) as u64
    }

    /// How many pairs a flush would send.
    pub fn occupied(&self) -> u64 {
        self.slots.iter().flatten().count() as u64
    }

    /// Ends a task, which sends every pair.
    pub fn flush(&mut self) {
        let accumulator = &vec![0; self.format.accumulator_bytes];
        for key in self.slots.iter_mut().filter_map(Option::take) {
            self.format.encode(Entry::Pair { key: &key, accumulator }, &mut self.evicted);
        }
    }

    /// As with the hardware's hash, keys that differ only in their lowest bits never collide.
    fn slot_of(&self, key: &[u8]) -> usize {
        let (mut low, mut low_bits, mut high) = (0, 0, DefaultHasher::new());
        for field in &self.key.fields {
            let (leaf, bits) =
                (field.read(key), field.ty.bits.min(self.slots.len().ilog2() - low_bits));
            low |= (leaf as usize & ((1 << bits) - 1)) << low_bits;
            low_bits += bits;
            high.write_u128(leaf >> bits);
        }
        (low ^ high.finish() as usize) % self.slots.len()
    }
}

impl gatefold_cpu::Sink for TableModel {
    type Error = Infallible;

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<(), Infallible> {
        let slot = self.slot_of(key);
        match &mut self.slots[slot] {
            Some(held) if held == key => {}
            Some(held) => {
                self.format.encode(Entry::Pair { key: held, accumulator }, &mut self.evicted);
                held.copy_from_slice(key);
            }
            empty => *empty = Some(key.to_vec()),
        }
        Ok(())
    }

    fn long_word(&mut self, text: &[u8], _: u64) -> Result<(), Infallible> {
        self.long_word_bytes += text.len() as u64;
        Ok(())
    }
}
