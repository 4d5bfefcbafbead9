//! Generates records and table rows that a real input could hold, either at random or as
//! constraints for the solver.
//!
//! Neither way covers every possible record. Texts, for example, have only ASCII and a few accented
//! letters, and floats are finite and never -0. That can hide a witness, which the run-time monitor
//! must then find, but it never makes a false one.

use std::ops::RangeInclusive;

use fastrand::Rng;
use gatefold_ir::{Arith, BinaryOp, Builder, I256, Type, Value, word};

use crate::lower::text_bytes;
use crate::probes::SAMPLES;
use crate::ty::{MICROS, SECONDS, Ty};

const PRINTABLE: RangeInclusive<u8> = b' '..=b'~';
const LOWER_CASE: RangeInclusive<u8> = b'a'..=b'z';
/// In UTF-8, each letter from `à` to `ö` is a byte from the first range followed by one from the
/// second.
const ACCENTED: [RangeInclusive<u8>; 2] = [0xc3..=0xc3, 0xa0..=0xb6];
/// The patterns that matches are made from are these letters, in order, so that they fit one table.
const PATTERNS: RangeInclusive<u8> = LOWER_CASE;

/// Returns which leaf of an origin tells two records apart, and the least distance between two
/// records in it. Words and windows that were any nearer would overlap.
pub(super) fn position(record: &Ty) -> (usize, usize) {
    const ROW: usize = 1;
    const OFFSET: usize = 2;
    match record {
        Ty::Word => (OFFSET, word::HEAD_BYTES + 1),
        Ty::Window(bytes) => (OFFSET, *bytes),
        Ty::Match(shape) => (OFFSET, shape.width),
        _ => (ROW, 1),
    }
}

/// Builds the test of whether records can have these origins. No two may share a position, even in
/// different files, so that a job for one file may break its ties by the row alone.
pub(super) fn are_origins(build: &mut Builder, record: &Ty, origins: &[Vec<Value>]) -> Value {
    let ((leaf, distance), mut wrong) = (position(record), Vec::new());
    for (number, origin) in origins.iter().enumerate() {
        if !matches!(record, Ty::Kmer(_)) {
            let unused = if leaf == 1 { origin[2] } else { origin[1] };
            wrong.push(build.is_nonzero(unused));
        }
        for other in &origins[..number] {
            let apart = build.binary(BinaryOp::AbsDiff, origin[leaf], other[leaf]);
            wrong.push(build.with_number(BinaryOp::Lt, apart, distance as u64));
        }
    }
    let any_wrong = build.any(&wrong);
    build.not(any_wrong)
}

/// Builds the test of whether the leaves are a valid value of the type.
pub(super) fn is_valid(build: &mut Builder, ty: &Ty, leaves: &[Value]) -> Value {
    let mut conditions = Vec::new();
    // For each `Option` so far, whether it is `None`, and its leaves. An enum in a `None` is no variant.
    let mut in_none = Vec::new();
    for (ty, at) in ty.nested() {
        let value = &leaves[at.clone()];
        match ty {
            Ty::Option(_) => {
                in_none.push((build.not(value[0]), at));
                for &leaf in &value[1..] {
                    let is_zero = build.with_number(BinaryOp::Eq, leaf, 0);
                    conditions.push(build.or(value[0], is_zero));
                }
            }
            Ty::Enum(item) => {
                let variants = item.names.variants.iter();
                let tests =
                    variants.map(|it| build.with_number(BinaryOp::Eq, value[0], it.pattern));
                let mut tests = Vec::from_iter(tests);
                tests.extend(in_none.iter().filter(|it| it.1.contains(&at.start)).map(|it| it.0));
                conditions.push(build.any(&tests));
            }
            Ty::TimestampMicros => {
                conditions.push(is_within(build, value[0], MICROS[0]..=MICROS[1]))
            }
            Ty::LongText => {
                conditions.push(is_within(build, value[0], 0..=SAMPLES.len() as u32 - 1))
            }
            Ty::Timestamp => conditions.push(is_within(build, value[0], SECONDS[0]..=SECONDS[1])),
            Ty::Float(format) => {
                let size = build.with_number(BinaryOp::And, value[0], format.sign_bit() - 1);
                conditions.push(build.with_number(BinaryOp::Lt, size, format.infinity()));
                let is_negative_zero = build.with_number(BinaryOp::Eq, value[0], format.sign_bit());
                conditions.push(build.not(is_negative_zero));
            }
            Ty::Window(bytes) => {
                conditions.push(build.with_number(BinaryOp::Eq, value[*bytes], *bytes as u64))
            }
            Ty::Match(shape) => {
                let (number, first) = (value[0], build.cast(value[2], Type::U32));
                let letter =
                    build.with_number(BinaryOp::Wrapping(Arith::Add), number, *PATTERNS.start());
                conditions.extend([
                    build.with_number(
                        BinaryOp::Lt,
                        number,
                        shape.capacity.min(PATTERNS.len()) as u64,
                    ),
                    build.with_number(BinaryOp::Eq, value[1], 1),
                    build.binary(BinaryOp::Eq, first, letter),
                    is_valid(build, &Ty::Window(shape.width), &value[2..]),
                ]);
            }
            Ty::Text(_) => {
                let bytes = text_bytes(build, value);
                conditions.push(is_text(build, &bytes, PRINTABLE));
            }
            Ty::Word => {
                let (bytes, mut length) =
                    (text_bytes(build, &value[..1]), build.constant(Type::U32, 0));
                for &byte in &bytes {
                    let is_used = build.is_nonzero(byte);
                    let one_more = build.cast(is_used, Type::U32);
                    length = build.binary(BinaryOp::Wrapping(Arith::Add), length, one_more);
                }
                conditions.extend([
                    is_text(build, &bytes, LOWER_CASE),
                    build.is_nonzero(bytes[0]),
                    build.binary(BinaryOp::Eq, value[1], length),
                    build.with_number(BinaryOp::Eq, value[2], 0),
                ]);
            }
            _ => {}
        }
    }
    build.all(&conditions)
}

