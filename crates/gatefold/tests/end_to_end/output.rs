//! How results print: `finish`, decimals and times, and users' text, which stays text.

use crate::support::{Folder, difference};

const LEDGER: &str = include_str!("jobs/ledger.rs");

/// A job that prints each distinct `text` as this key.
fn distinct(key_type: &str, key: &str, table: &str) -> Folder {
    let job = format!(
        "struct Row {{ text: Text<16> }}
        fn map(row: Row, out: &mut Emit<{key_type}, i8>) {{ out.emit({key}, -1); }}
        fn reduce(a: i8, b: i8) -> i8 {{ a + b }}"
    );
    Folder::with(&[("job.rs", &job), ("in.csv", table)])
}

#[test]
fn tabs_line_ends_and_formulas_stay_text() {
    let table = "text\n\"a\tb\"\n\"c\r\n\\t\"\n=1+1\n''=1+1\n-2\n\"\t@x\"\n＋1\nit's\n";
    let folder = distinct("Text<16>", "row.text", table);
    let tsv = "key\tvalue\n\"\t@x\"\t-1\n'=1+1\t-1\n-2\t-1\n=1+1\t-1\n\
        \"a\tb\"\t-1\n\"c\r\n\\t\"\t-1\nit's\t-1\n＋1\t-1\n";
    folder.prints("job.rs in.csv --interpret", tsv);
    let csv = "key,value\n'\t@x,-1\n''=1+1,-1\n'-2,-1\n'=1+1,-1\n\
        a\tb,-1\n\"c\r\n\\t\",-1\nit's,-1\n'＋1,-1\n";
    folder.prints("job.rs in.csv --interpret --format csv", csv);
}

