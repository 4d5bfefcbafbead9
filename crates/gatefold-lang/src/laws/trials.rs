//! Looks for a witness by running the job on seeded records.
//!
//! This finds the simplest witnesses, and also those that the solver cannot find: behind a hash or
//! a long division, or after many folds.

use std::collections::BTreeMap;

use fastrand::Rng;
use gatefold_ir::{I256, Interpreter, Kernel, Op, Origin};

use super::law::Law;
use super::records::{self, ValueGenerator};
use super::witness::{Operand, Provenance, Replay, SearchSpace, Witness};
use crate::solver::Budget;
use crate::ty::Ty;

const ROUNDS: usize = 160;
/// The steps that the interpreter may take in all.
const STEPS: u64 = 1 << 24;
/// The first rounds use only small numbers, which make the most readable witnesses.
const PLAIN_ROUNDS: usize = 16;
/// The very first rounds try only values as `map` emits them, with no folding.
const UNFOLDED_ROUNDS: usize = 8;
const MAX_RECORDS: usize = 48;
/// The most pairs that are kept from one round.
const MAX_PAIRS: usize = 256;
/// A run maps a limited number of pairs, and a witness stays well within that.
const MAX_TERMS: u64 = 1 << 40;

pub(super) fn search(space: &SearchSpace) -> Option<Witness> {
    let mut trials = Trials {
        space,
        map: Interpreter::new(&space.job.map),
        replay: Replay::new(space.job),
        generator: ValueGenerator {
            rng: Rng::with_seed(0),
            extremes: 0.0,
            constants: constants(&space.job.reduce),
        },
        steps: Budget(STEPS),
        one_sided_fault: None,
    };
    (0..ROUNDS).find_map(|round| trials.round(round)).or(trials.one_sided_fault)
}

/// The kernel's constants that the small numbers do not cover anyway.
fn constants(kernel: &Kernel) -> Vec<I256> {
    let numbers = kernel.nodes.iter().filter_map(|node| match node.op {
        Op::Const(pattern) => Some(node.ty.number(pattern)),
        _ => None,
    });
    numbers.filter(|number| number.abs() > 5).collect()
}

struct Trials<'a> {
    space: &'a SearchSpace<'a>,
    map: Interpreter<'a>,
    replay: Replay<'a>,
    generator: ValueGenerator,
    steps: Budget,
    /// A witness in which one side fails. The search goes on, as two different results make a
    /// clearer error.
    one_sided_fault: Option<Witness>,
}

