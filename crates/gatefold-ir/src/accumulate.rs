//! Turns a job's values into accumulators, so that no error depends on the order of folding.
//!
//! ```text
//! map emits 1: u64, reduce is a + b     =>   a 48-bit sum, never checked
//! map emits any i32, reduce is a + b    =>   an 80-bit sum, checked once, on the total
//! ```
//!
//! Any other check that range analysis cannot remove sets a flag that stays with the accumulator.

use std::collections::HashMap;

use crate::sums::{self, Sum};
use crate::{
    Arith, BinaryOp, Builder, Job, Kernel, Op, Range, Site, Splitter, Type, Unroll, Value,
    optimise, ranges,
};

/// The most pairs that one run may map. Guard bits are sized for it.
pub const MAX_PAIRS: u64 = (1 << 48) - 1;

const ADD: BinaryOp = BinaryOp::Wrapping(Arith::Add);

/// After this many rounds, a leaf whose range still grows gets its whole type.
const WIDENING_ROUNDS: usize = 4;

/// How the accumulator represents one leaf of the job's value.
enum Representation {
    /// The value itself, in a type that holds everything that it can reach.
    Plain(Type),
    /// A sum that is wide enough for [`MAX_PAIRS`] terms.
    Wide(Type, Sum),
    /// A sum of terms that are never negative, and a flag that it has overflowed.
    Flagged(Sum),
    /// A wrapping sum, and the net number of times that it has wrapped.
    Counted(Sum),
}

struct Leaf {
    declared: Type,
    representation: Representation,
}

impl Leaf {
    fn new(declared: Type, emitted: Range, sum: Option<Sum>) -> Leaf {
        let total = emitted.apply(Arith::Mul, Range::new(0, MAX_PAIRS));
        let representation = match sum {
            Some(sum) if total.fits(declared) => Representation::Wide(total.narrowest(), sum),
            Some(sum) if emitted.low >= 0 && (sum.unconditional || !sum.observed) => {
                Representation::Flagged(sum)
            }
            Some(sum) if !sum.observed && total.narrowest().bits <= 128 => {
                Representation::Wide(total.narrowest(), sum)
            }
            Some(sum) if !sum.observed => Representation::Counted(sum),
            _ => Representation::Plain(emitted.narrowest()),
        };
        Leaf { declared, representation }
    }

    /// Converts the leaf to its simpler representation in [`Model::reduce`].
    fn modelled(self) -> Leaf {
        let representation = match self.representation {
            Representation::Wide(_, sum)
            | Representation::Flagged(sum)
            | Representation::Counted(sum)
                if !sum.observed =>
            {
                Representation::Wide(Type::BOOL, sum)
            }
            // The sum is unconditional, so once it wraps, the run fails in every order.
            Representation::Flagged(sum) => Representation::Wide(self.declared, sum),
            representation => representation,
        };
        Leaf { declared: self.declared, representation }
    }

    fn sum(&self) -> Option<&Sum> {
        match &self.representation {
            Representation::Plain(_) => None,
            Representation::Wide(_, sum)
            | Representation::Flagged(sum)
            | Representation::Counted(sum) => Some(sum),
        }
    }

    /// The types of this leaf's parts in the accumulator. For a sum, the last is the *guard*, from
    /// which overflow is detected.
    fn types(&self) -> Vec<Type> {
        match self.representation {
            Representation::Plain(ty) | Representation::Wide(ty, _) => vec![ty],
            Representation::Flagged(_) => vec![self.declared, Type::BOOL],
            Representation::Counted(_) => vec![self.declared, Type::signed(MAX_PAIRS.ilog2() + 2)],
        }
    }

    /// Adds kernel inputs for this leaf. Returns the value in its declared type, and the guard.
    fn read(&self, build: &mut Builder) -> (Value, Value) {
        let inputs: Vec<Value> = self.types().into_iter().map(|ty| build.input(ty)).collect();
        (build.cast(inputs[0], self.declared), inputs[inputs.len() - 1])
    }

    /// The guard of `a + b`, from their values and guards.
    fn add_guards(&self, build: &mut Builder, terms: [Value; 2], guards: [Value; 2]) -> Value {
        match self.representation {
            Representation::Flagged(_) => overflow_flag(build, terms, guards),
            Representation::Counted(_) => wrap_count(build, terms, guards),
            _ => build.binary(ADD, guards[0], guards[1]),
        }
    }
}

/// Whether `a + b` overflows, or either has the flag that it already has.
pub(crate) fn overflow_flag(build: &mut Builder, [a, b]: [Value; 2], [x, y]: [Value; 2]) -> Value {
    let overflows = build.binary(BinaryOp::Overflows(Arith::Add), a, b);
    build.any(&[overflows, x, y])
}

