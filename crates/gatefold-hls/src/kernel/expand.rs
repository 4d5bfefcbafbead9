//! Breaks slow operations into ones that fit a clock cycle, so that registers can go between.
//!
//! ```text
//! a * b     =>   a sum of products that each fit one DSP
//! |a - b|²  =>   (a - b)²
//! a / b     =>   a comparison and a subtraction for each bit of a
//! a / 7     =>   (a * (2^k / 7)) >> k
//! x * 0.5   =>   the steps of a floating-point multiplier, each expanded in turn
//! ```

use std::ops::RangeInclusive;

use gatefold_ir::{Arith, BinaryOp, Builder, I256, Op, Range, Type, UnaryOp, Unroll, Value, float};

use crate::Family;

const ADD: BinaryOp = BinaryOp::Wrapping(Arith::Add);
const SUB: BinaryOp = BinaryOp::Wrapping(Arith::Sub);
const MUL: BinaryOp = BinaryOp::Wrapping(Arith::Mul);

/// A constant factor with no more set bits than this becomes shifts and additions.
const SPARSE_FACTOR_BITS: u32 = 3;
/// Division by a constant multiplies if the quotient has this many bits. Long division is cheap for
/// a shorter one, and a longer one would take too many DSPs.
const RECIPROCAL_BITS: RangeInclusive<u32> = 10..=47;

/// Adds an operation to the kernel, expanded into the operations that hardware has.
pub(super) fn add(build: &mut Builder, op: Op, ty: Type, family: Family) -> Value {
    let whole = build.add(op, ty);
    let kept = build.kernel().op(whole).clone();
    if let Some(integers) = float::expansion(&kept, ty, |operand| build.ty(operand)) {
        let mut add_step = |build: &mut Builder, _, op, ty| add(build, op, ty, family);
        return build.inline_with(&integers, &kept.operands(), Unroll::All, &mut add_step)[0];
    }
    let reached = build.range(whole).narrowest();
    let expanded = match *build.kernel().op(whole) {
        Op::Binary(BinaryOp::Wrapping(Arith::Mul) | BinaryOp::Exact(Arith::Mul), a, b) => {
            multiply(build, family, a, b, reached)
        }
        // The overflow test needs the wrapped result, so one adder serves both.
        Op::Binary(BinaryOp::Exact(op), a, b) if reached == ty => {
            build.binary(BinaryOp::Wrapping(op), a, b)
        }
        Op::Binary(BinaryOp::Overflows(Arith::Mul), a, b) => product_overflows(build, family, a, b),
        Op::Binary(BinaryOp::Overflows(op), a, b) => sum_overflows(build, op, a, b),
        Op::Binary(BinaryOp::Div, a, b) => divide(build, family, a, b).0,
        Op::Binary(BinaryOp::Rem, a, b) => divide(build, family, a, b).1,
        Op::Unary(UnaryOp::CountOnes, a) => count_ones(build, a),
        Op::Unary(UnaryOp::LeadingZeros, a) => leading_zeros(build, a),
        _ => return whole,
    };
    // The parts can have a looser range than the whole had.
    let narrow = build.cast(expanded, reached);
    build.cast(narrow, ty)
}

/// How many of a value's bits can differ from its sign.
fn magnitude_bits(build: &Builder, a: Value) -> u32 {
    let ty = build.range(a).narrowest();
    ty.bits - u32::from(ty.signed)
}

/// Splits a value into pieces of at most `size` bits and a sign. Returns each with its bit offset.
fn pieces(build: &mut Builder, a: Value, size: u32) -> Vec<(Value, u32)> {
    let bits = magnitude_bits(build, a).max(1);
    let piece = |offset| {
        let ty = if offset + size >= bits { build.ty(a) } else { Type::unsigned(size) };
        (build.extract(a, offset, ty), offset)
    };
    (0..bits).step_by(size as usize).map(piece).collect()
}

/// Replaces `|a - b|` by `a - b`, which has the same square and takes a third of the LUTs.
fn signed_root(build: &mut Builder, root: Value) -> Value {
    match *build.kernel().op(root) {
        Op::Unary(UnaryOp::Cast, a) if build.range(a).fits(build.ty(root)) => signed_root(build, a),
        Op::Binary(BinaryOp::AbsDiff, a, b) if build.ty(a).bits < 128 => {
            let ty = Type::signed(build.ty(a).bits + 1);
            let [a, b] = [a, b].map(|side| build.cast(side, ty));
            build.binary(SUB, a, b)
        }
        _ => root,
    }
}

