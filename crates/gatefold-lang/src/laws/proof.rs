//! Proves the laws for a part of `reduce` with the solver, by showing that no values break them.
//!
//! The values range over more than the job can produce. So a counterexample here shows nothing,
//! except that the proof needs a stronger invariant.

use std::collections::HashMap;
use std::ops::Range;

use gatefold_ir::{Builder, Kernel, Node, Op, Unroll, Value};

use super::law::Law;
use super::structure::Part;
use super::{MAX_STEPS, Subject, domains};
use crate::lower;
use crate::solver::{Answer, Budget, solve};
use crate::ty::Ty;

const BUDGET: u64 = 8_000_000;

/// A property that a proof may assume of every value, once `map` is shown to establish it and
/// `reduce` to preserve it.
#[derive(Clone, Copy, PartialEq)]
enum Invariant {
    Nothing,
    /// Each array is sorted with its largest element first, as a top ten is.
    Descending,
    Ascending,
}

/// Returns the model's leaves for which the laws could not be proved, in ascending order.
pub(super) fn unproved_leaves(subject: &Subject, mut parts: Vec<Part>) -> Vec<usize> {
    let mut by_first_leaf: HashMap<usize, Vec<_>> = HashMap::new();
    for (ty, at) in subject.reduce.result.nested().into_iter().filter(|(_, at)| !at.is_empty()) {
        by_first_leaf.entry(at.start).or_default().push((ty, at));
    }
    let mut prover =
        Prover { subject, by_first_leaf, budget: Budget(BUDGET), answers: HashMap::new() };
    // A hard part may use up the budget, so the small ones go first.
    parts.sort_by_key(|part| part.reduce.nodes.len());
    parts.retain(|part| !prover.proves(part));
    let mut leaves = Vec::from_iter(parts.into_iter().flat_map(|part| part.leaves));
    leaves.sort_unstable();
    leaves
}

struct Prover<'a> {
    subject: &'a Subject<'a>,
    /// The types inside the value with their ranges of leaves, indexed by their first leaf.
    by_first_leaf: HashMap<usize, Vec<(&'a Ty, Range<usize>)>>,
    budget: Budget,
    /// The answers so far, as the elements of an array often raise the same questions.
    answers: HashMap<(Vec<Node>, Value), bool>,
}

impl<'a> Prover<'a> {
    fn proves(&mut self, part: &Part) -> bool {
        if part.reduce.steps() > MAX_STEPS || self.budget.is_spent() {
            return false;
        }
        let obeys = |prover: &mut Self, invariant| {
            Law::BOTH
                .iter()
                .all(|&law| prover.is_unsatisfiable(prover.law_violation(part, law, invariant)))
        };
        obeys(self, Invariant::Nothing)
            || [Invariant::Descending, Invariant::Ascending]
                .into_iter()
                .any(|invariant| self.is_inductive(part, invariant) && obeys(self, invariant))
    }

    fn is_unsatisfiable(&mut self, question: Kernel) -> bool {
        let asked = (question.nodes.clone(), question.outputs[0]);
        *self.answers.entry(asked).or_insert_with(|| {
            solve(&question, &domains::sufficient(&question), &mut self.budget)
                == Answer::Impossible
        })
    }

    /// Builds a kernel that is true where the law's two sides differ, unless both have failed.
    fn law_violation(&self, part: &Part, law: Law, invariant: Invariant) -> Kernel {
        let (mut build, mut conditions) = (Builder::default(), Vec::new());
        let operands =
            (0..law.operands()).map(|_| self.operand(&mut build, part, invariant, &mut conditions));
        let operands = Vec::from_iter(operands);
        let [left, right] = law.sides(&operands, |a, b| {
            build.inline(&part.reduce, &[&a[..], b].concat(), Unroll::All)
        });
        if let Some(flag) = self.flag(part) {
            let both_fail = build.and(left[flag], right[flag]);
            conditions.push(build.not(both_fail));
        }
        conditions.push(build.differ(&left, &right));
        all_of(build, &conditions)
    }

    fn is_inductive(&mut self, part: &Part, invariant: Invariant) -> bool {
        !self.arrays(part).is_empty()
            && self.subject.job.map.steps() <= MAX_STEPS
            && self.is_unsatisfiable(self.map_violation(part, invariant))
            && self.is_unsatisfiable(self.reduce_violation(part, invariant))
    }