impl Trials<'_> {
    /// Maps some records with one table, and folds the values of each key.
    fn round(&mut self, round: usize) -> Option<Witness> {
        if self.steps.is_spent() {
            return None;
        }
        self.generator.extremes =
            if round < PLAIN_ROUNDS { 0.0 } else { [0.0, 0.1, 0.5, 1.0][round % 4] };
        let mut table = Vec::new();
        self.space.rows.iter().for_each(|row| self.generator.draw(row, &mut table));
        let job = self.space.job;
        let (mut by_key, mut room) = (BTreeMap::<_, Vec<Operand>>::new(), MAX_PAIRS);
        // Half of the remaining steps are reserved for folding.
        let affordable = (self.steps.0 / 2 / job.map.steps().max(1)).max(1) as usize;
        for record in self.records((3 + round).min(MAX_RECORDS).min(affordable)) {
            self.steps.spend(job.map.steps());
            let mut pairs = Vec::new();
            let keep = |pair: &[u128]| pairs.extend((pairs.len() < room).then(|| pair.to_vec()));
            if self.map.run(&[&record[..], &table].concat(), keep).is_ok() {
                room -= pairs.len();
                for mut key in pairs {
                    let (accumulator, provenance) =
                        (key.split_off(job.key.len()), Provenance::Emitted(record.clone()));
                    by_key.entry(key).or_default().push(Operand { accumulator, provenance });
                }
            }
        }
        let max_terms = if round < UNFOLDED_ROUNDS { 1 } else { MAX_TERMS };
        by_key.into_values().find_map(|values| self.fold(values, &table, max_terms))
    }

    /// Generates random records. Some fields are the same in all of them, so that keys collide and
    /// scores tie.
    fn records(&mut self, count: usize) -> Vec<Vec<u128>> {
        let Trials { space, generator, .. } = self;
        let fields = if let Ty::Struct(_) | Ty::Array(..) = space.record {
            space.record.parts()
        } else {
            vec![space.record]
        };
        let mut all = vec![Vec::new(); count];
        for field in fields {
            let (is_shared, mut leaves) = (generator.rng.u8(..3) == 0, Vec::new());
            for record in &mut all {
                if !is_shared || leaves.is_empty() {
                    leaves.clear();
                    generator.draw(field, &mut leaves);
                }
                record.extend(&leaves);
            }
        }
        let (leaf, distance) = records::position(space.record);
        for (number, record) in all.iter_mut().enumerate().filter(|_| space.job.wants_origin) {
            let mut origin = Origin::LEAVES.map(|_| 0);
            (origin[0], origin[leaf]) = (generator.rng.u128(..2), (number * distance) as u128);
            record.extend(origin);
        }
        all
    }

    /// Folds one key's values in a random order, and tries the laws at each step.
    fn fold(
        &mut self,
        mut values: Vec<Operand>,
        table: &[u128],
        max_terms: u64,
    ) -> Option<Witness> {
        // An input may repeat a record, but not with the same origin.
        let may_repeat = !self.space.job.wants_origin;
        if may_repeat
            && self.generator.extremes > 0.0
            && let Some(witness) = self.double(&values, table)
        {
            return Some(witness);
        }
        for _ in 0..2 * values.len() {
            if self.steps.is_spent() || (values.len() < 2 && !may_repeat) {
                break;
            }
            let rng = &mut self.generator.rng;
            rng.shuffle(&mut values);
            let operands = match may_repeat {
                true => Vec::from_iter((0..3).map(|_| &values[rng.usize(..values.len())])),
                false => Vec::from_iter(values.iter().take(3)),
            };
            if let Some(witness) = self.try_laws(&operands, table) {
                return Some(witness);
            }
            if let Some(folded) = self.folded(operands[0], operands[1], max_terms) {
                values.drain(..if may_repeat { 1 } else { 2 });
                values.push(folded);
            }
        }
        None
    }

    /// Folds a value with itself again and again, as a long input would, to reach a sum's limit.
    fn double(&mut self, values: &[Operand], table: &[u128]) -> Option<Witness> {
        let mut large = values[0].clone();
        while !self.steps.is_spent() {
            let other = &values[self.generator.rng.usize(..values.len())];
            if let Some(witness) = self.try_laws(&[other, &large, &large], table) {
                return Some(witness);
            }
            large = self
                .folded(&large, &large, MAX_TERMS)
                .filter(|it| it.accumulator != large.accumulator)?;
        }
        None
    }

    fn try_laws(&mut self, operands: &[&Operand], table: &[u128]) -> Option<Witness> {
        let job = self.space.job;
        self.steps.spend(8 * (job.reduce.steps() + job.finalize.steps()));
        for law in Law::BOTH {
            match self.replay.witness(law, operands, table) {
                Some(witness) if witness.outcomes.iter().all(Result::is_ok) => {
                    return Some(witness);
                }
                witness => self.one_sided_fault = self.one_sided_fault.take().or(witness),
            }
        }
        None
    }

    /// Folds two operands, unless the result would have too many terms or has failed.
    fn folded(&mut self, a: &Operand, b: &Operand, max_terms: u64) -> Option<Operand> {
        let (terms, accumulator) =
            (a.terms() + b.terms(), self.replay.fold(&a.accumulator, &b.accumulator));
        let is_valid = terms <= max_terms && self.replay.outcome(&accumulator).is_ok();
        is_valid.then_some(Operand { accumulator, provenance: Provenance::Folded(terms) })
    }
}
