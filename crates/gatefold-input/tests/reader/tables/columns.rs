//! Column batches. Whole columns of typed formats must give what their cells would.

use std::fs;
use std::sync::Arc;

use arrow_array::*;
use arrow_ipc::writer::StreamWriter;
use gatefold_input::{Format, Options, Reader};
use gatefold_ir::{Arrangement, ColumnBatch, MapInput};
use npyz::Order;

use super::arrow::stored;
use super::npy::array;
use super::{format, read, refused, schema, shown, with_flags};
use crate::{chunks, folder_of};

fn table(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    let nullable = columns.into_iter().map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(nullable).unwrap()
}

/// An Arrow stream with one column, `x`.
fn stream(array: ArrayRef) -> Vec<u8> {
    let table = table(vec![("x", array)]);
    let mut writer = StreamWriter::try_new(Vec::new(), &table.schema()).unwrap();
    writer.write(&table).unwrap();
    writer.into_inner().unwrap()
}

/// Checks each value alone against a dictionary of it, which is always read by its cells. Returns how
/// often a field took the value.
fn agrees_with_cells(values: impl Array, types: &str) -> usize {
    let mut accepted = 0;
    for value in (0..values.len()).map(|row| values.slice(row, 1)) {
        let dictionary = DictionaryArray::new(Int8Array::from(vec![0]), value.clone());
        let files = [stream(value.clone()), stream(Arc::new(dictionary))];
        for ty in types.split(' ') {
            let read = |file| chunks(&[file], &format(&format!("x:{ty}")), Options::default());
            let (whole, by_cells) = (read(&files[0]), read(&files[1]));
            assert_eq!(whole, by_cells, "{value:?} as {ty}");
            accepted += usize::from(whole.is_ok());
        }
    }
    accepted
}

#[test]
fn integers_convert_as_their_cells_do() {
    let types = "u8 i8 u13 i13 u32 i32? u64 i64 i100 u128 Decimal2 Decimal18";
    let near = |bits: u32| [-(1i128 << bits) - 1, -(1 << bits), (1 << bits) - 1, 1 << bits];
    let edges = [0, 7, 8, 12, 13, 31, 32, 63, 64].map(near).concat();
    macro_rules! fitting {
        ($array:ty) => {
            <$array>::from_iter_values(edges.iter().filter_map(|&edge| edge.try_into().ok()))
        };
    }
    let cents = fitting!(Decimal128Array).with_precision_and_scale(38, 2).unwrap();
    let accepted = [
        agrees_with_cells(fitting!(Int8Array), types),
        agrees_with_cells(fitting!(UInt16Array), types),
        agrees_with_cells(fitting!(Int32Array), types),
        agrees_with_cells(fitting!(Int64Array), types),
        agrees_with_cells(fitting!(UInt64Array), types),
        agrees_with_cells(cents, "i64 Decimal1 Decimal2 Decimal3"),
    ];
    assert!(accepted.iter().all(|&count| count > 30), "{accepted:?}");
}

#[test]
fn floats_convert_as_their_cells_do() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut floats = vec![-0.0, 0.1 + 0.2, 1e15, 5e-324, f64::NAN, f64::INFINITY, 255.0, 256.0];
    for digits in (1..=18).cycle().take(180) {
        let units = random.i64(-10i64.pow(digits)..10i64.pow(digits));
        floats.push(format!("{units}e-{}", random.choice([0, 2, 3, 9]).unwrap()).parse().unwrap());
    }
    assert!(agrees_with_cells(Float64Array::from(floats), "u8? i64 Decimal2 Decimal9") > 150);
}

#[test]
fn times_convert_as_their_cells_do() {
    let (first, end) = (-62_167_219_200i64, 253_402_300_800);
    let seconds = [first - 1, first, -1, 0, end - 1, end];
    let ticks = |per_second: i64| {
        let ticks = seconds.map(|second| second.saturating_mul(per_second));
        let extremes = [i64::MIN + 1, i64::MAX - 1];
        [&ticks[..], &ticks.map(|tick| tick.saturating_add(1)), &extremes].concat()
    };
    let days = seconds.map(|second| second.div_euclid(86_400) as i32).to_vec();
    let accepted = [
        agrees_with_cells(TimestampSecondArray::from(ticks(1)), "Timestamp i64"),
        agrees_with_cells(TimestampMillisecondArray::from(ticks(1_000)), "Timestamp"),
        agrees_with_cells(TimestampMicrosecondArray::from(ticks(1_000_000)), "Timestamp"),
        agrees_with_cells(TimestampNanosecondArray::from(ticks(1_000_000_000)), "Timestamp"),
        agrees_with_cells(Date32Array::from(days), "Timestamp i32"),
    ];
    assert!(accepted.iter().all(|&count| count >= 4), "{accepted:?}");
}

#[test]
fn texts_convert_as_their_cells_do() {
    let texts = ["", "a", " a ", "NA", "a\0", "\0a", "e\u{301}", "twelve bytes", "thirteen more"];
    let types = "Text1 Text3? Text12 Text13 Text40?";
    assert!(agrees_with_cells(StringViewArray::from_iter_values(texts), types) > 20);
}

/// What is stored under its nulls is not zero.
fn with_gaps() -> RecordBatch {
    let numbers = |values: [i32; 5], valid: [bool; 5]| -> ArrayRef {
        Arc::new(Int32Array::new(values.to_vec().into(), Some(valid.to_vec().into())))
    };
    let texts = [Some("a"), Some("more than sixteen bytes"), None, Some("d"), Some("e")];
    table(vec![
        ("a", numbers([1, 2, 3, -9, 5], [true, true, true, false, true])),
        ("b", numbers([6, 300, 8, 9, 10], [true; 5])),
        ("c", numbers([1, 2, 3, 4, 5], [true, true, false, true, true])),
        ("t", Arc::new(StringArray::from(texts.to_vec()))),
    ])
}

