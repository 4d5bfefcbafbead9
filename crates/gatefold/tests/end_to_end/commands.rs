//! Commands, output formats and exit statuses.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, Ran};
use crate::{BACK_ENDS, DIAMONDS, figure, prose};

fn hamlet() -> Folder {
    Folder::with(&[("in.txt", "To be, or not to be: to\n")])
}

#[test]
fn results_come_in_three_formats() {
    let folder = hamlet();
    folder.prints("wordcount in.txt --top 2", "word\tcount\nto\t3\nbe\t2\n");
    folder.prints("wordcount in.txt --top 2 --format csv", "word,count\nto,3\nbe,2\n");
    let printed = folder.gatefold("run wordcount in.txt --top 2 --format json").ok();
    let expected = json!([{"word": "to", "count": 3}, {"word": "be", "count": 2}]);
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), expected);
}

#[test]
fn csv_and_json_escape_awkward_text() {
    let table = "cut,price\n\"a,\"\"b\"\"\n\\\",1\n";
    let folder = Folder::with(&[("job.rs", DIAMONDS), ("in.csv", table)]);
    let expected = "key,count,total,highest\n\"a,\"\"b\"\"\n\\\",1,1,1\n";
    folder.prints("job.rs in.csv --format csv", expected);
    folder.gatefold("run job.rs in.csv --format json -o out.json").ok();
    assert_eq!(folder.json("out.json")[0]["key"], "a,\"b\"\n\\");
}

#[test]
fn an_output_file_takes_the_place_of_standard_output() {
    let folder = hamlet();
    folder.write("out.tsv", "an older and much longer result");
    folder.prints("wordcount in.txt --top 1 -o out.tsv", "");
    assert_eq!(folder.read("out.tsv"), "word\tcount\nto\t3\n");
}

#[test]
fn statistics_count_the_same_on_every_back_end() {
    for back_end in BACK_ENDS {
        let run = format!("wordcount in.txt --top 1 {back_end}");
        let stats = hamlet().prints(&run, "word\tcount\nto\t3\n");
        let names = ["input_bytes", "records", "pairs_mapped", "records_bypassed"];
        assert_eq!(names.map(|name| figure(&stats, name)), [24, 7, 7, 0], "{back_end}");
        assert!((4..=7).contains(&figure(&stats, "pairs_out")) && stats["seconds"].is_number());
        for name in ["cycles", "stalls"] {
            assert_eq!(!stats[name].is_null(), back_end == "--on sim", "{name} in {stats}");
        }
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = hamlet();
    for arguments in ["", "frobnicate", "run", "run wordcount", "build wordcount"] {
        folder.gatefold(arguments).fails(2, &["Usage"]);
    }
    let options = [
        "--on gpu",
        "--format xml",
        "--bus-bits 96",
        "--banks 3",
        "--bank-entries 1",
        "--lanes 0",
        "--clock 0",
        "--threads 0",
        "--split-size lots",
        "--encoding klingon",
        "-D NAME",
    ];
    for option in options {
        let name = option.split(' ').next().unwrap();
        folder.gatefold(&format!("run wordcount in.txt {option}")).fails(2, &[name]);
    }
}

#[test]
fn missing_files_and_jobs_exit_with_1() {
    let folder = hamlet();
    folder.fails_everywhere("wordcount in.txt absent.txt", &["absent.txt"]);
    folder.gatefold("run absent.rs in.txt").fails(1, &["absent.rs"]);
    folder.gatefold("run wordcount in.txt -o absent/out.tsv").fails(1, &["absent"]);
    let misspelt = folder.gatefold("run wordcont in.txt");
    assert!(misspelt.code != Some(0) && misspelt.stderr.contains("wordcount"), "{misspelt:?}");
}

#[test]
fn a_job_outside_the_subset_is_refused_with_its_span() {
    let job = DIAMONDS.replace("if row.price", "while row.price");
    let line = 1 + job.lines().position(|line| line.contains("while row")).unwrap();
    let folder = Folder::with(&[("job.rs", &job), ("in.csv", "cut,price\n")]);
    for command in ["check job.rs", "run job.rs in.csv", "build job.rs -o out"] {
        folder.gatefold(command).fails(1, &["this loop", &format!("--> job.rs:{line}:5"), "help:"]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with(&[("in.txt", &prose(7, 100_000))]);
    for arguments in ["run wordcount in.txt", "run wordcount in.txt --format csv", "jobs"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(folder.command(arguments).stdout(Stdio::from(writer)));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn jobs_and_check_describe_word_count() {
    let folder = Folder::new();
    assert!(folder.gatefold("jobs").ok().contains("wordcount"));
    let pipeline = folder.gatefold("check wordcount").ok();
    assert!(pipeline.contains("map") && pipeline.contains("reduce"), "{pipeline}");
}

#[test]
fn a_new_job_runs_and_passes_its_own_test_under_rustc() {
    let folder = hamlet();
    folder.gatefold("new mine.rs").ok();
    assert!(folder.gatefold("run mine.rs in.txt").ok().lines().count() > 1);
    folder.rustc("mine.rs --test -Dwarnings");
    let tested = Ran::of(&mut std::process::Command::new(folder.path("mine"))).ok();
    assert!(tested.contains("test result: ok"), "{tested}");

    folder.write("mine.rs", "edited");
    folder.gatefold("new mine.rs").fails(1, &["mine.rs"]);
    assert_eq!(folder.read("mine.rs"), "edited");
}

#[test]
fn rustc_accepts_the_example() {
    let folder = Folder::with(&[("diamonds.rs", DIAMONDS)]);
    folder.rustc("diamonds.rs --crate-type=lib -Dwarnings");
    assert!(folder.path("libdiamonds.rlib").exists());
}