/// The net number of times that `a + b` has wrapped, given those of its terms.
pub(crate) fn wrap_count(build: &mut Builder, [a, b]: [Value; 2], [x, y]: [Value; 2]) -> Value {
    let overflows = build.binary(BinaryOp::Overflows(Arith::Add), a, b);
    let wraps = build.binary(ADD, x, y);
    let [up, down] = [1, -1].map(|step| build.with_number(ADD, wraps, step));
    let falling = build.is_negative(b);
    let stepped = build.select(falling, down, up);
    build.select(overflows, stepped, wraps)
}

/// A simplified `reduce`, whose laws must be proved for a job's outcome not to depend on the order
/// of folding.
pub struct Model {
    /// A `reduce` that is commutative and associative only if the job's is. It has a leaf for each
    /// of the value's, and then, if there are unguarded checks, a flag that one has failed.
    ///
    /// Sums wrap and have no guards. A sum that nothing else reads has one bit, as all that matters
    /// of it is which terms it includes.
    pub reduce: Kernel,
    /// For each leaf of the value, whether it is a sum.
    pub is_sum: Vec<bool>,
    /// For each leaf of the accumulator, the index of the corresponding leaf in the model.
    pub model_leaves: Vec<usize>,
    /// The checks in `reduce` that remain after range analysis and do not belong to a sum. A
    /// failure of any of them is reported at the first one's site.
    pub unguarded: Vec<Site>,
}

impl Model {
    fn new(reduce: &Kernel, leaves: Vec<Leaf>, unguarded: Vec<Site>) -> Model {
        let has_flag = !unguarded.is_empty();
        let widths = leaves.iter().map(|leaf| leaf.types().len()).chain(has_flag.then_some(1));
        let model_leaves = widths.enumerate().flat_map(|(leaf, width)| vec![leaf; width]).collect();
        let is_sum = leaves.iter().map(|leaf| leaf.sum().is_some()).collect();
        let leaves = Vec::from_iter(leaves.into_iter().map(Leaf::modelled));
        let reduce = Reducer::build(reduce, &leaves, has_flag).kernel;
        Model { reduce, is_sum, model_leaves, unguarded }
    }

    /// The index of the leaf that records the failure of an unguarded check, if there are such
    /// checks.
    pub fn flag(&self) -> Option<usize> {
        (!self.unguarded.is_empty()).then_some(self.is_sum.len())
    }
}

/// Assembles a job from a `map` that emits `key` leaves and then values, and a `reduce` of two
/// values. The caller must prove the model's laws, or else use [`Job::monitored`].
pub fn assemble(splitter: Splitter, key: &[Type], map: &Kernel, reduce: &Kernel) -> (Job, Model) {
    let (map, reduce) = (optimise(map, Unroll::Short), optimise(reduce, Unroll::All));
    let emitted = emitted_ranges(&map, key.len(), reduce.outputs.len());
    let mut leaves: Vec<Leaf> = (reduce.inputs.iter().zip(emitted).zip(sums::find(&reduce)))
        .map(|((&declared, emitted), sum)| Leaf::new(declared, emitted, sum))
        .collect();
    let mut round = 0;
    let unguarded = loop {
        let trial = Reducer::build(&reduce, &leaves, false);
        let mut grew = false;
        for (leaf, reached) in leaves.iter_mut().zip(trial.reached) {
            if let Representation::Plain(ty) = &mut leaf.representation
                && !reached.fits(*ty)
            {
                let wider = reached.hull(Range::of(*ty)).narrowest();
                *ty = if round < WIDENING_ROUNDS { wider } else { leaf.declared };
                grew = true;
            }
        }
        if !grew {
            break trial.unguarded;
        }
        round += 1;
    };
    let flag_site = unguarded.first().copied();
    let reducer = Reducer::build(&reduce, &leaves, flag_site.is_some()).kernel;
    let job = Job {
        splitter,
        wants_origin: false,
        tables: Vec::new(),
        local_keys: false,
        key: key.to_vec(),
        accumulator: reducer.inputs[..reducer.outputs.len()].to_vec(),
        map: emit_accumulators(&map, key.len(), &leaves, flag_site.is_some()),
        reduce: reducer,
        finalize: finalize(&leaves, flag_site),
    };
    (job, Model::new(&reduce, leaves, unguarded))
}

fn emitted_ranges(map: &Kernel, key_leaves: usize, value_leaves: usize) -> Vec<Range> {
    let known = ranges(map);
    let mut emitted = vec![Range::new(0, 0); value_leaves];
    for node in &map.nodes {
        if let Op::Emit(_, pair) = &node.op {
            for (range, leaf) in emitted.iter_mut().zip(&pair[key_leaves..]) {
                *range = range.hull(known[leaf.index()]);
            }
        }
    }
    emitted
}