/// The product, wrapped into `ty`.
fn multiply(build: &mut Builder, family: Family, a: Value, b: Value, ty: Type) -> Value {
    let [a, b] = if a == b { [signed_root(build, a); 2] } else { [a, b] };
    let mut terms = Vec::new();
    let sparse =
        build.known(b).filter(|k| k.count_ones() <= SPARSE_FACTOR_BITS && build.range(b).low > 0);
    if let Some(factor) = sparse {
        terms.extend(
            (0..128).filter(|bit| factor >> bit & 1 == 1).map(|bit| build.place(a, bit, ty)),
        );
    } else {
        let (long, short) =
            if magnitude_bits(build, a) < magnitude_bits(build, b) { (b, a) } else { (a, b) };
        let [long_bits, short_bits] = family.dsp_magnitude_bits();
        let short_pieces = pieces(build, short, short_bits);
        for (x, x_offset) in pieces(build, long, long_bits) {
            for &(y, y_offset) in
                short_pieces.iter().filter(|(_, offset)| x_offset + offset < ty.bits)
            {
                // All pieces get the same type, so that a product and its overflow test share
                // multipliers.
                let [x, y] = [x, y].map(|piece| build.cast(piece, Type::signed(64)));
                let product = build.binary(MUL, x, y);
                terms.push(build.place(product, x_offset + y_offset, ty));
            }
        }
    }
    build.tree(&terms, &|build, a, b| build.binary(ADD, a, b)).expect("there is a lowest term")
}

fn magnitude(build: &mut Builder, a: Value) -> Value {
    if build.range(a).low >= 0 {
        return build.cast(a, Type::unsigned(build.ty(a).bits));
    }
    build.with_number(BinaryOp::AbsDiff, a, 0)
}

fn signs_differ(build: &mut Builder, a: Value, b: Value) -> Value {
    let [a, b] = [a, b].map(|value| build.is_negative(value));
    build.binary(BinaryOp::Xor, a, b)
}

fn sum_overflows(build: &mut Builder, op: Arith, a: Value, b: Value) -> Value {
    let ty = build.ty(a);
    let result = build.binary(BinaryOp::Wrapping(op), a, b);
    let [a, b, result] = [a, b, result].map(|value| build.extract(value, ty.bits - 1, Type::BOOL));
    // Everything follows from the three top bits. Subtracting is adding the inverse.
    let (differ, flipped) =
        (build.binary(BinaryOp::Xor, a, b), build.binary(BinaryOp::Xor, a, result));
    let (same, cleared) = (build.not(differ), build.not(result));
    match (op, ty.signed) {
        (Arith::Add, true) => build.and(same, flipped),
        (_, true) => build.and(differ, flipped),
        (Arith::Add, false) => build.select(differ, cleared, a),
        (_, false) => build.select(differ, b, result),
    }
}

fn product_overflows(build: &mut Builder, family: Family, a: Value, b: Value) -> Value {
    let ty = build.ty(a);
    let whole = build.range(a).apply(Arith::Mul, build.range(b)).narrowest();
    if whole.bits <= 128 {
        let product = multiply(build, family, a, b, whole);
        let excess = build.extract(product, ty.bits - u32::from(ty.signed), whole);
        let sign = build.extract(product, whole.bits, whole);
        let fits = build.binary(BinaryOp::Eq, excess, sign);
        return build.not(fits);
    }
    // No type holds the product, so work on the halves of the magnitudes.
    let (wide, half) = (Type::unsigned(128), Type::unsigned(64));
    let [(a_low, a_high), (b_low, b_high)] = [a, b].map(|value| {
        let size = magnitude(build, value);
        (build.cast(size, half), build.extract(size, 64, half))
    });
    let (a_large, b_large) = (build.is_nonzero(a_high), build.is_nonzero(b_high));
    let (high, other) = (build.or(a_high, b_high), build.select(a_large, b_low, a_low));
    let (cross, low) =
        (multiply(build, family, high, other, wide), multiply(build, family, a_low, b_low, wide));
    let (shifted, lost) = (build.place(cross, 64, wide), build.extract(cross, 64, half));
    let size = build.binary(ADD, low, shifted);
    let negative = signs_differ(build, a, b);
    let [below, above] = [-ty.lowest(), ty.highest()].map(|limit| build.constant(wide, limit));
    let limit = build.select(negative, below, above);
    let reasons = [
        build.and(a_large, b_large),
        build.is_nonzero(lost),
        sum_overflows(build, Arith::Add, low, shifted),
        build.binary(BinaryOp::Lt, limit, size),
    ];
    build.any(&reasons)
}

