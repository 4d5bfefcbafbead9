//! The columns of an Arrow schema. A struct is not one itself: its members are, as in `user.id`.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, new_empty_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, FieldRef, Fields};

use super::cells::Cells;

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
        Cells::of(&self.field, &new_empty_array(self.field.data_type()), None).err()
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

/// A column's array, and the rows in which a struct around it is null.
#[derive(Clone)]
pub(in crate::table) struct Leaf {
    array: ArrayRef,
    around: Option<NullBuffer>,
}

impl Leaf {
    /// Flattens a batch's arrays into leaves, in the order of [`Column::all`].
    pub(in crate::table) fn all(arrays: &[ArrayRef]) -> Vec<Leaf> {
        fn collect(array: &ArrayRef, around: Option<&NullBuffer>, leaves: &mut Vec<Leaf>) {
            let Some(members) = array.as_struct_opt() else {
                return leaves.push(Leaf { array: array.clone(), around: around.cloned() });
            };
            let around = NullBuffer::union(around, members.nulls());
            members.columns().iter().for_each(|member| collect(member, around.as_ref(), leaves));
        }
        let mut leaves = Vec::new();
        arrays.iter().for_each(|array| collect(array, None, &mut leaves));
        leaves
    }

    pub(super) fn slice(&self, first: usize, rows: usize) -> Leaf {
        let around = self.around.as_ref().map(|nulls| nulls.slice(first, rows));
        Leaf { array: self.array.slice(first, rows), around }
    }

    pub(super) fn cells(&self, column: &Column) -> Result<Cells, &'static str> {
        Cells::of(&column.field, &self.array, self.around.as_ref())
    }
}
