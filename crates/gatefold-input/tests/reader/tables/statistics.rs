//! Row groups that are left out, because Parquet's statistics show that they cannot matter to a job.

use std::fs;
use std::sync::Arc;

use arrow_array::*;
use gatefold_input::{Options, Reader};
use gatefold_ir::{BinaryOp, Builder, Op, Site, Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use super::dictionaries::written;
use super::{format, read, refused, schema, shown};
use crate::chunks;

/// A file with a row group for each two rows.
fn file(columns: &[(&str, ArrayRef)], statistics: EnabledStatistics) -> Vec<u8> {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2));
    let table = RecordBatch::try_from_iter(columns.to_vec()).unwrap();
    written(&table, properties.set_statistics_enabled(statistics))
}

/// Options for a job that emits a record if its last leaf is below a number, and faults if it is 77.
fn below(fields: &str, number: i64) -> Options {
    let mut build = Builder::default();
    let last = *build.inputs(&schema(fields).1).last().unwrap();
    let fails = build.with_number(BinaryOp::Eq, last, 77);
    build.add(Op::Check(fails, Site(0)), Type::BOOL);
    let emits = build.with_number(BinaryOp::Lt, last, number);
    build.add(Op::Emit(emits, Vec::new()), Type::BOOL);
    Options { map: Some(Arc::new(build.finish(Vec::new()))), ..Options::default() }
}

fn kept(fields: &str, file: &[u8], options: Options) -> String {
    let parts = chunks(&[file], &format(fields), options);
    parts.map_or_else(|error| format!("error: {error}"), |parts| shown(&parts.concat(), fields))
}

fn kept_below(ty: &str, array: impl Array + 'static, number: i64) -> String {
    let fields = format!("x:{ty}");
    kept(
        &fields,
        &file(&[("x", Arc::new(array))], EnabledStatistics::Chunk),
        below(&fields, number),
    )
}

#[test]
fn a_group_is_read_only_if_a_row_could_emit_or_fault() {
    let numbers = || Int32Array::from(vec![10, 20, 9, 30, 70, 80, 90, 99]);
    assert_eq!(kept_below("u8", numbers(), 10), "9|30|70|80");
    assert_eq!(kept_below("Decimal2", numbers(), 1001), "1000|2000|900|3000");
    assert_eq!(
        kept_below("Timestamp", Date32Array::from(vec![1, 2, -1, -2]), 86_400),
        "-86400|-172800"
    );
    let ticks = TimestampMillisecondArray::from(vec![-1, -2000, 0, 999]);
    assert_eq!(kept_below("Timestamp", ticks, 0), "-1|-2");
    let large = UInt32Array::from(vec![u32::MAX, 1 << 31, u32::MAX, 5]);
    assert_eq!(kept_below("i64", large, 6), "4294967295|5");
    let huge = UInt64Array::from(vec![u64::MAX, 5]);
    assert_eq!(kept_below("u64", huge, 6), "18446744073709551615|5");
    // The leaf of a `None` is zero, which this job emits.
    assert_eq!(
        kept_below("u8?", Int32Array::from(vec![Some(20), None, Some(20), Some(21)]), 5),
        "20|None"
    );
}

#[test]
fn a_missing_value_or_one_out_of_range_is_still_refused() {
    let (large, lacking) = (vec![10, 20, 200, 300], vec![Some(10), Some(20), Some(30), None]);
    refused(
        kept_below("u8", Int32Array::from(large), 5),
        "row 3 (from 0), column `x`: `300` does not fit",
    );
    refused(
        kept_below("u8", Int32Array::from(lacking), 5),
        "row 3 (from 0), column `x`: the value is missing",
    );
    let spans: ArrayRef = Arc::new(DurationSecondArray::from(vec![1]));
    let file =
        file(&[("a", spans), ("x", Arc::new(Int32Array::from(vec![9])))], EnabledStatistics::Chunk);
    refused(kept("a:u8? x:u8", &file, below("a:u8? x:u8", 5)), "a duration");
}

#[test]
fn every_row_is_read_without_statistics_or_for_origins() {
    let columns: [(_, ArrayRef); 1] = [("x", Arc::new(Int32Array::from(vec![10, 20, 1])))];
    let [bare, full] =
        [EnabledStatistics::None, EnabledStatistics::Chunk].map(|it| file(&columns, it));
    assert_eq!(kept("x:u8", &full, below("x:u8", 5)), "1");
    assert_eq!(kept("x:u8", &bare, below("x:u8", 5)), "10|20|1");
    assert_eq!(kept("x:u8", &full, Options { origins: true, ..below("x:u8", 5) }), "10|20|1");
    assert_eq!(read("x:u8", &full, ""), "10|20|1");
}

#[test]
fn a_folders_value_rules_out_its_files() {
    let (root, fields) = (tempfile::tempdir().unwrap(), "x:u8 year:u16");
    for year in ["year=2023", "year=2024"] {
        let file = file(&[("x", Arc::new(Int32Array::from(vec![7])))], EnabledStatistics::None);
        fs::create_dir(root.path().join(year)).unwrap();
        fs::write(root.path().join(year).join("part-0"), file).unwrap();
    }
    let reader =
        Reader::new(&[root.path().to_owned()], format(fields), below(fields, 2024)).unwrap();
    let records = Vec::from_iter(reader.flat_map(|chunk| chunk.records().unwrap().bytes));
    assert_eq!(shown(&records, fields), "7,2023");
}
