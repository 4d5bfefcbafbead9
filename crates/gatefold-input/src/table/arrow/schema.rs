//! Converts a stored Arrow schema, which Polars extends with integers of 128 bits.
//!
//! The library refuses a whole schema for one such column. Here it becomes 16 bytes with the name of
//! an extension type, which has the same layout.

use std::sync::Arc;

use arrow_ipc::convert::try_fb_to_schema;
use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema};

use super::cells::{INT128, UINT128};

/// It may panic if the schema is malformed.
pub(in crate::table) fn convert(stored: arrow_ipc::Schema) -> Result<Schema, ArrowError> {
    let fields = Vec::from_iter(stored.fields().into_iter().flatten());
    if !fields.iter().copied().any(holds_wide_integer) {
        return try_fb_to_schema(stored);
    }
    Ok(Schema::new(Vec::from_iter(fields.into_iter().map(field))))
}

fn holds_wide_integer(stored: arrow_ipc::Field) -> bool {
    stored.type_as_int().is_some_and(|integer| integer.bitWidth() == 128)
        || stored.children().into_iter().flatten().any(holds_wide_integer)
}

fn field(stored: arrow_ipc::Field) -> FieldRef {
    if !holds_wide_integer(stored) || stored.dictionary().is_some() {
        return Arc::new(stored.into());
    }
    let of_type = |ty| Field::new(stored.name().unwrap_or_default(), ty, stored.nullable());
    let children = Vec::from_iter(stored.children().into_iter().flatten().map(field));
    Arc::new(match (stored.type_type(), &children[..]) {
        (_, []) if let Some(integer) = stored.type_as_int() => {
            let name = if integer.is_signed() { INT128 } else { UINT128 };
            let mut wide = of_type(DataType::FixedSizeBinary(16));
            wide.metadata_mut().insert(EXTENSION_TYPE_NAME_KEY.to_owned(), name.to_owned());
            wide
        }
        (_, [item]) if let Some(list) = stored.type_as_fixed_size_list() => {
            of_type(DataType::FixedSizeList(item.clone(), list.listSize()))
        }
        (arrow_ipc::Type::List, [item]) => of_type(DataType::List(item.clone())),
        (arrow_ipc::Type::LargeList, [item]) => of_type(DataType::LargeList(item.clone())),
        (arrow_ipc::Type::Struct_, _) => of_type(DataType::Struct(children.into())),
        _ => stored.into(),
    })
}
