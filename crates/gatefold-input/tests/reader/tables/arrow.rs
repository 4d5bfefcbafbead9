//! Arrow's types, in its own files and streams and in Parquet.

use std::sync::Arc;

use arrow_array::types::{Float32Type, Int8Type, Int32Type};
use arrow_array::*;
use arrow_buffer::i256;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{DataType, Field};
use gatefold_input::{Format, Lookup, Options, Selection, table_rows};
use gatefold_ir::Type;
use parquet::arrow::ArrowWriter;

use super::{format, read, refused, schema, stock};
use crate::files::gzip;
use crate::{at_every_size, chunks, folder_of};

fn column(array: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable([("x", Arc::new(array) as ArrayRef, true)]).unwrap()
}

/// A stream, a compressed file and Parquet, with the first row in a batch of its own.
pub(super) fn stored(table: &RecordBatch) -> [Vec<u8>; 3] {
    let options = IpcWriteOptions::default().try_with_compression(Some(CompressionType::ZSTD));
    let schema = table.schema();
    let mut stream = StreamWriter::try_new(Vec::new(), &schema).unwrap();
    let mut file = FileWriter::try_new_with_options(Vec::new(), &schema, options.unwrap()).unwrap();
    let mut parquet = ArrowWriter::try_new(Vec::new(), schema, None).unwrap();
    for batch in [table.slice(0, 1), table.slice(1, table.num_rows() - 1)] {
        stream.write(&batch).unwrap();
        file.write(&batch).unwrap();
        parquet.write(&batch).and_then(|()| parquet.flush()).unwrap();
    }
    [stream.into_inner().unwrap(), file.into_inner().unwrap(), parquet.into_inner().unwrap()]
}

/// What all the formats give.
#[track_caller]
fn agreed(table: &RecordBatch, read: impl Fn(&[u8]) -> String) -> String {
    let [stream, file, parquet] = stored(table).map(|bytes| read(&bytes));
    assert_eq!([&stream, &file], [&parquet; 2]);
    parquet
}

#[track_caller]
fn values(ty: &str, array: impl Array + 'static) -> String {
    agreed(&column(array), |file| read(&format!("x:{ty}"), file, ""))
}

#[test]
fn numbers_are_exact() {
    assert_eq!(values("i8?", Int8Array::from(vec![Some(-128), None, Some(7)])), "-128|None|7");
    assert_eq!(values("u64", UInt32Array::from(vec![u32::MAX])), "4294967295");
    assert_eq!(values("u64", UInt64Array::from(vec![u64::MAX])), "18446744073709551615");
    assert_eq!(values("bool", BooleanArray::from(vec![true, false, true])), "1|0|1");
    assert_eq!(values("Decimal1", Float16Array::from(vec![half::f16::from_f32(0.1)])), "1");
    assert_eq!(values("u32", Float32Array::from(vec![123_456_792.0])), "123456792");
    assert_eq!(values("u8?", NullArray::new(2)), "None|None");
    let padded = Decimal128Array::from(vec![-125 * 10i128.pow(35)]);
    assert_eq!(values("Decimal2", padded.with_precision_and_scale(38, 37).unwrap()), "-125");
    let wide = |digits: &str, places| {
        let digits = vec![i256::from_string(digits).unwrap()];
        Decimal256Array::from(digits).with_precision_and_scale(76, places).unwrap()
    };
    assert_eq!(values("u128", wide(&u128::MAX.to_string(), 0)), u128::MAX.to_string());
    assert_eq!(values("Decimal2", wide(&format!("-2575{:038}", 0), 40)), "-2575");
    assert_eq!(values("Text8", wide("-5", 3)), "-0.005");
    assert_eq!(values("Text48", wide("-5", 40)), format!("-0.{:040}", 5));
    refused(values("Decimal2", wide(&format!("2575{:038}", 1), 40)), "a `Decimal` holds 18 digits");
}

