//! The methods of `Text` and `Word`.

use gatefold_ir::{Arith, BinaryOp, Builder, Type, Value, text_leaves, word};

use super::text_bytes::from_bytes;
use super::{Frame, Leaves, bits, search};
use crate::diagnostic::{Result, Span, error};
use crate::hir::{Bits, TextOp};
use crate::ty::Ty;

const LENGTH: Type = Type::unsigned(64);

/// The bytes of a text's leaves.
pub(crate) fn bytes(build: &mut Builder, text: &[Value]) -> Leaves {
    let mut bytes = Vec::new();
    for &leaf in text {
        let offsets = (0..build.ty(leaf).bits).step_by(8);
        bytes.extend(offsets.map(|offset| build.extract(leaf, offset, Type::U8)));
    }
    bytes
}

/// The first `count` bytes of a text, padded with zeros.
fn resize(build: &mut Builder, text: &[Value], count: usize) -> Leaves {
    let leaf = |(at, ty)| match text.get(at) {
        Some(&leaf) => build.cast(leaf, ty),
        None => build.constant(ty, 0),
    };
    text_leaves(count).into_iter().enumerate().map(leaf).collect()
}

/// A string as a text of `count` bytes, which is at least its length.
fn literal(build: &mut Builder, string: &str, count: usize) -> Leaves {
    let mut chunks = string.as_bytes().chunks(word::HEAD_BYTES);
    let leaf = |ty| {
        let chunk = chunks.next().unwrap_or_default();
        build.constant(ty, chunk.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte)))
    };
    text_leaves(count).into_iter().map(leaf).collect()
}

/// The leaves that a job can look at: all of a text's, or the one that holds a word's leading
/// bytes.
fn visible<'v>(leaves: &'v [Value], ty: &Ty) -> &'v [Value] {
    if *ty == Ty::Word { &leaves[..1] } else { leaves }
}

impl Frame<'_, '_> {
    pub(super) fn text_method(
        &mut self,
        op: TextOp,
        values: &[Leaves],
        ty: &Ty,
        result: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        let (text, wanted) = (visible(&values[0], ty), result.visible_bytes().unwrap_or(0));
        Ok(match op {
            TextOp::New | TextOp::Prefix if wanted == 0 => {
                return Err(error(span, "the size of this text is not known")
                    .help("give it, as in `::<8>`"));
            }
            TextOp::New => {
                let string = self.string(text[0], result, wanted, span)?;
                literal(self.build, &string, wanted)
            }
            TextOp::Prefix if *ty == Ty::Word && wanted > word::HEAD_BYTES => {
                return Err(error(
                    span,
                    format!("a job sees only the first {} bytes of a word", word::HEAD_BYTES),
                ));
            }
            TextOp::Prefix => resize(self.build, text, wanted),
            TextOp::Len if *ty == Ty::Word => vec![self.build.cast(values[0][1], LENGTH)],
            TextOp::Len => {
                let mut used = bytes(self.build, text);
                for byte in &mut used {
                    let is_used = self.build.is_nonzero(*byte);
                    *byte = self.build.cast(is_used, LENGTH);
                }
                let add =
                    |build: &mut Builder, a, b| build.binary(BinaryOp::Wrapping(Arith::Add), a, b);
                vec![self.build.tree(&used, &add).unwrap_or_else(|| self.build.constant(LENGTH, 0))]
            }
            TextOp::IsEmpty => {
                let first = resize(self.build, text, 1)[0];
                vec![self.build.with_number(BinaryOp::Eq, first, 0)]
            }
            TextOp::Byte => {
                let (bytes, index) = (bytes(self.build, text), values[1][0]);
                self.check_index(index, bytes.len(), span);
                self.pick(index, &bytes, &Ty::U8)
            }
            TextOp::StartsWith => {
                let string =
                    self.string(values[1][0], ty, ty.visible_bytes().unwrap_or(0), span)?;
                vec![self.has_prefix(text, &string, string.len())]
            }
            TextOp::Search(op) => {
                let text = bytes(self.build, text);
                let part = self.string(values[1][0], ty, text.len(), span)?;
                search::lower(self.build, op, &text, part.as_bytes())
            }
            TextOp::EqIgnoreCase => {
                let string =
                    self.string(values[1][0], ty, ty.visible_bytes().unwrap_or(0), span)?;
                let lower = self.with_case(text, false);
                vec![self.has_prefix(&lower, &string.to_ascii_lowercase(), string.len() + 1)]
            }
            TextOp::ToCase { upper } => self.with_case(text, upper),
        })
    }

    fn with_case(&mut self, text: &[Value], upper: bool) -> Leaves {
        let mut text = bytes(self.build, text);
        text.iter_mut()
            .for_each(|byte| *byte = bits::lower(self, Bits::ToCase { upper }, &[*byte]));
        from_bytes(self.build, &text)
    }

    /// The positions and constant values of the leaves that make a text equal to the string.
    pub(super) fn leaves_equal_to(
        &mut self,
        string: Value,
        ty: &Ty,
        span: Span,
    ) -> Result<Vec<(usize, Value)>> {
        let room = ty.visible_bytes().unwrap_or(0);
        let string = self.string(string, ty, room, span)?;
        let mut leaves: Vec<_> =
            literal(self.build, &string, room).into_iter().enumerate().collect();
        // A long word can have the same leading bytes, so the handle must also be 0.
        leaves.extend((*ty == Ty::Word).then(|| (2, self.build.constant(Type::U32, 0))));
        Ok(leaves)
    }

    pub(super) fn equals_string(
        &mut self,
        leaves: &[Value],
        ty: &Ty,
        string: Value,
        span: Span,
    ) -> Result<Value> {
        let string = self.string(string, ty, ty.visible_bytes().unwrap_or(0), span)?;
        // The zero after the string shows that the text ends there too.
        let same_bytes = self.has_prefix(visible(leaves, ty), &string, string.len() + 1);
        if *ty == Ty::Word && string.len() == word::HEAD_BYTES {
            let is_short = self.build.with_number(BinaryOp::Eq, leaves[2], 0);
            return Ok(self.build.and(same_bytes, is_short));
        }
        Ok(same_bytes)
    }

    /// Whether the first `count` bytes of the text are those of the string, padded with zeros.
    fn has_prefix(&mut self, text: &[Value], string: &str, count: usize) -> Value {
        let (found, wanted) = (resize(self.build, text, count), literal(self.build, string, count));
        self.equal(&found, &wanted)
    }

    /// The string with this number.
    pub(super) fn known_string(&self, number: Value, span: Span) -> Result<&str> {
        let Some(number) = self.build.known(number) else {
            return Err(error(span, "this string must be a literal or a `const`").help(
                "to choose among strings, first call `new` on each, as in `Text::new(\"a\")`",
            ));
        };
        Ok(&self.program.strings[number as usize])
    }

    /// The string with this number, after checking that it fits in the `room` bytes of the type.
    pub(super) fn string(&self, number: Value, ty: &Ty, room: usize, span: Span) -> Result<String> {
        let string = self.known_string(number, span)?;
        if string.len() > room {
            let size = string.len();
            return Err(error(
                span,
                format!("{string:?} has {size} bytes, but a job sees {room} of a `{ty}`"),
            ));
        } else if string.contains('\0') {
            return Err(error(span, "text cannot hold NUL"));
        }
        Ok(string.to_owned())
    }
}
