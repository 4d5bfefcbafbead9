//! Users' jobs with origins, k-mers, windows, arrays, tables and maps.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::prose;
use crate::support::Folder;

const PLACES: &str = include_str!("jobs/places.rs");
const PANEL: &str = include_str!("jobs/panel.rs");
const WEIGHTED: &str = include_str!("jobs/weighted.rs");

impl Folder {
    /// Checks a job in one task and in many, the latter under random stalls, and lints its worker.
    #[track_caller]
    fn prints_at_any_split(&self, job: &str, inputs: &str, expected: &str) {
        self.rustc(&format!("--crate-type=lib {}", job.split(' ').next().unwrap()));
        self.lint(job);
        self.prints_everywhere(&format!("{job} {inputs}"), expected);
        for back_end in ["--threads 3", "--on sim --jitter 1"] {
            self.prints(&format!("{job} {inputs} --split-size 97 {back_end}"), expected);
        }
    }
}

#[test]
fn words_know_their_file_and_offset() {
    let texts = [prose(1, 3000).replace('’', "-"), String::new(), prose(2, 2000).replace('’', "-")];
    let folder =
        Folder::with(&[("job.rs", PLACES), ("a", &texts[0]), ("b", &texts[1]), ("c", &texts[2])]);
    let mut expected = "input\trow\toffset\tvalue_0\tvalue_1\n".to_owned();
    for (input, text) in texts.iter().enumerate() {
        for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            let offset = word.as_ptr() as usize - text.as_ptr() as usize;
            writeln!(expected, "{input}\t0\t{offset}\t1\t{}", word.len()).unwrap();
        }
    }
    folder.prints_at_any_split("job.rs --bank-entries 8", "a b c", &expected);
}

#[test]
fn every_offset_has_one_window_and_the_last_are_short() {
    let files = [
        ("job.rs", PLACES),
        ("a", &"\0\0x".repeat(167)),
        ("b", "xy"),
        ("c", ""),
        ("d", "0123456789a"),
    ];
    let mut expected = "input\trow\toffset\tvalue_0\tvalue_1\n".to_owned();
    for (input, (_, text)) in files[1..].iter().enumerate() {
        for offset in 0..text.len() {
            writeln!(expected, "{input}\t0\t{offset}\t1\t{}", (text.len() - offset).min(11))
                .unwrap();
        }
    }
    let job = "job.rs -D Record=Window<11> --lanes 3 --banks 2 --bank-entries 8";
    Folder::with(&files).prints_at_any_split(job, "a b c d", &expected);
}

fn canonical(kmer: &str) -> String {
    let complement = |base| "TGCA".chars().nth("ACGT".find(base).unwrap()).unwrap();
    kmer.chars().rev().map(complement).collect::<String>().min(kmer.to_owned())
}

#[test]
fn kmers_are_looked_up_in_a_map() {
    let mut rng = Rng::with_seed(4);
    let mut bases = |length| -> String {
        (0..length)
            .map(|_| {
                rng.choice(b"ACGTacgtACGTACGTACGTACGTACGTACGTN").map(|&b| char::from(b)).unwrap()
            })
            .collect()
    };
    let sequences = [700, 0, 3, 7, 8, 1, 450].map(&mut bases);
    let (mut panel, mut fasta) = (BTreeMap::new(), String::new());
    let mut found = Vec::new();
    for (row, sequence) in sequences.iter().enumerate() {
        writeln!(fasta, ">s{row}\n{sequence}").unwrap();
        let kmers =
            (7..=sequence.len()).map(|end| (end - 7, sequence[end - 7..end].to_uppercase()));
        found.extend(
            kmers.filter(|(_, kmer)| !kmer.contains('N')).map(|(offset, kmer)| (row, offset, kmer)),
        );
    }
    for (id, (.., kmer)) in found.iter().enumerate().step_by(4) {
        panel.insert(canonical(kmer), (id, i128::MIN + id as i128));
    }
    let table: String =
        panel.iter().map(|(kmer, (id, weight))| format!("{weight},{kmer},{id}\n")).collect();
    let mut expected = "key_0_input\tkey_0_row\tkey_0_offset\tkey_1\tvalue_0\tvalue_1\n".to_owned();
    for input in 0..2 {
        for (row, offset, kmer) in &found {
            if let Some((id, weight)) = panel.get(&canonical(kmer)) {
                writeln!(expected, "{input}\t{row}\t{offset}\t{kmer}\t{id}\t{weight}").unwrap();
            }
        }
    }
    let folder = Folder::with(&[
        ("job.rs", PANEL),
        ("s.fa", &fasta),
        ("copy.fa", &fasta),
        ("panel.csv", &format!("weight,key,id\n{table}")),
    ]);
    folder.prints_at_any_split(
        "job.rs --lanes 3 --banks 2 --bank-entries 4",
        "s.fa copy.fa --table panel.csv",
        &expected,
    );
    folder
        .gatefold("run job.rs s.fa --table panel.csv -D CAPACITY=10")
        .fails(1, &["panel.csv", "more rows than the 10 that"]);
}

