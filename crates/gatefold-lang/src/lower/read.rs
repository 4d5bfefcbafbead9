//! The methods of `Read`.

use gatefold_ir::{Arith, BinaryOp, Builder, Type, Value};

use super::{Frame, Leaves, text};
use crate::diagnostic::{Result, Span};
use crate::hir::{ReadOp, TextOp};
use crate::read::{BASES, QUALITIES};
use crate::ty::Ty;

/// FASTQ writes a quality of 0 as this character.
const LOWEST_QUALITY: u8 = b'!';

impl Frame<'_, '_> {
    pub(super) fn read_method(
        &mut self,
        op: ReadOp,
        values: &[Leaves],
        ty: &Ty,
        result: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        let field = if op == ReadOp::Quality { QUALITIES } else { BASES };
        let (text_ty, at) = ty.placed_parts().swap_remove(field);
        let operands = [&[values[0][at].to_vec()], &values[1..]].concat();
        let mut on_text = |op| self.text_method(op, &operands, text_ty, result, span);
        match op {
            ReadOp::Len => on_text(TextOp::Len),
            ReadOp::IsEmpty => on_text(TextOp::IsEmpty),
            ReadOp::Quality => {
                let character = on_text(TextOp::Byte)?[0];
                let raised = self.build.with_number(BinaryOp::Max, character, LOWEST_QUALITY);
                let subtract = BinaryOp::Wrapping(Arith::Sub);
                Ok(vec![self.build.with_number(subtract, raised, LOWEST_QUALITY)])
            }
            ReadOp::Kmers(k) => {
                let letters = text::bytes(self.build, &operands[0]);
                Ok(kmers(self.build, &letters, k))
            }
        }
    }
}

/// The leaves of an `Option<Kmer>` for each letter. The last `k` bases roll through one integer, and a bit
/// for each other letter through another. That is a few instructions on a CPU, and wiring in hardware.
fn kmers(build: &mut Builder, letters: &[Value], k: u32) -> Leaves {
    let no_kmer = build.constant(Type::unsigned(2 * k), 0);
    let (mut bases, mut gaps) = (no_kmer, build.constant(Type::unsigned(k), 0));
    let mut leaves = Vec::new();
    for (at, &letter) in letters.iter().enumerate() {
        let (code, is_gap) = base_code(build, letter);
        (bases, gaps) = (shift_in(build, bases, code), shift_in(build, gaps, is_gap));
        if at + 1 >= k as usize {
            let is_whole = build.with_number(BinaryOp::Eq, gaps, 0);
            leaves.extend([is_whole, build.select(is_whole, bases, no_kmer)]);
        }
    }
    let none = [build.truth(false), no_kmer];
    leaves.extend(none.repeat(letters.len() - leaves.len() / none.len()));
    leaves
}

/// A letter's two bits, and whether it is no base at all.
fn base_code(build: &mut Builder, letter: Value) -> (Value, Value) {
    let lower = build.with_number(BinaryOp::Or, letter, 0x20);
    let is_each = b"acgt".map(|base| build.with_number(BinaryOp::Eq, lower, base));
    let is_base = build.any(&is_each);
    // In the ASCII codes of `ACGT`, these bits happen to give 0 to 3.
    let [low, high] = [1, 2].map(|offset| build.extract(letter, offset, Type::unsigned(2)));
    (build.binary(BinaryOp::Xor, low, high), build.not(is_base))
}

/// Moves a register's bits up to make room for new ones at the bottom.
fn shift_in(build: &mut Builder, register: Value, new: Value) -> Value {
    let (ty, bits) = (build.ty(register), build.ty(new).bits);
    let new = build.cast(new, ty);
    if ty.bits == bits {
        return new;
    }
    let raised = build.place(register, bits, ty);
    build.or(raised, new)
}
