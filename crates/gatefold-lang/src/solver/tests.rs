//! Tests the solver's gates and clauses against the interpreter.

use fastrand::Rng;
use gatefold_ir::{Arith, BinaryOp, Builder, Interpreter, Kernel, Node, Op, Type, UnaryOp, Value};

use super::circuit::Circuit;
use super::words::constant;
use super::{Answer, Budget, Domain, solve};

const OPERATIONS: usize = 27;

/// Adds the operation with this number, on operands that are cast to one type where they must be.
fn operation(build: &mut Builder, number: usize, [a, b, c]: [Value; 3]) -> Value {
    use BinaryOp::*;
    let arith =
        [Arith::Add, Arith::Sub, Arith::Mul].map(|op| [Wrapping(op), Exact(op), Overflows(op)]);
    let binary =
        [arith.as_flattened(), &[Div, Rem, AbsDiff, And, Or, Xor, Eq, Lt, Min, Max]].concat();
    let (ty, amount) = (build.ty(a), build.cast(c, Type::unsigned(build.ty(c).bits)));
    let b = build.cast(b, ty);
    match number.checked_sub(binary.len()) {
        None => build.binary(binary[number], a, b),
        Some(0) => build.binary(Shl, a, amount),
        Some(1) => build.binary(Shr, a, amount),
        Some(2) => build.not(a),
        Some(3) => build.cast(a, build.ty(c)),
        Some(4) => build.add(Op::Unary(UnaryOp::CountOnes, a), Type::U32),
        Some(5) => build.add(Op::Unary(UnaryOp::LeadingZeros, a), Type::U32),
        Some(6) => {
            let test = build.cast(c, Type::BOOL);
            build.select(test, a, b)
        }
        _ => {
            let (x, y) = (build.not(a), build.not(b));
            build.add(Op::Pick(amount, vec![a, b, x, y, b]), ty)
        }
    }
}

fn pattern(rng: &mut Rng, ty: Type) -> u128 {
    let small = rng.u128(..3);
    let choices = [
        small,
        !small,
        (ty.mask() >> 1).wrapping_add(small),
        rng.u128(..) >> rng.u32(..128),
        rng.u128(..),
    ];
    rng.choice(choices).unwrap() & ty.mask()
}

/// A kernel of these operations, each on some of the values before it, and inputs for it.
fn sample(rng: &mut Rng, widths: &[u32], operations: &[usize]) -> (Kernel, Vec<u128>) {
    let types = [(); 3].map(|()| Type { bits: *rng.choice(widths).unwrap(), signed: rng.bool() });
    let mut build = Builder::default();
    let mut values = build.inputs(&types);
    for &number in operations {
        rng.shuffle(&mut values);
        values.push(operation(&mut build, number, [values[0], values[1], values[2]]));
    }
    (build.finish(values), types.map(|ty| pattern(rng, ty)).into())
}

#[test]
fn every_operation_gives_what_the_interpreter_does() {
    let mut rng = Rng::with_seed(1);
    for trial in 0..200 * OPERATIONS {
        let (kernel, inputs) = sample(&mut rng, &[1, 2, 7, 8, 33, 64, 128], &[trial % OPERATIONS]);
        let words = |patterns: &[u128], types: &[Type]| {
            Vec::from_iter(
                patterns.iter().zip(types).map(|(&it, ty)| constant(it, ty.bits as usize)),
            )
        };
        let expected =
            words(Interpreter::new(&kernel).call(&inputs).unwrap(), &kernel.types(&kernel.outputs));
        let found = Circuit::new().kernel(&kernel, &words(&inputs, &kernel.inputs));
        assert_eq!(found, Some(expected), "{inputs:?} in {kernel:?}");
    }
}

/// Adds a node without a builder, whose ranges leave out the results that are unspecified.
fn push(kernel: &mut Kernel, op: Op, ty: Type) -> Value {
    kernel.nodes.push(Node { op, ty });
    Value(kernel.nodes.len() as u32 - 1)
}

/// Builds the test of whether the values equal these patterns.
fn all_equal(kernel: &mut Kernel, values: &[Value], patterns: &[u128]) -> Value {
    let mut all = push(kernel, Op::Const(1), Type::BOOL);
    for (&value, &pattern) in values.iter().zip(patterns) {
        let known = push(kernel, Op::Const(pattern), kernel.ty(value));
        let is_equal = push(kernel, Op::Binary(BinaryOp::Eq, value, known), Type::BOOL);
        all = push(kernel, Op::Binary(BinaryOp::And, all, is_equal), Type::BOOL);
    }
    all
}

/// Here the inputs are unknown to the circuit, so that no gate folds away.
#[test]
fn the_clauses_allow_the_interpreters_result_and_no_other() {
    let mut rng = Rng::with_seed(2);
    for trial in 0..20 * OPERATIONS {
        let operations = [rng.usize(..OPERATIONS), rng.usize(..OPERATIONS), trial % OPERATIONS];
        let (kernel, inputs) = sample(&mut rng, &[1, 3, 8, 13], &operations);
        let outputs = Interpreter::new(&kernel).call(&inputs).unwrap().to_vec();
        for (is_same, expected) in [(1, Answer::Found(inputs.clone())), (0, Answer::Impossible)] {
            let mut question = kernel.clone();
            let arguments = (0..3).map(|at| push(&mut question, Op::Input(at), kernel.inputs[at]));
            let arguments = Vec::from_iter(arguments);
            let same_outputs = all_equal(&mut question, &kernel.outputs, &outputs);
            let patterns = [&inputs[..], &[is_same]].concat();
            let goal =
                all_equal(&mut question, &[arguments, vec![same_outputs]].concat(), &patterns);
            question.outputs = vec![goal];
            let answer = solve(&question, &[Domain::Whole; 3], &mut Budget(1 << 20));
            assert_eq!(answer, expected, "{inputs:?} in {kernel:?}");
        }
    }
}

#[test]
fn a_hard_question_ends_with_the_budget() {
    let mut build = Builder::default();
    let [a, b, c] = [Type::U32; 3].map(|ty| build.input(ty));
    let times = BinaryOp::Wrapping(Arith::Mul);
    let (ab, bc) = (build.binary(times, a, b), build.binary(times, b, c));
    let (left, right) = (build.binary(times, ab, c), build.binary(times, a, bc));
    let (differs, mut budget) = (build.differ(&[left], &[right]), Budget(100_000));
    assert_eq!(
        solve(&build.finish(vec![differs]), &[Domain::Whole; 3], &mut budget),
        Answer::Unknown
    );
    assert!(budget.is_spent());
}
