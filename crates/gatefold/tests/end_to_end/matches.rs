//! Jobs on matches, with random patterns and texts. A user's job is checked against the same file
//! under rustc, and the stock job against a naive search.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::Folder;
use crate::{figure, prose};

#[path = "jobs/found.rs"]
mod found;

const FOUND: &str = include_str!("jobs/found.rs");
const SEALED: &str = "--sealed --identity device/identity.key";
const INPUTS: [&str; 4] = ["a", "b", "c", "d"];

/// Random patterns in the file `patterns`, and the texts of [`INPUTS`].
struct Case {
    folder: Folder,
    patterns: Vec<String>,
    texts: [String; 4],
}

impl Case {
    /// Few letters make patterns repeat, overlap and start with each other.
    fn new(seed: u64, count: usize, width: usize, text_bytes: usize) -> Case {
        let mut rng = Rng::with_seed(seed);
        let letters = ["ab\0", "aaaaaab", "abcdefgh\0\x7f"][seed as usize % 3].as_bytes();
        let mut text = |bytes| -> String {
            (0..bytes).map(|_| char::from(letters[rng.usize(..letters.len())])).collect()
        };
        let texts = [text(text_bytes), String::new(), "a".repeat(300) + "\0", text(3)];
        let pattern = |number| {
            let (from, length) = (&texts[2 * usize::from(number % 8 == 7)], rng.usize(1..=width));
            let length = if number == 0 { width } else { length };
            let start = rng.usize(..from.len());
            // One that is cut short by the end of its text is padded as a window is.
            format!("{:\0<length$.length$}", &from[start..])
        };
        let patterns = Vec::from_iter((0..count).map(pattern));
        let folder = Folder::with_device(&[("job.rs", FOUND), ("patterns", &patterns.join("\n"))]);
        INPUTS.iter().zip(&texts).for_each(|(name, text)| folder.write(name, text));
        Case { folder, patterns, texts }
    }

    /// Checks the user's job, with each of these flags.
    #[track_caller]
    fn finds(&self, all_flags: &[&str]) {
        let mut out = gatefold_job::Emit::new();
        for (input, text) in (0..).zip(&self.texts) {
            for (offset, it) in gatefold_job::Match::all(&self.patterns, text) {
                found::map(it, gatefold_job::Origin { input, row: 0, offset }, &mut out);
            }
        }
        let mut expected = "key_0\tkey_1\tvalue_0\tvalue_1\tvalue_2\tvalue_3\tvalue_4\n".to_owned();
        for ((input, offset), (number, len, text, window, last)) in out.reduced(found::reduce) {
            let text = if text.is_empty() { "\"\"" } else { text.as_str() };
            writeln!(expected, "{input}\t{offset}\t{number}\t{len}\t{text}\t{window}\t{last}")
                .unwrap();
        }
        self.prints("job.rs --table patterns", all_flags, &expected);
    }

    /// Checks the stock job, with each of these flags. Returns the records of the last run.
    #[track_caller]
    fn counts(&self, all_flags: &[&str]) -> u64 {
        let mut expected = "pattern\tcount\n".to_owned();
        for pattern in &self.patterns {
            let within = |text: &String| {
                text.as_bytes()
                    .windows(pattern.len())
                    .filter(|it| *it == pattern.as_bytes())
                    .count()
            };
            writeln!(expected, "{pattern}\t{}", self.texts.iter().map(within).sum::<usize>())
                .unwrap();
        }
        self.prints("match -f patterns", all_flags, &expected)
    }

    #[track_caller]
    fn prints(&self, job: &str, all_flags: &[&str], expected: &str) -> u64 {
        let job = format!("{job} {} --input-format raw", INPUTS.join(" "));
        let run =
            |flags| figure(&self.folder.prints(&format!("{job} {flags}"), expected), "records");
        *Vec::from_iter(all_flags.iter().map(run)).last().unwrap()
    }

