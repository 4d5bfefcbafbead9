//! The columns of an Arrow schema. A struct is not one itself: its members are, as in `user.id`.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, new_empty_array};
use arrow_buffer::{NullBuffer, ScalarBuffer};
use arrow_schema::{DataType, FieldRef, Fields};

use super::cells::Cells;
use super::dictionary::Dictionary;
use crate::table::array::{ArrayValues, Primitive};

pub(in crate::table) struct Column {
    pub(super) name: String,
    pub(in crate::table) field: FieldRef,
    /// The position in the schema of the field that it is, or lies in.
    pub(super) root: usize,
}

impl Column {
    /// Lists all of a schema's columns, depth first.
    pub(in crate::table) fn all(fields: &Fields) -> Vec<Column> {
        fn collect(name: String, field: &FieldRef, root: usize, columns: &mut Vec<Column>) {
            let DataType::Struct(members) = field.data_type() else {
                return columns.push(Column { name, field: field.clone(), root });
            };
            for member in members {
                collect(format!("{name}.{}", member.name()), member, root, columns);
            }
        }
        let mut columns = Vec::new();
        for (root, field) in fields.iter().enumerate() {
            collect(field.name().clone(), field, root, &mut columns);
        }
        columns
    }

    /// What its values are, if no job can read them.
    pub(super) fn unreadable(&self) -> Option<&'static str> {
        self.no_cells().err()
    }

    /// The type of its numbers, if its cells are those very numbers.
    pub(in crate::table) fn stored_number(&self) -> Option<Primitive> {
        match self.no_cells().ok()?.array()?.values {
            // These count milliseconds, and their cells days.
            _ if *self.field.data_type() == DataType::Date64 => None,
            ArrayValues::Primitives(numbers) => Some(numbers.ty),
            _ => None,
        }
    }

    fn no_cells(&self) -> Result<Cells, &'static str> {
        Cells::of(&self.field, &new_empty_array(self.field.data_type()), None)
    }

    pub(super) fn is_list(&self) -> bool {
        self.item_type().is_some()
    }

    pub(super) fn is_list_of_numbers(&self) -> bool {
        self.item_type().is_some_and(|item| item.is_numeric() || *item == DataType::Boolean)
    }

    fn item_type(&self) -> Option<&DataType> {
        match self.field.data_type() {
            DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
                Some(item.data_type())
            }
            _ => None,
        }
    }
}

/// Some rows of a column.
#[derive(Clone)]
pub(in crate::table) struct Leaf {
    values: LeafValues,
    /// The rows that are null although the values do not say so, as when a struct around them is.
    nulls: Option<NullBuffer>,
}

#[derive(Clone)]
enum LeafValues {
    Array(ArrayRef),
    Coded(ScalarBuffer<u32>, Arc<Dictionary>),
}

impl Leaf {
    /// Rows with these codes, which must all lie within the dictionary.
    pub(in crate::table) fn coded(
        codes: Vec<u32>,
        dictionary: Arc<Dictionary>,
        nulls: Option<NullBuffer>,
    ) -> Leaf {
        Leaf { values: LeafValues::Coded(codes.into(), dictionary), nulls }
    }

    /// Flattens a batch's arrays into leaves, in the order of [`Column::all`].
    pub(in crate::table) fn all(arrays: &[ArrayRef]) -> Vec<Leaf> {
        fn collect(array: &ArrayRef, around: Option<&NullBuffer>, leaves: &mut Vec<Leaf>) {
            let Some(members) = array.as_struct_opt() else {
                let values = LeafValues::Array(array.clone());
                return leaves.push(Leaf { values, nulls: around.cloned() });
            };
            let around = NullBuffer::union(around, members.nulls());
            members.columns().iter().for_each(|member| collect(member, around.as_ref(), leaves));
        }
        let mut leaves = Vec::new();
        arrays.iter().for_each(|array| collect(array, None, &mut leaves));
        leaves
    }

    pub(super) fn slice(&self, first: usize, rows: usize) -> Leaf {
        let values = match &self.values {
            LeafValues::Array(array) => LeafValues::Array(array.slice(first, rows)),
            LeafValues::Coded(codes, dictionary) => {
                LeafValues::Coded(codes.slice(first, rows), dictionary.clone())
            }
        };
        Leaf { values, nulls: self.nulls.as_ref().map(|nulls| nulls.slice(first, rows)) }
    }

    pub(super) fn cells(&self, column: &Column) -> Result<Cells, &'static str> {
        match &self.values {
            LeafValues::Array(array) => Cells::of(&column.field, array, self.nulls.as_ref()),
            LeafValues::Coded(codes, dictionary) => {
                Ok(Cells::coded(codes.clone(), dictionary.clone(), self.nulls.clone()))
            }
        }
    }

    /// Its `count` rows as the dictionary of a column that has `rows` rows.
    pub(in crate::table) fn to_dictionary(
        &self,
        column: &Column,
        count: usize,
        rows: usize,
    ) -> Result<Dictionary, &'static str> {
        Ok(Dictionary::new(self.cells(column)?, count, rows))
    }
}
