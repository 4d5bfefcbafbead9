//! Follows `docs/tutorial.md`: saves the files that it shows, runs its commands, compares outputs.

use std::process::Command;

use crate::support::{Folder, Ran};

const TUTORIAL: &str = include_str!("../../../../docs/tutorial.md");
const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn the_tutorial_does_what_it_shows() {
    let (folder, mut commands) = (Folder::new(), 0);
    let parts: Vec<&str> = TUTORIAL.split("```").collect();
    for [prose, block] in parts.as_chunks().0 {
        match block.split_once('\n').unwrap() {
            ("console", session) => {
                for step in format!("\n{session}").split("\n$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    let printed = run(&folder, command);
                    assert!(is_shown(&printed, shown), "`{command}` printed:\n{printed}");
                    commands += 1;
                }
            }
            (_, contents) => {
                // The last name in backticks is the file's.
                let name = prose.rsplit('`').nth(1).unwrap();
                let is_added = prose.trim_end().ends_with(&format!("the end of `{name}`:"));
                let start = if is_added { folder.read(name) } else { String::new() };
                folder.write(name, start + &contents.replace("/path/to/gatefold", CHECKOUT));
            }
        }
    }
    assert_eq!(commands, TUTORIAL.matches("\n$ ").count());
}

/// Everything that a command prints. It must succeed.
fn run(folder: &Folder, line: &str) -> String {
    let ran = match line.split_once(' ').unwrap() {
        ("gatefold", arguments) => folder.gatefold(arguments),
        ("cargo", arguments) => {
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(arguments.split(' ')).current_dir(folder.path(""));
            Ran::of(cargo.env("CARGO_TARGET_DIR", "target").env("CARGO_NET_OFFLINE", "true"))
        }
        (other, _) => panic!("this test cannot run `{other}`"),
    };
    assert_eq!(ran.code, Some(0), "`{line}`: {ran:?}");
    ran.stderr + &ran.stdout
}

/// Whether the text is what the page shows, where `...` stands for any text.
fn is_shown(printed: &str, shown: &str) -> bool {
    let (printed, shown) = (printed.trim(), shown.trim());
    let Some((start, rest)) = shown.split_once("...") else { return printed == shown };
    printed.strip_prefix(start.trim_end()).is_some_and(|after| {
        (0..=after.len()).filter_map(|at| after.get(at..)).any(|tail| is_shown(tail, rest))
    })
}
