//! Jobs that emit rows: a `map` without `reduce`, and a `finish` with a third parameter.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::sealed::{EXEC, OPEN};
use crate::support::Folder;
use crate::{figure, prose};

/// Emits from none to three rows for a record, from a loop and from outside it.
const REPEAT: &str = "
    use gatefold_job::*;
    pub struct In { pub n: u32, pub name: Option<Text<4>> }
    pub struct Out { pub name: Option<Text<4>>, pub n: u32, pub copy: i8 }
    pub fn map(row: In, out: &mut Rows<Out>) {
        for copy in (0..row.n % 3).rev() {
            out.emit(Out { name: row.name, n: row.n, copy: copy as i8 });
        }
        if row.n % 2 == 0 {
            out.emit(Out { name: None, n: 1_000_000 / row.n, copy: -1 });
        }
    }";

/// The files `a.csv` to `c.csv`, of which the second has no rows, and the rows that `REPEAT` prints.
fn repeated(folder: &Folder, rows: usize) -> Vec<String> {
    let (mut rng, mut printed) = (Rng::with_seed(1), Vec::new());
    for (file, rows) in [("a.csv", rows), ("b.csv", 0), ("c.csv", rows / 3)] {
        let mut table = "n,name\n".to_owned();
        for _ in 0..rows {
            let (n, name) = (rng.u32(1..500), rng.choice(["", "ann", "bo"]).unwrap());
            writeln!(table, "{n},{name}").unwrap();
            printed.extend((0..n % 3).rev().map(|copy| format!("{name}\t{n}\t{copy}\n")));
            printed.extend((n % 2 == 0).then(|| format!("\t{}\t-1\n", 1_000_000 / n)));
        }
        folder.write(file, table);
    }
    printed
}

const RUN: &str = "job.rs a.csv b.csv c.csv";

fn with_header(rows: &[String]) -> String {
    format!("name\tn\tcopy\n{}", rows.concat())
}

#[test]
fn rows_keep_the_order_of_the_input_on_every_back_end() {
    let folder = Folder::with(&[("job.rs", REPEAT)]);
    let expected = with_header(&repeated(&folder, 900));
    folder.rustc("--crate-type=lib job.rs");
    folder.prints_everywhere(RUN, &expected);
    for options in [
        "--threads 3",
        "--threads 2 --interpret",
        "--on sim --jitter 1",
        "--scheme separate --reducers 3",
        "--sealed",
        "--sealed --scheme separate --interpret",
    ] {
        folder.prints(&format!("{RUN} --split-size 700 {options}"), &expected);
    }

    folder.write("c.csv", "n,name\n1,a\n0,b\n");
    folder.fails_everywhere(RUN, &["attempt to divide by zero", "job.rs:10"]);
}

#[test]
fn rows_beyond_the_memory_keep_their_order_and_sort_stably() {
    let folder = Folder::with(&[("job.rs", REPEAT)]);
    let mut rows = repeated(&folder, 60_000);
    let run = format!("{RUN} --threads 3 --memory 1M");
    folder.prints(&run, &with_header(&rows));
    folder.prints(&format!("{run} --top 5"), &with_header(&rows[..5]));
    rows.sort_by_key(|row| row.trim_end().rsplit('\t').next().unwrap().parse::<i8>().unwrap());
    for options in ["--split-size 20K", "--split-size 90K --scheme separate"] {
        folder.prints(&format!("{run} --sort copy:asc {options}"), &with_header(&rows));
    }
}

#[test]
fn every_format_holds_the_rows_in_order() {
    let copy = "pub struct Row { pub name: Option<Text<4>>, pub n: u32, pub copy: i8 }
        pub fn map(row: Row, out: &mut Rows<Row>) { out.emit(row); }";
    let folder = Folder::with(&[("job.rs", REPEAT), ("copy.rs", copy)]);
    let expected = with_header(&repeated(&folder, 300));
    for ending in ["tsv", "csv.gz", "json", "jsonl", "parquet", "arrow"] {
        folder.gatefold(&format!("run {RUN} -o out.{ending}")).ok();
        folder.prints(&format!("copy.rs out.{ending}"), &expected);
    }
    // The statistics of the Parquet file rule out its only row group.
    folder.write("none.rs", copy.replace("out.emit(row);", "if row.copy > 5 { out.emit(row); }"));
    assert_eq!(figure(&folder.prints("none.rs out.parquet", &with_header(&[])), "records"), 0);

    folder.write("numbers.rs", copy.replace("pub name: Option<Text<4>>,", ""));
    folder.gatefold("run numbers.rs out.arrow -o out.npy").ok();
    folder.prints("numbers.rs out.npy", &folder.gatefold("run numbers.rs out.tsv").ok());
}

