//! Small inputs that invite a wrong answer or the loss of a file, each run as a user would.
//!
//! A case is a folder in `tests/wrong_answers` with its inputs and a `command`. The command must
//! change none of them, and must print `expected.tsv`, or else fail and say what is in `refusal`.

use std::fs;
use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;

use crate::support::{Folder, Ran};

/// Fractions may differ in their last digits, as centres do.
fn is_same_cell(found: &str, expected: &str) -> bool {
    let numbers = found.parse::<f64>().ok().zip(expected.parse::<f64>().ok());
    let is_close = numbers.is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * b.abs());
    found == expected || (expected.contains('.') && is_close)
}

fn is_same_table(found: &str, expected: &str) -> bool {
    let [found, expected] = [found, expected].map(|text| text.split_inclusive(['\t', '\n']));
    found.clone().count() == expected.clone().count()
        && found.zip(expected).all(|(a, b)| is_same_cell(a.trim_end(), b.trim_end()))
}

/// What is wrong with a case's outcome, if anything.
fn fault(case: &Path) -> Option<String> {
    let (folder, mut inputs) = (Folder::new(), Vec::new());
    for entry in WalkDir::new(case).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(case).unwrap().to_str().unwrap().to_owned();
        if entry.file_type().is_file() && !["command", "expected.tsv", "refusal"].contains(&&*name)
        {
            let contents = fs::read(entry.path()).unwrap();
            folder.write(&name, &contents);
            inputs.push((name, contents));
        }
    }
    let gatefold = folder.command("");
    let mut shell = Command::new("bash");
    shell.args(["-ec", r#"gatefold() { "$0" "$@"; }; . "$1""#]).arg(gatefold.get_program());
    shell.arg(case.join("command")).current_dir(folder.path(""));
    let ran = Ran::of(shell.envs(gatefold.get_envs().filter_map(|(name, it)| Some((name, it?)))));
    let is_changed = |(name, contents): &&(String, Vec<u8>)| {
        fs::read(folder.path(name)).ok().as_ref() != Some(contents)
    };
    if let Some((name, _)) = inputs.iter().find(is_changed) {
        return Some(format!("{name} was changed"));
    }
    let is_right = match fs::read_to_string(case.join("refusal")) {
        Ok(said) => {
            matches!(ran.code, Some(1 | 2))
                && ran.stdout.is_empty()
                && ran.stderr.contains(said.trim())
        }
        Err(_) => {
            let expected = fs::read_to_string(case.join("expected.tsv")).unwrap();
            ran.code == Some(0) && is_same_table(&ran.stdout, &expected)
        }
    };
    (!is_right).then(|| format!("{ran:?}"))
}

#[test]
fn each_case_gives_the_right_answer_or_names_the_cause() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/wrong_answers");
    let cases: Vec<_> = fs::read_dir(folder).unwrap().map(|case| case.unwrap().path()).collect();
    let faults =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.display(), fault(case)?)));
    let faults: Vec<String> = faults.collect();
    assert!(cases.len() > 60 && faults.is_empty(), "{}", faults.join("\n"));
}
