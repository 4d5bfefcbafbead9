//! A job's `map` on the vector machine.

use gatefold_ir::{Field, Job, LeafRule, Site};

use super::emit::Rows;
use super::fold::Leaf;
use super::instruction::{Emitted, Routine};
use super::kernels::fill;
use super::lower::lower;
use super::machine::{Machine, Ports};
use super::registers::{BLOCK_LANES, Block, Lane, Register, Registers, Width, with_lane};
use super::sieve::{self, Sieve};
use crate::shape::Shape;
use crate::span::{Leaves, Span};

pub(crate) struct VectorMap {
    routine: Routine,
    /// What a [`Sieve`] runs.
    test: Option<Routine>,
    /// The leaves of a slot, if the routine emits the offsets of slots in a direct table.
    slot_leaves: Option<Vec<Leaf>>,
}

/// Where pairs go.
pub(crate) enum Destination<'a> {
    /// The memory of a direct table.
    Direct(&'a mut [u8]),
    /// A function that takes some at a time.
    Pairs(&'a mut dyn FnMut(&[u8])),
}

impl VectorMap {
    /// Makes pairs.
    pub(crate) fn new(job: &Job, shape: &Shape) -> VectorMap {
        VectorMap {
            routine: lower(&job.map, shape.record.fields.len(), None),
            test: sieve::test(job, shape),
            slot_leaves: None,
        }
    }

    /// Reduces into a direct table, if the job has one and its `reduce` treats each leaf alone.
    pub(crate) fn direct(job: &Job, shape: &Shape) -> Option<VectorMap> {
        let slots = shape.slots()?;
        let rules = LeafRule::all_of(&shape.fusion.as_ref()?.reduce)?;
        Some(VectorMap {
            routine: lower(&job.map, shape.record.fields.len(), Some(slots)),
            test: sieve::test(job, shape),
            slot_leaves: Some(Leaf::all(&rules, &slots.layout.fields)),
        })
    }
}

/// One thread's means to run a [`VectorMap`] with one table.
pub(crate) struct MapMachine<'a> {
    map: &'a VectorMap,
    shape: &'a Shape,
    machine: Machine,
    sieve: Option<Sieve<'a>>,
    /// Room for the pairs of one emit. Its padding starts as zeros and is never written.
    pairs: Vec<u8>,
}

impl<'a> MapMachine<'a> {
    pub(crate) fn new(map: &'a VectorMap, shape: &'a Shape, table: &[u8]) -> Self {
        let machine = Machine::new(&map.routine, (&shape.memories, table));
        let sieve = map.test.as_ref().map(Sieve::new);
        MapMachine { map, shape, machine, sieve, pairs: Vec::new() }
    }

    /// Whether it needs [`Destination::Direct`], and not the other.
    pub(crate) fn is_direct(&self) -> bool {
        self.map.slot_leaves.is_some()
    }

    /// Returns how many pairs the records gave, or the earliest record's first fault.
    pub(crate) fn run(
        &mut self,
        records: Span,
        table: &[u8],
        into: Destination,
    ) -> Result<usize, Site> {
        let MapMachine { map, shape, machine, sieve, pairs } = self;
        let sifted = sieve.as_mut().and_then(|sieve| sieve.sift(records, shape));
        let records = sifted.as_ref().map_or(records, |few| Span::columns(&few.columns, few.count));
        let slot_leaves = map.slot_leaves.as_deref().unwrap_or_default();
        let mut ports = MapPorts { shape, records, into, slot_leaves, pairs, emitted: 0 };
        for batch in records.blocks(machine.capacity, shape) {
            ports.records = batch;
            machine.run(&map.routine, batch.count, (&shape.memories, table), &mut ports)?;
        }
        Ok(ports.emitted)
    }
}

struct MapPorts<'a, 'd> {
    shape: &'a Shape,
    records: Span<'a>,
    into: Destination<'d>,
    slot_leaves: &'a [Leaf],
    pairs: &'a mut Vec<u8>,
    emitted: usize,
}

