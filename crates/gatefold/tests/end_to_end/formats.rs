//! The formats of results: what picks one, the types that it keeps, and that it reads back the same.

use std::fs::{self, File};

use arrow_ipc::reader::FileReader;
use arrow_schema::Schema;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::sealed::{EXEC, OPEN};
use crate::{Folder, prose};

const TYPED: [&str; 4] = ["jsonl", "parquet", "arrow", "json"];

/// A job that gives back each distinct row of these fields, and so reads its own results too.
fn echo(fields: &str, table: &str) -> Folder {
    let job = format!(
        "#[derive(Clone, Copy)]
        struct Row {{ {fields} }}
        fn map(row: Row, out: &mut Emit<Row, bool>) {{ out.emit(row, true); }}
        fn reduce(a: bool, b: bool) -> bool {{ a | b }}"
    );
    Folder::with(&[("job.rs", &job), ("in.jsonl", table)])
}

impl Folder {
    /// Checks that the results of an [`echo`] are the same after going through each of these formats.
    #[track_caller]
    fn reads_back(&self, endings: &[&str]) {
        let run = |rest: String| self.gatefold(&format!("run job.rs --interpret {rest}")).ok();
        let expected = run("in.jsonl --format jsonl".to_owned());
        assert_eq!(expected.lines().count(), self.read("in.jsonl").lines().count());
        for ending in endings {
            run(format!("in.jsonl -o out.{ending}"));
            assert_eq!(run(format!("out.{ending} --format jsonl")), expected, "{ending}");
        }
    }

    /// The columns of a Parquet or an Arrow file, as `name: type`, with `?` after a nullable one.
    fn columns(&self, name: &str) -> Vec<String> {
        let file = File::open(self.path(name)).unwrap();
        let schema: Schema = match name.ends_with("parquet") {
            true => (**ParquetRecordBatchReaderBuilder::try_new(file).unwrap().schema()).clone(),
            false => (*FileReader::try_new(file, None).unwrap().schema()).clone(),
        };
        let mark = |is_nullable| if is_nullable { "?" } else { "" };
        let fields = schema.fields().iter();
        fields
            .map(|it| format!("{}: {}{}", it.name(), it.data_type(), mark(it.is_nullable())))
            .collect()
    }

    fn begins(&self, name: &str, start: &[u8]) -> bool {
        fs::read(self.path(name)).unwrap().starts_with(start)
    }

    /// The dictionary in the header of a `.npy` file.
    fn npy_header(&self, name: &str) -> String {
        let bytes = fs::read(self.path(name)).unwrap();
        let end = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
        assert_eq!(end % 64, 0);
        String::from_utf8(bytes[10..end].to_vec()).unwrap().trim_end().to_owned()
    }
}

#[test]
fn the_ending_picks_the_format_unless_the_flag_does() {
    let folder = Folder::with_device(&[("text", "a")]);
    folder.seal("wordcount text --on cpu");
    folder.gatefold(&format!("{EXEC} --interpret")).ok();
    let starts: [(&str, &[u8]); 14] = [
        ("a.txt", b"word\tcount\n"),
        ("csv", b"word\tcount\n"),
        ("a.tsv.CSV", b"word,count\n"),
        ("a.json", b"[\n"),
        ("a.jsonl", b"{\"word\": \"a\", \"count\": 1}\n"),
        ("a.NDJSON", b"{"),
        ("a.parquet", b"PAR1"),
        ("a.arrow", b"ARROW1"),
        ("a.feather", b"ARROW1"),
        ("a.npy", b"\x93NUMPY"),
        ("a.csv.gz", b"\x1f\x8b"),
        ("a.zst", b"\x28\xb5\x2f\xfd"),
        ("a.bz2", b"BZh"),
        ("a.xz", b"\xfd7zXZ"),
    ];
    for (name, start) in starts {
        for line in ["run wordcount text --interpret", OPEN] {
            folder.remove(name);
            folder.gatefold(&format!("{line} -o {name}")).ok();
            assert!(folder.begins(name, start), "{line} -o {name}");
        }
    }
    let unzipped = flate2::read::GzDecoder::new(File::open(folder.path("a.csv.gz")).unwrap());
    assert_eq!(std::io::read_to_string(unzipped).unwrap(), "word,count\na,1\n");
    folder.gatefold(&format!("{OPEN} -o a.parquet --format csv")).ok();
    assert!(folder.begins("a.parquet", b"word,count\n"));
    assert_eq!(folder.gatefold(&format!("{OPEN} -o -")).ok(), "word\tcount\na\t1\n");
}

