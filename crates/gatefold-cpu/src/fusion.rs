//! Decides whether `map` reduces its pairs as it emits them, into which table, and with how little work.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use gatefold_ir::{
    Arith, BinaryOp, Builder, Job, Kernel, Layout, MAX_PAIRS, Op, Range, Type, Unroll, ranges,
};

/// The most pairs that one direct table takes. A count of them fits in a byte and 32 bits of carries.
pub(crate) const DIRECT_PAIRS: u64 = (1 << 40) - 1;
/// A larger table misses the cache as often as a hash table that holds only the keys there are.
const MAX_BYTES: usize = 16 << 20;
/// Fewer whole counts fit a core's cache, and more would take too long to look through after a small input.
const CARRIED_SLOTS: RangeInclusive<usize> = 1 << 16..=1 << 22;
/// `reduce` is written out at each emit, up to this many nodes in all.
const MAX_NODES: usize = 4096;
/// And so is the comparison of a key of up to this size.
const MAX_KEY_BYTES: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Fusion {
    /// The job's, less the checks that cannot fail in a direct table.
    pub(crate) reduce: Kernel,
    pub(crate) leaves: Vec<Leaf>,
    /// The slots of a direct table, if the keys are few enough. Otherwise pairs go to the hash table.
    pub(crate) slots: Option<Slots>,
}

#[derive(Clone, Debug)]
pub(crate) struct Slots {
    /// For each leaf of the key, its least value extended by its sign, and how many values it has.
    pub(crate) key: Vec<(u128, usize)>,
    pub(crate) count: usize,
    /// The layout of a slot: an accumulator's native layout, or a count's lowest byte.
    pub(crate) layout: Layout,
    /// What follows all the slots, for each of them.
    pub(crate) beside: Beside,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Beside {
    /// A slot that is taken is never all zeros.
    Nothing,
    /// A byte that says that it is taken.
    Flags,
    /// The rest of a count, in 32 bits. It seldom changes, so only the slots need be in cache.
    Carries,
}

impl Beside {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Beside::Nothing => 0,
            Beside::Flags => 1,
            Beside::Carries => size_of::<u32>(),
        }
    }
}

/// What `reduce` does to a leaf of the accumulator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leaf {
    /// It adds the two, and the sum needs no mask.
    Sum,
    /// It sets this flag now and then, and never clears it or reads it otherwise.
    Sticky,
    Other,
}

impl Fusion {
    pub(crate) fn new(job: &Job) -> Option<Fusion> {
        let emits = emitted_ranges(&job.map, MAX_NODES / job.reduce.nodes.len().max(1))?;
        let total = |at: usize, pairs| {
            hull(&emits, job.key.len() + at).apply(Arith::Mul, Range::new(0, pairs))
        };
        let fits = |at: usize, pairs| total(at, pairs).fits(job.accumulator[at]);
        let sums =
            leaves(&job.reduce).into_iter().enumerate().filter(|&(_, leaf)| leaf == Leaf::Sum);
        let sums = Vec::from_iter(sums.map(|(at, _)| at));
        let only_grows = |&at: &usize| fits(at, MAX_PAIRS) && total(at, 1).low >= 0;
        let growing = Vec::from_iter(sums.iter().copied().filter(only_grows));
        let slots = Slots::new(job, &emits, &growing);
        let reduce = match slots {
            Some(_) => without_overflows(
                &job.reduce,
                sums.iter().copied().filter(|&at| fits(at, DIRECT_PAIRS)),
            ),
            None => job.reduce.clone(),
        };
        let mut leaves = leaves(&reduce);
        for (at, (leaf, &ty)) in leaves.iter_mut().zip(&job.accumulator).enumerate() {
            if *leaf == Leaf::Sum && ty != ty.native() && !growing.contains(&at) {
                *leaf = Leaf::Other;
            }
        }
        let is_short = Layout::native(&job.key).bytes <= MAX_KEY_BYTES;
        (slots.is_some() || is_short).then_some(Fusion { reduce, leaves, slots })
    }
}