    /// Builds a kernel that is true where `map` emits a value that violates the invariant.
    fn map_violation(&self, part: &Part, invariant: Invariant) -> Kernel {
        let Subject { job, model, .. } = self.subject;
        let (mut build, mut cases) = (Builder::default(), Vec::new());
        let record = build.inputs(&job.map.inputs);
        build.inline_with(&job.map, &record, Unroll::All, &mut |build, _, op, ty| match op {
            Op::Check(failed, _) => failed,
            Op::Emit(when, pair) => {
                let place =
                    |leaf| job.key.len() + model.model_leaves.partition_point(|it| it < leaf);
                let value = Vec::from_iter(part.leaves.iter().map(|leaf| pair[place(leaf)]));
                let unsorted = self.violates(build, part, &value, invariant);
                cases.push(build.and(when, unsorted));
                when
            }
            op => build.add(op, ty),
        });
        let any = build.any(&cases);
        build.finish(vec![any])
    }

    /// Builds a kernel that is true where `reduce` turns two values that satisfy the invariant into
    /// one that does not.
    fn reduce_violation(&self, part: &Part, invariant: Invariant) -> Kernel {
        let (mut build, mut conditions) = (Builder::default(), Vec::new());
        let operands = [(); 2].map(|()| self.operand(&mut build, part, invariant, &mut conditions));
        let result = build.inline(&part.reduce, &operands.concat(), Unroll::All);
        conditions.extend(self.flag(part).map(|flag| build.not(result[flag])));
        conditions.push(self.violates(&mut build, part, &result, invariant));
        all_of(build, &conditions)
    }

    /// Adds inputs for one value, and appends the conditions that any real value meets.
    fn operand(
        &self,
        build: &mut Builder,
        part: &Part,
        invariant: Invariant,
        conditions: &mut Vec<Value>,
    ) -> Vec<Value> {
        let mut value = build.inputs(&part.reduce.inputs[..part.leaves.len()]);
        // Whatever is folded with a value that has failed fails too, in any order.
        if let Some(flag) = self.flag(part) {
            value[flag] = build.truth(false);
        }
        // The language keeps the payload of `None` at zero.
        for (at, _, leaves) in
            self.starting_in(part).filter(|(_, ty, _)| matches!(ty, Ty::Option(_)))
        {
            let payload = at + 1..part.leaves.partition_point(|&leaf| leaf < leaves.end);
            for &leaf in &value[payload] {
                let is_zero = build.with_number(gatefold_ir::BinaryOp::Eq, leaf, 0);
                conditions.push(build.or(value[at], is_zero));
            }
        }
        let unsorted = self.violates(build, part, &value, invariant);
        conditions.push(build.not(unsorted));
        value
    }

    /// Builds the test of whether a value violates the invariant.
    fn violates(
        &self,
        build: &mut Builder,
        part: &Part,
        value: &[Value],
        invariant: Invariant,
    ) -> Value {
        let mut misplaced = Vec::new();
        for (at, element, count) in
            self.arrays(part).into_iter().filter(|_| invariant != Invariant::Nothing)
        {
            let types = element.leaves();
            let declared =
                value[at..].iter().zip(types.repeat(count)).map(|(&leaf, ty)| build.cast(leaf, ty));
            for both in Vec::from_iter(declared).windows(2 * types.len()).step_by(types.len()) {
                let (earlier, later) = both.split_at(types.len());
                misplaced.push(match invariant {
                    Invariant::Descending => lower::less(build, earlier, later, element),
                    _ => lower::less(build, later, earlier, element),
                });
            }
        }
        build.any(&misplaced)
    }

    /// For each array that lies wholly in the part, returns its position there, its element type
    /// and its length. Arrays with sums are left out, because the model does not have their values.
    fn arrays(&self, part: &Part) -> Vec<(usize, &'a Ty, usize)> {
        let array = |(at, ty, leaves): (usize, &'a Ty, Range<usize>)| {
            let Ty::Array(element, count) = ty else { return None };
            let is_whole = part.leaves.get(at + leaves.len() - 1) == Some(&(leaves.end - 1));
            let has_sum = self.subject.model.is_sum[leaves].contains(&true);
            (is_whole && !has_sum).then_some((at, &**element, *count))
        };
        self.starting_in(part).filter_map(array).collect()
    }

    /// The types whose first leaf is in the part, each with its place there and all its leaves.
    fn starting_in(&self, part: &Part) -> impl Iterator<Item = (usize, &'a Ty, Range<usize>)> {
        part.leaves.iter().enumerate().flat_map(|(at, leaf)| {
            let types = self.by_first_leaf.get(leaf).into_iter().flatten();
            types.map(move |(ty, leaves)| (at, *ty, leaves.clone()))
        })
    }

    /// The position in the part of the flag that a check has failed, if the part has it.
    fn flag(&self, part: &Part) -> Option<usize> {
        part.leaves.binary_search(&self.subject.model.flag()?).ok()
    }
}

fn all_of(mut build: Builder, conditions: &[Value]) -> Kernel {
    let all = build.all(conditions);
    build.finish(vec![all])
}