#[test]
fn text_is_the_same_however_it_is_stored() {
    let texts = vec![Some("NA"), None, Some(""), Some("longer than a view")];
    let expected = "NA|None||longer than a view";
    assert_eq!(values("Text20?", StringArray::from(texts.clone())), expected);
    assert_eq!(values("Text20?", LargeStringArray::from(texts.clone())), expected);
    assert_eq!(values("Text20?", StringViewArray::from(texts.clone())), expected);
    assert_eq!(values("Text20?", DictionaryArray::<Int8Type>::from_iter(texts)), expected);
}

#[test]
fn times_keep_their_meaning() {
    let zoned = || TimestampMicrosecondArray::from(vec![-1, 1_250_000]).with_timezone("+02:00");
    assert_eq!(values("Timestamp", zoned()), "-1|1");
    assert_eq!(values("Text32", zoned()), "1969-12-31T23:59:59.999999Z|1970-01-01T00:00:01.25Z");
    assert_eq!(values("Timestamp", TimestampSecondArray::from(vec![2024])), "2024");
    assert_eq!(values("Text10", Date32Array::from(vec![1, -1])), "1970-01-02|1969-12-31");
    assert_eq!(values("Timestamp", Date64Array::from(vec![86_400_000])), "86400");
    let clock = Time32MillisecondArray::from(vec![36_000_000, 52_200_250, 0]);
    assert_eq!(values("Text12", clock), "10:00:00|14:30:00.25|00:00:00");
    refused(values("i64", DurationMillisecondArray::from(vec![5])), "the value is a duration");
}

/// No writer in Rust has these types, so Polars 2.2 wrote the two files from one frame.
#[test]
fn polars_wide_integers_are_read_and_spoil_no_other_column() {
    for file in [&include_bytes!("polars/wide.arrow")[..], include_bytes!("polars/wide.parquet")] {
        assert_eq!(read("n:u8", file, ""), "1|2|3");
        assert_eq!(read("last:u8", file, ""), "7|8|9");
        assert_eq!(read("signed:i128?", file, ""), format!("{}|258|None", i128::MIN));
        assert_eq!(read("unsigned:u128?", file, ""), format!("{}|258|None", u128::MAX));
        assert_eq!(read("inner.wide:i8", file, ""), "-1|2|3");
        refused(read("list:i128", file, ""), "the value is a list");
        refused(read("wait:i64", file, ""), "the value is a duration");
    }
}

#[test]
fn a_structs_members_are_null_where_it_is() {
    let members: Vec<ArrayRef> =
        vec![Arc::new(StringArray::from(vec!["a"; 3])), Arc::new(Int8Array::from(vec![1, 2, 3]))];
    let fields =
        vec![Field::new("t", DataType::Utf8, false), Field::new("n", DataType::Int8, false)];
    let structs = StructArray::new(fields.into(), members, Some(vec![true, false, true].into()));
    assert_eq!(agreed(&column(structs), |file| read("x_n:u8?", file, "")), "1|None|3");
}

fn lists(rows: &[Option<&[i32]>]) -> ListArray {
    let rows = rows.iter().map(|row| row.map(|row| row.iter().copied().map(Some)));
    ListArray::from_iter_primitive::<Int32Type, _, _>(rows)
}

