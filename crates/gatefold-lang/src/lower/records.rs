//! The methods of `Kmer`, `Window`, `Match`, `Table` and `Map`.

use gatefold_ir::{BinaryOp, Builder, PatternShape, Type, Value};

use super::{Frame, Leaves, search};
use crate::diagnostic::{Result, Span};
use crate::hir::{KmerOp, MatchOp, Search, WindowOp};
use crate::ty::Ty;

const WORD: Type = Type::unsigned(64);

pub(super) fn kmer_method(build: &mut Builder, op: KmerOp, kmer: Value) -> Value {
    match op {
        KmerOp::Forward => kmer,
        KmerOp::Bits(ty) => build.cast(kmer, ty),
        KmerOp::ReverseComplement => reverse_complement(build, kmer),
        KmerOp::Canonical => {
            let other_strand = reverse_complement(build, kmer);
            build.binary(BinaryOp::Min, kmer, other_strand)
        }
    }
}

fn reverse_complement(build: &mut Builder, kmer: Value) -> Value {
    let (ty, complement) = (build.ty(kmer), build.not(kmer));
    // A vector holds twice as many of the narrower words.
    let word = if ty.bits <= Type::U32.bits { Type::U32 } else { WORD };
    let first = reverse_word(build, complement, 0, word);
    if ty.bits <= word.bits {
        return build.extract(first, word.bits - ty.bits, ty);
    }
    let (second, rest) = (reverse_word(build, complement, word.bits, word), ty.bits - word.bits);
    let (high, low) = (build.place(first, rest, ty), build.extract(second, word.bits - rest, ty));
    build.or(high, low)
}

/// Reverses the word of bases at a bit offset, by swapping ever larger neighbouring groups. That is a
/// few instructions on a CPU, and only wiring in hardware.
fn reverse_word(build: &mut Builder, bases: Value, offset: u32, word: Type) -> Value {
    let mut bits = build.extract(bases, offset, word);
    for size in (1..word.bits.ilog2()).map(|level| 1 << level) {
        let lower_halves = word.mask() as u64 / ((1 << size) + 1);
        let (low, shifted) =
            (build.with_number(BinaryOp::And, bits, lower_halves), build.extract(bits, size, word));
        let (raised, lowered) =
            (build.place(low, size, word), build.with_number(BinaryOp::And, shifted, lower_halves));
        bits = build.or(raised, lowered);
    }
    bits
}

pub(super) fn match_method(build: &mut Builder, op: MatchOp, found: &[Value], ty: &Ty) -> Leaves {
    let Ty::Match(shape) = *ty else { unreachable!("the checker saw a match") };
    let (own, window) = found.split_at(PatternShape::LEAVES.len());
    // The limits tell the range analysis how few values there are.
    let mut at_most = |leaf, most: usize| {
        let limited = build.with_number(BinaryOp::Min, leaf, most as u64);
        vec![build.cast(limited, WORD)]
    };
    match op {
        MatchOp::Pattern => at_most(own[0], shape.capacity - 1),
        MatchOp::Len => at_most(own[1], shape.width),
        MatchOp::Text => {
            let pattern = search::keep_first(build, &window[..shape.width], own[1]);
            search::lower(build, Search::Before, &pattern, &[0])
        }
        MatchOp::Window => window.to_vec(),
    }
}

impl Frame<'_, '_> {
    pub(super) fn window_method(
        &mut self,
        op: WindowOp,
        values: &[Leaves],
        ty: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        let (bytes, length) = values[0].split_at(values[0].len() - 1);
        Ok(match op {
            WindowOp::Len => vec![self.build.cast(length[0], WORD)],
            WindowOp::Bytes => bytes.to_vec(),
            WindowOp::Byte => {
                self.check_index(values[1][0], bytes.len(), span);
                self.pick(values[1][0], bytes, &Ty::U8)
            }
            // The string has no NUL, so it cannot match past the end of the file.
            WindowOp::StartsWith => {
                let string = self.string(values[1][0], ty, bytes.len(), span)?;
                vec![search::starts_with(self.build, bytes, string.as_bytes())]
            }
        })
    }
}
