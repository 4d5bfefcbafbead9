//! Decides whether an idiom may add up the values of many records itself, in place of `reduce`.

use gatefold_ir::{Arith, BinaryOp, Builder, Kernel, Op, Range, Type, Unroll};

/// Whether `reduce` only adds leaf to leaf, without overflow, while it folds the values of up to
/// `records` records. Each record's leaves are in these ranges.
pub(super) fn adds(reduce: &Kernel, ranges: &[Range], records: usize) -> bool {
    let mut build = Builder::default();
    let mut arguments = Vec::new();
    for (&ty, &range) in reduce.inputs.iter().zip(ranges.iter().cycle()) {
        let total = range.apply(Arith::Mul, Range::new(0, records as u64));
        if !total.fits(ty) {
            return false;
        }
        arguments.push(if total.low == total.high {
            build.constant(ty, 0)
        } else {
            let narrow = build.input(total.narrowest());
            build.cast(narrow, ty)
        });
    }
    let outputs = build.inline(reduce, &arguments, Unroll::All);
    let (left, right) = arguments.split_at(ranges.len());
    outputs.iter().zip(left.iter().zip(right)).all(|(&output, (&a, &b))| {
        match *build.kernel().op(output) {
            Op::Const(0) => build.known(a) == Some(0),
            Op::Binary(BinaryOp::Wrapping(Arith::Add) | BinaryOp::Exact(Arith::Add), x, y) => {
                [x, y] == [a, b] || [x, y] == [b, a]
            }
            _ => false,
        }
    })
}

/// The range that holds only the number of this bit pattern.
pub(super) fn range_of(ty: Type, pattern: u128) -> Range {
    Range::new(ty.number(pattern), ty.number(pattern))
}
