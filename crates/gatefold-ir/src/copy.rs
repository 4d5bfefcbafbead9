//! Copies a kernel into a builder. That inlines it, unrolls loops, and simplifies with what is
//! known of its arguments; a hook can replace nodes on the way.
//!
//! ```text
//! for i in 0..2 { sum += list[i] }   =>   sum + list[0] + list[1]
//! ```

use std::ops::Range;

use crate::kernel::executions;
use crate::{Arith, BinaryOp, Builder, Kernel, Op, Type, Value};

/// Which loops a copy unrolls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    /// Loops that execute few nodes or fill an array. Unrolling others would only slow the
    /// compilers that follow.
    Short,
    /// The same loops as `Short`. Any other loop with a short body and an even number of trips is
    /// unrolled by two.
    Pairs,
    /// Every loop. The caller bounds [`Kernel::steps`] first.
    All,
}

const SHORT_LOOP_STEPS: u64 = 1024;
const SHORT_BODY_STEPS: u64 = 128;
/// The largest loop that is unrolled in the hope that it folds away. Copying this many nodes takes
/// seconds, even if nearly all of them vanish.
const MAX_FOLDED_STEPS: u64 = 1 << 25;
/// Once a kernel has grown to this many nodes, the remaining trips stay a loop, however short it
/// is.
const MAX_UNROLLED_SIZE: usize = 1 << 20;

/// Returns a simplified copy of the kernel.
pub fn optimise(kernel: &Kernel, unroll: Unroll) -> Kernel {
    let mut build = Builder::default();
    let arguments: Vec<Value> = kernel.inputs.iter().map(|&ty| build.input(ty)).collect();
    let outputs = build.inline(kernel, &arguments, unroll);
    build.finish(outputs)
}

impl Builder {
    /// Adds a kernel's nodes, with these values for its inputs, and returns its outputs.
    pub fn inline(&mut self, kernel: &Kernel, arguments: &[Value], unroll: Unroll) -> Vec<Value> {
        self.inline_with(kernel, arguments, unroll, &mut |build, _, op, ty| build.add(op, ty))
    }

    /// Like [`Builder::inline`], but `add` makes each node's copy. It is given the old value, and
    /// the operation on the new operands.
    pub fn inline_with(
        &mut self,
        kernel: &Kernel,
        arguments: &[Value],
        unroll: Unroll,
        add: &mut dyn FnMut(&mut Builder, Value, Op, Type) -> Value,
    ) -> Vec<Value> {
        let copies = vec![Value(u32::MAX); kernel.nodes.len()];
        let mut copier = Copier { build: self, kernel, arguments, unroll, add, copies };
        copier.copy(0..kernel.nodes.len());
        copier.copies_of(&kernel.outputs)
    }
}

struct Copier<'a> {
    build: &'a mut Builder,
    kernel: &'a Kernel,
    arguments: &'a [Value],
    unroll: Unroll,
    add: &'a mut dyn FnMut(&mut Builder, Value, Op, Type) -> Value,
    copies: Vec<Value>,
}

impl Copier<'_> {
    fn copies_of(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.copies[value.index()]).collect()
    }

    fn copy(&mut self, nodes: Range<usize>) {
        let mut at = nodes.start;
        while at < nodes.end {
            let (old, node) = (Value(at as u32), &self.kernel.nodes[at]);
            let new = match node.op {
                Op::Loop(trips) => {
                    at = self.copy_loop(at, trips);
                    continue;
                }
                Op::Input(number) => self.arguments[number],
                Op::Carried(value) | Op::Final(value) => self.copies[value.index()],
                ref op => {
                    let op = op.map_operands(|value| self.copies[value.index()]);
                    (self.add)(self.build, old, op, node.ty)
                }
            };
            // Most nodes of a loop that fills an array have the same copy as on the trip before.
            if new != self.copies[at]
                && let Some(name) = self.kernel.names.get(&old)
            {
                self.build.name(new, name);
            }
            self.copies[at] = new;
            at += 1;
        }
    }

    /// Copies or unrolls the loop that opens at `start`, and returns the position after it.
    fn copy_loop(&mut self, start: usize, trips: u32) -> usize {
        let (end, next) = self.kernel.loop_end(start);
        let body = start + 1 + next.len()..end;
        self.copy(start + 1..body.start);
        // A variable that never changes is replaced by its first value.
        let (changing, next): (Vec<Value>, Vec<Value>) = (start as u32 + 1..)
            .map(Value)
            .zip(next.iter().copied())
            .filter(|(variable, next)| variable != next)
            .unzip();
        let steps = executions(&self.kernel.nodes[start..end], |_| true);
        let is_worthwhile = || {
            steps <= SHORT_LOOP_STEPS
                || (steps <= MAX_FOLDED_STEPS && folds_away(self.kernel, start..end, trips))
        };
        let max_size = match self.unroll {
            Unroll::All => usize::MAX,
            _ if is_worthwhile() => MAX_UNROLLED_SIZE,
            _ => 0,
        };
        let mut done = 0;
        while done < trips && self.build.size() < max_size {
            self.copies[start] = self.build.constant(Type::U32, done);
            self.copy(body.clone());
            self.assign(&changing, self.copies_of(&next));
            done += 1;
        }
        if let left @ 1.. = trips - done {
            let is_short = steps / u64::from(trips) <= SHORT_BODY_STEPS;
            let at_once = if self.unroll == Unroll::Pairs && is_short && left.is_multiple_of(2) {
                2
            } else {
                1
            };
            let (counter, mut values) =
                self.build.begin_loop(left / at_once, &self.copies_of(&changing));
            for trip in 0..at_once {
                self.copies[start] = match (at_once, done) {
                    (1, 0) => counter,
                    _ => self.trip_number(counter, at_once, done + trip),
                };
                self.assign(&changing, values);
                self.copy(body.clone());
                values = self.copies_of(&next);
            }
            let finals = self.build.end_loop(counter, &values);
            self.assign(&changing, finals);
        }
        end + 1
    }

    /// Computes the old loop's counter, `counter * at_once + trip`, inside a new loop that does
    /// `at_once` of the old trips in each of its own.
    fn trip_number(&mut self, counter: Value, at_once: u32, trip: u32) -> Value {
        let first = self.build.with_number(BinaryOp::Exact(Arith::Mul), counter, at_once);
        self.build.with_number(BinaryOp::Exact(Arith::Add), first, trip)
    }

    fn assign(&mut self, variables: &[Value], values: Vec<Value>) {
        for (variable, value) in variables.iter().zip(values) {
            self.copies[variable.index()] = value;
        }
    }
}

