//! Fills a job's lookup tables from the files that `--table` names.

use std::path::Path;

use anyhow::{Context, Result, bail};
use gatefold_input::{Lookup, Options, TableRows, TextCodes};
use gatefold_ir::{Contents, PatternShape, TableShape};
use gatefold_lang::{TableParameter, VerdictCache};

use crate::events;
use crate::job::{self, Job};
use crate::options::{JobOptions, TableFile, Usage};
use crate::placement::Reach;

/// Fails if a stock job is given a table, as each fills its own.
pub(crate) fn refuse_for_stock(args: &JobOptions, files: &[TableFile]) -> Result<()> {
    if !files.is_empty() && job::stock(args)?.is_some() {
        bail!(Usage(format!("`--table` is not an option of `{}`", args.name.display())));
    }
    Ok(())
}

/// Returns the job with a capacity for every table, the contents of them all, and their `Str`s' codes.
pub(crate) fn fill(
    job: Job,
    files: &[TableFile],
    options: &Options,
    reach: &Reach,
    verdicts: Option<&dyn VerdictCache>,
) -> Result<(Job, Contents, TextCodes)> {
    let mut codes = TextCodes::new(&job.compiled.job.splitter);
    if let Some(shape) = job.compiled.job.splitter.patterns() {
        let contents = patterns(&job.name, shape, files, options)?;
        return Ok((job, contents, codes));
    }
    let (paths, built) = (paths(&job, files)?, built_capacities(&job, reach)?);
    let (mut capacities, mut contents) = (Vec::new(), Contents::new());
    for (number, (table, path)) in job.compiled.tables.iter().zip(paths).enumerate() {
        let mut shape = job.compiled.job.tables[number].clone();
        if table.awaits_capacity {
            shape.capacity = built.get(number).copied().unwrap_or(shape.max_capacity());
        }
        let rows = read(&job, table, &shape, path, &mut codes, options)?;
        if table.awaits_capacity && built.is_empty() {
            shape = shape.sized_for(rows.count());
        }
        contents.extend(
            shape.fill_by_column(rows.columns).with_context(|| path.display().to_string())?,
        );
        capacities.push(shape.capacity);
    }
    if job.table_without_capacity().is_none() {
        return Ok((job, contents, codes));
    }
    let mut job = job;
    let literals = TextCodes::new(&job.compiled.job.splitter);
    job.compiled = job.compiled.with_capacities(&capacities, verdicts)?;
    // A capacity can rule out a branch, and with it a string that the codes were numbered after.
    if TextCodes::new(&job.compiled.job.splitter) != literals {
        return fill(job, files, options, reach, verdicts);
    }
    Ok((job, contents, codes))
}

fn patterns(
    job: &str,
    shape: PatternShape,
    files: &[TableFile],
    options: &Options,
) -> Result<Contents> {
    let [TableFile { name: None, path }] = files else {
        bail!(Usage(format!("`{job}` needs patterns: give `--table FILE`, with one on each line")));
    };
    let patterns = gatefold_stock::read_patterns(path, shape.width, options)?;
    shape.fill(&patterns).with_context(|| path.display().to_string())
}

/// Finds the file of each of the job's tables.
fn paths<'a>(job: &Job, files: &'a [TableFile]) -> Result<Vec<&'a Path>, Usage> {
    let (tables, job) = (&job.compiled.tables, &job.name);
    let names = Vec::from_iter(tables.iter().map(|table| format!("`{}`", table.name))).join(", ");
    let mut paths = vec![None; tables.len()];
    for TableFile { name, path } in files {
        let number = match (name, tables.len()) {
            (_, 0) => Err(format!("`{job}` has no table for `--table` to fill")),
            (None, 1) => Ok(0),
            (None, _) => Err(format!(
                "`{job}` has the tables {names}: name the one to fill, as in `--table {}={}`",
                tables[0].name,
                path.display()
            )),
            (Some(name), _) => tables.iter().position(|it| it.name == *name).ok_or_else(|| {
                format!("`{job}` has no table `{name}` for `--table` to fill, only {names}")
            }),
        };
        let number = number.map_err(Usage)?;
        if paths[number].replace(path.as_path()).is_some() {
            let name = &tables[number].name;
            return Err(Usage(format!(
                "`--table` fills `{name}` twice; to fill it from several files, name their folder"
            )));
        }
    }
    let unfilled = tables.iter().zip(&paths).filter(|(_, path)| path.is_none());
    let flags = Vec::from_iter(unfilled.map(|(table, _)| format!("--table {}=FILE", table.name)));
    paths.into_iter().collect::<Option<_>>().ok_or_else(|| {
        Usage(match tables.len() {
            1 => format!("`{job}` has a table: give `--table FILE`"),
            _ => format!("`{job}` needs a file for each table: give `{}`", flags.join(" ")),
        })
    })
}

/// The capacities in the bitstream that is to run the job, which serves any rows that fit them.
fn built_capacities(job: &Job, reach: &Reach) -> Result<Vec<usize>> {
    let (Reach::Project(project), Some(_)) = (reach, job.table_without_capacity()) else {
        return Ok(Vec::new());
    };
    let (built, own) = (project.built()?.job, &job.compiled.job.tables);
    let built = &built.compiled.job.tables;
    let is_alike = |(a, b): (&TableShape, &TableShape)| a.key == b.key && a.value == b.value;
    // The project of another job is refused later, with the difference.
    let is_own = built.len() == own.len() && built.iter().zip(own).all(is_alike);
    Ok(built.iter().filter(|_| is_own).map(|table| table.capacity).collect())
}

fn read(
    job: &Job,
    table: &TableParameter,
    shape: &TableShape,
    path: &Path,
    codes: &mut TextCodes,
    options: &Options,
) -> Result<TableRows> {
    let lookup = Lookup {
        names: &names(job, table),
        columns: &table.columns,
        leaves: &[&shape.key[..], &shape.value].concat(),
        is_map: !shape.key.is_empty(),
        max_rows: shape.capacity,
        record: job.compiled.schema.input.columns(),
    };
    let options = Options { columns: Vec::new(), ..options.clone() };
    let rows = gatefold_input::table_rows(path, lookup, codes, &options)?;
    rows.notes.iter().cloned().for_each(events::notify);
    Ok(rows)
}

/// What options may call a table. A job's only one is also just `table`.
pub(crate) fn names<'a>(job: &Job, table: &'a TableParameter) -> Vec<&'a str> {
    let is_alone = job.compiled.tables.len() == 1;
    is_alone.then_some(Lookup::ONLY_TABLE).into_iter().chain([&*table.name]).collect()
}