/// Returns the quotient and the remainder.
fn divide(build: &mut Builder, family: Family, a: Value, b: Value) -> (Value, Value) {
    let ty = build.ty(a);
    let (dividend, divisor) = (magnitude(build, a), magnitude(build, b));
    let (quotient, remainder) = divide_by_reciprocal(build, family, dividend, divisor)
        .unwrap_or_else(|| long_division(build, dividend, divisor));
    let signs = [(quotient, signs_differ(build, a, b)), (remainder, build.is_negative(a))];
    let [quotient, remainder] = signs.map(|(size, negative)| {
        let size = build.cast(size, ty);
        let negated = build.negate(size);
        build.select(negative, negated, size)
    });
    (quotient, remainder)
}

/// Divides unsigned values by multiplying with a reciprocal. Returns `None` unless the divisor is a
/// constant for which that is cheaper.
fn divide_by_reciprocal(
    build: &mut Builder,
    family: Family,
    dividend: Value,
    divisor: Value,
) -> Option<(Value, Value)> {
    let constant = build.known(divisor).filter(|&constant| constant > 0)?;
    let quotient_ty = Range::new(0, build.range(dividend).high / I256::from(constant)).narrowest();
    let twos = constant.trailing_zeros();
    let (odd, halved) = (constant >> twos, build.extract(dividend, twos, build.ty(dividend)));
    // With this many places, rounding the reciprocal up adds less than `1 / odd` to a quotient.
    let places = magnitude_bits(build, halved) + (u128::BITS - (odd - 1).leading_zeros());
    if !RECIPROCAL_BITS.contains(&quotient_ty.bits) || places + quotient_ty.bits > 128 {
        return None;
    }
    let product_ty = Type::unsigned(places + quotient_ty.bits);
    let reciprocal = build.constant(product_ty, (1u128 << places).div_ceil(odd));
    let product = multiply(build, family, halved, reciprocal, product_ty);
    let quotient = build.extract(product, places, quotient_ty);
    let remainder_ty = Range::new(0, constant - 1).narrowest();
    let taken = multiply(build, family, quotient, divisor, remainder_ty);
    let low_bits = build.cast(dividend, remainder_ty);
    Some((quotient, build.binary(SUB, low_bits, taken)))
}

fn long_division(build: &mut Builder, dividend: Value, divisor: Value) -> (Value, Value) {
    let unsigned = build.ty(dividend);
    let [dividend_bits, divisor_bits] =
        [dividend, divisor].map(|value| magnitude_bits(build, value));
    let shift_in = |build: &mut Builder, high, bit| {
        let (high, low) = (build.place(high, 1, unsigned), build.cast(bit, unsigned));
        build.or(high, low)
    };
    let [mut quotient, mut remainder] = [build.constant(unsigned, 0); 2];
    for step in 1..=dividend_bits {
        let next = build.extract(dividend, dividend_bits - step, Type::BOOL);
        let partial = shift_in(build, remainder, next);
        let (short, reduced) =
            (build.binary(BinaryOp::Lt, partial, divisor), build.binary(SUB, partial, divisor));
        let (goes_in, left) = (build.not(short), build.select(short, partial, reduced));
        remainder = build.cast(left, Type::unsigned(step.min(divisor_bits)));
        quotient = shift_in(build, quotient, goes_in);
    }
    (quotient, remainder)
}

/// The bits that can be set, highest first.
fn live_bits(build: &mut Builder, a: Value) -> Vec<Value> {
    let count = if build.range(a).low < 0 { build.ty(a).bits } else { magnitude_bits(build, a) };
    (0..count).rev().map(|bit| build.extract(a, bit, Type::BOOL)).collect()
}

fn count_ones(build: &mut Builder, a: Value) -> Value {
    let bits: Vec<Value> =
        live_bits(build, a).into_iter().map(|bit| build.cast(bit, Type::U32)).collect();
    build.tree(&bits, &|build, a, b| build.binary(ADD, a, b)).expect("a value has a bit")
}