#[test]
fn tsv_and_csv_read_back_as_the_texts_that_were_written() {
    let pieces =
        ["a", "NA", "é", "x1", " ", ",", ";", "\t", "\n", "\r", "\"", "'", "\\", "=", "#", "key"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut text =
        || -> String { (0..random.usize(..5)).map(|_| random.choice(pieces).unwrap()).collect() };
    let texts = (0..1500).map(|_| text());
    let (both, others): (Vec<_>, Vec<_>) =
        texts.partition(|text| text.contains('\t') && text.contains(['\n', '\r']));
    let job = "struct Row { key: Option<Text<16>>, value: u8 }
        fn map(row: Row, out: &mut Emit<Option<Text<16>>, u8>) { out.emit(row.key, row.value); }
        fn reduce(a: u8, b: u8) -> u8 { a.max(b) }";
    let folder = Folder::with(&[("job.rs", job)]);
    let run = |options: &str| folder.gatefold(&format!("run job.rs --interpret {options}"));
    let write = |texts: &[String]| {
        let keys = texts.iter().map(Some).chain([None]);
        let lines = keys.map(|key| format!("{}\n", serde_json::json!({"key": key, "value": 1})));
        folder.write("in.jsonl", lines.collect::<String>());
    };
    for (texts, file) in [(others.clone(), "out.tsv"), ([both, others].concat(), "out.csv")] {
        write(&texts);
        run(&format!("in.jsonl -o {file}")).ok();
        let [first, again] = ["in.jsonl", file].map(|it| run(&format!("{it} --format json")).ok());
        assert_eq!(difference(&again, &first), None, "{file}");
    }
    write(&["a\tb\nc".to_owned()]);
    run("in.jsonl -o other.tsv").fails(1, &["`--format csv`"]);
}

#[test]
fn headings_from_a_file_stay_text() {
    let folder = Folder::with(&[("in.csv", "=a,\"b\tc\",<e>\n1,2,4\n2,1,1\n5,0,2\n3,3,3\n")]);
    let run = |options: &str| folder.gatefold(&format!("run {options} --delimiter , --interpret"));
    assert!(run("pca in.csv").ok().starts_with("component\tvariance\tratio\t=a\t\"b\tc\"\t<e>\n"));
    let csv = run("kmeans in.csv -k 1 --format csv --columns <e>,=a --plot out.svg").ok();
    assert!(csv.starts_with("cluster,size,<e>,'=a\n"), "{csv}");
    let picture = folder.read("out.svg");
    assert!(picture.contains("&lt;e&gt;") && !picture.contains("<e>"), "{picture}");
}

#[test]
fn keys_cut_inside_a_character_print_apart() {
    let folder = distinct("Text<2>", "row.text.prefix()", "text\naé\naж\né\n");
    folder.prints("job.rs in.csv --interpret", "key\tvalue\na\\xC3\t-1\na\\xD0\t-1\né\t-1\n");
    folder.gatefold("run job.rs in.csv --interpret --format json -o out.json").ok();
    assert_eq!(folder.json("out.json")[1]["key"], "a\\xD0");
}

fn ledger(rows: &str) -> Folder {
    Folder::with(&[("ledger.rs", LEDGER), ("in.csv", &format!("seconds,cents\n{rows}"))])
}

#[test]
fn decimals_and_times_print_in_full_and_sort_as_numbers() {
    let most = i64::MAX;
    let folder = ledger(&format!(
        "-1,-5\n-2678400,0\n253402300799,{most}\n253402300799,900\n253402300799,-{most}\n\
         -62167219200,1000\n951868799,-1001\n"
    ));
    let rows = [
        "month,total,mean,last\n",
        "0000-01-01T00:00:00Z,10.00,10.0,0000-01-01T00:00:00Z\n",
        "1969-12-01T00:00:00Z,-0.05,0.0,1969-12-31T23:59:59Z\n",
        "2000-02-01T00:00:00Z,-10.01,-10.0,2000-02-29T23:59:59Z\n",
        "9999-12-01T00:00:00Z,9.00,3.0,9999-12-31T23:59:59Z\n",
    ];
    let run = "ledger.rs in.csv --format csv";
    folder.prints_everywhere(run, &rows.concat());
    folder.prints(&format!("{run} --sort total"), &[0, 1, 4, 2, 3].map(|at| rows[at]).concat());
    folder.prints(&format!("{run} --sort last"), &[0, 4, 3, 2, 1].map(|at| rows[at]).concat());
    let json = "[\n  {\"month\": \"0000-01-01T00:00:00Z\", \"total\": 10.00, \"mean\": 10.0, \
        \"last\": \"0000-01-01T00:00:00Z\"}\n]\n";
    folder.prints("ledger.rs in.csv --format json --top 1", json);
}

#[test]
fn a_decimal_total_or_a_time_that_does_not_fit_is_a_fault() {
    let said = ["attempt to add with overflow", "the total for the key (\"1970-01-01T00:00:00Z\")"];
    ledger(&format!("0,{}\n1,1\n", i64::MAX)).fails_everywhere("ledger.rs in.csv", &said);
    ledger("253402300800,1\n").fails_everywhere("ledger.rs in.csv", &["years 0 to 9999"]);
}

#[test]
fn finish_sees_words_of_any_length_and_its_faults_name_the_key() {
    let job = "const LIMIT: u64 = 9;
        fn map(word: Word, out: &mut Emit<(Word, bool, Word), u64>) { out.emit((word, true, word), 1); }
        fn reduce(a: u64, b: u64) -> u64 { a + b }
        fn finish(key: (Word, bool, Word), count: u64) -> (usize, bool, Word, u64) {
            let is_known = matches!(key.0.as_str(), \"to\" | \"uncharacteristic\");
            (key.2.len(), key.1 && is_known, key.2, LIMIT - count)
        }";
    let (short, long) = ("uncharacteristic", "uncharacteristically");
    let text = format!("to {long} {short} {long}");
    let folder = Folder::with(&[("job.rs", job), ("in.txt", &text)]);
    let expected = format!(
        "key_0,key_1,key_2,value_0,value_1,value_2,value_3\nto,true,to,2,true,to,8\n\
         {short},true,{short},16,true,{short},8\n{long},true,{long},20,false,{long},7\n"
    );
    folder.prints("job.rs in.txt --format csv", &expected);
    let said =
        ["subtract with overflow", "job.rs:6:", &format!("`finish` for the key (\"{long}\"")];
    folder.gatefold("run job.rs in.txt -D LIMIT=1").fails(1, &said);
    assert!(folder.gatefold("check job.rs").ok().contains("line 6: attempt to subtract"));
}
