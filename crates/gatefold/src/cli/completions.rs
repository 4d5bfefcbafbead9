//! The command `completions`, which prints a script for a shell.

use std::io::{self, Write};

use anyhow::Result;
use clap_complete::Shell;
use gatefold_stock::catalogue;
use gatefold_tools::flags;
use gatefold_tools::flags::{Choices, Flag, Kind};

use super::command::Command;

const BASH_JOBS: &str = include_str!("../../templates/jobs.bash");
const SHELLS: Choices =
    &[("bash", ""), ("elvish", ""), ("fish", ""), ("powershell", ""), ("zsh", "")];

flags! {
    #[derive(Default)]
    pub struct Completions {
        /// The shell that is to read it
        shell: Option<Shell> = Flag::new("the shell", "SHELL").kind(Kind::Choice(SHELLS)).required(),
    }
}

impl Command for Completions {
    fn run(&self) -> Result<()> {
        let (shell, mut cli, mut script) =
            (self.shell.expect("it is required"), super::cli(), Vec::new());
        clap_complete::generate(shell, &mut cli, "gatefold", &mut script);
        let script = with_stock_jobs(String::from_utf8(script)?, shell, &cli);
        Ok(io::stdout().write_all(script.as_bytes())?)
    }
}

/// clap completes either names or files, and a job is one or the other.
fn with_stock_jobs(script: String, shell: Shell, cli: &clap::Command) -> String {
    let jobs = catalogue::names().join(" ");
    let takes_job =
        |command: &&clap::Command| command.get_positionals().any(|it| it.get_id() == "JOB");
    let commands = Vec::from_iter(cli.get_subcommands().filter(takes_job).map(|it| it.get_name()));
    match shell {
        Shell::Bash => {
            script + &BASH_JOBS.replace("COMMANDS", &commands.join(" | ")).replace("JOBS", &jobs)
        }
        Shell::Fish => format!(
            "{script}complete -c gatefold -a '{jobs}' \
             -n '__fish_gatefold_using_subcommand {}; and __fish_is_nth_token 2'\n",
            commands.join(" ")
        ),
        Shell::Zsh => {
            let either = format!(r#":{{compadd {jobs}; _files -g "*.rs"}}"#);
            let line = |line: &str| match line.starts_with("':JOB -- ") {
                true => line.replace(":_files", &either),
                false => line.to_owned(),
            };
            // With two colons, zsh would complete no option after the inputs.
            script.replace("\n'*::", "\n'*:").split_inclusive('\n').map(line).collect()
        }
        _ => script,
    }
}
