//! The stock jobs on sequences, images and bytes, through the binary.

#[expect(dead_code, reason = "other tests use the rest")]
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;
use support::{Folder, Ran};

/// A folder to run in. A file named `stdin` in it is the standard input.
struct Place(Folder);

impl Place {
    fn new() -> Place {
        Place(Folder::new())
    }

    /// One with a link to each folder of real data, unless there is none.
    fn with_data() -> Option<Place> {
        let Some(data) = std::env::var_os("GATEFOLD_DATA").map(PathBuf::from) else {
            eprintln!("skipped: GATEFOLD_DATA is not set");
            return None;
        };
        let place = Place::new();
        for folder in ["dna", "images", "text"] {
            let target = fs::canonicalize(data.join(folder)).unwrap();
            std::os::unix::fs::symlink(target, place.0.path(folder)).unwrap();
        }
        Some(place)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        self.0.write(name, bytes);
    }

    fn attempt(&self, line: &str) -> Ran {
        let input = fs::File::open(self.0.path("stdin")).map_or(Stdio::null(), Stdio::from);
        Ran::of(self.0.command(line).stdin(input))
    }

    /// The rows of a run that succeeds, without the header, and with spaces between their cells.
    fn rows(&self, line: &str) -> Vec<String> {
        let text = self.attempt(&format!("run {line} --stats stats.json")).ok();
        text.lines().skip(1).map(|row| row.replace('\t', " ")).collect()
    }

    fn says(&self, line: &str, status: i32, message: &str) {
        let ran = self.attempt(line);
        assert!(ran.code == Some(status) && ran.stderr.contains(message), "{line}: {ran:?}");
        assert!(status == 0 || ran.stdout.is_empty(), "{line}");
    }

    /// The rows must not depend on how the input is cut.
    fn gives(&self, line: &str, expected: &[String]) {
        for more in ["", " --split-size 1", " --split-size 61 --threads 3"] {
            assert_eq!(self.rows(&format!("{line}{more}")), expected, "{line}{more}");
        }
    }

    fn same_on_sim(&self, line: &str) {
        let expected = self.rows(line);
        for more in ["", " --split-size 50", " --split-size 300 --jitter 1"] {
            assert_eq!(self.rows(&format!("{line} --on sim{more}")), expected, "{line}{more}");
        }
    }

    /// Checks that the worker is right, and takes this many items a cycle.
    fn reaches(&self, line: &str, items: usize, rate: f64) {
        assert!(self.rows(line) == self.rows(&format!("{line} --on sim")), "{line}");
        let stats: Value = serde_json::from_str(&self.0.read("stats.json")).unwrap();
        let measured = items as f64 / stats["cycles"].as_f64().unwrap();
        eprintln!("{line}: {measured:.2} a cycle");
        assert!(measured >= rate, "{line}: {measured} a cycle; {stats}");
    }
}

fn cell(row: &str, from_end: usize) -> u64 {
    row.rsplit(' ').nth(from_end).unwrap().parse().unwrap()
}

fn total(rows: &[String], from_end: usize) -> u64 {
    rows.iter().map(|row| cell(row, from_end)).sum()
}

fn random(seed: u64, letters: &str, length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| char::from(letters.as_bytes()[rng.usize(..letters.len())])).collect()
}

fn fasta(sequences: &[String]) -> String {
    let record = |(number, bases): (usize, &String)| {
        let lines = bases.as_bytes().chunks(60).map(|line| str::from_utf8(line).unwrap());
        format!(">s{number} a note\r\n{}\r\n", lines.collect::<Vec<_>>().join("\r\n"))
    };
    sequences.iter().enumerate().map(record).collect()
}

fn other_strand(bases: &str) -> String {
    bases.chars().rev().map(|base| b"TGCA"["ACGT".find(base).unwrap()] as char).collect()
}

/// Each k-mer with its start.
fn kmers(bases: &str, k: usize, stranded: bool) -> Vec<(usize, String)> {
    let bases = bases.to_uppercase();
    let all = (0..bases.len()).filter_map(|at| Some((at, bases.get(at..at + k)?.to_owned())));
    all.filter(|(_, kmer)| kmer.chars().all(|base| "ACGT".contains(base)))
        .map(|(at, kmer)| (at, if stranded { kmer } else { other_strand(&kmer).min(kmer) }))
        .collect()
}

