//! Takes the floats out of `reduce`, so that no result depends on the order of folding.
//!
//! ```text
//! a + b      =>   sums of limbs, with the window in the key
//! a.min(b)   =>   the lesser of two ranks
//! ```
//!
//! That takes two steps. First each sum's additions become XOR, which obeys the same laws as an
//! exact sum and is easy to prove them for. The job is assembled and checked in that form, and only
//! then gets its limbs.

use std::collections::{HashMap, HashSet};

use super::circuit::circuit;
use super::expand::{of_rank, rank_for};
use super::{FloatBinary, FloatFormat, FloatSum};
use crate::sums::{partial_sums, users};
use crate::{Arith, BinaryOp, Builder, Job, Kernel, Model, Op, Type, Unroll, Value, optimise};

const ADD: BinaryOp = BinaryOp::Float(FloatBinary::Add);

/// `reduce` combines floats of both its arguments by an operation that rounds, and not as a sum.
#[derive(Debug)]
pub struct RoundsInReduce;

/// A job's `reduce`, with the float sums that were found in it.
pub struct FloatReduce {
    /// The kernel to assemble the job from, in which XOR stands in for the sums' additions.
    pub kernel: Kernel,
    /// The leaves of the value that are float sums, in ascending order.
    pub sums: Vec<usize>,
}

/// What becomes of one leaf of the accumulator.
#[derive(Clone, Copy, PartialEq)]
enum Leaf {
    Unchanged,
    Sum(FloatFormat),
    /// It holds a rank, which is folded by this integer operation.
    Extreme(BinaryOp),
}

impl FloatReduce {
    /// Finds the sums of a `reduce` on values.
    pub fn new(reduce: Kernel) -> Result<FloatReduce, RoundsInReduce> {
        if !reduce.nodes.iter().any(|node| rounds(&node.op)) {
            return Ok(FloatReduce { kernel: reduce, sums: Vec::new() });
        }
        let reduce = optimise(&reduce, Unroll::All);
        let (partial_sums, users) = (partial_sums(&reduce, ADD), users(&reduce));
        let (mut sums, mut additions) = (Vec::new(), HashSet::new());
        for (leaf, &result) in reduce.outputs.iter().enumerate() {
            if partial_sums[result.index()].is_some_and(|partial| partial.leaf == Some(leaf))
                && let Some(nodes) = private_nodes(&reduce, &users, result)
                && nodes.iter().any(|&node| rounds(reduce.op(node)))
            {
                sums.push(leaf);
                additions.extend(nodes.into_iter().filter(|&node| rounds(reduce.op(node))));
            }
        }
        // For each value, a bit for each argument that it depends on.
        let mut arguments: Vec<u8> = Vec::new();
        for (value, node) in reduce.values() {
            arguments.push(match node.op {
                Op::Input(number) => 1 << (number / reduce.outputs.len()),
                ref op => op.operands().iter().fold(0, |all, it| all | arguments[it.index()]),
            });
            if rounds(&node.op) && arguments[value.index()] == 0b11 && !additions.contains(&value) {
                return Err(RoundsInReduce);
            }
        }
        let mut build = Builder::default();
        let inputs = build.inputs(&reduce.inputs);
        let mut add = |build: &mut Builder, old, op, ty| match op {
            Op::Binary(_, a, b) if additions.contains(&old) => build.binary(BinaryOp::Xor, a, b),
            op => build.add(op, ty),
        };
        let outputs = build.inline_with(&reduce, &inputs, Unroll::All, &mut add);
        Ok(FloatReduce { kernel: build.finish(outputs), sums })
    }

