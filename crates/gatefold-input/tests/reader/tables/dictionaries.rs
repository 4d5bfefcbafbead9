//! Parquet's dictionary codes, against the same values in encodings that the library decodes.

use std::sync::Arc;

use arrow_array::*;
use arrow_schema::{DataType, Field};
use fastrand::Rng;
use gatefold_input::Options;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};

use super::{format, read, shown};
use crate::chunks;

const ROWS: usize = 700;

pub(super) fn written(table: &RecordBatch, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let mut writer =
        ArrowWriter::try_new(Vec::new(), table.schema(), Some(properties.build())).unwrap();
    writer.write(table).unwrap();
    writer.into_inner().unwrap()
}

/// Some of so many numbers, in runs, of which about one in `rarity` is null.
fn drawn(random: &mut Rng, distinct: i32, rarity: usize) -> Vec<Option<i32>> {
    let mut run = || {
        let number =
            (random.usize(..rarity) > 0).then(|| random.i32(..distinct).rem_euclid(distinct));
        vec![number; if random.u8(..) < 16 { 30 } else { 1 }]
    };
    std::iter::repeat_with(&mut run).flatten().take(ROWS).collect()
}

/// The numbers as arrays of many types, each with the fields that read it.
fn arrays(numbers: &[Option<i32>]) -> Vec<(ArrayRef, &'static [&'static str])> {
    fn mapped<T, A: FromIterator<Option<T>>>(
        numbers: &[Option<i32>],
        each: impl Fn(i32) -> T,
    ) -> A {
        numbers.iter().map(|number| number.map(&each)).collect()
    }
    let small: Int16Array = mapped(numbers, |it| it as i16 - 3);
    let unsigned: UInt32Array = mapped(numbers, |it| u32::MAX - it as u32);
    let days: Date32Array = mapped(numbers, |it| it);
    let ticks: TimestampMillisecondArray = mapped(numbers, |it| 777 * i64::from(it - 9));
    let floats: Float64Array =
        mapped(numbers, |it| if it == 1 { f64::NAN } else { f64::from(it) / 4.0 });
    let texts: StringArray =
        mapped(numbers, |it| format!("{}{it}", "e\u{301}".repeat(it as usize % 12)));
    let decimals = |digits| {
        let units: Decimal128Array = mapped(numbers, |it| i128::from(it - 2));
        units.with_precision_and_scale(digits, 2).unwrap()
    };
    let member = Arc::new(Field::new("y", DataType::Int16, true));
    let around = Some(Vec::from_iter((0..ROWS).map(|row| row % 7 > 0)).into());
    let nested = StructArray::new(vec![member].into(), vec![Arc::new(small.clone())], around);
    vec![
        (Arc::new(small), &["x:i16", "x:i8?", "x:Text4 X:Decimal1"]),
        (Arc::new(unsigned), &["x:u32?", "x:i128", "x:i32"]),
        (Arc::new(days), &["x:Timestamp?", "x:Text10"]),
        (Arc::new(ticks), &["x:Timestamp"]),
        (Arc::new(floats), &["x:Decimal2?", "x:Decimal2", "x:Decimal1?"]),
        (Arc::new(texts), &["x:Text40?", "x:Text7", "x:u16?"]),
        (Arc::new(decimals(9)), &["x:Decimal2?"]),
        (Arc::new(decimals(18)), &["x:Decimal2", "x:Decimal1"]),
        (Arc::new(decimals(30)), &["x:Decimal3?"]),
        (Arc::new(nested), &["x.y:i32?"]),
    ]
}

#[test]
fn codes_give_the_records_and_the_errors_of_plain_values() {
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0; 2]);
    for (distinct, rarity) in
        [(1, 2), (3, usize::MAX), (40, 10), (300, usize::MAX), (300, 3), (5, 1)]
    {
        for (array, all_fields) in arrays(&drawn(&mut random, distinct, rarity)) {
            let table = RecordBatch::try_from_iter([("x", array)]).unwrap();
            let plain = written(&table, WriterProperties::builder().set_dictionary_enabled(false));
            let versions = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];
            let properties = WriterProperties::builder()
                .set_writer_version(random.choice(versions).unwrap())
                .set_compression(Compression::SNAPPY)
                .set_max_row_group_row_count(Some(random.usize(200..900)))
                .set_write_batch_size(50)
                .set_data_page_row_count_limit(random.usize(50..400))
                // The smaller limit makes some columns go on in plain pages.
                .set_dictionary_page_size_limit(random.choice([500, 1 << 20, 1 << 20]).unwrap());
            let coded = written(&table, properties);
            for fields in all_fields {
                let mut options = super::with_flags(random.choice(["", "--missing skip"]).unwrap());
                options.chunk_bytes = random.usize(100..8000);
                let [found, expected] = [&coded, &plain].map(|file| {
                    chunks(&[file], &format(fields), options.clone()).map(|parts| parts.concat())
                });
                assert_eq!(found, expected, "{fields} of {}", table.schema());
                outcomes[usize::from(found.is_ok())] += 1;
            }
        }
    }
    assert!(outcomes[0] > 10 && outcomes[1] > 60, "{outcomes:?}");
}

#[test]
fn a_dictionarys_unused_value_need_not_suit_the_field() {
    let values = Arc::new(StringArray::from(vec!["a", "too long", "b"]));
    let array = DictionaryArray::new(Int8Array::from(vec![0, 2, 2, 0, 2]), values);
    let table = RecordBatch::try_from_iter([("x", Arc::new(array) as ArrayRef)]).unwrap();
    for file in super::arrow::stored(&table) {
        assert_eq!(read("x:Text1", file, ""), "a|b|b|a|b");
    }
}

#[test]
fn damaged_codes_are_an_error_or_unseen_but_never_a_panic() {
    let numbers = Int32Array::from(drawn(&mut Rng::with_seed(2), 5, 4)[..100].to_vec());
    let table = RecordBatch::try_from_iter([("x", Arc::new(numbers) as ArrayRef)]).unwrap();
    let (whole, mut causes) = (written(&table, WriterProperties::builder()), String::new());
    for (at, change) in (4..130).flat_map(|at| [(at, 7), (at, 0x40), (at, 0xff)]) {
        let mut file = whole.clone();
        file[at] ^= change;
        causes.extend(chunks(&[&file], &format("x:i32?"), Options::default()).err());
    }
    assert!(causes.contains("outside its dictionary") && causes.contains("codes are malformed"));
}

/// Each file has 1,000 rows, in its writer's default encodings, whose values follow from their numbers.
#[test]
fn the_files_of_common_writers_have_their_values() {
    let fields = "code:Text20? price:Decimal2? day:Timestamp count:u8";
    let row = |at: usize| {
        let code = ["A", "BB", "a rather long text", "None"][at * at % 11 % 4];
        let price = if at % 13 < 2 { "None".to_owned() } else { (at % 37 * 101).to_string() };
        format!("{code},{price},{},{}", at / 100 * 86_400, at * 7 % 50)
    };
    let expected = Vec::from_iter((0..1000).map(row)).join("|");
    let files: [&[u8]; 3] = [
        include_bytes!("writers/duckdb.parquet"),
        include_bytes!("writers/polars.parquet"),
        include_bytes!("writers/pyarrow.parquet"),
    ];
    for (file, chunk_bytes) in files.into_iter().flat_map(|file| [(file, 1000), (file, 1 << 20)]) {
        let parts = chunks(&[file], &format(fields), Options { chunk_bytes, ..Options::default() });
        assert_eq!(shown(&parts.unwrap().concat(), fields), expected);
    }
}
