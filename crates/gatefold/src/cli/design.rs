//! The commands about hardware: `check`, `plan`, `build` and `load`.

use std::io::{self, Write};

use anyhow::Result;
use gatefold_eda::Report;
use gatefold_ir::{Column, Kernel, Schema};
use gatefold_runtime::{BuildPlan, DesignPlan, LoadPlan, SizingPlan, Workers};
use gatefold_tools::flags::{Flag, Group};
use gatefold_tools::{choices, flags};

use super::command::Command;

/// Arrays have a column for each element, which would fill the screen.
const MAX_COLUMNS: usize = 24;

/// `check`.
impl Command for DesignPlan {
    fn run(&self) -> Result<()> {
        let target = self.target()?;
        let (job, _) = self.sized_job(&target)?;
        let mut out = io::stdout().lock();
        writeln!(out, "job       {}", job.name)?;
        let schema @ Schema { input, key, value } = &job.compiled.schema;
        let (emitted, tables) = ([&key[..], value].concat(), &job.compiled.tables);
        let mut roles = vec![("row", None, input.columns())];
        for table in tables {
            roles.push(("table", (tables.len() > 1).then_some(&table.name), &table.columns));
        }
        match schema.map_emits_rows() {
            true => roles.push(("prints", None, &emitted)),
            false => roles.extend([("key", None, &key[..]), ("value", None, value)]),
        }
        for (role, name, columns) in roles {
            let name = name.map(|name| format!("`{name}` has ")).unwrap_or_default();
            let columns = Vec::from_iter(columns.iter().filter(|column| column.is_printed()));
            if !columns.is_empty() {
                let mut shown: Vec<String> =
                    columns.iter().copied().take(MAX_COLUMNS).map(describe).collect();
                if columns.len() > MAX_COLUMNS {
                    shown.push(format!("and {} more", columns.len() - MAX_COLUMNS));
                }
                writeln!(out, "{role:10}{name}{}", shown.join(", "))?;
            }
        }
        if let Some(verdict) = job.compiled.verdict {
            writeln!(out, "laws      {verdict}")?;
        }
        let ir = &job.compiled.job;
        let kernels = || [&ir.map, &ir.finalize].into_iter().chain(&job.compiled.finish);
        for (number, (line, message)) in (0..).zip(job.compiled.sites()) {
            if kernels().flat_map(Kernel::sites).any(|site| site.0 == number) {
                writeln!(out, "checked   line {line}: {message}")?;
            }
        }
        match Workers::choose(&job, &target) {
            Ok(workers) => {
                let reports = workers.designs().map(|design| Report::new(design, None));
                write!(out, "{}", workers.describe(reports))?
            }
            // Such a job is still good for the CPU.
            Err(error)
                if error.is::<gatefold_hls::Error>() || job.table_without_capacity().is_some() =>
            {
                writeln!(out, "worker    none: {error}")?
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

fn describe(column @ Column { name, present, .. }: &Column) -> String {
    let kind = column.type_name();
    if present.is_some() { format!("{name}: Option<{kind}>") } else { format!("{name}: {kind}") }
}

choices! {
    enum PlanFormat {
        Text = "text",
        Json = "json",
    }
}

flags! {
    #[derive(Default)]
    pub struct Plan {
        /// A few lines of text, or the object that `build` writes as report.json
        format: Option<PlanFormat> = Flag::choice("--format", "FORMAT").default("text"),
        sizing: SizingPlan = Group(None),
    }
}

impl Command for Plan {
    fn run(&self) -> Result<()> {
        let planned = self.sizing.plan()?;
        let text = match self.format {
            Some(PlanFormat::Json) => serde_json::to_string_pretty(&planned.json()?)? + "\n",
            _ => planned.to_string(),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}

impl Command for BuildPlan {
    fn run(&self) -> Result<()> {
        self.build()
    }
}

impl Command for LoadPlan {
    fn run(&self) -> Result<()> {
        self.load()
    }
}