#[test]
fn a_map_too_large_for_the_chip_is_refused_with_the_size_that_fits() {
    let folder = Folder::with(&[("job.rs", &PANEL.replace("<7>", "<20>"))]);
    let refused = folder.gatefold("build job.rs -o out -D CAPACITY=1000000");
    let fits: usize =
        refused.stderr.split(' ').find_map(|word| word.parse().ok()).expect(&refused.stderr);
    refused.fails(1, &["too large"]);
    folder.gatefold(&format!("build job.rs -o out -D CAPACITY={fits}")).ok();
    assert_eq!(folder.json("out/report.json")["fits"], true);
    folder
        .gatefold(&format!("build job.rs -o out -D CAPACITY={}", fits + 1))
        .fails(1, &["too large"]);
}

#[test]
fn a_folded_job_reads_its_table_at_fixed_and_computed_rows() {
    let mut rng = Rng::with_seed(5);
    let table: Vec<[i64; 2]> = (0..70).map(|_| [0; 2].map(|_| rng.i16(..).into())).collect();
    let (mut rows, mut totals) = ("a,b,c\n".to_owned(), BTreeMap::<_, i64>::new());
    for row in 0..300 {
        let ([a, b], named) = ([0; 2].map(|_| i64::from(rng.i32(..))), rng.usize(..table.len()));
        writeln!(rows, "{a},{b},{named}").unwrap();
        for (is_named, [x, y]) in [(false, table[0]), (true, table[named])] {
            if !is_named || a > 0 {
                *totals.entry((row / 4, is_named)).or_default() += a * x - b * y;
            }
        }
    }
    let weights: String = table.iter().map(|[x, y]| format!("{x},{y}\n")).collect();
    let totals: String =
        totals.iter().map(|((block, named), sum)| format!("{block}\t{named}\t{sum}\n")).collect();
    let folder = Folder::with(&[
        ("job.rs", WEIGHTED),
        ("rows.csv", &rows),
        ("past.csv", "a,b,c\n1,1,69\n1,1,70\n"),
        ("weights.csv", &format!("x,y\n{weights}")),
    ]);
    let job = "job.rs --fold 3 --lanes 2";
    folder.prints_at_any_split(
        job,
        "rows.csv --table weights.csv",
        &format!("key_0\tkey_1\tvalue\n{totals}"),
    );
    folder.fails_everywhere(
        &format!("{job} past.csv --table weights.csv"),
        &["index out of bounds", "job.rs:"],
    );

    let dsps = |fold| {
        folder.gatefold(&format!("build job.rs --lanes 1 --fold {fold} -o out")).ok();
        crate::figure(&folder.json("out/report.json")["estimate"], "dsp")
    };
    assert_eq!([1, 2, 3].map(dsps), [8, 4, 3]);
}

#[test]
fn a_word_that_grows_in_lower_case_moves_no_offset() {
    let folder = Folder::with(&[("job.rs", PLACES), ("a", "İzmir—ve İİ su")]);
    let expected = "input\trow\toffset\tvalue_0\tvalue_1\n\
        0\t0\t0\t1\t7\n0\t0\t9\t1\t2\n0\t0\t12\t1\t6\n0\t0\t17\t1\t2\n";
    for options in ["--interpret", "--interpret --sealed", "--interpret --scheme separate"] {
        folder.prints(&format!("job.rs a {options}"), expected);
    }
}
