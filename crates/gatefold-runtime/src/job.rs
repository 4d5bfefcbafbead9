//! Finds and compiles the job that the options name.

use anyhow::{Context, Result, bail, ensure};
use gatefold_cpu::{Allowance, Pass, Program};
use gatefold_device::SourceFile;
use gatefold_format::{stored, v1};
use gatefold_hls::{Design, Role, Target};
use gatefold_input::{Format, TextCodes, Texts, Words};
use gatefold_ir::float::FloatFormat;
use gatefold_ir::{Contents, Input, Splitter};
use gatefold_lang::{Compiled, Override, Source, VerdictCache};
use gatefold_stock::{InputOption, JobEntry, JobFile, Request, catalogue};
use gatefold_tools::flags::Flags;

use crate::options::{JobOptions, ReadingOptions, Usage};
use crate::tables;

/// The stock job that is named, or none for a job file. The job must take every flag given.
pub fn stock(args: &JobOptions) -> Result<Option<&'static JobEntry>> {
    let stock = catalogue::find(&args.name);
    let path = args.name.display();
    if stock.is_none() && args.name.extension().is_none_or(|ending| ending != "rs") {
        let names = catalogue::names().join(", ");
        bail!(Usage(format!("`{path}` is neither a stock job ({names}) nor a .rs file")));
    }
    let refused = match stock {
        Some(stock) => refused_input_flag(stock, &args.reading),
        None => args.stock.iter().next().map(|(flag, _)| flag.name),
    };
    if let Some(flag) = refused {
        bail!(Usage(format!("`{flag}` is not an option of `{path}`")));
    }
    stock.map(|stock| (stock.check)(&args.stock)).transpose()?;
    Ok(stock)
}

/// An input option that was given, and that does not apply to this stock job.
fn refused_input_flag(stock: &JobEntry, reading: &ReadingOptions) -> Option<&'static str> {
    let takes = |option| stock.input_options.contains(&option);
    let applies = |flag: &str| match flag {
        "--encoding" | "--delimiter" => true,
        "--ascii" | "--word-chars" => takes(InputOption::Words),
        "--column" => false,
        "--input-format" if takes(InputOption::RawText) && reading.tables.are_only_raw() => true,
        _ => takes(InputOption::NumericTables),
    };
    reading.given().into_iter().map(|flag| flag.name).find(|flag| !applies(flag))
}

/// A compiled job. Key files and projects hold it too.
#[derive(Clone)]
pub struct Job {
    /// The stock job's name, or the stem of its file's.
    pub name: String,
    /// Its IR and its schema.
    pub compiled: Compiled,
    words: Words,
}

stored!(struct Job as v1::job::NamedJob { name, compiled } unstored { words });

