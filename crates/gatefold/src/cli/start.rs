//! The commands for getting started: `jobs`, `new` and `doctor`.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use gatefold_runtime::events;
use gatefold_runtime::options::Usage;
use gatefold_store::interruption::{Undo, postpone};
use gatefold_tools::flags::{Access, Flag};
use gatefold_tools::{Error, Tool, flags};

use super::command::Command;

flags! {
    #[derive(Default)]
    pub struct Jobs {}
}

impl Command for Jobs {
    fn run(&self) -> Result<()> {
        for job in gatefold_stock::JOBS {
            writeln!(io::stdout(), "{:12}{}", job.name, job.summary)?;
        }
        Ok(())
    }
}

flags! {
    #[derive(Default)]
    pub struct New {
        /// The file to create
        file: PathBuf = Flag::path("the job file", "FILE.rs", Access::Create),
    }
}

impl Command for New {
    fn run(&self) -> Result<()> {
        let (file, name) = (&self.file, self.file.display());
        if file.extension().is_none_or(|ending| ending != "rs") {
            bail!(Usage(format!("a job file's name ends in .rs, and `{name}` does not")));
        }
        let create = || {
            let _postponed = postpone();
            let (mut created, removal) = (File::create_new(file)?, Undo::remove(file));
            created
                .write_all(include_bytes!("../../templates/new_job.rs"))
                .map(|()| removal.cancel())
        };
        create().with_context(|| format!("cannot create {name}"))?;
        events::status(format_args!("created {name}; try it with `gatefold run {name} TEXT_FILE`"));
        Ok(())
    }
}

flags! {
    #[derive(Default)]
    pub struct Doctor {}
}

impl Command for Doctor {
    fn run(&self) -> Result<()> {
        let mut out = io::stdout().lock();
        // A broken tool's own words take several lines.
        let mut row = |name: &str, state: &str| {
            let names = [name].into_iter().chain(std::iter::repeat(""));
            names.zip(state.lines()).try_for_each(|(name, line)| writeln!(out, "{name:13} {line}"))
        };
        for tool in Tool::ALL {
            let state = match tool.find().and_then(|path| Ok((tool.version()?, path))) {
                Ok((version, path)) => format!("found: {version} ({})", path.display()),
                Err(Error::Missing(_)) => {
                    format!("missing, and needed for {}: {}", tool.purpose, tool.install)
                }
                Err(broken) => format!("broken: {broken}"),
            };
            row(tool.name, &state)?;
        }
        // Without nextpnr, its own row has said how to get both.
        if Tool::NEXTPNR_XILINX.find().is_ok() {
            match gatefold_runtime::xray_database() {
                Ok(folder) => row("Project X-Ray", &format!("found: {}", folder.display()))?,
                Err(problem) => row("Project X-Ray", &format!("missing: {problem}"))?,
            }
        }
        match gatefold_tools::cache_folder() {
            Ok(folder) => row("cache", &folder.display().to_string())?,
            Err(problem) => row("cache", &problem.to_string())?,
        }
        let Ok(zynq) = gatefold_runtime::zynq() else {
            return Ok(row("board", "none: `--on board` runs on a Zynq-7000")?);
        };
        row("board", &format!("found: {}", zynq.chip))?;
        for (need, state) in zynq.survey() {
            let state =
                state.map_or_else(|why| format!("missing: {why}"), |at| format!("found: {at}"));
            row(need, &state)?;
        }
        Ok(())
    }
}
