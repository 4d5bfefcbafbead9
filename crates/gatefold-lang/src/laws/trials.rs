//! Looks for a witness by running the job on seeded records.
//!
//! This finds the plainest witnesses, and those that the solver cannot: behind a hash or a long
//! division, or after many folds.

use std::collections::BTreeMap;

use fastrand::Rng;
use gatefold_ir::{I256, Interpreter, Kernel, Op, Origin};

use super::law::Law;
use super::records::{self, Dice};
use super::witness::{Operand, Provenance, Replay, Scene, Witness};
use crate::solver::Budget;
use crate::ty::Ty;

const ROUNDS: usize = 160;
/// The steps that the interpreter may take in all.
const STEPS: u64 = 1 << 24;
/// The first rounds have only small numbers, which make the plainest witnesses.
const PLAIN_ROUNDS: usize = 16;
/// And the very first try only values as `map` emits them.
const UNFOLDED_ROUNDS: usize = 8;
const MOST_RECORDS: usize = 48;
/// So many pairs of one round are kept.
const MOST_PAIRS: usize = 256;
/// A run maps a limited number of pairs, and a witness stays well within that.
const MOST_TERMS: u64 = 1 << 40;

pub(super) fn search(scene: &Scene) -> Option<Witness> {
    let mut trials = Trials {
        scene,
        map: Interpreter::new(&scene.job.map),
        replay: Replay::new(scene.job),
        dice: Dice {
            rng: Rng::with_seed(0),
            extremes: 0.0,
            constants: constants(&scene.job.reduce),
        },
        steps: Budget(STEPS),
        uneven_fault: None,
    };
    (0..ROUNDS).find_map(|round| trials.round(round)).or(trials.uneven_fault)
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
    scene: &'a Scene<'a>,
    map: Interpreter<'a>,
    replay: Replay<'a>,
    dice: Dice,
    steps: Budget,
    /// A witness in which one side fails. Two different results say more, so the search goes on.
    uneven_fault: Option<Witness>,
}

impl Trials<'_> {
    /// Maps some records with one table, and folds the values of each key.
    fn round(&mut self, round: usize) -> Option<Witness> {
        if self.steps.is_spent() {
            return None;
        }
        self.dice.extremes =
            if round < PLAIN_ROUNDS { 0.0 } else { [0.0, 0.1, 0.5, 1.0][round % 4] };
        let mut table = Vec::new();
        self.scene.rows.iter().for_each(|row| self.dice.draw(row, &mut table));
        let job = self.scene.job;
        let (mut by_key, mut room) = (BTreeMap::<_, Vec<Operand>>::new(), MOST_PAIRS);
        // Half of the steps that are left stay for folding.
        let affordable = (self.steps.0 / 2 / job.map.steps().max(1)).max(1) as usize;
        for record in self.records((3 + round).min(MOST_RECORDS).min(affordable)) {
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
        let most_terms = if round < UNFOLDED_ROUNDS { 1 } else { MOST_TERMS };
        by_key.into_values().find_map(|values| self.fold(values, &table, most_terms))
    }

    /// Some fields are the same in all the records, so that keys meet and scores tie.
    fn records(&mut self, count: usize) -> Vec<Vec<u128>> {
        let Trials { scene, dice, .. } = self;
        let fields = if let Ty::Struct(_) | Ty::Array(..) = scene.record {
            scene.record.parts()
        } else {
            vec![scene.record]
        };
        let mut all = vec![Vec::new(); count];
        for field in fields {
            let (is_shared, mut leaves) = (dice.rng.u8(..3) == 0, Vec::new());
            for record in &mut all {
                if !is_shared || leaves.is_empty() {
                    leaves.clear();
                    dice.draw(field, &mut leaves);
                }
                record.extend(&leaves);
            }
        }
        let (leaf, distance) = records::position(scene.record);
        for (number, record) in all.iter_mut().enumerate().filter(|_| scene.job.wants_origin) {
            let mut origin = Origin::LEAVES.map(|_| 0);
            (origin[0], origin[leaf]) = (dice.rng.u128(..2), (number * distance) as u128);
            record.extend(origin);
        }
        all
    }

    /// Folds one key's values in a random order, and tries the laws at each step.
    fn fold(
        &mut self,
        mut values: Vec<Operand>,
        table: &[u128],
        most_terms: u64,
    ) -> Option<Witness> {
        // An input may repeat a record, but not with the same origin.
        let may_repeat = !self.scene.job.wants_origin;
        if may_repeat
            && self.dice.extremes > 0.0
            && let Some(witness) = self.double(&values, table)
        {
            return Some(witness);
        }
        for _ in 0..2 * values.len() {
            if self.steps.is_spent() || (values.len() < 2 && !may_repeat) {
                break;
            }
            let rng = &mut self.dice.rng;
            rng.shuffle(&mut values);
            let operands = match may_repeat {
                true => Vec::from_iter((0..3).map(|_| &values[rng.usize(..values.len())])),
                false => Vec::from_iter(values.iter().take(3)),
            };
            if let Some(witness) = self.try_laws(&operands, table) {
                return Some(witness);
            }
            if let Some(folded) = self.folded(operands[0], operands[1], most_terms) {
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
            let other = &values[self.dice.rng.usize(..values.len())];
            if let Some(witness) = self.try_laws(&[other, &large, &large], table) {
                return Some(witness);
            }
            large = self
                .folded(&large, &large, MOST_TERMS)
                .filter(|it| it.accumulator != large.accumulator)?;
        }
        None
    }

    fn try_laws(&mut self, operands: &[&Operand], table: &[u128]) -> Option<Witness> {
        let job = self.scene.job;
        self.steps.spend(8 * (job.reduce.steps() + job.finalize.steps()));
        for law in Law::BOTH {
            match self.replay.witness(law, operands, table) {
                Some(witness) if witness.outcomes.iter().all(Result::is_ok) => {
                    return Some(witness);
                }
                witness => self.uneven_fault = self.uneven_fault.take().or(witness),
            }
        }
        None
    }

    /// What `reduce` makes of the two, unless that has too many terms or has failed.
    fn folded(&mut self, a: &Operand, b: &Operand, most_terms: u64) -> Option<Operand> {
        let (terms, accumulator) =
            (a.terms() + b.terms(), self.replay.fold(&a.accumulator, &b.accumulator));
        let is_sound = terms <= most_terms && self.replay.outcome(&accumulator).is_ok();
        is_sound.then_some(Operand { accumulator, provenance: Provenance::Folded(terms) })
    }
}