impl Ports for MapPorts<'_, '_> {
    fn input(&mut self, number: usize, registers: &mut Registers, result: Register) {
        read_input(self.records, self.shape, number, registers, result);
    }

    fn emit(&mut self, registers: &Registers, rows: &[u16], leaves: &[Emitted]) {
        self.emitted += rows.len();
        match &mut self.into {
            Destination::Pairs(take) => {
                let layout = &self.shape.pair;
                let size = rows.len() * layout.bytes;
                self.pairs.resize(self.pairs.len().max(size), 0);
                let room = self.pairs[..size].chunks_mut(BLOCK_LANES * layout.bytes);
                Rows::blocks(registers, rows)
                    .zip(room)
                    .for_each(|(rows, pairs)| rows.scatter(leaves, layout, pairs));
                take(&self.pairs[..size]);
            }
            Destination::Direct(table) => {
                let slots = self.shape.slots().expect("the job has a direct table");
                Rows::blocks(registers, rows)
                    .for_each(|rows| rows.reduce(leaves, slots, self.slot_leaves, table));
            }
        }
    }
}

/// Fills a register with the input of this number, from each of the records.
pub(super) fn read_input(
    records: Span,
    shape: &Shape,
    number: usize,
    registers: &mut Registers,
    result: Register,
) {
    let Span { leaves, count, window } = records;
    let Some(&field) = shape.record.fields.get(number) else {
        return registers.scalars[result.number] = window.into();
    };
    let (bytes, field, stride) = match leaves {
        Leaves::Packed(bytes) => (bytes, field, shape.stride),
        Leaves::Columns { columns, first } => {
            let bytes = field.ty.native_bytes();
            (&columns[number].bytes[first * bytes..], Field { offset: 0, bytes, ..field }, bytes)
        }
    };
    with_lane!(result.width, U => {
        registers.write(result, |column, _| gather::<U>(column, bytes, field, stride, count));
    });
}

/// Reads a leaf from each of `count` records, which lie `stride` bytes apart.
fn gather<T: Lane>(
    column: &mut [Block<T>],
    bytes: &[u8],
    field: Field,
    stride: usize,
    count: usize,
) {
    // A whole lane or record is read, which may reach past the leaf, and at the end past the bytes.
    let (size, from) = (size_of::<T>(), &bytes[field.offset..]);
    let readable = (from.len() + stride).saturating_sub(stride.max(size)) / stride;
    let (whole, rest) = column.split_at_mut(readable.min(count) / BLOCK_LANES);
    match stride.is_multiple_of(size).then_some(stride / size) {
        Some(1) => deinterleave::<T, 1>(whole, from),
        Some(2) => deinterleave::<T, 2>(whole, from),
        Some(3) => deinterleave::<T, 3>(whole, from),
        Some(4) => deinterleave::<T, 4>(whole, from),
        _ => {
            for (block, first) in whole.iter_mut().zip((0..).step_by(BLOCK_LANES * stride)) {
                let records = from[first..][..(BLOCK_LANES - 1) * stride + size].windows(size);
                block
                    .0
                    .iter_mut()
                    .zip(records.step_by(stride))
                    .for_each(|(to, from)| *to = T::load(from));
            }
        }
    }
    let lanes = rest.iter_mut().flat_map(|block| &mut block.0);
    for (lane, row) in lanes.zip(whole.len() * BLOCK_LANES..count) {
        *lane = T::truncated(field.read(&bytes[row * stride..]));
    }
}

/// Reads the first of every `STEP` lanes. With a constant step, LLVM does that in vectors.
fn deinterleave<T: Lane, const STEP: usize>(column: &mut [Block<T>], bytes: &[u8]) {
    fill::<T, T>(column, move |block, lane| {
        let block = &bytes[block * STEP * size_of::<Block<T>>()..][..STEP * size_of::<Block<T>>()];
        T::load(&block[lane * STEP * size_of::<T>()..])
    });
}
