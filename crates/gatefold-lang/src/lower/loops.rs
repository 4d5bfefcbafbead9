//! `for` loops. The IR's loops run a fixed number of trips, so leaving early clears a `running`
//! flag, which freezes the variables and silences the effects of the trips that remain.

use std::mem::replace;

use gatefold_ir::{Arith, BinaryOp, I256, Type, Value};

use super::{Frame, Leaves};
use crate::diagnostic::{Result, error, unsupported};
use crate::hir::{Adapter, For, Sequence, Target};
use crate::limits;
use crate::ty::Ty;

/// An arithmetic progression: `first`, `first + step`, and so on.
#[derive(Clone, Copy)]
struct Progression {
    first: I256,
    step: I256,
}

/// What a loop's items are made from, as functions of its counter.
struct Items {
    trips: u32,
    /// The numbers of a range, or the positions in an array.
    positions: Progression,
    /// One for each `enumerate`, the outermost first.
    indices: Vec<Progression>,
    source: Source,
}

enum Source {
    /// A range of numbers. If its limits are not constant, the loop runs over every number that
    /// could be in it.
    Range {
        start: Value,
        end: Value,
        inclusive: bool,
        ty: Ty,
    },
    Array {
        leaves: Leaves,
        element: Ty,
    },
}

impl Frame<'_, '_> {
    pub(super) fn for_loop(&mut self, for_loop: &For) -> Result<Leaves> {
        let items = self.items(for_loop)?;
        if items.trips == 0 || self.build.known(self.active) == Some(0) {
            return Ok(Vec::new());
        }
        let (assigned, escapes) = (&for_loop.effects.assigned, &for_loop.effects.escapes);
        let mut first = vec![self.build.truth(true)];
        first.extend(vec![self.build.truth(false); escapes.len()]);
        first.extend(self.zeros(&self.function.result));
        let control_leaves = first.len();
        first.extend(assigned.iter().flat_map(|&local| self.variable_leaves(local)));

        let (reached, outside) = (self.reached(), self.variables.clone());
        let (entered, active) = (replace(&mut self.entered, reached), self.active);
        let earlier_exits = std::mem::take(&mut self.exits);
        let (counter, carried) = self.build.begin_loop(items.trips, &first);
        self.distribute(for_loop, &carried[control_leaves..]);
        let mut next = self.trip(for_loop, &items, counter, &carried[..control_leaves])?;
        next.extend(assigned.iter().flat_map(|&local| self.variable_leaves(local)));
        let last = self.build.end_loop(counter, &next);

        (self.entered, self.variables, self.exits) = (entered, outside, earlier_exits);
        self.distribute(for_loop, &last[control_leaves..]);
        let (escaped, result) = last[1..control_leaves].split_at(escapes.len());
        for (&target, &taken) in escapes.iter().zip(escaped) {
            let when = self.build.and(active, taken);
            self.leave(
                target,
                when,
                if target == Target::Return { result.to_vec() } else { Vec::new() },
            );
        }
        let any_escaped = self.build.any(escaped);
        let stayed = self.build.not(any_escaped);
        self.active = self.build.and(active, stayed);
        Ok(Vec::new())
    }

    /// Distributes these leaves, in order, among the variables that the loop assigns.
    fn distribute(&mut self, for_loop: &For, mut leaves: &[Value]) {
        for &local in &for_loop.effects.assigned {
            let (value, rest) = leaves.split_at(self.variable_leaves(local).len());
            self.set(local, value.to_vec());
            leaves = rest;
        }
    }

    /// Lowers the loop's body. `control` holds the `running` flag, a flag for each exit that leads
    /// beyond the loop, and the value of any `return`. Returns their next values.
    fn trip(
        &mut self,
        for_loop: &For,
        items: &Items,
        counter: Value,
        control: &[Value],
    ) -> Result<Leaves> {
        let (item, ty, in_range) = self.item(items, counter);
        let (started, before) = (self.build.and(control[0], in_range), self.variables.clone());
        self.active = started;
        self.bind(&for_loop.pattern, &ty, &item, for_loop.body.span)?;
        self.expr(&for_loop.body)?;
        self.merge_exits(Target::Continue(for_loop.depth), Vec::new());
        let (escapes, mut next) = (&for_loop.effects.escapes, control.to_vec());
        for exit in std::mem::take(&mut self.exits) {
            self.merge(exit.when, &exit.variables);
            let stays = self.build.not(exit.when);
            next[0] = self.build.and(next[0], stays);
            if let Some(flag) = escapes.iter().position(|&target| target == exit.target) {
                next[1 + flag] = self.build.or(next[1 + flag], exit.when);
            }
            for (held, &given) in next[1 + escapes.len()..].iter_mut().zip(&exit.value) {
                *held = self.build.select(exit.when, given, *held);
            }
        }
        let skipped = self.build.not(started);
        self.merge(skipped, &before);
        Ok(next)
    }

