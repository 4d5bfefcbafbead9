//! Chooses the Arrow types into which a file's columns are decoded.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DECIMAL64_MAX_PRECISION, DataType, Field, FieldRef, Fields};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::{
    ARROW_SCHEMA_META_KEY, FieldLevels, ProjectionMask, encode_arrow_schema,
    parquet_to_arrow_field_levels, parquet_to_arrow_schema,
};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::Result;
use parquet::file::metadata::{FileMetaData, KeyValue};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type, TypePtr};

use crate::table::arrow::ipc::CONTINUATION;
use crate::table::arrow::{Column, INT96, UUID, schema};

pub(super) struct Schema {
    stored: SchemaDescriptor,
    fields: Fields,
    pub(super) columns: Arc<[Column]>,
    /// The numbers of each column's leaves, which are what Parquet calls columns.
    pub(super) leaves: Vec<Range<usize>>,
}

impl Schema {
    pub(super) fn of(file: &FileMetaData) -> Result<Schema> {
        // Only the writer's own Arrow schema tells a duration from an integer. A program that
        // rewrites a file may leave one that no longer fits.
        let described = parquet_to_arrow_schema(file.schema_descr(), writers_schema(file).as_ref())
            .or_else(|_| parquet_to_arrow_schema(file.schema_descr(), None))?;
        let all = file.schema_descr().columns();
        let mut left = all.iter();
        let fields = described.fields().iter().map(|field| decoded(field, &mut left)).collect();
        let (columns, mut end) = (Column::all(&fields), 0);
        let leaves = columns.iter().map(|column| {
            let start = end;
            end += count_leaves(column.field.data_type());
            start..end
        });
        let leaves = leaves.collect();
        let stored = SchemaDescriptor::new(as_bytes(&file.schema_descr().root_schema_ptr())?);
        Ok(Schema { stored, fields, columns: columns.into(), leaves })
    }

    /// What the library needs to decode only these columns.
    pub(super) fn levels(&self, columns: &[usize]) -> Result<FieldLevels> {
        let leaves = columns.iter().flat_map(|&at| self.leaves[at].clone());
        let mask = ProjectionMask::leaves(&self.stored, leaves);
        parquet_to_arrow_field_levels(&self.stored, mask, Some(&self.fields))
    }
}

/// The metadata that holds the writer's Arrow schema, rewritten in types that the library knows.
fn writers_schema(file: &FileMetaData) -> Option<Vec<KeyValue>> {
    let entry = file.key_value_metadata()?.iter().find(|it| it.key == ARROW_SCHEMA_META_KEY)?;
    let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
    // The message's length follows the mark.
    let message =
        bytes.strip_prefix(CONTINUATION).map_or(Some(&bytes[..]), |rest| rest.get(4..))?;
    let stored = arrow_ipc::root_as_message(message).ok()?.header_as_schema()?;
    let encoded = encode_arrow_schema(&schema::convert(stored).ok()?);
    Some(vec![KeyValue::new(ARROW_SCHEMA_META_KEY.to_owned(), encoded)])
}

fn count_leaves(ty: &DataType) -> usize {
    match ty {
        DataType::Struct(members) => members.iter().map(|one| count_leaves(one.data_type())).sum(),
        DataType::List(inner) | DataType::Map(inner, _) => count_leaves(inner.data_type()),
        _ => 1,
    }
}

/// The field with the type that costs least to decode. `leaves` starts with its own.
fn decoded(field: &FieldRef, leaves: &mut std::slice::Iter<ColumnDescPtr>) -> FieldRef {
    use DataType as T;
    let mut field = Field::clone(field);
    let mark = |field: &mut Field, name: &str| {
        field.metadata_mut().insert(EXTENSION_TYPE_NAME_KEY.to_owned(), name.to_owned());
    };
    let ty = match field.data_type().clone() {
        T::Struct(members) => T::Struct(members.iter().map(|one| decoded(one, leaves)).collect()),
        T::Map(entry, is_sorted) => T::Map(decoded(&entry, leaves), is_sorted),
        T::List(item)
        | T::LargeList(item)
        | T::FixedSizeList(item, _)
        | T::ListView(item)
        | T::LargeListView(item) => T::List(decoded(&item, leaves)),
        ty => match (leaves.next(), ty) {
            (Some(leaf), _) if is_string(leaf.self_type()) => T::BinaryView,
            (Some(leaf), _) if leaf.physical_type() == Physical::INT96 => {
                mark(&mut field, INT96);
                T::FixedSizeBinary(12)
            }
            (Some(leaf), _) if leaf.logical_type_ref() == Some(&LogicalType::Uuid) => {
                mark(&mut field, UUID);
                T::FixedSizeBinary(16)
            }
            // The library would widen these to 128 bits, though a `Decimal` has 64.
            (Some(leaf), T::Decimal128(precision @ ..=DECIMAL64_MAX_PRECISION, scale))
                if fits_64_bits(leaf) =>
            {
                T::Decimal64(precision, scale)
            }
            (_, T::Dictionary(_, values)) => *values,
            (_, ty) => ty,
        },
    };
    Arc::new(field.with_data_type(ty))
}

fn fits_64_bits(leaf: &ColumnDescPtr) -> bool {
    match leaf.physical_type() {
        Physical::INT32 | Physical::INT64 => true,
        Physical::FIXED_LEN_BYTE_ARRAY => leaf.type_length() <= 8,
        _ => false,
    }
}

fn is_string(leaf: &Type) -> bool {
    use ConvertedType::{ENUM, JSON, NONE, UTF8};
    leaf.get_physical_type() == Physical::BYTE_ARRAY
        && matches!(leaf.get_basic_info().converted_type(), NONE | UTF8 | JSON | ENUM)
}

/// The type with plain bytes for strings, which a cell checks with a better message, and for times
/// of twelve bytes, which the library would wrap around outside the years 1677 to 2262.
fn as_bytes(ty: &TypePtr) -> Result<TypePtr> {
    let leaf = |physical| {
        Type::primitive_type_builder(ty.name(), physical)
            .with_repetition(ty.get_basic_info().repetition())
    };
    Ok(Arc::new(match &**ty {
        Type::GroupType { basic_info, fields } => Type::GroupType {
            basic_info: basic_info.clone(),
            fields: fields.iter().map(as_bytes).collect::<Result<_>>()?,
        },
        _ if is_string(ty) => leaf(Physical::BYTE_ARRAY).build()?,
        _ if ty.get_physical_type() == Physical::INT96 => {
            leaf(Physical::FIXED_LEN_BYTE_ARRAY).with_length(12).build()?
        }
        _ => return Ok(ty.clone()),
    }))
}