/// Whether unrolling the loop at these positions would hardly enlarge it. That is so for a loop
/// that fills an array: `list[i] = x` is a selection for every element on every trip, and all of
/// those vanish once `i` is a constant.
fn folds_away(kernel: &Kernel, nodes: Range<usize>, trips: u32) -> bool {
    let (start, mut known) = (nodes.start, vec![true]);
    let (mut selections, mut others) = (0, 0);
    let (_, next) = kernel.loop_end(start);
    for (place, node) in kernel.nodes[start + 1..nodes.end].iter().enumerate() {
        let is_known = |value: &Value| match value.index().checked_sub(start) {
            Some(within) => known[within],
            None => matches!(kernel.op(*value), Op::Const(_)),
        };
        let is_constant = match &node.op {
            Op::Loop(_) => return false,
            Op::Carried(first) => next[place].index() == start + 1 + place && is_known(first),
            Op::Load(..) => false,
            // Once the index is known, all but one of an array's tests are false, whatever else
            // they depend on.
            Op::Binary(BinaryOp::And, a, b) if node.ty == Type::BOOL => is_known(a) || is_known(b),
            op => op.operands().iter().all(is_known),
        };
        match &node.op {
            Op::Select(test, ..) if is_known(test) => selections += 1,
            Op::Carried(_) => {}
            _ => others += u64::from(!is_constant),
        }
        known.push(is_constant);
    }
    selections > 0 && others * u64::from(trips) <= 16 * selections
}

#[test]
fn a_long_loop_is_unrolled_only_if_it_fills_an_array() {
    for (fills, is_kept) in [(true, false), (false, true)] {
        let mut build = Builder::default();
        let input = build.input(Type::U32);
        let (counter, list) = build.begin_loop(100, &[input; 100]);
        let new = build.binary(BinaryOp::Xor, input, counter);
        let next = (0..).zip(list).map(|(at, old)| {
            let is_own = build.with_number(BinaryOp::Eq, if fills { counter } else { new }, at);
            build.select(is_own, new, old)
        });
        let next = Vec::from_iter(next);
        let last = build.end_loop(counter, &next);
        let kernel = optimise(&build.finish(last), Unroll::Short);
        assert_eq!(kernel.nodes.iter().any(|node| matches!(node.op, Op::Loop(_))), is_kept);
        assert!(kernel.nodes.len() < 600);
    }
}

#[test]
fn two_trips_in_one_give_what_the_loop_did() {
    for (trips, left) in [(600, 300), (601, 601)] {
        let mut build = Builder::default();
        let input = build.input(Type::U32);
        let (counter, pair) = build.begin_loop(trips, &[input; 2]);
        let spread = build.with_number(BinaryOp::Wrapping(Arith::Mul), pair[0], 31);
        let mixed = build.binary(BinaryOp::Xor, spread, counter);
        let last = build.end_loop(counter, &[pair[1], mixed]);
        let kernel = build.finish(last);
        let paired = optimise(&kernel, Unroll::Pairs);
        assert!(paired.nodes.iter().any(|node| node.op == Op::Loop(left)));
        let result = |kernel| crate::Interpreter::new(kernel).call(&[7]).unwrap().to_vec();
        assert_eq!(result(&paired), result(&kernel));
    }
}

#[test]
fn unrolling_stops_at_a_size_and_leaves_the_other_trips() {
    let mut build = Builder::default();
    let input = build.input(Type::U32);
    let (counter, sum) = build.begin_loop(100, &[input]);
    let tripled = build.with_number(BinaryOp::Wrapping(Arith::Mul), sum[0], 3);
    let next = build.binary(BinaryOp::Wrapping(Arith::Add), tripled, counter);
    let last = build.end_loop(counter, &[next]);
    let kernel = build.finish(last);

    let mut build = Builder::default();
    let (input, always) = (build.input(Type::U32), build.truth(true));
    build.add(Op::Emit(always, vec![input; 16 * (MAX_UNROLLED_SIZE - 100)]), Type::BOOL);
    let last = build.inline(&kernel, &[input], Unroll::Short);
    let copy = build.finish(last);
    assert!(copy.nodes.iter().any(|node| matches!(node.op, Op::Loop(2..99))));
    let expected = (0..100).fold(7u32, |sum, trip| sum.wrapping_mul(3).wrapping_add(trip));
    assert_eq!(crate::Interpreter::new(&copy).call(&[7]).unwrap(), [u128::from(expected)]);
}