const NUMBERS: &str = "a: i8, b: u16, c: i32, d: u64, e: i128, f: u128, g: Decimal<2>, \
    h: Option<Timestamp>, i: Option<bool>, j: Option<i64>";

fn extremes() -> String {
    format!(
        "{{\"a\": -128, \"b\": 0, \"c\": {}, \"d\": 0, \"e\": {}, \"f\": 0, \
         \"g\": -92233720368547758.08, \"h\": \"0000-01-01T00:00:00Z\", \"i\": false, \"j\": {}}}\n\
         {{\"a\": 127, \"b\": 65535, \"c\": 0, \"d\": {}, \"e\": {}, \"f\": {}, \
         \"g\": 92233720368547758.07, \"h\": \"9999-12-31T23:59:59Z\", \"i\": true, \"j\": 0}}\n\
         {{\"a\": 0, \"b\": 1, \"c\": 1, \"d\": 1, \"e\": 1, \"f\": 1, \
         \"g\": 1.000, \"h\": null, \"i\": null, \"j\": null}}\n",
        i32::MIN,
        i128::MIN,
        i64::MIN,
        u64::MAX,
        i128::MAX,
        u128::MAX,
    )
}

#[test]
fn parquet_and_arrow_keep_every_type_even_without_rows() {
    let folder = echo(NUMBERS, &extremes());
    let expected = [
        "a: Int8",
        "b: UInt16",
        "c: Int32",
        "d: UInt64",
        "e: Decimal256(39, 0)",
        "f: Decimal256(39, 0)",
        "g: Decimal128(19, 2)",
        "h: Timestamp(µs, \"UTC\")?",
        "i: Boolean?",
        "j: Int64?",
        "value: Boolean",
    ];
    for (name, top) in [("out.parquet", 9), ("out.arrow", 9), ("out.parquet", 0), ("out.arrow", 0)]
    {
        folder.gatefold(&format!("run job.rs in.jsonl --interpret --top {top} -o {name}")).ok();
        assert_eq!(folder.columns(name), expected);
    }
}

#[test]
fn numbers_and_times_read_back_the_same() {
    let folder = echo(NUMBERS, &extremes());
    folder.reads_back(&TYPED);
    folder.reads_back(&["tsv", "csv", "csv.gz", "jsonl.zst", "tsv.bz2", "json.xz"]);
}

#[test]
fn awkward_text_reads_back_the_same() {
    let texts = [
        "NA", "null", " a ", "a\tb", "a\r\nb", "\"", "\"a\" b", "a\\tb", "a\\", "a,b;c", "#a",
        "007", "1e5", "é😀", "it's", "Total", "text",
    ];
    let row = |(n, text)| serde_json::json!({ "text": text, "n": n }).to_string() + "\n";
    let table =
        |last| String::from_iter(texts.map(Some).into_iter().chain([last]).enumerate().map(row));
    let fields = "n: u8, text: Option<Text<16>>";
    for (last, more) in [(None, &["tsv", "csv"][..]), (Some(""), &["npy", "tsv", "csv"])] {
        echo(fields, &table(last)).reads_back(&[&TYPED, more].concat());
    }
}