impl Slots {
    /// `growing` has the sums that never fall or wrap.
    fn new(job: &Job, emits: &[Vec<Range>], growing: &[usize]) -> Option<Slots> {
        let span = |Range { low, high }| Some((low.as_u128(), (high - low + 1).try_into().ok()?));
        let key = (0..job.key.len()).map(|leaf| span(hull(emits, leaf)));
        let key: Vec<(u128, usize)> = key.collect::<Option<_>>()?;
        let count = key.iter().try_fold(1usize, |count, leaf| count.checked_mul(leaf.1))?;

        let marks = |emit: &Vec<Range>| growing.iter().any(|leaf| emit[key.len() + leaf].low > 0);
        let is_marked = emits.iter().all(marks) && zeros_change_nothing(job);
        let is_count = is_marked && job.accumulator.len() == 1 && hull(emits, key.len()).high == 1;
        let (layout, beside) = match is_marked {
            _ if is_count && CARRIED_SLOTS.contains(&count) => {
                (Layout::packed(&[Type::U8]), Beside::Carries)
            }
            true => (Layout::native(&job.accumulator), Beside::Nothing),
            false => (Layout::native(&job.accumulator), Beside::Flags),
        };
        (count.checked_mul(layout.bytes)? <= MAX_BYTES).then_some(Slots {
            key,
            count,
            layout,
            beside,
        })
    }

    /// The size of the whole table.
    pub(crate) fn bytes(&self) -> usize {
        self.count * (self.layout.bytes + self.beside.bytes())
    }
}

/// `reduce`, given that these of its sums stay in range.
fn without_overflows(reduce: &Kernel, sums: impl Iterator<Item = usize>) -> Kernel {
    let mut build = Builder::default();
    let test = |at: usize| match *reduce.op(reduce.outputs[at]) {
        Op::Binary(_, a, b) => Some(Op::Binary(BinaryOp::Overflows(Arith::Add), a, b)),
        _ => None,
    };
    let needless: HashSet<Op> = sums.filter_map(test).collect();
    let inputs = Vec::from_iter(reduce.inputs.iter().map(|&ty| build.input(ty)));
    let outputs = build.inline_with(reduce, &inputs, Unroll::Short, &mut |build, old, op, ty| {
        if needless.contains(reduce.op(old)) { build.truth(false) } else { build.add(op, ty) }
    });
    build.finish(outputs)
}

fn hull(emits: &[Vec<Range>], leaf: usize) -> Range {
    emits.iter().fold(emits[0][leaf], |all, own| all.hull(own[leaf]))
}

/// The ranges of each emit's leaves, if the kernel has from one to `most` emits.
fn emitted_ranges(map: &Kernel, most: usize) -> Option<Vec<Vec<Range>>> {
    let known = ranges(map);
    let emits = map.nodes.iter().filter_map(|node| match &node.op {
        Op::Emit(_, pair) => Some(Vec::from_iter(pair.iter().map(|leaf| known[leaf.index()]))),
        _ => None,
    });
    Some(Vec::from_iter(emits.take(most + 1))).filter(|emits| (1..=most).contains(&emits.len()))
}

fn leaves(reduce: &Kernel) -> Vec<Leaf> {
    let mut reads = HashMap::new();
    let operands = reduce.nodes.iter().flat_map(|node| node.op.operands());
    for value in operands.chain(reduce.outputs.iter().copied()) {
        *reads.entry(reduce.op(value)).or_insert(0) += 1;
    }
    (0..reduce.outputs.len()).map(|at| leaf(reduce, at, &reads)).collect()
}

/// `reads` says how often each operation's value is used.
fn leaf(reduce: &Kernel, at: usize, reads: &HashMap<&Op, usize>) -> Leaf {
    let [held, given] = [at, at + reduce.outputs.len()].map(Op::Input);
    let result = reduce.outputs[at];
    if let Op::Binary(BinaryOp::Wrapping(Arith::Add), a, b) = *reduce.op(result)
        && [&held, &given].iter().all(|input| [reduce.op(a), reduce.op(b)].contains(input))
    {
        return Leaf::Sum;
    }
    // Looks for the held flag among the terms of an `or` that nothing else reads.
    let mut terms = Vec::from_iter((reduce.ty(result) == Type::BOOL).then_some(result));
    while let Some(term) = terms.pop() {
        match reduce.op(term) {
            op if reads[op] > 1 => {}
            op if *op == held => return Leaf::Sticky,
            &Op::Binary(BinaryOp::Or, a, b) => terms.extend([a, b]),
            _ => {}
        }
    }
    Leaf::Other
}

/// Whether `reduce(zeros, value)` is seen to be the value.
fn zeros_change_nothing(job: &Job) -> bool {
    let mut build = Builder::default();
    let value = Vec::from_iter(job.accumulator.iter().map(|&ty| build.input(ty)));
    let zeros = Vec::from_iter(job.accumulator.iter().map(|&ty| build.constant(ty, 0)));
    build.inline(&job.reduce, &[zeros, value.clone()].concat(), Unroll::Short) == value
}