#[test]
fn a_sealed_filter_does_not_show_its_host_where_files_end() {
    let folder = Folder::with_device(&[("job.rs", REPEAT)]);
    let expected = with_header(&repeated(&folder, 300));
    let sizes = |name| Vec::from_iter(folder.files(name).into_values().map(|bytes| bytes.len()));
    folder.write("all.csv", folder.read("a.csv") + &folder.read("c.csv")["n,name\n".len()..]);
    let seen = [RUN, "job.rs all.csv"].map(|job| {
        ["bundle", "results", "job.key"].iter().for_each(|name| folder.remove(name));
        folder.seal(job);
        folder.gatefold(EXEC).ok();
        assert_eq!(folder.gatefold(OPEN).ok(), expected);
        ["bundle", "results"].map(sizes)
    });
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn a_row_may_hold_a_word_of_any_length_and_its_origin() {
    let job = "pub fn map(word: Word, origin: Origin, out: &mut Rows<(Word, u32)>) {
            if word.len() > 5 { out.emit((word, origin.input * FACTOR)); }
        }
        const FACTOR: u32 = 1;";
    let texts = [prose(1, 6000), prose(2, 3000)];
    let folder = Folder::with(&[("job.rs", job), ("a", &texts[0]), ("b", &texts[1])]);
    // With a factor of 0 the job does not read its origin, so one task takes both files.
    for (factor, back_end) in [(1, "--threads 3"), (0, "--threads 3"), (0, "--on sim")] {
        let mut expected = "value_0\tvalue_1\n".to_owned();
        for (input, text) in texts.iter().enumerate() {
            let words = text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
            for word in words.filter(|word| word.len() > 5) {
                writeln!(expected, "{word}\t{}", input * factor).unwrap();
            }
        }
        for options in ["", "--split-size 300"] {
            let run = format!("job.rs a b -D FACTOR={factor} {options}");
            folder.prints(&format!("{run} {back_end}"), &expected);
            folder.prints(&format!("{run} --sealed --interpret"), &expected);
        }
    }
}

#[test]
fn kmers_and_windows_come_in_order() {
    let kmers = "pub fn map(kmer: Kmer<3>, out: &mut Rows<Kmer<3>>) { out.emit(kmer); }";
    let windows = "pub fn map(it: Window<3>, out: &mut Rows<u8>) { out.emit(it.byte(0)); }";
    let mut rng = Rng::with_seed(2);
    let sequences = [500, 2, 300].map(|length| {
        String::from_iter(
            (0..length)
                .map(|_| rng.choice("ACGT".as_bytes()))
                .map(|base| char::from(*base.unwrap())),
        )
    });
    let fasta = String::from_iter(sequences.iter().map(|bases| format!(">s\n{bases}\n")));
    let folder = Folder::with(&[("kmers.rs", kmers), ("windows.rs", windows), ("a.fa", &fasta)]);
    folder.write("b.fa", &fasta);
    let all = sequences.iter().flat_map(|bases| bases.as_bytes().windows(3));
    let kmers = String::from_iter(all.map(|kmer| format!("{}\n", kmer.escape_ascii())));
    let bytes = String::from_iter(fasta.bytes().map(|byte| format!("{byte}\n")));
    for (job, rows) in [("kmers.rs", kmers), ("windows.rs", bytes)] {
        for options in ["--split-size 97", "--split-size 97 --sealed", "--sealed"] {
            let run = format!("{job} a.fa b.fa --interpret --threads 2 {options}");
            folder.prints(&run, &format!("value\n{rows}{rows}"));
        }
    }
}

#[test]
fn finish_drops_and_repeats_rows() {
    let job = "use gatefold_job::*;
        pub fn map(word: Word, out: &mut Emit<Word, u64>) { out.emit(word, 1); }
        pub fn reduce(a: u64, b: u64) -> u64 { a + b }
        pub struct Out { pub parity: u64, pub left: u64 }
        pub fn finish(_word: Word, count: u64, out: &mut Rows<Out>) {
            for left in (1..count.min(20)).rev() {
                out.emit(Out { parity: count % 2, left });
            }
        }";
    let (text, mut counts) = (prose(3, 20_000), BTreeMap::<String, u64>::new());
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        *counts.entry(word.to_lowercase()).or_default() += 1;
    }
    let mut rows = Vec::new();
    for (word, count) in &counts {
        rows.extend((1..*count.min(&20)).rev().map(|left| (word, count % 2, left)));
    }
    let printed = |rows: &[(&String, u64, u64)]| {
        let lines = rows.iter().map(|(word, parity, left)| format!("{word}\t{parity}\t{left}\n"));
        format!("key\tparity\tleft\n{}", String::from_iter(lines))
    };
    let folder = Folder::with(&[("job.rs", job), ("text", &text)]);
    folder.rustc("--crate-type=lib job.rs");
    for options in ["--threads 2", "--sealed --interpret"] {
        folder.prints(&format!("job.rs text {options}"), &printed(&rows));
    }
    rows.sort_by_key(|&(_, parity, _)| parity);
    folder.prints("job.rs text --sort parity:asc --memory 1M", &printed(&rows));
    folder.prints("job.rs text --sort parity:asc --top 30", &printed(&rows[..30]));

    let (counting, _) = job.split_once("pub struct").unwrap();
    let finish = "fn finish(_: Word, n: u64, out: &mut Rows<()>) { if n > 9 { out.emit(()); } }";
    folder.write("keys.rs", format!("{counting}{finish}"));
    let common =
        counts.iter().filter(|(_, count)| **count > 9).map(|(word, _)| format!("{word}\n"));
    folder.prints("keys.rs text", &format!("key\n{}", String::from_iter(common)));
}
