//! The expansions and the exact sums, against the processor's floats and against big integers.
//!
//! `GATEFOLD_FLOAT_CASES` sets how many operands each operation gets.

use fastrand::Rng;
use num_bigint::BigInt;

use super::*;
use crate::{BinaryOp, Interpreter, Op, UnaryOp, Value, eval};

const FORMATS: [FloatFormat; 2] = [FloatFormat::Single, FloatFormat::Double];

fn cases() -> usize {
    std::env::var("GATEFOLD_FLOAT_CASES").map_or(2500, |count| count.parse().unwrap())
}

/// Bits that often have long runs of zeros or ones, so that ties and carries are common.
fn runs(rng: &mut Rng, bits: u32) -> u128 {
    let run = |rng: &mut Rng| u128::MAX.unbounded_shr(128 - rng.u32(..=bits));
    let pattern = match rng.u8(..5) {
        0 => rng.u128(..),
        1 => rng.u128(..) & !run(rng),
        2 => run(rng) ^ run(rng),
        3 => run(rng) ^ run(rng) ^ run(rng) ^ run(rng),
        _ => rng.u128(..3).wrapping_sub(1),
    };
    pattern & Type::unsigned(bits).mask()
}

/// A float whose exponent is often near an end of its range, near that of 1.0, or near `other`'s.
fn operand(rng: &mut Rng, format: FloatFormat, other: u128) -> u128 {
    let (bits, max, bias) = (format.fraction_bits(), format.max_exponent(), format.bias());
    let other = (other >> bits) as u32 & max;
    let near = [0, max, bias, bias + 64, other, bias.saturating_sub(other), rng.u32(..max)];
    let spread = rng.choice([0, 1, 3, bits as i32 + 4, 130]).unwrap();
    let exponent = rng.choice(near).unwrap().saturating_add_signed(rng.i32(-spread..=spread));
    let sign = if rng.bool() { format.sign_bit() } else { 0 };
    u128::from(sign) | u128::from(exponent.min(max)) << bits | runs(rng, bits)
}

/// Checks the expansion of an operation on `Value(0)`, and `Value(1)` if it takes two.
fn check(op: Op, from: Type, to: Type) {
    let kernel = expansion(&op, to, |_| from).unwrap();
    kernel.validate().unwrap();
    assert_eq!(kernel.types(&kernel.outputs), [to]);
    let (mut rng, mut expanded) = (Rng::with_seed(1), Interpreter::new(&kernel));
    let is_of_integer = matches!(op, Op::Unary(UnaryOp::Float(FloatUnary::FromInt), _));
    for _ in 0..cases() {
        let (a, b) = match FloatFormat::of(from).filter(|_| !is_of_integer) {
            Some(format) => {
                let a = operand(&mut rng, format, 0);
                (a, operand(&mut rng, format, a))
            }
            None => (runs(&mut rng, from.bits), 0),
        };
        let expected = match op {
            Op::Unary(op, _) => eval::unary(op, from, to, a),
            Op::Binary(op, ..) => eval::binary(op, from, a, b),
            _ => unreachable!(),
        };
        assert_eq!(expanded.call(&[a, b]).unwrap(), [expected], "{op:?} of {a:#x}, {b:#x} as {to}");
    }
}

#[test]
fn expanded_arithmetic_is_the_processors() {
    use FloatBinary::*;
    for ty in FORMATS.map(FloatFormat::leaf) {
        for op in [Add, Sub, Mul, Div, Less, Equal, Min, Max].map(BinaryOp::Float) {
            check(Op::Binary(op, Value(0), Value(1)), ty, op.result(ty));
        }
    }
}

