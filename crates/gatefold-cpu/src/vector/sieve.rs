//! Drops the rows that fail a job's first guard, before the rest of `map` sees them.
//!
//! A routine does all its work for every lane. So where few rows pass, it pays to test them first, and to
//! copy those few into columns of their own.

use gatefold_ir::{Job, LeafColumn, Node, Op, Splitter, Type};

use super::instruction::{Emitted, Routine};
use super::lower::lower;
use super::machine::{Machine, Ports};
use super::map::read_input;
use super::registers::{Lane, Register, Registers, Width, with_lane};
use crate::guards;
use crate::shape::Shape;
use crate::span::{Leaves, Span};

/// If more than one in so many rows pass, copying them saves too little.
const MIN_RATIO: usize = 4;
/// So many spans are then mapped whole before it is tried again.
const PAUSE: usize = 32;

/// One thread's means to test rows.
pub(super) struct Sieve<'a> {
    test: &'a Routine,
    machine: Machine,
    /// How many more spans go untested.
    pause: usize,
}

/// Some rows of a span, in their order.
pub(super) struct Sifted {
    pub(super) columns: Vec<LeafColumn>,
    pub(super) count: usize,
}

/// A routine that emits nothing but the rows that pass, if the job reads a table and has a guard.
pub(super) fn test(job: &Job, shape: &Shape) -> Option<Routine> {
    let (mut kernel, guard) =
        matches!(job.splitter, Splitter::Rows(_)).then(|| guards::first_test(&job.map))??;
    kernel.nodes.push(Node { op: Op::Emit(guard, Vec::new()), ty: Type::BOOL });
    Some(lower(&kernel, shape.record.fields.len(), None))
}

impl<'a> Sieve<'a> {
    pub(super) fn new(test: &'a Routine) -> Self {
        Sieve { test, machine: Machine::new(test, (&[], &[])), pause: 0 }
    }

    /// The rows that pass, if they are few.
    pub(super) fn sift(&mut self, records: Span, shape: &Shape) -> Option<Sifted> {
        let Leaves::Columns { columns, first } = records.leaves else { return None };
        if self.pause > 0 {
            self.pause -= 1;
            return None;
        }
        let mut ports = Passing { shape, records, first, rows: Vec::new() };
        for batch in records.blocks(self.machine.capacity, shape) {
            ports.records = batch;
            let outcome = self.machine.run(self.test, batch.count, (&[], &[]), &mut ports);
            outcome.expect("a test has no checks");
            ports.first += batch.count;
            if ports.rows.len() * MIN_RATIO > records.count {
                self.pause = PAUSE;
                return None;
            }
        }
        let copy = |LeafColumn { ty, bytes, .. }: &LeafColumn| {
            let bytes = with_lane!(Width::of(*ty), U => chosen::<U>(bytes, &ports.rows));
            LeafColumn::new(*ty, bytes)
        };
        Some(Sifted { columns: columns.iter().map(copy).collect(), count: ports.rows.len() })
    }
}

/// These rows of a column.
fn chosen<T: Lane>(column: &[u8], rows: &[usize]) -> Vec<u8> {
    let size = size_of::<T>();
    let mut values = vec![0; rows.len() * size];
    for (value, row) in values.chunks_exact_mut(size).zip(rows) {
        value.copy_from_slice(&column[row * size..][..size]);
    }
    values
}

struct Passing<'a> {
    shape: &'a Shape,
    /// The batch under test, and the number of its first row in the columns.
    records: Span<'a>,
    first: usize,
    rows: Vec<usize>,
}

impl Ports for Passing<'_> {
    fn input(&mut self, number: usize, registers: &mut Registers, result: Register) {
        read_input(self.records, self.shape, number, registers, result);
    }

    fn emit(&mut self, _: &Registers, rows: &[u16], _: &[Emitted]) {
        self.rows.extend(rows.iter().map(|&row| self.first + usize::from(row)));
    }
}