fn counts(sequences: &[String], k: usize, stranded: bool) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for (_, kmer) in sequences.iter().flat_map(|bases| kmers(bases, k, stranded)) {
        *counts.entry(kmer).or_default() += 1;
    }
    counts
}

/// Writes `ref.fa`, and an untidy `sample.fa` that is like it. Returns the sequences of each.
fn related(place: &Place) -> [Vec<String>; 2] {
    let reference = random(1, "ACGT", 700);
    let mut changed = reference.to_lowercase();
    changed.replace_range(100..104, "GGRG");
    changed.replace_range(200..205, "TTTTT");
    changed.replace_range(300..400, &"N".repeat(100));
    let sample = vec![changed, String::new(), "ACG".into(), other_strand(&reference[..333])];
    let both = [vec![reference], sample];
    place.write("ref.fa", fasta(&both[0]));
    place.write("sample.fa", fasta(&both[1]));
    both
}

/// The same, with gaps that make each sequence as long as the reference.
fn aligned(place: &Place) -> [Vec<String>; 2] {
    let [reference, mut sample] = related(place);
    sample.iter_mut().for_each(|bases| *bases = format!("{bases:-<700}"));
    place.write("sample.fa", fasta(&sample));
    [reference, sample]
}

/// The rows of `dna` for `sample.fa`, given each block's k-mers and score.
fn blocks(
    sample: &[String],
    block: usize,
    tally: impl Fn(&str, usize, usize) -> (usize, usize),
) -> Vec<String> {
    let mut rows = Vec::new();
    for (number, bases) in sample.iter().enumerate() {
        for start in (0..bases.len()).step_by(block) {
            let end = bases.len().min(start + block);
            let (kmers, score) = tally(bases, start, end);
            rows.push(format!("sample.fa s{number} {start} {end} {kmers} {score}"));
        }
    }
    rows
}

/// A 24-bit BMP whose rows are all the same.
fn bmp(pixels: &[[u8; 3]], rows: u32) -> Vec<u8> {
    let mut row: Vec<u8> = pixels.iter().flat_map(|&[r, g, b]| [b, g, r]).collect();
    row.resize(row.len().next_multiple_of(4), 0xee);
    let size = 54 + rows * row.len() as u32;
    let header = [size, 0, 54, 40, pixels.len() as u32, rows, 24 << 16 | 1, 0, 0, 0, 0, 0, 0];
    [b"BM", header.map(u32::to_le_bytes).as_flattened(), &row.repeat(rows as usize)].concat()
}

#[test]
fn kmers_are_those_that_a_naive_count_finds() {
    let place = Place::new();
    let [reference, sample] = related(&place);
    for (k, more, least) in
        [(1, "", 1), (6, " --min-count 2", 2), (32, " --stranded", 1), (33, "", 1), (64, "", 1)]
    {
        let [mut ours, theirs] = [&sample, &reference].map(|side| counts(side, k, k == 32));
        ours.retain(|_, count| *count >= least);
        let rows: Vec<_> = ours.iter().map(|(kmer, count)| format!("{kmer} {count}")).collect();
        place.gives(&format!("kmers sample.fa -k {k}{more}"), &rows);
        let shared = ours.keys().filter(|kmer| theirs.contains_key(*kmer)).count() as f64;
        let (ours, theirs) = (ours.len() as f64, theirs.len() as f64);
        let (jaccard, containment) = (shared / (ours + theirs - shared), shared / ours);
        let row = format!("{ours} {theirs} {shared} {jaccard} {containment}");
        place.gives(&format!("kmers sample.fa --reference ref.fa -k {k}{more}"), &[row]);
    }
}

#[test]
fn dna_scores_are_those_of_a_naive_search() {
    let place = Place::new();
    let [reference, sample] = related(&place);
    for (k, block) in [(21, 32), (21, 1), (5, 50), (21, 256), (21, 100_000)] {
        let known = counts(&reference, k, false);
        let rows = blocks(&sample, block, |bases, start, end| {
            let ours = kmers(&bases[start..bases.len().min(end + k - 1)], k, false);
            (ours.len(), ours.iter().filter(|(_, kmer)| !known.contains_key(kmer)).count())
        });
        place.gives(&format!("dna sample.fa --reference ref.fa -k {k} --block {block}"), &rows);
    }
    place.says("run dna sample.fa --reference ref.fa -k 5 --block 50", 0, "of all 5-mers");
}

