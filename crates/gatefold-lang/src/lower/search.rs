//! Searches for a string at every position of a text in parallel.

use gatefold_ir::{BinaryOp, Builder, Type, Value};

use super::Leaves;
use super::text_bytes::from_bytes;
use crate::hir::Search;

/// Lowers a search for `part` in the bytes `text`, which must be at least as long.
pub(super) fn lower(build: &mut Builder, op: Search, text: &[Value], part: &[u8]) -> Leaves {
    let zero = build.constant(Type::U8, 0);
    // For `ends_with`, a zero byte after the part shows that the text ends there.
    let wanted = [part, if op == Search::EndsWith { &[0] } else { &[] }].concat();
    let padded = [text, &[zero]].concat();
    let places = 0..=text.len() - part.len();
    let found: Leaves = places.map(|at| starts_with(build, &padded[at..], &wanted)).collect();
    if matches!(op, Search::Contains | Search::EndsWith) {
        return vec![build.any(&found)];
    }
    let skipped = if op == Search::After { part.len() } else { 0 };
    let cuts = (skipped as u32..).zip(found).chain([(text.len() as u32, build.truth(true))]);
    let cuts: Vec<_> = cuts.map(|(at, is_here)| (is_here, build.constant(Type::U32, at))).collect();
    let cut = build.select_first(&cuts);
    let kept = if op == Search::After {
        drop_first(build, text, cut)
    } else {
        keep_first(build, text, cut)
    };
    from_bytes(build, &kept)
}

/// Builds the test of whether `bytes` starts with `wanted`.
pub(super) fn starts_with(build: &mut Builder, bytes: &[Value], wanted: &[u8]) -> Value {
    let equal = |(&byte, &wanted)| build.with_number(BinaryOp::Eq, byte, wanted);
    let equal: Leaves = bytes.iter().zip(wanted).map(equal).collect();
    build.all(&equal)
}

/// Zeroes all but the first `count` bytes.
pub(super) fn keep_first(build: &mut Builder, bytes: &[Value], count: Value) -> Leaves {
    let zero = build.constant(Type::U8, 0);
    let keep = |(at, &byte): (u32, _)| {
        let is_past = build.with_number(BinaryOp::Lt, count, at + 1);
        build.select(is_past, zero, byte)
    };
    (0..).zip(bytes).map(keep).collect()
}

/// Drops the first `count` bytes with a barrel shifter. The largest shift comes first, so that
/// little logic remains if only the leading bytes are used.
fn drop_first(build: &mut Builder, bytes: &[Value], count: Value) -> Leaves {
    let (zero, mut bytes) = (build.constant(Type::U8, 0), bytes.to_vec());
    for bit in (0..build.range(count).narrowest().bits).rev() {
        let moves = build.extract(count, bit, Type::BOOL);
        for at in 0..bytes.len() {
            let later = bytes.get(at + (1 << bit)).copied().unwrap_or(zero);
            bytes[at] = build.select(moves, later, bytes[at]);
        }
    }
    bytes
}
