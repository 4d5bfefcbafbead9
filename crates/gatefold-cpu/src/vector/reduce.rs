//! A job's `reduce` on the vector machine.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use gatefold_ir::{Field, Job, LeafRule};

use super::emit::Rows;
use super::fold::Leaf;
use super::instruction::{Emitted, Routine};
use super::lower::lower;
use super::machine::{Machine, Ports};
use super::registers::{BLOCK_LANES, Lane, Register, Registers, Width, with_lane};
use crate::shape::Shape;

pub(crate) struct VectorReduce {
    pair_bytes: usize,
    method: Method,
}

enum Method {
    ByLeaf(Vec<Leaf>),
    /// The kernel itself, the places of its leaves in a pair, and the machines that no thread is using.
    Whole(Routine, Vec<Field>, Mutex<Vec<Machine>>),
}

impl VectorReduce {
    pub(crate) fn new(job: &Job, shape: &Shape) -> VectorReduce {
        let fields = shape.accumulator_in_pair();
        let method = match LeafRule::all_of(&job.reduce) {
            Some(rules) => Method::ByLeaf(Leaf::all(&rules, fields)),
            None => Method::Whole(
                lower(&job.reduce, usize::MAX, None),
                fields.to_vec(),
                Mutex::default(),
            ),
        };
        VectorReduce { pair_bytes: shape.pair.bytes, method }
    }

    pub(crate) fn is_by_leaf(&self) -> bool {
        matches!(self.method, Method::ByLeaf(_))
    }

    /// See `Program::reduce`.
    pub(crate) fn run(&self, entries: &mut [u8], pairs: &[u8], targets: &[u32]) {
        let size = self.pair_bytes;
        match &self.method {
            Method::ByLeaf(leaves) => leaves.iter().for_each(|leaf| {
                with_lane!(Width::of(leaf.field.ty), U => fold_leaf::<U>(*leaf, entries, pairs, size, targets));
            }),
            Method::Whole(routine, fields, idle) => {
                let lock = || idle.lock().unwrap_or_else(PoisonError::into_inner);
                let machine = lock().pop();
                let mut machine = machine.unwrap_or_else(|| Machine::new(routine, (&[], &[])));
                let placed = placed(entries.len() / size, pairs, size, targets);
                reduce_in_rounds(entries, size, placed, |items, couples| {
                    for couples in couples.chunks(machine.capacity) {
                        let ports = &mut Couples { items, couples, fields };
                        let outcome = machine.run(routine, couples.len(), (&[], &[]), ports);
                        outcome.expect("a valid job's reduce cannot fault");
                    }
                });
                lock().push(machine);
            }
        }
    }
}

/// Each pair whose target is one of so many entries, with that entry's offset.
#[inline(always)]
fn placed<'a>(
    count: usize,
    pairs: &'a [u8],
    size: usize,
    targets: &'a [u32],
) -> impl Iterator<Item = (usize, &'a [u8])> {
    (targets.iter().zip(pairs.chunks_exact(size)))
        .filter(move |&(&target, _)| (target as usize) < count)
        .map(move |(&target, pair)| (target as usize * size, pair))
}

#[inline(never)]
fn fold_leaf<T: Lane>(leaf: Leaf, entries: &mut [u8], pairs: &[u8], size: usize, targets: &[u32]) {
    let offset = leaf.field.offset;
    let value = move |pair: &[u8]| T::load(&pair[offset..]);
    // A sum's guard is nearly always zero, and seeing that is faster than reducing it.
    let identity = T::truncated(leaf.identity);
    let mut changes = pairs[..pairs.len().min(targets.len() * size)]
        .chunks_exact(size)
        .map(|pair| value(pair) ^ identity);
    let Some(first) = changes.next() else { return };
    if first != T::default() || changes.fold(first, |any, change| any | change) != first {
        let placed = placed(entries.len() / size, pairs, size, targets);
        leaf.fold(entries, placed.map(move |(entry, pair)| (entry, value(pair))));
    }
}

/// Reduces pairs, each of which comes with the offset of its entry. Lanes cannot wait for each other,
/// so the values of one key meet two at a time, and each round halves their number.
///
/// `combine` gets items, and the offsets of some couples of them. It reduces each into its first.
fn reduce_in_rounds<'a>(
    entries: &mut [u8],
    size: usize,
    pairs: impl Iterator<Item = (usize, &'a [u8])>,
    mut combine: impl FnMut(&mut [u8], &[[usize; 2]]),
) {
    // The items are copies of the entries that are reached, and of the pairs. Each has its key's number.
    let (mut items, mut left, mut keys) = (Vec::new(), Vec::new(), HashMap::default());
    let mut add = |key: usize, item: &[u8]| {
        left.push((key, items.len()));
        items.extend_from_slice(item);
        items.len() - size
    };
    for (entry, pair) in pairs {
        let next = keys.len();
        let (key, _) =
            *keys.entry(entry).or_insert_with(|| (next, add(next, &entries[entry..][..size])));
        add(key, pair);
    }
    let (mut waiting, mut couples) = (vec![None; keys.len()], Vec::new());
    while left.len() > keys.len() {
        left.retain(|&(key, item)| match waiting[key].take() {
            Some(first) => {
                couples.push([first, item]);
                false
            }
            None => waiting[key].replace(item).is_none(),
        });
        combine(&mut items, &couples);
        couples.clear();
        waiting.fill(None);
    }
    // An entry's copy comes first among its key's items, so that is the one which is left.
    for (entry, (_, item)) in keys {
        entries[entry..][..size].copy_from_slice(&items[item..][..size]);
    }
}

struct Couples<'a> {
    items: &'a mut [u8],
    couples: &'a [[usize; 2]],
    fields: &'a [Field],
}

impl Ports for Couples<'_> {
    fn input(&mut self, number: usize, registers: &mut Registers, result: Register) {
        let (side, field) = (number / self.fields.len(), self.fields[number % self.fields.len()]);
        with_lane!(result.width, U => registers.write(result, |column, _| {
            for (block, couples) in column.iter_mut().zip(self.couples.chunks(BLOCK_LANES)) {
                for (lane, couple) in block.0.iter_mut().zip(couples) {
                    *lane = U::load(&self.items[couple[side] + field.offset..]);
                }
            }
        }));
    }

    fn emit(&mut self, registers: &Registers, rows: &[u16], leaves: &[Emitted]) {
        for (rows, couples) in Rows::blocks(registers, rows).zip(self.couples.chunks(BLOCK_LANES)) {
            for (&leaf, field) in leaves.iter().zip(self.fields) {
                with_lane!(Width::of(field.ty), U => rows.read(leaf, field, |patterns: &[U]| {
                    for (pattern, [first, _]) in patterns.iter().zip(couples) {
                        pattern.store(&mut self.items[first + field.offset..]);
                    }
                }));
            }
        }
    }
}
