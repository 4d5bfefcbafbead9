//! Asks rustc what jobs must give.

use std::process::Command;

use crate::job::Job;
use crate::support::{Folder, Ran};

/// One run of a job.
pub struct Case {
    /// Which of the job's records are its input.
    pub records: Vec<usize>,
    pub expected: Expected,
}

pub enum Expected {
    Rows(String),
    /// The line is unknown where the panic is inside the standard library, as that of `pow` is.
    Fault {
        line: Option<u32>,
        message: String,
    },
}

/// The cases of each job. One program holds all the jobs, because linking is slow.
pub fn cases(jobs: &[Job]) -> Vec<Vec<Case>> {
    let folder = Folder::new();
    let (mut program, mut calls) = (include_str!("program.rs").to_owned(), String::new());
    for Job { seed, source, records, enums, glue, .. } in jobs {
        folder.write(&format!("job_{seed}.rs"), source);
        folder.write(&format!("{seed}.records"), records.join("\n"));
        program += &format!("mod job_{seed};\n");
        program.extend(enums.iter().map(|name| format!("variants!(job_{seed}::{name});\n")));
        calls += &format!("{{ use job_{seed}::*; run({seed}, {glue}); }}\n");
    }
    folder.write("oracle.rs", format!("{program}fn main() {{\n{calls}}}\n"));
    // rustc would refuse an overflow that it can foresee.
    folder.rustc("oracle.rs --cap-lints=allow");
    Ran::of(Command::new(folder.path("oracle")).current_dir(folder.path(""))).ok();
    let of_job = |job: &Job| {
        folder.read(&format!("{}.expected", job.seed)).split('#').skip(1).map(case).collect()
    };
    jobs.iter().map(of_job).collect()
}

fn case(text: &str) -> Case {
    let parts: Vec<&str> = text.splitn(3, '\n').collect();
    let expected = match parts[1].parse() {
        Err(_) => Expected::Rows(parts[2].to_owned()),
        Ok(line) => {
            // Gatefold's messages leave out the values.
            let message = match parts[2] {
                message if message.starts_with("index out of bounds") => "index out of bounds",
                message if message.contains("min > max") || message.contains("min <= max") => {
                    "the minimum of `clamp` is above its maximum"
                }
                message => message,
            };
            Expected::Fault { line: (line != 0).then_some(line), message: message.to_owned() }
        }
    };
    Case { records: serde_json::from_str(parts[0]).unwrap(), expected }
}