#[test]
fn a_list_fills_an_array() {
    let fields = |rows, fields| agreed(&column(lists(rows)), |file| read(fields, file, ""));
    let even = [None, Some(&[1, 2][..]), Some(&[3, 4])];
    assert_eq!(fields(&even, "x_0:u8? x_1:u8?"), "None,None|1,2|3,4");
    let [file, ..] = stored(&column(lists(&even)));
    let (folder, (columns, leaves)) = (folder_of(&[&file]), schema("x_0:u8?"));
    let lookup = Lookup {
        names: &["table"],
        columns: &columns,
        leaves: &leaves,
        is_map: false,
        max_rows: 9,
        record: &[],
    };
    let short = table_rows(folder.path(), lookup, &mut Default::default(), &Options::default())
        .unwrap_err();
    refused(format!("error: {short}"), "the list `x` has 2 items, but the job reads 1");
    refused(
        fields(&[Some(&[1, 2]), Some(&[3, 4]), Some(&[])], "x_0:u8 x_1:u8"),
        "row 2 (from 0), column `x.0`: the list has length 0, but the column's first has length 2",
    );
    let array = |count, file: &[u8]| {
        let options = Options { columns: vec!["X".to_owned()], ..Options::default() };
        let format = Format::Numbers(vec![Type::unsigned(8); count]);
        at_every_size(&options, |options| {
            format!("{:?}", chunks(&[file], &format, options).map(|parts| parts.concat()))
        })
    };
    let table = column(lists(&even[1..]));
    assert_eq!(agreed(&table, |file| array(2, file)), "Ok([1, 2, 3, 4])");
    assert!(
        agreed(&table, |file| array(3, file)).contains("takes 3 columns, but `--columns` names 2")
    );
}

#[test]
fn a_list_gives_a_stock_job_its_columns() {
    let rows = [[0.1, 2.0], [3.0, 4.5], [5.0, 6.0]].map(|row| Some(row.map(Some)));
    let vectors = FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(rows, 2);
    let weights = Float32Array::from(vec![7.5, 8.5, 9.5]);
    let table = [("v", Arc::new(vectors) as ArrayRef), ("w", Arc::new(weights))];
    let table = RecordBatch::try_from_iter(table).unwrap();
    let named = |names: &[&str]| Selection {
        names: names.iter().map(|&name| name.to_owned()).collect(),
        ..Selection::default()
    };
    let rows = |names| agreed(&table, |file| stock::read(&[file], &named(names), ""));
    assert!(rows(&["w", "v"]).contains("[7.5, 0.1, 2.0] [8.5, 3.0, 4.5] [9.5, 5.0, 6.0]"));
    assert!(rows(&[]).contains("[0.1, 2.0, 7.5] [3.0, 4.5, 8.5] [5.0, 6.0, 9.5]"));
    let [short, ..] = stored(&column(lists(&[Some(&[1, 2])])));
    let [long, ..] = stored(&column(lists(&[Some(&[1, 2, 3])])));
    refused(stock::read(&[&short, &long], &named(&["x"]), ""), "has 3 items, but 2 in the first");
}

#[test]
fn a_stream_or_a_file_must_be_whole() {
    let [stream, file, _] = stored(&column(Int8Array::from(vec![1, 2])));
    assert_eq!(read("x:u8", gzip(&file), ""), "1|2");
    refused(read("x:u8", &stream[..stream.len() - 8], ""), "lacks the mark that ends it");
    refused(read("x:u8", stream.repeat(2), ""), "more follows the stream");
    refused(read("x:u8", &file[..file.len() - 1], ""), "cannot be read as Arrow");
}

#[test]
fn damage_is_an_error_or_unseen_but_never_a_panic() {
    let texts = DictionaryArray::<Int8Type>::from_iter(["a", "b"]);
    let table = [("t", Arc::new(texts) as ArrayRef), ("v", Arc::new(lists(&[Some(&[1][..]); 2])))];
    let [whole, ..] = stored(&RecordBatch::try_from_iter(table).unwrap());
    let is_refused = |at: &usize| {
        let mut file = whole.clone();
        file[*at] ^= 0x82;
        chunks(&[&file], &format("t:Text2 v_0:u8"), Options::default()).is_err()
    };
    assert!((4..whole.len()).filter(is_refused).count() > whole.len() / 4);
}

#[test]
fn a_batch_has_a_limit() {
    let [_, mut file, _] = stored(&column(Int64Array::from(vec![0; 1001])));
    let claim = memchr::memmem::find(&file, &8000u64.to_le_bytes()).unwrap();
    file[claim + 5] = 1;
    refused(read("x:u8", file, ""), "a batch is larger than 4 GiB");
}
