//! Tables of every format. A job's fields are written as in `name:Text4 price:Decimal2 size:u8?`,
//! and its records come back as in `ab,150,None|c,200,7`.

mod added;
mod arrow;
mod by_column;
mod columns;
mod delimited;
mod dictionaries;
mod foreign;
mod headers;
mod json;
mod logs;
mod npy;
mod numbers;
mod parquet;
mod partitions;
mod quotes;
mod raw;
mod rows;
mod sequences;
mod statistics;
mod stock;
mod times;
mod totals;
mod workbooks;

use gatefold_input::{Format, Options, TableOptions};
use gatefold_ir::float::FloatFormat;
use gatefold_ir::{Column, ColumnKind, Layout, Type, text_leaves};
use gatefold_tools::flags::{Flags, Kind};

use crate::{at_every_size, chunks};

fn schema(fields: &str) -> (Vec<Column>, Vec<Type>) {
    let (mut columns, mut leaves) = (Vec::new(), Vec::new());
    for field in fields.split(' ') {
        let (name, ty) = field.split_once(':').unwrap();
        let present = ty.ends_with('?').then_some(leaves.len());
        leaves.extend(present.map(|_| Type::BOOL));
        let size: u32 =
            ty.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(0);
        let int = |ty| (ColumnKind::Int(ty), vec![ty]);
        let (kind, own) = match ty.trim_end_matches(|letter: char| !letter.is_alphabetic()) {
            "u" => int(Type::unsigned(size)),
            "i" => int(Type::signed(size)),
            "f" => (ColumnKind::Float(FloatFormat::Double), vec![FloatFormat::Double.leaf()]),
            "bool" => (ColumnKind::Bool, vec![Type::BOOL]),
            "Text" => (ColumnKind::Text(size as usize), text_leaves(size as usize)),
            "Kmer" => (ColumnKind::Kmer(size), vec![Type::unsigned(2 * size)]),
            "Decimal" => (ColumnKind::Decimal(size), vec![Type::signed(64)]),
            "Timestamp" => (ColumnKind::Timestamp, vec![Type::signed(64)]),
            "TimestampMicros" => (ColumnKind::TimestampMicros, vec![Type::signed(64)]),
            other => panic!("{other} is no type"),
        };
        columns.push(Column { present, ..Column::new(name.to_owned(), kind, leaves.len()) });
        leaves.extend(own);
    }
    (columns, leaves)
}

fn format(fields: &str) -> Format {
    let (columns, leaves) = schema(fields);
    Format::Rows { columns, leaves }
}

fn with_flags(flags: &str) -> Options {
    let (mut tables, mut words) = (TableOptions::default(), flags.split_whitespace());
    while let Some(word) = words.next() {
        let (name, attached) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
        let flag = TableOptions::specs().into_iter().find(|flag| flag.name == name).unwrap();
        let value = match flag.kind {
            Kind::Switch => "",
            _ => attached.or_else(|| words.next()).unwrap(),
        };
        tables.set(name, value.as_ref()).unwrap().unwrap();
    }
    Options { tables, ..Options::default() }
}

fn shown(records: &[u8], fields: &str) -> String {
    let (columns, leaves) = schema(fields);
    let layout = Layout::packed(&leaves);
    let cell = |column: &Column, row: &[u8]| match (column.kind, &layout.fields[column.leaf]) {
        (_, field) if column.present.is_some_and(|leaf| layout.fields[leaf].read(row) == 0) => {
            assert_eq!(field.read(row), 0);
            "None".to_owned()
        }
        (ColumnKind::Text(bytes), field) => {
            str::from_utf8(&row[field.offset..][..bytes]).unwrap().trim_end_matches('\0').to_owned()
        }
        (_, field) => field.ty.number(field.read(row)).to_string(),
    };
    let row = |row| columns.iter().map(|column| cell(column, row)).collect::<Vec<_>>().join(",");
    records.chunks(layout.bytes).map(row).collect::<Vec<_>>().join("|")
}

/// A file's records, or the error after `error: `; the same at every size of chunk.
fn read(fields: &str, file: impl AsRef<[u8]>, flags: &str) -> String {
    at_every_size(&with_flags(flags), |options| {
        match chunks(&[file.as_ref()], &format(fields), options) {
            Ok(parts) => shown(&parts.concat(), fields),
            Err(error) => format!("error: {error}"),
        }
    })
}

/// Reads these cells as a column of this type.
fn column(ty: &str, cells: &[&str], flags: &str) -> String {
    let rows: String = cells.iter().map(|cell| format!("{cell}\t.\n")).collect();
    read(&format!("x:{ty}"), format!("x\ty\n{rows}"), flags)
}

#[track_caller]
fn refused(found: String, cause: &str) {
    assert!(found.starts_with("error: ") && found.contains(cause), "`{cause}` is not in: {found}");
}
