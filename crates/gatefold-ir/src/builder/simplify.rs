//! Local rewrites, applied to each node as it is built.
//!
//! ```text
//! 2 + 3  =>  5        x * 8  =>  x << 3        select(true, a, b)  =>  a
//! ```

use crate::{Arith, BinaryOp, Builder, Node, Op, Range, Type, UnaryOp, Value, eval};

/// A simpler value equal to the node, if there is one.
pub(super) fn simplify(build: &mut Builder, node: &Node) -> Option<Value> {
    match node.op {
        Op::Unary(op, a) => unary(build, op, a, node.ty),
        Op::Binary(op, a, b) => match (build.known(a), build.known(b)) {
            (Some(x), Some(y)) => {
                Some(build.constant(node.ty, eval::binary(op, build.ty(a), x, y)))
            }
            (_, Some(y)) => with_constant(build, op, a, y).or_else(|| binary(build, op, a, b)),
            _ => binary(build, op, a, b),
        },
        Op::Select(test, a, b) => select(build, test, a, b),
        Op::Pick(index, ref options) => match build.known(index) {
            Some(at) => Some(options[at.min(options.len() as u128 - 1) as usize]),
            None => options.iter().all(|&option| option == options[0]).then_some(options[0]),
        },
        _ => None,
    }
}

fn unary(build: &mut Builder, op: UnaryOp, a: Value, to: Type) -> Option<Value> {
    let from = build.ty(a);
    match (op, build.kernel().op(a)) {
        (_, &Op::Const(pattern)) => Some(build.constant(to, eval::unary(op, from, to, pattern))),
        (UnaryOp::Not, &Op::Unary(UnaryOp::Not, inner)) => Some(inner),
        (UnaryOp::Cast, _) if from == to => Some(a),
        (UnaryOp::Cast, &Op::Unary(UnaryOp::Cast, inner))
            if to.bits <= from.bits || build.range(inner).fits(from) =>
        {
            Some(build.cast(inner, to))
        }
        _ => None,
    }
}

fn with_constant(build: &mut Builder, op: BinaryOp, a: Value, constant: u128) -> Option<Value> {
    use BinaryOp::{And, Div, Eq, Exact, Or, Rem, Shl, Shr, Wrapping, Xor};
    let (ty, range) = (build.ty(a), build.range(a));
    let power_of_two = constant.is_power_of_two() && ty.number(constant) > 0;
    let used_bits = if range.low < 0 { ty.mask() } else { range.narrowest().mask() };
    match op {
        Wrapping(Arith::Add | Arith::Sub)
        | Exact(Arith::Add | Arith::Sub)
        | Or
        | Xor
        | Shl
        | Shr
            if constant == 0 =>
        {
            Some(a)
        }
        Wrapping(Arith::Mul) | Exact(Arith::Mul) if power_of_two => {
            Some(build.place(a, constant.ilog2(), ty))
        }
        Div if power_of_two && range.low >= 0 => Some(build.extract(a, constant.ilog2(), ty)),
        Rem if power_of_two && range.low >= 0 => Some(build.with_number(And, a, constant - 1)),
        And if constant & used_bits == used_bits => Some(a),
        Or if constant & used_bits == used_bits => Some(build.constant(ty, constant)),
        Xor if constant == ty.mask() => Some(build.not(a)),
        Shl if constant >= u128::from(ty.bits) => Some(build.constant(ty, 0)),
        Eq if ty == Type::BOOL => Some(if constant == 1 { a } else { build.not(a) }),
        _ => None,
    }
}

fn binary(build: &mut Builder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let ty = build.ty(a);
    let below = |x: Range, y: Range| x.high <= y.low;
    let (x, y) = (build.range(a), build.range(b));
    let opposite = *build.kernel().op(b) == Op::Unary(UnaryOp::Not, a);
    match op {
        BinaryOp::And | BinaryOp::Or | BinaryOp::Min | BinaryOp::Max if a == b => Some(a),
        BinaryOp::Xor
        | BinaryOp::AbsDiff
        | BinaryOp::Wrapping(Arith::Sub)
        | BinaryOp::Exact(Arith::Sub)
            if a == b =>
        {
            Some(build.constant(op.result(ty), 0))
        }
        BinaryOp::And if opposite => Some(build.constant(ty, 0)),
        BinaryOp::Or if opposite => Some(build.constant(ty, -1)),
        BinaryOp::Min | BinaryOp::Max if below(x, y) || below(y, x) => {
            Some(if below(x, y) == (op == BinaryOp::Min) { a } else { b })
        }
        BinaryOp::Min if x.hull(y).fits(Type::BOOL) => Some(build.and(a, b)),
        BinaryOp::Max if x.hull(y).fits(Type::BOOL) => Some(build.or(a, b)),
        BinaryOp::AbsDiff if below(x, y) || below(y, x) => {
            let (least, most) = if below(x, y) { (a, b) } else { (b, a) };
            let difference = build.binary(BinaryOp::Wrapping(Arith::Sub), most, least);
            Some(build.cast(difference, op.result(ty)))
        }
        BinaryOp::Rem if x.low >= 0 && x.high < y.low => Some(a),
        _ => None,
    }
}

fn select(build: &mut Builder, test: Value, a: Value, b: Value) -> Option<Value> {
    let kernel = build.kernel();
    match (kernel.op(test), kernel.op(a), kernel.op(b)) {
        _ if a == b => Some(a),
        (&Op::Const(truth), ..) => Some(if truth == 1 { a } else { b }),
        (&Op::Unary(UnaryOp::Not, inverse), ..) => Some(build.select(inverse, b, a)),
        (_, &Op::Select(inner, a, _), _) if inner == test => Some(build.select(test, a, b)),
        (_, _, &Op::Select(inner, _, b)) if inner == test => Some(build.select(test, a, b)),
        // A selection by `<` becomes `min` or `max`, which have tighter ranges.
        (&Op::Binary(BinaryOp::Lt, x, y), ..) if (x, y) == (a, b) || (y, x) == (a, b) => {
            Some(build.binary(if x == a { BinaryOp::Min } else { BinaryOp::Max }, a, b))
        }
        (_, Op::Const(1), _) if build.ty(a) == Type::BOOL => Some(build.or(test, b)),
        (_, _, Op::Const(0)) if build.ty(a) == Type::BOOL => Some(build.and(test, a)),
        _ => None,
    }
}

#[test]
fn a_value_differs_from_itself_by_zero() {
    let mut build = Builder::default();
    let a = build.input(Type::signed(16));
    for op in [BinaryOp::AbsDiff, BinaryOp::Wrapping(Arith::Sub), BinaryOp::Exact(Arith::Sub)] {
        let difference = build.binary(op, a, a);
        assert_eq!(build.known(difference), Some(0));
        assert_eq!(build.ty(difference).signed, op != BinaryOp::AbsDiff);
    }
}
