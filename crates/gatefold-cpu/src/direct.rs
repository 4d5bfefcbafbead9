//! A table with a slot for every key that a job can emit. Generated code reduces straight into it.

use std::ops::Range;

use memmap2::MmapMut;

use crate::carried::read_counts;
use crate::fusion::{Beside, DIRECT_PAIRS, Slots};
use crate::large_pages;
use crate::shape::Shape;

/// So many slots are skipped at once if all their bytes are zeros, and otherwise leave together.
pub(crate) const GROUP: usize = 256;

pub(crate) struct Direct {
    pub(crate) memory: MmapMut,
    /// How many it has taken.
    pub(crate) pairs: u64,
}

impl Direct {
    /// An empty table, if the job has one and it takes at most so many bytes.
    pub(crate) fn new(shape: &Shape, most_bytes: usize) -> Option<Direct> {
        let bytes = Some(shape.slots()?.bytes()).filter(|&bytes| bytes <= most_bytes)?;
        Some(Direct { memory: large_pages::zeros(bytes, most_bytes).ok()?, pairs: 0 })
    }

    /// Empties it into `take` if so many more records could give it too many pairs.
    pub(crate) fn make_room(&mut self, records: usize, shape: &Shape, take: impl FnMut(&[u8])) {
        if self.pairs + (records * shape.max_pairs) as u64 > DIRECT_PAIRS {
            self.read(shape, take);
            self.memory.fill(0);
            self.pairs = 0;
        }
    }

    /// Gives `take` its pairs, some at a time.
    pub(crate) fn read(&self, shape: &Shape, mut take: impl FnMut(&[u8])) {
        let slots = shape.slots().expect("it has a table");
        if slots.beside == Beside::Carries {
            return read_counts(std::slice::from_ref(self), shape, take);
        }
        let (own, beside) = self.memory.split_at(slots.count * slots.layout.bytes);
        let mut pairs = vec![0; GROUP.min(slots.count) * shape.pair.bytes];
        for first in (0..slots.count).step_by(GROUP) {
            let group = first..slots.count.min(first + GROUP);
            if is_zero(part(own, &group, slots.layout.bytes))
                && is_zero(part(beside, &group, slots.beside.bytes()))
            {
                continue;
            }
            let mut filled = 0;
            for index in group {
                let (pair, slot) = (&mut pairs[filled..], &own[index * slots.layout.bytes..]);
                let slot = &slot[..slots.layout.bytes];
                pair[shape.key.bytes..shape.pair.bytes].copy_from_slice(slot);
                let is_taken =
                    if slots.beside == Beside::Flags { beside[index] != 0 } else { !is_zero(slot) };
                write_key(shape, slots, index, pair);
                filled += usize::from(is_taken) * shape.pair.bytes;
            }
            take(&pairs[..filled]);
        }
    }
}

fn part<'a>(items: &'a [u8], group: &Range<usize>, bytes: usize) -> &'a [u8] {
    &items[group.start * bytes..group.end * bytes]
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().fold(0, |any, byte| any | byte) == 0
}

#[inline]
pub(crate) fn write_key(shape: &Shape, slots: &Slots, mut index: usize, pair: &mut [u8]) {
    for (field, &(low, values)) in shape.key.fields.iter().zip(&slots.key).rev() {
        let within;
        (index, within) =
            if index < values { (0, index) } else { (index / values, index % values) };
        field.write(pair, low.wrapping_add(within as u128) & field.ty.mask());
    }
}

#[test]
fn a_table_is_emptied_before_a_sum_could_overflow_unseen() {
    use gatefold_ir::{Arith, Arrangement, BinaryOp, Builder, Op, Splitter, Type, assemble};

    let (mut map, mut reduce) = (Builder::default(), Builder::default());
    let (key, always) = (map.input(Type::U8), map.truth(true));
    map.add(Op::Emit(always, vec![key, key]), Type::BOOL);
    let [a, b] = [Type::U8; 2].map(|ty| reduce.input(ty));
    let sum = reduce.binary(BinaryOp::Wrapping(Arith::Add), a, b);
    let (map, reduce) = (map.finish(vec![]), reduce.finish(vec![sum]));
    let job = assemble(Splitter::Rows(vec![Type::U8]), &[Type::U8], &map, &reduce).0;
    let shape = Shape::new(&job, Arrangement::Packed);
    let (mut direct, mut taken) = (Direct::new(&shape, usize::MAX).unwrap(), 0);
    direct.memory.fill(1);
    direct.pairs = DIRECT_PAIRS - 5;
    for (records, expected) in [(5, 0), (6, 256), (6, 256)] {
        direct.make_room(records, &shape, |pairs| taken += pairs.len() / shape.pair.bytes);
        assert_eq!(taken, expected);
    }
    assert!(is_zero(&direct.memory));
}