#[test]
fn expanded_roots_roundings_and_conversions_are_the_processors() {
    use FloatUnary::*;
    let of_first = |op| Op::Unary(UnaryOp::Float(op), Value(0));
    let [single, double] = FORMATS.map(FloatFormat::leaf);
    for (ty, other) in [(single, double), (double, single)] {
        [Sqrt, Floor, Ceil, Round, Trunc].into_iter().for_each(|op| check(of_first(op), ty, ty));
        check(of_first(Resize), ty, other);
        for int in
            [8, 32, 64, 128].into_iter().flat_map(|it| [Type::signed(it), Type::unsigned(it)])
        {
            check(of_first(FromInt), int, ty);
            check(of_first(ToInt), ty, int);
        }
    }
}

fn sum(format: FloatFormat, terms: &[u128]) -> u64 {
    let (kernel, mut total) = (format.term(), ExactSum::new(format));
    let mut term = Interpreter::new(&kernel);
    for &float in terms {
        let parts = term.call(&[float]).unwrap();
        total.add(parts[0] as u32, &parts[1..]);
    }
    total.rounded()
}

/// Writes the exact total of finite floats in decimal, and has Rust's parser round that.
fn sum_by_parser(format: FloatFormat, terms: &[u128]) -> u64 {
    const PLACES: u32 = 1074;
    let units = |&float: &u128| {
        let bits = format.number(float as u64).to_bits();
        let (exponent, fraction) = (bits >> 52 & 0x7ff, bits & ((1 << 52) - 1));
        let size = BigInt::from(fraction | exponent.min(1) << 52) << exponent.saturating_sub(1);
        if bits >> 63 == 1 { -size } else { size }
    };
    let digits = terms.iter().map(units).sum::<BigInt>() * BigInt::from(5).pow(PLACES);
    format.parse(&format!("{digits}e-{PLACES}")).unwrap()
}

#[test]
fn a_sum_is_the_exact_total_rounded_once() {
    let mut rng = Rng::with_seed(2);
    for format in FORMATS {
        for _ in 0..cases() {
            let mut terms = vec![operand(&mut rng, format, 0)];
            for _ in 0..rng.usize(..7) {
                let earlier = *rng.choice(&terms).unwrap();
                let opposite = earlier ^ u128::from(format.sign_bit());
                terms.push(if rng.u8(..4) == 0 {
                    opposite
                } else {
                    operand(&mut rng, format, earlier)
                });
            }
            terms.retain(|&term| format.number(term as u64).is_finite());
            assert_eq!(sum(format, &terms), sum_by_parser(format, &terms), "{format} {terms:#x?}");
        }
    }
}

#[test]
fn a_distant_term_breaks_a_tie_and_special_terms_decide_a_sum() {
    let (inf, ulp) = (f64::INFINITY, f64::EPSILON);
    for (terms, expected) in [
        (&[1e300, 1.0, -1e300][..], 1.0),
        (&[1.0, ulp / 2.0], 1.0),
        (&[1.0, ulp / 2.0, 1e-300], 1.0 + ulp),
        (&[1.0 + ulp, ulp / 2.0, -1e-300], 1.0 + ulp),
        (&[f64::MAX, f64::MAX, f64::MIN], f64::MAX),
        (&[f64::MIN, f64::MIN], -inf),
        (&[-0.0], 0.0),
        (&[inf, 1.0, inf], inf),
        (&[-inf, f64::MAX, f64::MAX], -inf),
        (&[inf, -inf], f64::NAN),
        (&[1.0, -f64::NAN], f64::NAN),
    ] {
        let patterns = Vec::from_iter(terms.iter().map(|term| term.to_bits().into()));
        let format = FloatFormat::Double;
        assert_eq!(sum(format, &patterns), format.pattern(expected), "{terms:?}");
    }
}

#[test]
fn the_limbs_hold_the_most_pairs_that_a_run_may_map() {
    for format in FORMATS {
        let kernel = format.term();
        let ranges = crate::ranges(&kernel);
        for (limb, &ty) in kernel.outputs[1..].iter().zip(format.limbs()) {
            let pairs = crate::Range::new(0, crate::MAX_PAIRS);
            assert!(ranges[limb.index()].apply(crate::Arith::Mul, pairs).fits(ty), "{format}");
        }
    }
}