#[test]
fn aligned_scores_are_those_of_a_naive_search() {
    let place = Place::new();
    let [reference, sample] = aligned(&place);
    for (k, block) in [(21, 32), (1, 1), (3, 50), (32, 128)] {
        let rows = blocks(&sample, block, |bases, start, end| {
            let theirs = kmers(&reference[0][start..700.min(start + block)], k, true);
            let theirs: BTreeSet<_> = theirs.into_iter().map(|(_, kmer)| kmer).collect();
            let ours = kmers(&bases[start..end], k, true);
            (ours.len(), ours.iter().filter(|(_, kmer)| !theirs.contains(kmer)).count())
        });
        let line = format!("dna sample.fa --reference ref.fa --aligned -k {k} --block {block}");
        place.gives(&line, &rows);
    }
}

#[test]
fn aligned_sequences_are_paired_by_name_and_are_of_one_length() {
    let place = Place::new();
    let line = "dna sample.fa --reference ref.fa --aligned -k 4";
    let write = |reference: &str, sample: &str| {
        place.write("ref.fa", reference);
        place.write("sample.fa", sample);
    };
    for (reference, sample) in [
        (">a\nAAAC\n>b\nGGTT\n", ">b\nGGUU\n>a\nAAAC\n"),
        (">chr1\nAAAC\n", ">isolate\nAAAC\n>1\nAAAC\n"),
        (">\nAAAC\n>\nGGTT\n", ">\nAAAC\n>\nGGTT\n"),
    ] {
        write(reference, sample);
        let scores = place.rows(line).into_iter().map(|row| cell(&row, 0));
        assert!(scores.eq([0, 0]), "{sample}");
    }
    for (reference, sample, cause) in [
        (">a\nAAAC\n>b\nGGTT\n", ">b\nGGTT\n>c\nAAAC\n", "\"c\" cannot be paired"),
        (">a\nAAAC\n>a\nGGTT\n", ">a\nAAAC\n", "several of the reference's"),
        (">chr1\nAAAC\n", ">chr2\nAAAC\n", "\"chr2\" cannot be paired"),
        (">a\nAAAC\n", ">a\nTAAAC\n", "has 5 bases and the reference's \"a\" has 4"),
    ] {
        write(reference, sample);
        place.says(&format!("run {line}"), 1, cause);
    }
}

#[test]
fn a_mutation_shows_in_its_block_and_the_other_strand_nowhere() {
    let (place, reference) = (Place::new(), random(2, "ACGT", 2000));
    let mut mutant = reference.clone();
    mutant.replace_range(1015..1016, &other_strand(&reference[1015..1016]));
    for (name, bases) in
        [("flipped", other_strand(&reference)), ("mutant", mutant), ("ref", reference)]
    {
        place.write(name, fasta(&[bases]));
    }
    for (mode, peak) in [("", "32 21"), (" --aligned", "12 9")] {
        let rows = place.rows(&format!("dna mutant --reference ref --sort score --top 2{mode}"));
        assert_eq!((&*rows[0], cell(&rows[1], 0)), (&*format!("mutant s0 992 1024 {peak}"), 0));
    }
    let rows = place.rows("dna flipped --reference ref");
    assert_eq!((total(&rows, 1), total(&rows, 0)), (1980, 0));
}

#[test]
fn matches_overlap_and_keep_their_order_through_batches() {
    let (place, texts) = (Place::new(), [random(3, "ab\0", 900), "a".repeat(45) + "\0"]);
    place.write("one", &texts[0]);
    place.write("stdin", &texts[1]);
    let long = "a".repeat(40);
    let listed = ["a", "aa", "a", "\0", "\0\0", "ab\0", "bab", "zz", &long, "a\0\0"];
    place.write("patterns", format!("\u{feff}{}\r\n\r\n", listed.join("\r\n")));
    let row = |pattern: &&str| {
        let within =
            |text: &String| (0..text.len()).filter(|&at| text[at..].starts_with(pattern)).count();
        format!("{pattern} {}", texts.iter().map(within).sum::<usize>())
    };
    let rows: Vec<String> = ["ba"].iter().chain(&listed).chain(&["-b"]).map(row).collect();
    place.gives("match one - -e ba -f patterns -e -b", &rows);
    place.write("returns", "aa\rbab\r");
    place.gives("match one - -f returns", &[row(&"aa"), row(&"bab")]);
    place.write("gap", "a\n\nb\n");
    place.says("run match one -f gap", 1, "gap, line 2");
    place.write("accent", "cafe\u{301}");
    place.says("run match accent -e café", 1, "another Unicode form");
    place.gives("match accent -e café --input-format raw", &["café 0".into()]);
}