/// Builds the test of whether the bytes are characters from `ascii` or accented letters, followed
/// by zeros.
fn is_text(build: &mut Builder, bytes: &[Value], ascii: RangeInclusive<u8>) -> Value {
    let (mut conditions, mut after_lead, mut after_end) =
        (Vec::new(), build.truth(false), build.truth(false));
    for &byte in bytes {
        let [is_lead, is_trail] = ACCENTED.map(|range| is_within(build, byte, range));
        let (is_plain, is_end) =
            (is_within(build, byte, ascii.clone()), build.with_number(BinaryOp::Eq, byte, 0));
        let starts_character = build.any(&[is_plain, is_lead, is_end]);
        let may_follow = build.select(after_lead, is_trail, starts_character);
        conditions.push(build.select(after_end, is_end, may_follow));
        (after_lead, after_end) = (is_lead, is_end);
    }
    conditions.push(build.not(after_lead));
    build.all(&conditions)
}

fn is_within<T: Into<I256>>(build: &mut Builder, value: Value, range: RangeInclusive<T>) -> Value {
    let (low, high) = range.into_inner();
    let [low, high] = [low, high].map(|end| build.constant(build.ty(value), end));
    let outside = [build.binary(BinaryOp::Lt, value, low), build.binary(BinaryOp::Lt, high, value)];
    let is_outside = build.any(&outside);
    build.not(is_outside)
}

/// Generates random values of the job language's types.
pub(super) struct ValueGenerator {
    pub rng: Rng,
    /// The share of numbers that are not small, and of texts that are not short.
    pub extremes: f32,
    /// The job's own constants, near which its special cases lie.
    pub constants: Vec<I256>,
}

impl ValueGenerator {
    /// Appends the leaves of a random value of this type.
    pub fn draw(&mut self, ty: &Ty, leaves: &mut Vec<u128>) {
        match ty {
            Ty::Word => {
                let (head, length) = self.text(b"abc", word::HEAD_BYTES);
                leaves.extend([head[0], length as u128, 0]);
            }
            Ty::Text(_) => leaves.extend(self.text(b"abAB1", ty.visible_bytes().unwrap_or(1)).0),
            Ty::Window(bytes) => {
                leaves.extend((0..*bytes).map(|_| self.number(Type::U8)));
                leaves.push(*bytes as u128);
            }
            Ty::Match(shape) => {
                let number = self.rng.usize(..shape.capacity.min(3)) as u128;
                leaves.extend([number, 1]);
                let first = leaves.len();
                self.draw(&Ty::Window(shape.width), leaves);
                leaves[first] = u128::from(*PATTERNS.start()) + number;
            }
            Ty::Float(format) => {
                let quarters = self.number(Type::signed(32)) as i32;
                leaves.push(format.pattern(f64::from(quarters) / 4.0).into());
            }
            Ty::Enum(item) => {
                leaves.extend(self.rng.choice(&item.names.variants).map(|it| it.pattern))
            }
            Ty::LongText => leaves.push(self.rng.usize(..SAMPLES.len()) as u128),
            // Every `u32` is a valid timestamp.
            Ty::Timestamp | Ty::TimestampMicros => leaves.push(self.number(Type::U32)),
            Ty::Option(payload) => {
                let is_some = self.rng.u8(..4) > 0;
                leaves.push(is_some.into());
                match is_some {
                    true => self.draw(payload, leaves),
                    false => leaves.extend(payload.leaves().iter().map(|_| 0)),
                }
            }
            Ty::Array(..) | Ty::Tuple(_) | Ty::Struct(_) => {
                ty.parts().into_iter().for_each(|part| self.draw(part, leaves));
            }
            _ => leaves.extend(ty.leaves().into_iter().map(|leaf| self.number(leaf))),
        }
    }

    /// Returns the leaves and the length of a random text. Only its last two letters vary, so that
    /// long texts share a prefix.
    fn text(&mut self, letters: &[u8], room: usize) -> (Vec<u128>, usize) {
        let longest = if self.rng.f32() < self.extremes { room } else { room.min(2) };
        let length = self.rng.usize(..longest) + 1;
        let mut bytes = vec![letters[0]; length];
        bytes[length.saturating_sub(2)..].fill_with(|| letters[self.rng.usize(..letters.len())]);
        bytes.resize(room, 0);
        let leaf = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte));
        (bytes.chunks(word::HEAD_BYTES).map(leaf).collect(), length)
    }

    fn number(&mut self, ty: Type) -> u128 {
        let ValueGenerator { rng, extremes, constants } = self;
        let small = I256::from(rng.u8(..4));
        ty.pattern(match rng.u8(..7) {
            _ if rng.f32() >= *extremes => I256::from(rng.i8(if ty.signed { -4..6 } else { 0..6 })),
            0 => ty.highest() - small,
            1 => ty.lowest() + small,
            2 => small,
            3 | 4 => {
                rng.choice(&*constants).map_or(small, |near| near + I256::from(rng.i8(-3..4) / 2))
            }
            _ => ty.number(rng.u128(..) & ty.mask()) >> rng.u32(..ty.bits),
        })
    }
}
