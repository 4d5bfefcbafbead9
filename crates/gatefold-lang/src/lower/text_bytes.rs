//! Packs bytes into a text's leaves.

use gatefold_ir::{Builder, Type, Value, text_leaves, word};

use super::Leaves;

/// The leaves of the text with these bytes.
pub(super) fn from_bytes(build: &mut Builder, bytes: &[Value]) -> Leaves {
    let leaf = |(chunk, ty): (&[Value], Type)| {
        let placed = (0..).zip(chunk).map(|(at, &byte)| build.place(byte, 8 * at, ty));
        let placed: Leaves = placed.collect();
        build.tree(&placed, &Builder::or).expect("a leaf has a byte")
    };
    bytes.chunks(word::HEAD_BYTES).zip(text_leaves(bytes.len())).map(leaf).collect()
}
