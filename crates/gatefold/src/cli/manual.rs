//! The command `man`, which prints or writes manual pages.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Command;
use clap_mangen::Man as Page;
use clap_mangen::roff::{Roff, bold, roman};
use gatefold_runtime::options::Usage;
use gatefold_stock::JOBS;
use gatefold_store::Outputs;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag};

use super::command;

const STATUSES: [(&str, &str); 4] = [
    ("0", "Success"),
    ("1", "Bad input, or a failed run"),
    ("2", "Wrong usage"),
    ("3", "Sealed data failed verification"),
];

const VARIABLES: [(&str, &str); 4] = [
    (
        "GATEFOLD_TOOLS",
        "A folder searched for rustc, Verilator and the other tools before the PATH",
    ),
    ("GATEFOLD_CACHE", "Where builds are kept; by default gatefold in the user's cache folder"),
    ("GATEFOLD_ASSERTIONS", "If it is 1, simulations check the assertions in the RTL"),
    ("TMPDIR", "Where keys beyond --memory are sorted"),
];

flags! {
    #[derive(Default)]
    pub struct Man {
        /// The command whose page to print [default: the overview]
        command: Option<String> = Flag::new("the command", "COMMAND").conflicts(&["-o"]),
        /// Write every page into this folder, such as ~/.local/share/man/man1
        output: Option<PathBuf> = Flag::path("-o", "DIR", Access::Create).long("--output"),
    }
}

impl command::Command for Man {
    fn run(&self) -> Result<()> {
        let mut cli = super::cli().disable_help_subcommand(true);
        cli.build();
        if let Some(folder) = &self.output {
            let mut outputs = Outputs::default();
            outputs.create_folder(folder)?;
            for command in [&cli].into_iter().chain(cli.get_subcommands()) {
                let path = folder.join(Page::new(command.clone()).get_filename());
                require_room(&path)?;
                outputs.write(&path, |out| write_page(command, out))?;
            }
            return Ok(outputs.publish()?);
        }
        let Some(command) =
            self.command.as_ref().map_or(Some(&cli), |name| cli.find_subcommand(name))
        else {
            let names = Vec::from_iter(cli.get_subcommands().map(Command::get_name));
            bail!(Usage(format!("there are pages for {}", names.join(", "))));
        };
        Ok(write_page(command, &mut io::stdout().lock())?)
    }
}

/// Only one of Gatefold's own pages is replaced, whichever release wrote it.
fn require_room(path: &Path) -> Result<()> {
    let is_title = |line: &str| line.starts_with(".TH ") && line.contains("\"Gatefold ");
    let is_page = || fs::read_to_string(path).is_ok_and(|page| page.lines().any(is_title));
    ensure!(
        !path.is_file() || is_page(),
        "cannot write {}: it is no page of Gatefold's, and would be overwritten; move it away, or \
         give `-o` another folder",
        path.display()
    );
    Ok(())
}

fn write_page(command: &Command, out: &mut dyn Write) -> io::Result<()> {
    let source = concat!("Gatefold ", env!("CARGO_PKG_VERSION"));
    // The usage line comes from `--help`, as the generated one leaves out the options' values.
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    Page::new(command.clone().override_usage(usage)).source(source).render(out)?;
    let mut more = Roff::new();
    if command.has_subcommands() {
        list(&mut more, "STOCK JOBS", JOBS.iter().map(|job| (job.name, job.summary)));
        list(&mut more, "EXIT STATUS", STATUSES);
        list(&mut more, "ENVIRONMENT", VARIABLES);
    } else {
        more.control("SH", ["SEE ALSO"]).text([bold("gatefold"), roman("(1)")]);
    }
    more.to_writer(out)
}

fn list<'a>(page: &mut Roff, heading: &str, items: impl IntoIterator<Item = (&'a str, &'a str)>) {
    page.control("SH", [heading]);
    for (term, meaning) in items {
        page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
    }
}