    /// Completes the job that was assembled from [`FloatReduce::kernel`] with this model. The job may
    /// be monitored, but not in a leaf that is a sum.
    pub fn complete(&self, job: Job, model: &Model) -> (Job, Vec<FloatSum>) {
        let users = users(&job.reduce);
        let mut leaves =
            Vec::from_iter((0..job.accumulator.len()).map(|at| extreme(&job.reduce, &users, at)));
        let places =
            self.sums.iter().map(|leaf| model.model_leaves.partition_point(|it| it < leaf));
        let places = Vec::from_iter(places);
        for (&leaf, &place) in self.sums.iter().zip(&places) {
            let format = FloatFormat::of(self.kernel.inputs[leaf]).expect("a sum is a float");
            leaves[place] = Leaf::Sum(format);
        }
        if leaves.iter().all(|&leaf| leaf == Leaf::Unchanged) {
            return (job, Vec::new());
        }
        let (mut key, mut accumulator, mut sums) = (job.key.clone(), Vec::new(), Vec::new());
        for (leaf, &ty) in leaves.iter().zip(&job.accumulator) {
            if let Leaf::Sum(format) = *leaf {
                key.push(format.window_type());
                sums.push(FloatSum { format, leaf: accumulator.len() });
            }
            accumulator.extend(leaf.types(ty));
        }
        let (map, reduce) = (map(&job, &leaves), reduce(&job, &leaves));
        let finalize = finalize(&job, &leaves, self.sums.iter().copied().zip(places));
        (Job { key, accumulator, map, reduce, finalize, ..job }, sums)
    }
}

impl Leaf {
    /// The types that replace a leaf of this type.
    fn types(self, ty: Type) -> Vec<Type> {
        if let Leaf::Sum(format) = self { format.limbs().to_vec() } else { vec![ty] }
    }
}

fn rounds(op: &Op) -> bool {
    use FloatBinary::{Add, Div, Mul, Sub};
    matches!(op, Op::Binary(BinaryOp::Float(Add | Sub | Mul | Div), ..))
}

/// The inputs, selections and operations that make up a result, unless anything else reads one.
fn private_nodes(reduce: &Kernel, users: &[Vec<Value>], result: Value) -> Option<HashSet<Value>> {
    let (mut nodes, mut pending) = (HashSet::new(), vec![result]);
    while let Some(value) = pending.pop() {
        if !matches!(reduce.op(value), Op::Const(_))
            && nodes.insert(value)
            && let Op::Select(_, a, b) | Op::Binary(_, a, b) = *reduce.op(value)
        {
            pending.extend([a, b]);
        }
    }
    let is_private = |node: &Value| users[node.index()].iter().all(|user| nodes.contains(user));
    let returned = reduce.outputs.iter().filter(|output| nodes.contains(output)).count();
    (nodes.iter().all(is_private) && returned == 1).then_some(nodes)
}

/// Recognises a leaf that is just the `min` or the `max` of two floats.
fn extreme(reduce: &Kernel, users: &[Vec<Value>], leaf: usize) -> Leaf {
    let result = reduce.outputs[leaf];
    let (op, a, b) = match *reduce.op(result) {
        Op::Binary(BinaryOp::Float(FloatBinary::Min), a, b) => (BinaryOp::Min, a, b),
        Op::Binary(BinaryOp::Float(FloatBinary::Max), a, b) => (BinaryOp::Max, a, b),
        _ => return Leaf::Unchanged,
    };
    let own = [leaf, leaf + reduce.outputs.len()].map(Op::Input);
    let is_own = [reduce.op(a), reduce.op(b)] == own.each_ref();
    if is_own && private_nodes(reduce, users, result).is_some() {
        Leaf::Extreme(op)
    } else {
        Leaf::Unchanged
    }
}

fn map(job: &Job, leaves: &[Leaf]) -> Kernel {
    let converter = |(leaf, &ty): (&Leaf, &Type)| match *leaf {
        Leaf::Unchanged => None,
        Leaf::Sum(format) => Some(format.term()),
        Leaf::Extreme(op) => Some(circuit([ty], |[float]| vec![rank_for(op, float)])),
    };
    let converters = Vec::from_iter(leaves.iter().zip(&job.accumulator).map(converter));
    let mut build = Builder::default();
    let record = build.inputs(&job.map.inputs);
    build.inline_with(&job.map, &record, Unroll::Short, &mut |build, _, mut op, ty| {
        if let Op::Emit(_, pair) = &mut op {
            let (values, mut accumulator) = (pair.split_off(job.key.len()), Vec::new());
            for ((leaf, converter), value) in leaves.iter().zip(&converters).zip(values) {
                let Some(converter) = converter else {
                    accumulator.push(value);
                    continue;
                };
                let float = build.cast(value, converter.inputs[0]);
                let mut parts = build.inline(converter, &[float], Unroll::All).into_iter();
                pair.extend(matches!(leaf, Leaf::Sum(_)).then(|| parts.next()).flatten());
                accumulator.extend(parts);
            }
            pair.extend(accumulator);
        }
        build.add(op, ty)
    });
    build.finish(Vec::new())
}

