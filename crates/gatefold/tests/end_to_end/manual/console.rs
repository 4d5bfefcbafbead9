//! Runs the commands of a `console` block, and compares what they print with what it shows.

use std::process::Command;

use super::stand_ins;
use crate::support::{Folder, Ran};

/// Returns the number of commands. A command must fail if and only if it is shown with an error.
pub fn replay(folder: &Folder, session: &str) -> usize {
    let session = format!("\n{session}");
    let steps: Vec<&str> = session.split("\n$ ").skip(1).collect();
    assert!(session.starts_with("\n$ "), "a session starts with a command");
    for step in &steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        if !command.starts_with("gatefold new ") {
            stand_ins::provide(folder, command);
        }
        let ran = run(folder, command);
        assert_eq!(ran.code == Some(0), !shown.starts_with("error:"), "`{command}`: {ran:?}");
        let printed = ran.stderr + &ran.stdout;
        assert!(is_shown(&printed, shown), "`{command}` printed:\n{printed}");
    }
    steps.len()
}

fn run(folder: &Folder, line: &str) -> Ran {
    match line.split_once(' ').unwrap() {
        ("gatefold", arguments) => folder.gatefold(arguments),
        ("cargo", arguments) => {
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(arguments.split(' ')).current_dir(folder.path(""));
            Ran::of(cargo.env("CARGO_TARGET_DIR", "target").env("CARGO_NET_OFFLINE", "true"))
        }
        (other, _) => panic!("this test cannot run `{other}`"),
    }
}

/// Whether the text is what the page shows, where `...` stands for any text.
fn is_shown(printed: &str, shown: &str) -> bool {
    let (printed, shown) = (printed.trim(), shown.trim());
    let Some((start, rest)) = shown.split_once("...") else { return printed == shown };
    printed.strip_prefix(start.trim_end()).is_some_and(|after| {
        (0..=after.len()).filter_map(|at| after.get(at..)).any(|tail| is_shown(tail, rest))
    })
}
