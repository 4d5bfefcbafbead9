//! Seeded random jobs must give what rustc gives, faults included, on every back end.
//!
//! `GATEFOLD_SEEDS="FIRST COUNT"` picks the seeds; `scripts/random-jobs` sets it.

mod expression;
mod float;
mod job;
mod long_text;
mod lookup;
mod oracle;
mod patterns;
mod prelude;
mod reads;
mod statement;
#[path = "../support/mod.rs"]
mod support;
mod types;
mod writer;

use std::ops::Range;
use std::panic::catch_unwind;

use fastrand::Rng;

use job::Job;
use lookup::Lookup;
use oracle::{Case, Expected};
use support::{Folder, Ran, difference};

const JOBS_PER_ORACLE: usize = 60;

/// Gives the options to run the job of a seed with.
type BackEnd = fn(u64, &mut Rng) -> String;

#[test]
fn interpreted() {
    compare(seeds(), |_, _| "--interpret".to_owned());
}

#[test]
fn native() {
    compare(seeds().filter(|seed| seed % 4 == 0), |_, rng| format!("--threads {}", rng.u8(1..4)));
}

#[test]
fn simulated() {
    compare(seeds().filter(|&seed| job::is_small(seed) && seed % 5 == 0), |seed, rng| {
        format!("--on sim {} --jitter {}", design(seed, rng), rng.u16(..))
    });
}

#[test]
fn linted() {
    let is_clean = |&seed: &u64| {
        let lint = || {
            let folder = Folder::new();
            let tables = write_job(&folder, &Job::new(seed));
            folder.lint(&format!("job.rs {}{tables}", design(seed, &mut Rng::with_seed(seed))));
        };
        catch_unwind(lint).is_ok()
    };
    let small = seeds().filter(|&seed| job::is_small(seed) && seed % 2 == 0);
    let failed: Vec<u64> = small.filter(|seed| !is_clean(seed)).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

fn design(seed: u64, rng: &mut Rng) -> String {
    let most_lanes = if long_text::has_long_texts(seed) { 1 } else { 2 };
    format!(
        "--bus-bits {} --lanes {} --banks {} --bank-entries {} --clock {} --device xc7z045",
        64 << rng.u8(..3),
        (1 << rng.u8(..2)).min(most_lanes),
        1 << rng.u8(..3),
        2 << rng.u8(..5),
        [50, 100, 200][rng.usize(..3)],
    )
}

fn seeds() -> Range<u64> {
    let chosen = std::env::var("GATEFOLD_SEEDS").unwrap_or("0 120".to_owned());
    let (first, count) = chosen.split_once(' ').expect("GATEFOLD_SEEDS is `FIRST COUNT`");
    let first = first.parse().unwrap();
    first..first + count.parse::<u64>().unwrap()
}

fn compare(seeds: impl Iterator<Item = u64>, back_end: BackEnd) {
    let seeds: Vec<u64> = seeds.collect();
    let (mut results, mut faults, mut failed) = (0, 0, Vec::new());
    for batch in seeds.chunks(JOBS_PER_ORACLE) {
        let jobs: Vec<Job> = batch.iter().copied().map(Job::new).collect();
        for (job, cases) in jobs.iter().zip(oracle::cases(&jobs)) {
            // One run shows every seed that fails.
            if catch_unwind(|| check(job, &cases, back_end)).is_err() {
                failed.push(job.seed);
            }
            for case in cases {
                match case.expected {
                    Expected::Rows(rows) => results += usize::from(!rows.is_empty()),
                    Expected::Fault { .. } => faults += 1,
                }
            }
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    println!("{} jobs: {results} results and {faults} faults agree with rustc", seeds.len());
    // A generator that drifts into jobs that always or never fail would prove little.
    if seeds.len() >= 8 {
        assert!(results >= seeds.len() / 2 && faults >= seeds.len() / 4);
    }
}

fn check(job: &Job, cases: &[Case], back_end: BackEnd) {
    let (folder, mut rng) = (Folder::new(), Rng::with_seed(job.seed));
    let mut options = back_end(job.seed, &mut rng) + &write_job(&folder, job);
    if let Some(patterns) = &job.patterns {
        folder.write("patterns.txt", patterns.listed.join("\n"));
        options += " --table patterns.txt";
    }
    for case in cases {
        let input = write_input(&folder, job, case, &mut rng);
        let split = [500, 4000, 1 << 20][rng.usize(..3)];
        // A random row can be the sum of others.
        let totals = if job.heading.is_some() { " --no-totals" } else { "" };
        let command = format!("run job.rs {input}{totals} {options} --split-size {split}");
        if let Some(problem) = disagreement(job, case, &folder.gatefold(&command)) {
            panic!("seed {}: `gatefold {command}`\n{problem}", job.seed);
        }
    }
}

/// Writes the job and its tables, and returns the options that name the tables.
fn write_job(folder: &Folder, job: &Job) -> String {
    folder.write("job.rs", format!("{}// Seed {}.\n", job.source, job.seed));
    let write = |table: &Lookup| {
        folder.write(&format!("{}.csv", table.name), table.csv());
        format!(" --table {0}={0}.csv", table.name)
    };
    job.tables.iter().map(write).collect()
}

/// Writes the case's input, and returns the file's name.
fn write_input(folder: &Folder, job: &Job, case: &Case, rng: &mut Rng) -> &'static str {
    let records = case.records.iter().map(|&at| &job.records[at]);
    let (name, text): (_, String) = match &job.heading {
        Some(heading) => {
            ("input.csv", [heading].into_iter().chain(records).map(|r| format!("{r}\n")).collect())
        }
        None if job.has_long_texts => (
            "input.txt",
            records.map(|line| line.clone() + ["\n", "\r\n"][rng.usize(..2)]).collect(),
        ),
        None => {
            let gaps = [" ", " ", "\n", ", ", "\r\n", " -- 1234567890 -- "];
            ("input.txt", records.map(|word| word.clone() + gaps[rng.usize(..6)]).collect())
        }
    };
    folder.write(name, text);
    name
}

fn disagreement(job: &Job, case: &Case, ran: &Ran) -> Option<String> {
    match &case.expected {
        Expected::Rows(_) if ran.code != Some(0) => Some(format!("it failed:\n{}", ran.stderr)),
        Expected::Rows(rows) => difference(&ran.stdout, &format!("{}\n{rows}", job.columns)),
        Expected::Fault { line, message } => {
            let place = line.map_or("--> job.rs:".into(), |line| format!("--> job.rs:{line}:"));
            let agrees = ran.code == Some(1)
                && ran.stdout.is_empty()
                && ran.stderr.contains(&format!("error: {message}"))
                && ran.stderr.contains(&place);
            let found = format!("exit status {:?} and:\n{}", ran.code, ran.stderr);
            (!agrees).then(|| format!("expected `{message}` {place}, but found {found}"))
        }
    }
}