fn emit_accumulators(map: &Kernel, key_leaves: usize, leaves: &[Leaf], flag: bool) -> Kernel {
    let mut build = Builder::default();
    let record: Vec<Value> = map.inputs.iter().map(|&ty| build.input(ty)).collect();
    build.inline_with(map, &record, Unroll::Short, &mut |build, _, mut op, ty| {
        if let Op::Emit(_, pair) = &mut op {
            for (leaf, value) in leaves.iter().zip(pair.split_off(key_leaves)) {
                let types = leaf.types();
                pair.push(build.cast(value, types[0]));
                pair.extend(types.get(1).map(|&guard| build.constant(guard, 0)));
            }
            pair.extend(flag.then(|| build.truth(false)));
        }
        build.add(op, ty)
    });
    build.finish(Vec::new())
}

/// A `reduce` on accumulators, and what was learnt in building it.
struct Reducer {
    kernel: Kernel,
    /// The range of each leaf of the result.
    reached: Vec<Range>,
    unguarded: Vec<Site>,
}

impl Reducer {
    fn build(reduce: &Kernel, leaves: &[Leaf], flag: bool) -> Reducer {
        let mut build = Builder::default();
        let (mut arguments, mut argument_guards, mut failures) = (vec![], vec![], vec![]);
        for _ in 0..2 {
            for leaf in leaves {
                let (value, guard) = leaf.read(&mut build);
                arguments.push(value);
                argument_guards.push(guard);
            }
            failures.extend(flag.then(|| build.input(Type::BOOL)));
        }
        let mut owners = HashMap::new();
        for (leaf, sum) in leaves.iter().filter_map(|leaf| Some((leaf, leaf.sum()?))) {
            owners.extend(sum.nodes.iter().chain(&sum.tests).map(|&node| (node, leaf)));
        }
        let mut guards = HashMap::new();
        for (value, node) in reduce.values() {
            if let Op::Input(number) = node.op {
                guards.insert(value, argument_guards[number]);
                if let Some(name) = reduce.names.get(&value) {
                    let is_apart = leaves[number % leaves.len()].types().len() > 1;
                    let suffix = if is_apart { "_guard" } else { "" };
                    build.name(argument_guards[number], &format!("{name}{suffix}"));
                }
            }
        }
        let mut unguarded = Vec::new();
        let mut add = |build: &mut Builder, old: Value, op: Op, ty: Type| {
            if let Op::Check(failed, site) = op {
                unguarded.extend((build.known(failed) != Some(0)).then_some(site));
                failures.push(failed);
                return failed;
            }
            let Some(leaf) = owners.get(&old) else { return build.add(op, ty) };
            // An operand that has no guard can only be the constant 0.
            let zero = build.constant(leaf.types()[leaf.types().len() - 1], 0);
            let operands = reduce.op(old).operands();
            let [x, y] = [2, 1].map(|back| guards.get(&operands[operands.len() - back]));
            let [x, y] = [x, y].map(|guard| guard.copied().unwrap_or(zero));
            match op {
                Op::Select(test, a, b) => {
                    guards.insert(old, build.select(test, x, y));
                    build.select(test, a, b)
                }
                Op::Binary(BinaryOp::Exact(_), a, b) => {
                    guards.insert(old, leaf.add_guards(build, [a, b], [x, y]));
                    build.binary(ADD, a, b)
                }
                _overflow_test => build.truth(false),
            }
        };
        let results = build.inline_with(reduce, &arguments, Unroll::All, &mut add);
        let mut outputs = Vec::new();
        for ((leaf, &result), old) in leaves.iter().zip(&results).zip(&reduce.outputs) {
            match leaf.representation {
                Representation::Plain(ty) => outputs.push(build.cast(result, ty)),
                Representation::Wide(..) => outputs.push(guards[old]),
                Representation::Flagged(_) | Representation::Counted(_) => {
                    outputs.extend([result, guards[old]])
                }
            }
        }
        outputs.extend(flag.then(|| build.any(&failures)));
        let reached = results.iter().map(|&result| build.range(result)).collect();
        Reducer { kernel: build.finish(outputs), reached, unguarded }
    }
}

fn finalize(leaves: &[Leaf], flag_site: Option<Site>) -> Kernel {
    let mut build = Builder::default();
    let read: Vec<(Value, Value)> = leaves.iter().map(|leaf| leaf.read(&mut build)).collect();
    for (leaf, &(_, guard)) in leaves.iter().zip(&read) {
        let (failed, sum) = match &leaf.representation {
            Representation::Plain(_) => continue,
            Representation::Wide(_, sum) => (build.is_outside(guard, leaf.declared), sum),
            Representation::Flagged(sum) | Representation::Counted(sum) => {
                (build.is_nonzero(guard), sum)
            }
        };
        build.add(Op::Check(failed, sum.site), Type::BOOL);
    }
    if let Some(site) = flag_site {
        let failed = build.input(Type::BOOL);
        build.add(Op::Check(failed, site), Type::BOOL);
    }
    build.finish(read.into_iter().map(|(value, _)| value).collect())
}
