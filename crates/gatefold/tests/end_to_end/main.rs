//! The `gatefold` binary, run as a user would.
//!
//! Each distinct simulated design takes seconds to build, so tests share designs where they can.

mod accidents;
mod board;
mod commands;
mod enums;
mod example_files;
mod examples;
mod faults;
mod floats;
mod formats;
mod fuzzed;
mod help;
mod laws;
mod library;
mod limits;
mod long_texts;
mod lookups;
mod manual;
mod matches;
mod memory;
mod output;
mod overwriting;
mod plan;
mod real_data;
mod records;
mod report;
mod route;
mod rows;
mod sealed;
mod separate;
mod sorting;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod times;
mod tools;
mod words;
mod worker;
mod wrong_answers;

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

use support::{Folder, Ran, difference};

const BACK_ENDS: [&str; 3] = ["--on cpu", "--interpret", "--on sim"];
const DIAMONDS: &str = include_str!("../../../../examples/diamonds.rs");

impl Ran {
    /// Checks that the command failed with this status, printed no result and said these things.
    #[track_caller]
    fn fails(self, code: i32, said: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(code), ""), "{}", self.stderr);
        for part in said {
            assert!(self.stderr.contains(part), "`{part}` is not in:\n{}", self.stderr);
        }
    }
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder::new();
        files.iter().for_each(|(name, contents)| folder.write(name, contents));
        folder
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Checks what `gatefold run ARGUMENTS` prints, and returns its statistics.
    #[track_caller]
    fn prints(&self, arguments: &str, expected: &str) -> Value {
        let found = self.gatefold(&format!("run {arguments} --stats stats.json")).ok();
        if let Some(difference) = difference(&found, expected) {
            panic!("`gatefold run {arguments}`, {difference}");
        }
        self.json("stats.json")
    }

    #[track_caller]
    fn prints_everywhere(&self, arguments: &str, expected: &str) {
        for back_end in BACK_ENDS {
            self.prints(&format!("{arguments} {back_end}"), expected);
        }
    }

    #[track_caller]
    fn fails_everywhere(&self, arguments: &str, said: &[&str]) {
        for back_end in BACK_ENDS {
            self.gatefold(&format!("run {arguments} {back_end}")).fails(1, said);
        }
    }
}

#[track_caller]
fn figure(json: &Value, name: &str) -> u64 {
    json[name].as_u64().unwrap_or_else(|| panic!("no count `{name}` in {json}"))
}

#[track_caller]
fn assert_predicted(stats: &Value) {
    let [predicted, cycles] = ["predicted_cycles", "cycles"].map(|it| figure(stats, it));
    assert!(predicted.abs_diff(cycles) <= cycles / 10, "{stats}");
}

/// What `wordcount` must print for a text that is in NFC and has no combining marks.
fn naive_wordcount(text: &str) -> String {
    let mut counts = BTreeMap::<String, u64>::new();
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        *counts.entry(word.to_lowercase()).or_default() += 1;
    }
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let rows: String = rows.iter().map(|(word, count)| format!("{word}\t{count}\n")).collect();
    format!("word\tcount\n{rows}")
}

/// Text of at least this many bytes, with a few common words, many rare ones and some long ones.
fn prose(seed: u64, bytes: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut word = |rank: usize| -> String {
        let length = if rank % 40 == 39 { rng.usize(14..70) } else { rng.usize(1..9) };
        (0..length).map(|_| if rng.u8(..60) == 0 { 'é' } else { rng.alphabetic() }).collect()
    };
    let vocabulary: Vec<String> = (0..2000).map(&mut word).collect();
    let mut text = String::new();
    while text.len() < bytes {
        text += &vocabulary[2000f64.powf(rng.f64()) as usize - 1];
        text += [" ", " ", " ", " ", ", ", ".\r\n", "’", " 1812 "][rng.usize(..8)];
    }
    text
}