    fn items(&mut self, for_loop: &For) -> Result<Items> {
        let (source, first, mut count, span, fixed) = match &for_loop.over {
            Sequence::Array(array) => {
                let (leaves, ty) = (self.expr(array)?, self.ty(array));
                let element = ty.parts().first().map_or(Ty::unit(), |&element| element.clone());
                let count = I256::from(ty.parts().len() as u64);
                (Source::Array { leaves, element }, I256::ZERO, count, array.span, true)
            }
            &Sequence::Range { start: ref from, end: ref to, inclusive } => {
                let (start, end) = (self.scalar(from)?, self.scalar(to)?);
                let (starts, ends) = (self.build.range(start), self.build.range(end));
                let count = (ends.high - starts.low + I256::from(inclusive)).max(I256::ZERO);
                let fixed = starts.low == starts.high && ends.low == ends.high;
                (
                    Source::Range { start, end, inclusive, ty: self.ty(from) },
                    starts.low,
                    count,
                    to.span,
                    fixed,
                )
            }
        };
        let mut progressions = vec![Progression { first, step: I256::ONE }];
        for adapter in &for_loop.adapters {
            match *adapter {
                Adapter::Reverse => progressions.iter_mut().for_each(|p| {
                    *p = Progression { first: p.first + p.step * (count - 1), step: -p.step };
                }),
                _ if !fixed => {
                    let what = "`step_by` or `enumerate` on a range that is not constant";
                    return Err(unsupported(span, what, "make it constant, and test with `if`"));
                }
                Adapter::StepBy(step) => {
                    let step = I256::from(step as u64).min(count.max(I256::ONE));
                    progressions.iter_mut().for_each(|p| p.step *= step);
                    count = (count + step - 1) / step;
                }
                Adapter::Enumerate => {
                    progressions.insert(0, Progression { first: I256::ZERO, step: I256::ONE })
                }
            }
        }
        if count > I256::from(limits::LOOP_TRIPS) {
            return Err(error(
                span,
                format!("this loop may run more than {} times", limits::LOOP_TRIPS),
            )
            .help("give it a constant limit, as in `0..16` or `0..n.min(16)`"));
        }
        let positions = progressions.remove(progressions.len() - 1);
        Ok(Items { trips: count.as_u32(), positions, indices: progressions, source })
    }

    /// One trip's item, its type, and whether it is within the range's limits.
    fn item(&mut self, items: &Items, counter: Value) -> (Leaves, Ty, Value) {
        let index_ty = Type::unsigned(64);
        let mut leaves: Leaves =
            items.indices.iter().map(|&p| self.term(p, counter, index_ty)).collect();
        let (mut ty, in_range) = match &items.source {
            Source::Array { leaves: array, element } => {
                let position = self.term(items.positions, counter, index_ty);
                leaves.extend(self.pick(position, array, element));
                (element.clone(), self.build.truth(true))
            }
            &Source::Range { start, end, inclusive, ref ty } => {
                let number = self.term(items.positions, counter, self.build.ty(start));
                leaves.push(number);
                let early = self.build.binary(BinaryOp::Lt, number, start);
                let late = if inclusive {
                    self.build.binary(BinaryOp::Lt, end, number)
                } else {
                    let before_end = self.build.binary(BinaryOp::Lt, number, end);
                    self.build.not(before_end)
                };
                let outside = self.build.or(early, late);
                (ty.clone(), self.build.not(outside))
            }
        };
        for _ in &items.indices {
            ty = Ty::Tuple([Ty::USIZE, ty].into());
        }
        (leaves, ty, in_range)
    }

    fn term(&mut self, progression: Progression, counter: Value, ty: Type) -> Value {
        let counter = self.build.cast(counter, ty);
        let offset =
            self.build.with_number(BinaryOp::Wrapping(Arith::Mul), counter, progression.step.abs());
        let first = self.build.constant(ty, progression.first);
        let direction = if progression.step < 0 { Arith::Sub } else { Arith::Add };
        self.build.binary(BinaryOp::Wrapping(direction), first, offset)
    }
}