#[test]
fn a_users_job_gets_its_table_its_origins_and_its_columns() {
    let place = Place::new();
    place.write(
        "pick.rs",
        "use gatefold_job::*;
        pub fn map(row: [i32; 2], at: Origin, by: &Table<i32, 4>, out: &mut Emit<u64, i32>) {
            out.emit(at.row, row[0] * by[0] + row[1] * by[1]);
        }
        pub fn reduce(a: i32, b: i32) -> i32 { a + b }",
    );
    place.write("rows.csv", "a,b,c\n1,2,3\n4,5,-6\n");
    place.write("by.csv", "factor\n10\n1\n");
    place.gives("pick.rs rows.csv --columns c,a --table by.csv", &["0 31".into(), "1 -56".into()]);
    place.says("run pick.rs rows.csv --columns c,a", 2, "--table");
}

#[test]
fn wrong_options_are_usage_errors() {
    let place = Place::new();
    related(&place);
    for (line, message) in [
        ("run wordcount ref.fa -k 3", "`-k`"),
        ("run histogram ref.fa --stranded", "`--stranded`"),
        ("run kmers ref.fa -e x", "`-e`"),
        ("run kmers ref.fa --seed 1", "--seed"),
        ("run kmers ref.fa --columns a", "`--columns`"),
        ("run kmers ref.fa --table ref.fa", "`--table`"),
        ("run kmers ref.fa -k 65", "1 to 64"),
        ("run dna ref.fa --reference ref.fa -k 33", "1 to 32"),
        ("run kmers ref.fa -D K=3", "`-D`"),
        ("run kmers ref.fa --plot a.png", "SVG"),
        ("run kmers - --reference -", "only once"),
        ("run dna ref.fa", "--reference"),
        ("run dna ref.fa --reference ref.fa --aligned --block 8", "--block"),
        ("run match ref.fa", "needs patterns"),
        ("run match ref.fa -e=", "empty"),
        ("run regress ref.fa --plot a.svg", "no picture"),
        ("check match --block 4", "`--block`"),
    ] {
        place.says(line, 2, message);
    }
}

#[test]
fn every_job_is_listed_and_can_be_checked_without_input() {
    let place = Place::new();
    let list = place.attempt("jobs").ok();
    assert_eq!(list.lines().count(), 9);
    let names = list.lines().filter_map(|line| line.split(' ').next());
    for job in names.chain(["kmers -k 6", "dna --aligned", "match -e a"]) {
        place.says(&format!("check {job}"), 0, "");
    }
}

#[test]
fn plots_hold_users_text_as_text_and_may_be_empty() {
    let place = Place::new();
    place.write("odd.fa", ">a<b>&\u{1}\nACGT\n");
    place.write("empty", "");
    for line in ["match odd.fa -e a<b>&\u{1}", "dna odd.fa --reference odd.fa"] {
        place.rows(&format!("{line} --plot out.svg"));
        assert!(place.0.read("out.svg").contains("a&lt;b&gt;&amp;\u{fffd}"), "{line}");
    }
    for line in ["wordcount", "kmers", "dna --reference empty", "match -e a"] {
        place.rows(&format!("{line} empty --plot out.svg"));
        assert!(!place.0.read("out.svg").contains("NaN"), "{line}");
    }
}

#[test]
fn real_kmer_counts_are_kmcs() {
    let Some(place) = Place::with_data() else { return };
    for (file, k, distinct, all) in [
        ("lambda.fa", 10, 44_755, 48_493),
        ("lambda.fa", 21, 48_482, 48_482),
        ("SRR7885321_1.fastq", 10, 176_058, 282_845),
        ("SRR7885321_1.fastq", 21, 244_621, 267_630),
        ("ecoli_MG1655.fa.gz", 10, 490_389, 4_641_643),
    ] {
        let rows = place.rows(&format!("kmers dna/{file} -k {k}"));
        assert_eq!((rows.len(), total(&rows, 0)), (distinct, all), "{file}, {k}");
    }
    for (sample, reference, figures) in [
        ("mt_orangutan.fa", "mt_human.fa", "16479 16549 1152 "),
        ("ecoli_IAI39.fa.gz", "ecoli_MG1655.fa.gz", "4899323 4543891 2663520 "),
    ] {
        let rows = place.rows(&format!("kmers dna/{sample} --reference dna/{reference}"));
        assert!(rows[0].starts_with(figures), "{rows:?}");
    }
}