    fn bytes(&self) -> u64 {
        self.texts.iter().map(|text| text.len() as u64).sum()
    }
}

const ON_THE_CPU: [&str; 4] = [
    "--on cpu",
    "--interpret --split-size 97 --threads 3",
    "--interpret --split-size 1K --sealed --identity device/identity.key",
    "--interpret --split-size 1K --reducers 2 --no-combiner",
];

#[test]
fn a_job_sees_each_match_as_it_does_under_rustc() {
    for (seed, count) in [(0, 70), (1, 3), (2, 40)] {
        let case = Case::new(seed, count, found::WIDTH, 2000);
        case.finds(&ON_THE_CPU);
        case.finds(&["--on sim --lanes 3 --banks 2 --bank-entries 8 --split-size 397 --jitter 1"]);
    }
    Case::new(3, 20, found::WIDTH, 70_000).finds(&["--on cpu", "--interpret"]);
}

#[test]
fn the_stock_job_counts_every_occurrence_in_one_pass() {
    for (seed, count, width) in [(0, 1, 1), (1, 8, 8), (2, 60, 5), (3, 2000, 12), (4, 100, 256)] {
        let case = Case::new(seed, count, width, 3000);
        assert_eq!(case.counts(&ON_THE_CPU), case.bytes());
    }
    Case::new(5, 200, 30, 70_000).counts(&["--interpret"]);
}

#[test]
#[ignore = "builds a dozen simulators; scripts/long-tests runs it"]
fn in_hardware_of_every_scheme() {
    let flags = ["", SEALED, "--reducers 2", &format!("--reducers 2 {SEALED}")]
        .map(|scheme| format!("--on sim --split-size 1K {scheme}"));
    let flags = flags.each_ref().map(String::as_str);
    let case = Case::new(6, 1000, 16, 3000);
    assert_eq!(case.counts(&flags[..2]), case.bytes());
    Case::new(7, 8, 8, 3000).counts(&flags);
    Case::new(8, 70, found::WIDTH, 2000).finds(&flags[1..2]);
    Case::new(9, 5, 256, 2000).counts(&flags[..1]);
    // These take several passes.
    let case = Case::new(11, 20_000, 16, 9000);
    assert!(case.counts(&["--on sim"]) > case.bytes());
}

#[test]
fn a_check_fails_only_on_a_match() {
    let folder = Folder::with(&[("job.rs", FOUND), ("text", "a !b"), ("a", "a\nb"), ("b", "!b")]);
    let job = "job.rs text --lanes 3 --banks 2 --bank-entries 8 --table";
    let expected = folder.gatefold(&format!("run {job} a")).ok();
    folder.prints_everywhere(&format!("{job} a"), &expected);
    folder.fails_everywhere(&format!("{job} b"), &["assertion failed"]);
    folder.lint("job.rs --lanes 3");
}

#[test]
fn patterns_that_cannot_be_used_are_refused() {
    let many = String::from_iter((0..71).map(|number| format!("{number}\n")));
    let folder = Folder::with(&[
        ("job.rs", FOUND),
        ("text", &(prose(1, 100) + "cafe\u{301}")),
        ("many", &many),
        ("long", "short\nmuch too long\n"),
        ("accent", "café"),
    ]);
    let run = |flags| folder.gatefold(&format!("run job.rs text --interpret {flags}"));
    run("").fails(2, &["needs patterns", "--table FILE"]);
    run("--table many").fails(1, &["many", "more rows than the 70"]);
    run("--table long").fails(1, &["long, line 2", "at most 11 bytes"]);
    run("--table accent").fails(1, &["another Unicode form"]);
    let refused = folder.gatefold("build job.rs -o out -D CAPACITY=1000000");
    let fits: usize = refused.stderr.split(' ').find_map(|word| word.parse().ok()).unwrap();
    refused.fails(1, &["too large"]);
    folder.gatefold(&format!("build job.rs -o out -D CAPACITY={fits}")).ok();
}
