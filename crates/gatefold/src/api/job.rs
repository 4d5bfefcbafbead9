//! Naming a job, and compiling it.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use clap::Parser;
use gatefold_stock::JOBS;

use crate::cli::Parsed;
use crate::options::{InputOptions, WorkerOptions};
use crate::{Error, job};

/// A job and its options, before it is compiled.
///
/// Options have the names that they have on the command line, and messages call them so. They are
/// those that `gatefold seal --help` lists under Input, Stock jobs, Worker and Scheme, with `-D` and
/// `--split-size`.
///
/// ```
/// use gatefold::{ErrorKind, Source};
///
/// let kmers = Source::stock("kmers").option("-k", "5").flag("--stranded");
/// assert!(kmers.clone().compile().is_ok());
///
/// let error = kmers.flag("--ascii").compile().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Usage);
/// assert_eq!(error.to_string(), "`--ascii` is not an option of `kmers`");
/// ```
#[derive(Clone)]
#[must_use]
pub struct Source {
    /// A stock job's name, or what messages call the file.
    name: PathBuf,
    code: Code,
    options: Vec<OsString>,
}

#[derive(Clone)]
enum Code {
    Stock,
    File,
    Text(String),
}

/// A job that has compiled, with its options. It can be run and sealed any number of times.
///
/// Later changes to its file do not reach it. Its native code or its simulator is built when it
/// first runs.
#[derive(Clone)]
pub struct Job(Source);

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub(super) struct Flags {
    #[command(flatten)]
    pub input: Parsed<InputOptions>,
    #[command(flatten)]
    pub worker: Parsed<WorkerOptions>,
}

impl Source {
    /// One of the jobs that `gatefold jobs` lists, such as `wordcount`.
    pub fn stock(name: &str) -> Source {
        Source { name: name.into(), code: Code::Stock, options: Vec::new() }
    }

    /// A job file, whose name ends in `.rs`.
    pub fn file(path: impl AsRef<Path>) -> Source {
        Source { name: path.as_ref().to_owned(), code: Code::File, options: Vec::new() }
    }

    /// The text of a job file. Messages call it by this name, with `.rs` added.
    pub fn text(name: &str, text: impl Into<String>) -> Source {
        let name = format!("{name}.rs").into();
        Source { name, code: Code::Text(text.into()), options: Vec::new() }
    }

    /// Overrides a `const` or a `type` of the job with this Rust expression or type, as `-D` does.
    pub fn define(self, name: &str, value: impl Display) -> Source {
        self.option("-D", format!("{name}={value}"))
    }

    /// Adds an option that takes a value, such as `--table` or `-k`.
    pub fn option(mut self, name: &str, value: impl AsRef<OsStr>) -> Source {
        // As one word, no value can pass for another option.
        self.options.push(OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_ref()]));
        self
    }

    /// Adds an option that takes no value, such as `--ascii`.
    pub fn flag(mut self, name: &str) -> Source {
        self.options.push(name.into());
        self
    }

    /// Checks the options and compiles the job, as `gatefold check` does. It needs no outside tool.
    pub fn compile(mut self) -> Result<Job, Error> {
        let is_stock = JOBS.iter().any(|stock| self.name == Path::new(stock.name));
        let name = self.name.display();
        match self.code {
            Code::Stock if !is_stock => {
                let names = Vec::from_iter(JOBS.iter().map(|stock| stock.name)).join(", ");
                return Err(Error::usage(format!("`{name}` is not a stock job ({names})")));
            }
            Code::File if self.name.extension().is_none_or(|ending| ending != "rs") => {
                return Err(Error::usage(format!("`{name}` is not a .rs file")));
            }
            Code::File => self.code = Code::Text(job::read(&self.name).map_err(Error::new)?),
            _ => {}
        }
        job::Job::without_input(&self.flags()?.input.job, None).map_err(Error::new)?;
        Ok(Job(self))
    }

    /// The command's own parser reads the options, so that they mean the same here.
    fn flags(&self) -> Result<Flags, Error> {
        let stand_ins = ["JOB", "INPUT"].map(OsString::from);
        let parsed = Flags::try_parse_from(stand_ins.iter().chain(&self.options));
        let mut flags = parsed.map_err(|error| Error::usage(complaint(&error)))?;
        if let Some(stray) = flags.input.inputs.get(1) {
            let stray = stray.display();
            return Err(Error::usage(format!("an option begins with `-`, and `{stray}` does not")));
        }
        flags.input.0.job.job = self.name.clone();
        if let Code::Text(text) = &self.code {
            flags.input.0.job.text = Some(text.clone());
        }
        Ok(flags)
    }
}

impl Job {
    pub(super) fn flags(
        &self,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Flags, Error> {
        let mut flags = self.0.flags()?;
        flags.input.0.inputs = super::paths(inputs, "input")?;
        Ok(flags)
    }
}

/// clap's first paragraph. The others are about a command line.
fn complaint(error: &clap::Error) -> String {
    let text = error.to_string();
    text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().trim().to_owned()
}

// A job's text and options may be secret, and must not reach a log by accident.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("name", &self.0.name).finish_non_exhaustive()
    }
}