fn leading_zeros(build: &mut Builder, a: Value) -> Value {
    let (width, bits) = (build.ty(a).bits, live_bits(build, a));
    let mut cases: Vec<(Value, Value)> = (width - bits.len() as u32..)
        .zip(bits)
        .map(|(zeros, bit)| (bit, build.constant(Type::U32, zeros)))
        .collect();
    cases.push((build.truth(true), build.constant(Type::U32, width)));
    build.select_first(&cases)
}

#[cfg(test)]
mod tests {
    use gatefold_ir::{Interpreter, Kernel};

    use super::*;

    fn expanded(kernel: &Kernel, family: Family) -> Kernel {
        let mut build = Builder::default();
        let inputs: Vec<Value> = kernel.inputs.iter().map(|&ty| build.input(ty)).collect();
        let outputs = build
            .inline_with(kernel, &inputs, Unroll::All, &mut |b, _, op, ty| add(b, op, ty, family));
        build.finish(outputs)
    }

    fn edge_case(rng: &mut fastrand::Rng, ty: Type) -> u128 {
        let base = [0, 1 << rng.u32(..ty.bits), rng.u128(..) >> rng.u32(..128)][rng.usize(..3)];
        let near = base.wrapping_add(rng.u128(..3)).wrapping_sub(1);
        (if rng.bool() { near } else { !near }) & ty.mask()
    }

    #[test]
    fn a_constant_divisor_multiplies_and_is_exact_beside_every_multiple() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (bits, divisor) in [(16, 7), (22, 675), (32, 3), (32, 1000), (39, 86_400), (48, 7)] {
            let mut build = Builder::default();
            let ty = Type::unsigned(bits);
            let a = build.input(ty);
            let outputs =
                [BinaryOp::Div, BinaryOp::Rem].map(|op| build.with_number(op, a, divisor));
            let kernel = expanded(&build.finish(outputs.to_vec()), Family::Series7);
            assert!(!kernel.nodes.iter().any(|node| matches!(node.op, Op::Select(..))));
            let (mut run, last) = (Interpreter::new(&kernel), ty.mask() / divisor);
            for multiple in (0..500).map(|_| rng.u128(1..=last)).chain([1, last]) {
                for n in [multiple * divisor - 1, multiple * divisor, ty.mask()] {
                    assert_eq!(run.call(&[n]), Ok(&[n / divisor, n % divisor][..]));
                }
            }
        }
    }

    #[test]
    fn expansions_compute_what_they_replace() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut any_type = || Type {
            bits: [2, 7, 8, 18, 25, 32, 64, 65, 100, 128][rng.usize(..10)],
            signed: rng.bool(),
        };
        let mut values = fastrand::Rng::with_seed(2);
        for _ in 0..400 {
            let (ty, inputs) = (any_type(), [any_type(), any_type()]);
            let mut build = Builder::default();
            let [a, mut b] =
                inputs.map(|input| build.input(input)).map(|input| build.cast(input, ty));
            if values.u8(..4) == 0 {
                b = build.constant(ty, edge_case(&mut values, ty));
            }
            let gap = build.add(Op::Binary(BinaryOp::AbsDiff, a, b), Type::unsigned(ty.bits));
            let gap = build.cast(gap, any_type());
            let mut outputs = vec![build.binary(MUL, a, b), build.binary(MUL, gap, gap)];
            outputs.push(build.binary(BinaryOp::Overflows(Arith::Mul), gap, gap));
            outputs.extend(
                [Arith::Add, Arith::Sub, Arith::Mul]
                    .map(|op| build.binary(BinaryOp::Overflows(op), a, b)),
            );
            outputs.extend(
                [UnaryOp::CountOnes, UnaryOp::LeadingZeros]
                    .map(|op| build.add(Op::Unary(op, a), Type::U32)),
            );
            let (divides, zero) = (build.is_nonzero(b), build.constant(ty, 0));
            for op in [BinaryOp::Div, BinaryOp::Rem] {
                let result = build.binary(op, a, b);
                outputs.push(build.select(divides, result, zero));
            }
            let kernel = build.finish(outputs);
            let small_steps = expanded(&kernel, [Family::Series7, Family::Ecp5][values.usize(..2)]);
            small_steps.validate().unwrap();
            let (mut before, mut after) =
                (Interpreter::new(&kernel), Interpreter::new(&small_steps));
            for _ in 0..200 {
                let given = inputs.map(|input| edge_case(&mut values, input));
                assert_eq!(
                    after.call(&given),
                    before.call(&given),
                    "{ty} from {inputs:?} = {given:?}"
                );
            }
        }
    }
}
