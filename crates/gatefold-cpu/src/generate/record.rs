//! Writes how `map` finds a record's leaves. Nothing else differs between the two arrangements.

use gatefold_ir::{Arrangement, Field};

use super::expression::load;
use crate::shape::Shape;

/// The statement that goes to the record with this index, before its [`leaf`]s are read.
pub(super) fn seek(shape: &Shape, index: &str) -> String {
    match shape.arrangement {
        Arrangement::Packed => format!("let record = records.add({index} * {});\n", shape.stride),
        Arrangement::Columns => format!("let row = {index};\n"),
    }
}

/// The value of one of `map`'s inputs. The only one that a record can lack is a window's length.
pub(super) fn leaf(shape: &Shape, number: usize) -> String {
    match (shape.record.fields.get(number), shape.arrangement) {
        (None, _) => "window as _".to_owned(),
        (Some(field), Arrangement::Packed) => load("record", field),
        (Some(&Field { ty, .. }), Arrangement::Columns) => {
            let bytes = ty.native_bytes();
            let value =
                format!("(*(records as *const *const u8).add({number})).add(row * {bytes})");
            load(&value, &Field { offset: 0, bytes, ty })
        }
    }
}
