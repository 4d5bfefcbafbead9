//! The name and the type of a column of results.

use std::collections::HashSet;

use gatefold_ir::float::FloatFormat;
use gatefold_ir::{Column, ColumnKind, Type};
use gatefold_stock::DatumKind;

/// The name and the type of a column.
pub struct Heading {
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: Kind,
    /// Whether a cell may be empty.
    pub is_nullable: bool,
}

/// The type of a column's cells.
#[derive(Clone, Copy)]
pub enum Kind {
    /// True or false.
    Bool,
    /// An integer of this type.
    Int(Type),
    /// A 32-bit float.
    Single,
    /// A 64-bit float.
    Real,
    /// With this many places.
    Decimal(u32),
    /// A time, in seconds.
    Time,
    /// A time, in microseconds.
    TimeMicros,
    /// Text.
    Text,
}

impl Heading {
    /// The heading of a column of a job's key or value.
    pub fn of_column(column: &Column) -> Heading {
        let kind = match column.kind {
            ColumnKind::Bool => Kind::Bool,
            ColumnKind::Int(ty) | ColumnKind::Position(ty) => Kind::Int(ty),
            ColumnKind::Decimal(places) => Kind::Decimal(places),
            ColumnKind::TimestampMicros => Kind::TimeMicros,
            ColumnKind::Enum(_) => Kind::Text,
            ColumnKind::Timestamp => Kind::Time,
            ColumnKind::Float(FloatFormat::Single) => Kind::Single,
            ColumnKind::Float(FloatFormat::Double) => Kind::Real,
            ColumnKind::Text(_) | ColumnKind::Str | ColumnKind::Word | ColumnKind::Kmer(_) => {
                Kind::Text
            }
        };
        Heading { name: column.name.clone(), kind, is_nullable: column.present.is_some() }
    }

    /// The heading of a column that a stock job makes itself.
    pub fn of_data(name: String, kind: DatumKind) -> Heading {
        let kind = match kind {
            DatumKind::Int => Kind::Int(Type::signed(64)),
            DatumKind::Real => Kind::Real,
            DatumKind::Text => Kind::Text,
        };
        Heading { name, kind, is_nullable: !matches!(kind, Kind::Text) }
    }
}

/// The names for a format that finds columns by name. One that is empty or repeats an earlier one,
/// as when `kmeans` is given a column called `size`, gets the first free ending of `_2`, `_3` and so on.
pub fn distinct_names(headings: &[Heading]) -> Vec<String> {
    let mut taken: HashSet<String> = headings.iter().map(|it| it.name.clone()).collect();
    let mut seen = HashSet::from([""]);
    let mut names = Vec::new();
    for Heading { name, .. } in headings {
        let mut numbered = (2..).map(|number| format!("{name}_{number}"));
        names.push(match seen.insert(name) {
            true => name.clone(),
            false => numbered.find(|free| taken.insert(free.clone())).expect("numbers do not end"),
        });
    }
    names
}