#[test]
fn two_real_genomes_can_be_compared() {
    let Some(place) = Place::with_data() else { return };
    let rows = place.rows("dna dna/ecoli_IAI39.fa.gz --reference dna/ecoli_MG1655.fa.gz");
    // Repeats only add to the distinct k-mers that are shared, and to those that are not.
    let (kmers, missing) = (total(&rows, 1), total(&rows, 0));
    assert!(missing >= 4_899_323 - 2_663_520 && kmers - missing >= 2_663_520, "{kmers} {missing}");
}

#[test]
fn real_matches_and_histograms_are_those_of_other_tools() {
    let Some(place) = Place::with_data() else { return };
    place.write("patterns", "Alice\nthe\n  \n");
    let rows = place.rows("match text/en_alice.txt -f patterns");
    assert_eq!(rows, ["Alice 398", "the 2282", "   1071"]);
    let rows = place.rows("histogram images/chelsea.png");
    assert_eq!((rows.len(), total(&rows, 1)), (256, 135_300));
    let some = [0, 100, 128].map(|value| &rows[value]);
    assert_eq!(some, ["0 0 0 47", "100 289 1593 1496", "128 1335 1670 648"]);
    assert_eq!(place.rows("histogram images/chelsea.bmp"), rows);
}

#[test]
fn sim_counts_kmers() {
    let place = Place::new();
    related(&place);
    place.same_on_sim("kmers sample.fa ref.fa -k 6");
    place.write("long.fa", fasta(&[random(4, "ACGT", 1 << 20)]));
    place.reaches("kmers long.fa -k 6", 1 << 20, 2.0);
}

#[test]
fn sim_joins_kmers() {
    let place = Place::new();
    related(&place);
    place.same_on_sim("kmers sample.fa ref.fa --reference ref.fa");
}

#[test]
fn sim_scores_dna() {
    let place = Place::new();
    let [reference, _] = related(&place);
    // As long as phage lambda. Naming the usual lanes lets the longer reference share its design.
    place.write("phage.fa", fasta(&[random(5, "ACGT", 47_800) + &reference[0]]));
    assert_eq!(place.attempt("check dna").ok(), place.attempt("check dna --lanes 4").ok());
    place.write("long.fa", fasta(&[random(6, "ACGT", 2 << 20)]));
    place.reaches("dna long.fa --reference phage.fa --lanes 4", 2 << 20, 2.0);

    // The reference is cut as finely as the sample, and every task loads the table.
    place.write("longer.fa", fasta(&[random(5, "ACGT", 70_000) + &reference[0]]));
    place.write("stdin", fasta(&[random(5, "ACGT", 900)]));
    let line = "dna sample.fa - --reference longer.fa --lanes 4";
    let sliced = place.attempt(&format!("run {line} --on sim --split-size 700 --jitter 1"));
    assert!(sliced.stderr.contains("2 slices"), "{}", sliced.stderr);
    assert_eq!(sliced.ok(), place.attempt(&format!("run {line}")).ok());
}

#[test]
fn sim_scores_aligned_dna() {
    let place = Place::new();
    aligned(&place);
    place.same_on_sim("dna sample.fa ref.fa --reference ref.fa --aligned");
}

#[test]
fn sim_makes_histograms() {
    let (place, mut rng) = (Place::new(), fastrand::Rng::with_seed(7));
    let noise: Vec<[u8; 3]> = (0..101).map(|_| [(); 3].map(|()| rng.u8(..))).collect();
    place.write("noise.bmp", bmp(&noise, 3));
    place.write("copy.bmp", bmp(&noise, 3));
    place.same_on_sim("histogram noise.bmp copy.bmp");
    place.write("plain.bmp", bmp(&[[9; 3]; 501], 500));
    assert_eq!(place.rows("histogram plain.bmp")[9], "9 250500 250500 250500");
    place.reaches("histogram plain.bmp", 250_500, 2.0);
}

#[test]
fn sim_matches() {
    let place = Place::new();
    place.write("one", random(8, "ab", 700));
    place.write("two", "ab");
    place.write("three", random(8, "ab", 700));
    let patterns = "-e a -e b -e ab -e ba -e aaa -e abab -e bb -e abbabaabb";
    place.same_on_sim(&format!("match one two three {patterns} -e a"));
    place.write("long", random(9, "ab", 1 << 20));
    place.reaches(&format!("match long {patterns}"), 1 << 20, 4.0);
}