fn reduce(job: &Job, leaves: &[Leaf]) -> Kernel {
    let (old, mut build) = (&job.reduce, Builder::default());
    let both = leaves.iter().cycle().zip(&old.inputs);
    let inputs = Vec::from_iter(both.map(|(leaf, &ty)| build.inputs(&leaf.types(ty))));
    // The limbs of each partial sum, by its value in the old kernel. There it becomes a dead zero.
    let mut limbs: HashMap<Value, Vec<Value>> = HashMap::new();
    let mut arguments = Vec::from_iter(inputs.iter().map(|own| own[0]));
    for (value, node) in old.values() {
        if let Op::Input(number) = node.op
            && let Leaf::Sum(_) = leaves[number % leaves.len()]
        {
            limbs.insert(value, inputs[number].clone());
            arguments[number] = build.constant(node.ty, 0);
        }
    }
    let results = build.inline_with(old, &arguments, Unroll::All, &mut |build, value, op, ty| {
        let operands = old.op(value).operands();
        let Some(first) = operands.iter().find_map(|operand| limbs.get(operand)) else {
            return build.add(op, ty);
        };
        let mut combine = |(at, &limb): (usize, &Value)| {
            // An operand without limbs is the constant 0.
            let zero = build.constant(build.ty(limb), 0);
            let of = |operand: usize| limbs.get(&operands[operand]).map_or(zero, |own| own[at]);
            match op {
                Op::Select(test, ..) => build.select(test, of(1), of(2)),
                Op::Binary(..) => build.binary(BinaryOp::Wrapping(Arith::Add), of(0), of(1)),
                // Any other reader of a sum is a cast.
                _ => limb,
            }
        };
        let combined = first.iter().enumerate().map(&mut combine).collect();
        limbs.insert(value, combined);
        build.constant(ty, 0)
    });
    let mut outputs = Vec::new();
    for (at, leaf) in leaves.iter().enumerate() {
        match (*leaf, limbs.get(&old.outputs[at])) {
            (Leaf::Unchanged, _) => outputs.push(results[at]),
            (Leaf::Sum(_), Some(own)) => outputs.extend(own),
            (Leaf::Sum(format), None) => {
                outputs.extend(format.limbs().iter().map(|&ty| build.constant(ty, 0)));
            }
            (Leaf::Extreme(op), _) => {
                outputs.push(build.binary(op, arguments[at], arguments[at + leaves.len()]));
            }
        }
    }
    build.finish(outputs)
}

/// `sums` has each sum's leaf in the value, and its leaf in the old accumulator.
fn finalize(job: &Job, leaves: &[Leaf], sums: impl Iterator<Item = (usize, usize)>) -> Kernel {
    let mut build = Builder::default();
    let read = |(leaf, &ty): (&Leaf, &Type)| build.inputs(&leaf.types(ty))[0];
    let inputs = Vec::from_iter(leaves.iter().zip(&job.accumulator).map(read));
    let argument = |((leaf, &ty), &input): ((&Leaf, &Type), &Value)| match leaf {
        Leaf::Unchanged => input,
        Leaf::Sum(_) => build.constant(ty, 0),
        Leaf::Extreme(_) => {
            build.inline(&circuit([ty], |[rank]| vec![of_rank(rank)]), &[input], Unroll::All)[0]
        }
    };
    let arguments = Vec::from_iter(leaves.iter().zip(&job.accumulator).zip(&inputs).map(argument));
    let mut outputs = build.inline(&job.finalize, &arguments, Unroll::All);
    // The stand-in's leaf may be too narrow for the sum, so that goes around it.
    for (leaf, place) in sums {
        outputs[leaf] = build.cast(inputs[place], build.ty(outputs[leaf]));
    }
    build.finish(outputs)
}