#[test]
fn npy_holds_a_value_exactly_or_names_a_format_that_does() {
    let fields = "a: i8, b: Option<u32>, c: Decimal<3>, d: Option<Timestamp>, e: u128, é: Text<8>";
    let table = "{\"a\": -1, \"b\": null, \"c\": -999999999999.999, \"d\": null, \
        \"e\": 18446744073709551615, \"é\": \"żółw\"}\n\
        {\"a\": 1, \"b\": 4294967295, \"c\": 0.001, \"d\": \"1969-12-31T23:59:59Z\", \"e\": 0, \"é\": \"a\"}\n";
    let folder = echo(fields, table);
    folder.reads_back(&["npy"]);
    let expected = "{'descr': [('a', '|i1'), ('b', '<f8'), ('c', '<f8'), ('d', '<M8[s]'), ('e', '<u8'), \
        ('\\U000000e9', '<U4'), ('value', '|b1')], 'fortran_order': False, 'shape': (2,), }";
    assert_eq!(folder.npy_header("out.npy"), expected);
    for (ty, first, second) in [
        ("Option<u64>", "9007199254740993", "null"),
        ("Option<bool>", "true", "null"),
        ("Option<Text<1>>", "\"a\"", "null"),
        ("Decimal<2>", "10000000000000.01", "0"),
        ("u128", "18446744073709551616", "0"),
        ("i128", "9223372036854775808", "-1"),
    ] {
        let folder =
            echo(&format!("x: {ty}"), &format!("{{\"x\": {first}}}\n{{\"x\": {second}}}\n"));
        let ran = folder.gatefold("run job.rs in.jsonl --interpret --format npy");
        ran.fails(1, &["column `x`", "--format parquet"]);
    }
}

#[test]
fn stock_jobs_have_types_and_distinct_names() {
    let table = "size,size_2\n1,2\n,1\n3,4.5\n";
    let folder =
        Folder::with(&[("in.csv", table), ("a.csv", "1,2\n3,4.5\n0,0\n"), ("b.csv", "1,0\n0,1\n")]);
    let run = "run kmeans in.csv -k 1 --columns size,size_2 --missing skip --interpret";
    folder.gatefold(&format!("{run} -o out.arrow --labels labels.jsonl")).ok();
    let expected = ["cluster: Int64?", "size: Int64?", "size_3: Float64?", "size_2: Float64?"];
    assert_eq!(folder.columns("out.arrow"), expected);
    assert_eq!(
        folder.read("labels.jsonl"),
        "{\"cluster\": 0}\n{\"cluster\": null}\n{\"cluster\": 0}\n"
    );
    folder.gatefold(&format!("{run} -o out.json")).ok();
    assert_eq!(folder.json("out.json")[0].as_object().unwrap().len(), 4);

    folder.gatefold("run matmul a.csv b.csv --interpret -o product.npy").ok();
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }";
    assert_eq!(folder.npy_header("product.npy"), header);
    folder.prints("matmul product.npy b.csv --interpret", "1\t2\n3\t4.5\n0\t0\n");
}

#[test]
fn a_binary_file_does_not_depend_on_threads_or_memory() {
    let folder = Folder::with(&[("text", &prose(3, 60_000))]);
    let written = |flags: &str| {
        folder.gatefold(&format!("run wordcount text --interpret -o out.arrow {flags}")).ok();
        fs::read(folder.path("out.arrow")).unwrap()
    };
    assert!(written("--threads 1") == written("--threads 3 --memory 16K"));
}

#[test]
fn a_row_group_that_cannot_matter_is_skipped_unless_the_run_is_sealed() {
    let job = "const FROM: u16 = 0;
        struct Row { key: u16 }
        fn map(row: Row, out: &mut Emit<u16, u32>) { if row.key >= FROM { out.emit(row.key, 1); } }
        fn reduce(a: u32, b: u32) -> u32 { a + b }";
    let folder = Folder::with_device(&[("job.rs", job), ("in.csv", "key\n2023\n2024\n")]);
    folder.gatefold("run job.rs in.csv --interpret -o in.parquet").ok();
    for (from, rows, records) in [(2024, "2024\t1\n", 2), (2025, "", 0)] {
        let arguments = format!("job.rs in.parquet --interpret -D FROM={from}");
        assert_eq!(folder.prints(&arguments, &format!("key\tvalue\n{rows}"))["records"], records);
    }
    folder.seal("job.rs in.parquet -D FROM=2025 --on cpu");
    folder.gatefold(&format!("{EXEC} --interpret")).ok();
    folder.gatefold(&format!("{OPEN} --stats stats.json")).ok();
    assert_eq!(folder.json("stats.json")["records"], 2);
}