#[test]
fn rows_with_nulls_are_kept_or_skipped_and_the_earliest_fault_is_reported() {
    for file in stored(&with_gaps()) {
        assert_eq!(read("a:u8? b:u32", &file, ""), "1,6|2,300|3,8|None,9|5,10");
        assert_eq!(
            read("a:u8 b:u32 t:Text24", &file, "--missing skip"),
            "1,6,a|2,300,more than sixteen bytes|5,10,e"
        );
        refused(read("a:u8 b:u8", &file, ""), "row 1 (from 0), column `b`: `300`");
        refused(read("a:u8 c:u8", &file, ""), "row 2 (from 0), column `c`: the value is missing");
    }
}

#[test]
fn an_option_of_two_columns_needs_both_or_neither() {
    let [file, ..] = stored(&with_gaps());
    let read = |fields, flags| {
        let (mut columns, leaves) = schema(fields);
        columns[1].present = columns[0].present;
        chunks(&[&file], &Format::Rows { columns, leaves }, with_flags(flags)).map(|it| it.concat())
    };
    assert_eq!(read("c:u8? a:u8", "--missing skip").unwrap(), [1, 1, 1, 1, 2, 2, 1, 5, 5]);
    assert!(read("c:u8? a:u8", "").unwrap_err().contains("only some columns of an `Option`"));
    assert_eq!(read("c:u8? t:Text24", "").unwrap()[2 * 26..3 * 26], [0; 26]);
}

#[test]
fn a_folder_gives_its_value_to_every_row_of_a_typed_file() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("year=2024/city=Newcastle upon Tyne/shop=NULL");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("part-0"), stream(Arc::new(Int8Array::from(vec![1, 2])))).unwrap();
    let fields = "year:u16 city:Text20 shop:u8? x:u8";
    let reader = Reader::new(&[root.path().to_owned()], format(fields), Options::default());
    let records = Vec::from_iter(reader.unwrap().flat_map(|chunk| chunk.records().unwrap().bytes));
    let expected = "2024,Newcastle upon Tyne,None,1|2024,Newcastle upon Tyne,None,2";
    assert_eq!(shown(&records, fields), expected);
}

/// A file's chunks, each of which must have the arrangement that it announced.
fn decoded(fields: &str, file: &[u8], options: Options) -> Vec<MapInput> {
    let folder = folder_of(&[file]);
    let reader = Reader::new(&[folder.path().to_owned()], format(fields), options).unwrap();
    Vec::from_iter(reader.map(|chunk| {
        let (announced, input) = (chunk.arrangement(), chunk.decode().unwrap());
        assert_eq!(announced == Arrangement::Columns, matches!(input, MapInput::Columns(_)));
        input
    }))
}

fn batch(input: &MapInput) -> &ColumnBatch {
    let MapInput::Columns(batch) = input else { panic!("the rows are packed") };
    batch
}

#[test]
fn a_column_that_has_its_leafs_type_is_not_copied() {
    let numbers = Vec::from_iter(0..64i32);
    let by_column = array("'<i4'", &[64, 1], Order::Fortran, &numbers);
    for file in [stream(Arc::new(Int32Array::from(numbers.clone()))), by_column] {
        for (fields, is_shared) in [("x:i32", true), ("x:u32", true), ("x:i64", false)] {
            let inputs = decoded(fields, &file, Options { chunk_bytes: 64, ..Options::default() });
            // Only parts of the file's one buffer can follow each other in memory.
            let [first, second] =
                [0, 1].map(|at| batch(&inputs[at]).columns()[0].bytes.as_ptr_range());
            assert_eq!(first.end == second.start, is_shared, "{fields}");
        }
    }
}

#[test]
fn a_matrix_of_the_jobs_own_rows_stays_packed() {
    let file = array("'<u2'", &[2, 2], Order::C, &[1u16, 2, 3, 4]);
    let is_packed = |fields, flags| {
        matches!(decoded(fields, &file, with_flags(flags))[..], [MapInput::Packed(_)])
    };
    assert!(is_packed("a:u16 b:u16", ""));
    assert_eq!(read("a:u16 b:u16", &file, ""), "1,2|3,4");
    assert!(!is_packed("a:u16 b:i16", ""));
    assert!(!is_packed("a:u16? b:u16", ""));
    assert!(!is_packed("a:u16 b:u16", "--column a=1 --column b=0"));
}

#[test]
fn a_matrix_stored_by_column_is_read_across_its_bands() {
    let rows = 600_000;
    let file = array("'<u8'", &[rows, 2], Order::Fortran, &Vec::from_iter(0..2 * rows));
    let options = Options { chunk_bytes: 100_000, origins: true, ..Options::default() };
    let mut next = 0;
    for batch in decoded("a:u64 b:u32", &file, options).iter().map(batch) {
        assert_eq!(batch.start.row, next);
        for row in 0..batch.rows() {
            let found = [0, 1].map(|leaf| batch.columns()[leaf].get(row) as u64);
            assert_eq!(found, [next, rows + next]);
            next += 1;
        }
    }
    assert_eq!(next, rows);
}

#[test]
fn columns_grow_for_many_short_rows_of_a_wide_record() {
    let rows = Vec::from_iter((0..600).map(|row| format!("t{row},{}", row % 7)));
    let (file, fields) = (format!("t,n\n{}\n", rows.join("\n")), "t:Text16000 n:u8");
    let records = chunks(&[file.as_bytes()], &format(fields), Options::default()).unwrap();
    assert_eq!(shown(&records.concat(), fields), rows.join("|"));
}
