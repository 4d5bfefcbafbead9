//! How rows, keys and values appear as columns.

use gatefold_ir::text::Probe;
use gatefold_ir::{Builder, Column, ColumnKind, Type, Value, word};

use crate::probes::Requests;
use crate::ty::Ty;

/// The leaves of a key of this type. In a key, a word or a `Str` is its bytes or a handle.
pub(crate) fn key_types(ty: &Ty) -> Vec<Type> {
    let leaves = |(atom, _): (&Ty, _)| match atom {
        Ty::Word => vec![word::KEY],
        Ty::LongText => Probe::Key.leaves(),
        _ => atom.leaves(),
    };
    ty.atoms().into_iter().flat_map(leaves).collect()
}

/// Turns a value into a key with the leaves of [`key_types`].
pub(crate) fn key_leaves(
    build: &mut Builder,
    requests: &mut Requests,
    ty: &Ty,
    value: &[Value],
) -> Vec<Value> {
    let mut key = Vec::new();
    for (atom, at) in ty.atoms() {
        match (atom, &value[at]) {
            (Ty::Word, &[head, _, handle]) => key.push(word::key(build, head, handle)),
            (Ty::LongText, &[text]) => key.extend(requests.probe(build, text, Probe::Key)),
            (_, leaves) => key.extend(leaves),
        }
    }
    key
}

/// The columns of a type in a result. A struct's columns are named after its fields, and any other
/// type's after `role`.
pub(crate) fn columns(ty: &Ty, role: &str) -> Vec<Column> {
    laid_out(ty, role, key_types)
}

/// The same columns in an input, where a `Str` has other leaves.
pub(crate) fn input_columns(ty: &Ty, role: &str) -> Vec<Column> {
    laid_out(ty, role, Ty::leaves)
}

/// Gives the leaves that a column of some type takes.
type LeavesOf = fn(&Ty) -> Vec<Type>;

fn laid_out(ty: &Ty, role: &str, leaves_of: LeavesOf) -> Vec<Column> {
    let has_names =
        matches!(ty, Ty::Struct(item) if item.field_names.first().is_some_and(|name| name != "0"));
    let mut columns = Vec::new();
    collect(ty, if has_names { "" } else { role }, leaves_of, &mut 0, None, &mut columns);
    columns
}

/// The columns of a `Table`'s row, or of a `Map`'s key and then its value.
pub(crate) fn table_columns(table: &Ty) -> Vec<Column> {
    let Ty::Table(key, row, _) = table else { return Vec::new() };
    let mut all = key.as_deref().map(|key| input_columns(key, "key")).unwrap_or_default();
    let first = key.as_deref().map_or(0, |key| key.leaves().len());
    all.extend(input_columns(row, "value").iter().map(|column| column.after(first)));
    all
}

fn collect(
    ty: &Ty,
    name: &str,
    leaves_of: LeavesOf,
    leaf: &mut usize,
    present: Option<usize>,
    columns: &mut Vec<Column>,
) {
    let kind = match ty {
        Ty::Int(int) | Ty::Size(int) => ColumnKind::Int(*int),
        Ty::Float(format) => ColumnKind::Float(*format),
        Ty::Bool => ColumnKind::Bool,
        Ty::Enum(item) => ColumnKind::Enum(item.leaf),
        Ty::Word => ColumnKind::Word,
        Ty::LongText => ColumnKind::Str,
        Ty::Decimal(_) => ColumnKind::Decimal(ty.places().unwrap_or(0)),
        Ty::Timestamp => ColumnKind::Timestamp,
        Ty::TimestampMicros => ColumnKind::TimestampMicros,
        Ty::Kmer(k) => ColumnKind::Kmer(*k),
        Ty::Text(_) => ColumnKind::Text(ty.visible_bytes().unwrap_or(0)),
        Ty::Option(payload) => {
            *leaf += 1;
            return collect(payload, name, leaves_of, leaf, Some(*leaf - 1), columns);
        }
        _ => {
            for (position, part) in ty.parts().into_iter().enumerate() {
                let part_name = match ty {
                    Ty::Struct(item) => item.field_names[position].clone(),
                    _ => position.to_string(),
                };
                let full = if name.is_empty() { part_name } else { format!("{name}_{part_name}") };
                collect(part, &full, leaves_of, leaf, present, columns);
            }
            return;
        }
    };
    let enum_type = if let Ty::Enum(item) = ty { Some(item.names.clone()) } else { None };
    columns.push(Column { name: name.to_owned(), kind, leaf: *leaf, present, enum_type });
    *leaf += leaves_of(ty).len();
}

/// Renames any column whose name an earlier column already has, by prefixing `key_` or `value_`.
pub(crate) fn make_distinct(key: &mut [Column], value: &mut [Column]) {
    let mut taken = std::collections::HashSet::new();
    for (columns, role) in [(key, "key"), (value, "value")] {
        for column in columns {
            while !taken.insert(column.name.clone()) {
                column.name = format!("{role}_{}", column.name);
            }
        }
    }
}
