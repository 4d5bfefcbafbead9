//! Finds out whether records with leaves in given ranges can matter to a job.
//!
//! With `if x >= 100 { emit }`, no record with `x` in `0..=99` can emit or fault. A reader that knows
//! those bounds for a part of its file need not read that part.

use crate::range::infer;
use crate::{BinaryOp, Kernel, Node, Op, Range, Type, Value, eval};

/// Whether the kernel may emit a pair or fail a check, if each input lies in its range. Inputs
/// that have no range, such as a record's origin, may be anything.
pub fn may_take_effect(kernel: &Kernel, inputs: &[Range]) -> bool {
    let mut known: Vec<Range> = Vec::with_capacity(kernel.nodes.len());
    for node in &kernel.nodes {
        known.push(match node.op {
            Op::Check(when, _) | Op::Emit(when, _) if known[when.index()].high != 0 => return true,
            Op::Input(number) => inputs.get(number).copied().unwrap_or(Range::of(node.ty)),
            _ => decided(node, kernel, &known).unwrap_or_else(|| infer(node, kernel, &known)),
        });
    }
    false
}

/// Whether the kernel has a check or an emit without any condition, so that every record matters.
pub fn always_takes_effect(kernel: &Kernel) -> bool {
    kernel.nodes.iter().any(|node| match node.op {
        Op::Check(when, _) | Op::Emit(when, _) => *kernel.op(when) == Op::Const(1),
        _ => false,
    })
}

/// The range of a node that an operand with a single value decides. [`infer`] leaves these out, as
/// the builder folds constants before it asks for a range.
fn decided(node: &Node, kernel: &Kernel, known: &[Range]) -> Option<Range> {
    use BinaryOp::{And, Eq, Or, Xor};
    let pattern = |value: Value| {
        let Range { low, high } = known[value.index()];
        (low == high).then(|| kernel.ty(value).pattern(low))
    };
    let result = match node.op {
        Op::Select(test, a, b) => {
            return Some(known[if pattern(test)? == 1 { a } else { b }.index()]);
        }
        Op::Binary(Or, a, b) if node.ty == Type::BOOL && [a, b].map(pattern).contains(&Some(1)) => {
            1
        }
        Op::Binary(op @ (And | Or | Xor | Eq), a, b) => {
            eval::binary(op, kernel.ty(a), pattern(a)?, pattern(b)?)
        }
        _ => return None,
    };
    Some(Range::new(node.ty.number(result), node.ty.number(result)))
}

#[test]
fn ranges_are_ruled_out_only_if_no_record_in_them_emits_or_faults() {
    use crate::{Arith, Builder, Interpreter, Site};
    const SMALL: Type = Type::signed(4);
    let (mut random, mut ruled_out) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut build = Builder::default();
        let (mut numbers, mut tests) = (build.inputs(&[SMALL; 2]), Vec::new());
        for _ in 0..5 {
            use BinaryOp::*;
            numbers.push(build.constant(SMALL, random.i8(-8..8)));
            let [a, b] = [(); 2].map(|()| *random.choice(&numbers).unwrap());
            let compare = random.choice([Lt, Lt, Eq, Overflows(Arith::Add)]).unwrap();
            let test = build.binary(compare, a, b);
            tests.extend([test, build.not(test)]);
            let [x, y] = [(); 2].map(|()| *random.choice(&tests).unwrap());
            tests.push(build.binary(random.choice([And, And, Or, Xor]).unwrap(), x, y));
            let op = random.choice([Wrapping(Arith::Sub), And, Or, Xor, Min]).unwrap();
            numbers.extend([build.binary(op, a, b), build.select(x, a, b)]);
        }
        let [emits, fails] = [(); 2].map(|()| *random.choice(&tests).unwrap());
        build.add(Op::Check(fails, Site(0)), Type::BOOL);
        build.add(Op::Emit(emits, Vec::new()), Type::BOOL);
        let kernel = build.finish(Vec::new());

        let [xs, ys] =
            [(); 2].map(|()| random.i8(-8..8)).map(|low| low..=(low + random.i8(0..3)).min(7));
        if may_take_effect(&kernel, &[&xs, &ys].map(|own| Range::new(*own.start(), *own.end()))) {
            continue;
        }
        assert!(!always_takes_effect(&kernel));
        ruled_out += 1;
        for record in xs.flat_map(|x| ys.clone().map(move |y| [x, y])) {
            let record = record.map(|number| SMALL.pattern(number.into()));
            assert!(Interpreter::new(&kernel).run(&record, |_| panic!("it emits")).is_ok());
        }
    }
    assert!(ruled_out > 300, "{ruled_out}");
}