impl Job {
    /// Compiles the job from its options alone. For a stock job, it also returns that job's entry and
    /// the file that was compiled.
    pub fn without_input(
        args: &JobOptions,
        verdicts: Option<&dyn VerdictCache>,
    ) -> Result<(Job, Option<(&'static JobEntry, JobFile)>)> {
        let Some(stock) = stock(args)? else { return Ok((Job::from_path(args, verdicts)?, None)) };
        let request = Request { inputs: &[], options: args.reading.for_readers() };
        let file = (stock.file)(&args.stock, &request)?;
        Ok((Job::from_stock(stock, &file, args)?, Some((stock, file))))
    }

    /// A user's job.
    fn from_path(args: &JobOptions, verdicts: Option<&dyn VerdictCache>) -> Result<Job> {
        let path = args.name.display().to_string();
        let read = || Source::read_text(&args.name).with_context(|| format!("cannot read {path}"));
        let text = args.text.clone().map_or_else(read, Ok)?;
        let name = args.name.file_stem().unwrap_or_default().display().to_string();
        let job =
            Job::compile(name, Source::new(&path, &text), &[], &args.overrides, args, verdicts)?;
        if !args.reading.columns.is_empty()
            && !matches!(job.compiled.schema.input, Input::Numbers | Input::Floats)
        {
            bail!(Usage("`--columns` is for jobs whose record is an array of numbers".to_owned()));
        }
        let tables =
            job.compiled.tables.iter().map(|it| (tables::names(&job, it), &it.columns[..]));
        let row = job.compiled.schema.input.columns();
        args.reading.tables.check_names(row, &Vec::from_iter(tables)).map_err(Usage)?;
        Ok(job)
    }

    pub(crate) fn from_stock(stock: &JobEntry, file: &JobFile, args: &JobOptions) -> Result<Job> {
        let mut job = Job::from_file(file, &args.overrides, args)?;
        if let Some(ranking) = stock.ranking {
            let headings = [ranking.key, ranking.count];
            let schema = &mut job.compiled.schema;
            for (column, heading) in schema.key.iter_mut().chain(&mut schema.value).zip(headings) {
                column.name = heading.to_owned();
            }
        }
        Ok(job)
    }

    /// A job file that a stock job's driver loads.
    pub(crate) fn for_driver(file: &JobFile, args: &JobOptions) -> Result<Job> {
        // `-D` is meant for the job that was named, not for another that it calls on.
        let overrides = if args.name == *file.name { &args.overrides[..] } else { &[] };
        if let Some(Override { name: set, .. }) =
            overrides.iter().find(|set| file.defines.iter().any(|own| own.0 == set.name))
        {
            // The stock job relies on its own value when it reads the results.
            bail!(Usage(format!(
                "`{set}` follows the job's options and input, so `-D` cannot set it"
            )));
        }
        Job::from_file(file, overrides, args)
    }

    /// One of the stock job files, with the values that options give and then those of `-D`.
    fn from_file(file: &JobFile, overrides: &[Override], args: &JobOptions) -> Result<Job> {
        let source = Source::new(&format!("{}.rs", file.name), file.source);
        Job::compile(file.name.to_owned(), source, &file.defines, overrides, args, None)
    }

    fn compile(
        name: String,
        source: Source,
        defines: &[(&str, String)],
        overrides: &[Override],
        args: &JobOptions,
        verdicts: Option<&dyn VerdictCache>,
    ) -> Result<Job> {
        let defines = defines.iter().map(|(name, value)| format!("{name}={value}").parse());
        let all = defines.chain(overrides.iter().cloned().map(Ok));
        let all: Vec<Override> = all.collect::<Result<_, _>>().map_err(anyhow::Error::msg)?;
        let mut compiled = gatefold_lang::compile_with(source, &all, verdicts)?;
        let ReadingOptions { ascii, word_chars, .. } = &args.reading;
        let words = Words::new(*ascii, word_chars.as_deref().unwrap_or_default());
        let words = words.map_err(|problem| Usage(problem.to_string()))?;
        match &mut compiled.job.splitter {
            Splitter::Words(rule) => *rule = words.rule(),
            _ if *ascii || word_chars.is_some() => {
                bail!(Usage("`--ascii` and `--word-chars` are for jobs on words".to_owned()));
            }
            _ => {}
        }
        Ok(Job { name, compiled, words })
    }

    /// How its input files are read. `codes` are those of its tables.
    pub(crate) fn input_format(&self, codes: TextCodes) -> Format {
        match (&self.compiled.job.splitter, &self.compiled.schema.input) {
            (Splitter::Words(_), _) => Format::Words(self.words.clone()),
            (Splitter::Kmers(bases), _) => Format::Kmers(*bases),
            (Splitter::Windows(bytes), _) => Format::Windows(*bytes),
            (Splitter::Matches(patterns), _) => Format::Windows(patterns.width),
            (Splitter::Rows(leaves), Input::Table(columns)) => {
                Format::Rows { columns: columns.clone(), leaves: leaves.clone() }
            }
            (Splitter::TextRows(rows), Input::Table(columns)) => {
                Format::TextRows(columns.clone(), Texts::new(rows, codes))
            }
            (Splitter::TextRows(rows), _) => Format::Lines(Texts::new(rows, codes)),
            (Splitter::Rows(_), Input::Pixels) => Format::Pixels,
            (Splitter::Rows(leaves), Input::Floats)
                if let Some(format) = FloatFormat::of(leaves[0]) =>
            {
                Format::Floats(format, leaves.len())
            }
            (
                Splitter::Rows(leaves),
                Input::Numbers | Input::Floats | Input::Stream | Input::Lines,
            ) => Format::Numbers(leaves.clone()),
        }
    }

    /// The name of a table whose capacity is left to a file that has not been read.
    pub fn table_without_capacity(&self) -> Option<&str> {
        self.compiled.tables.iter().find(|table| table.awaits_capacity).map(|table| &*table.name)
    }

    /// One pass of it, with this program and table.
    pub(crate) fn pass<'a>(
        &'a self,
        program: &'a Program,
        table: &'a Contents,
        allowance: &'a Allowance,
    ) -> Pass<'a> {
        Pass { program, key: &self.compiled.schema.key, table, allowance }
    }

    /// Its worker, for the target's role.
    pub(crate) fn design(&self, target: &Target) -> Result<Design> {
        if let Some(table) = self.table_without_capacity() {
            bail!(Usage(format!(
                "hardware needs the capacity of the table `{table}`: state it in the table's type, \
                 or give the tables' files with `--table`"
            )));
        }
        let ir = self.for_role(target.role, target.bus_bits as usize / 8)?;
        Design::new(&ir, &self.name, target).map_err(|error| match error {
            gatefold_hls::Error::WordLanes(_) | gatefold_hls::Error::TextLanes(_) => {
                Usage(error.to_string()).into()
            }
            _ => error.into(),
        })
    }

    /// The part of it that a device with this role runs.
    pub(crate) fn for_role(&self, role: Role, bus_bytes: usize) -> Result<gatefold_ir::Job> {
        let reducer = match role {
            Role::Reducer => self.compiled.job.reducer(bus_bytes),
            Role::Mapper(mapping) if !mapping.combiner => {
                return Ok(self.compiled.job.without_reduce());
            }
            _ => return Ok(self.compiled.job.clone()),
        };
        ensure!(reducer.validate().is_ok(), "the separate scheme takes pairs of under 16 KiB");
        Ok(reducer)
    }

    /// The source files of one of its workers.
    pub(crate) fn sources(&self, design: &Design) -> Vec<SourceFile> {
        let sites: Vec<(usize, &str)> = self.compiled.sites().collect();
        design.sources(|site| {
            let (line, message) = sites[site.0 as usize];
            format!("line {line}, {message}")
        })
    }
}
