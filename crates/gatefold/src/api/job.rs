//! Naming a job, and compiling it.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gatefold_runtime::Workload;
use gatefold_runtime::options::TableFile;
use gatefold_stock::catalogue;
use gatefold_tools::flags::{self, Flags};

use crate::Error;

/// A job and its options, before it is compiled.
///
/// The commonest options have methods of their own. [`Source::option`] and [`Source::flag`] take any
/// by the name that it has on the command line, and messages call them so. They are those that
/// `gatefold seal --help` lists under Input, Stock jobs, Worker and Scheme, with `-D` and
/// `--split-size`. A wrong option is reported by [`Source::compile`].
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
    kind: Kind,
    workload: Workload,
    /// The options that have been given.
    given: Vec<&'static str>,
    /// What was wrong with the first option that could not be set.
    mistake: Option<String>,
}

#[derive(Clone, Copy)]
enum Kind {
    Stock,
    File,
    Text,
}

/// A job that has compiled, with its options. It can be run and sealed any number of times.
///
/// It is not compiled again, and later changes to its file do not reach it. Only a stock job whose
/// code depends on its input, such as `kmeans`, is compiled for each input. Its native code or its
/// simulator is built when it first runs.
#[derive(Clone)]
pub struct Job(Workload);

impl Source {
    /// One of the jobs that `gatefold jobs` lists, such as `wordcount`.
    pub fn stock(name: &str) -> Source {
        Source::new(Kind::Stock, name.into(), None)
    }

    /// A job file, whose name ends in `.rs`.
    pub fn file(path: impl AsRef<Path>) -> Source {
        Source::new(Kind::File, path.as_ref().to_owned(), None)
    }

    /// The text of a job file. Messages call it by this name, with `.rs` added.
    pub fn text(name: &str, text: impl Into<String>) -> Source {
        Source::new(Kind::Text, format!("{name}.rs").into(), Some(text.into()))
    }

    fn new(kind: Kind, name: PathBuf, text: Option<String>) -> Source {
        let mut workload = Workload::default();
        (workload.job.name, workload.job.text) = (name, text);
        Source { kind, workload, given: Vec::new(), mistake: None }
    }

    /// Overrides a `const` or a `type` of the job with this Rust expression or type, as `-D` does.
    pub fn define(self, name: &str, value: impl Display) -> Source {
        self.option("-D", format!("{name}={value}"))
    }

    /// Fills the job's only `Table` or `Map` from this file, or reads its patterns from it, as `--table` does.
    pub fn table(self, path: impl AsRef<Path>) -> Source {
        self.with_table(None, path.as_ref())
    }

    /// Fills the `Table` or `Map` that is this parameter of `map`, as `--table NAME=FILE` does.
    pub fn named_table(self, name: &str, path: impl AsRef<Path>) -> Source {
        self.with_table(Some(name.to_owned()), path.as_ref())
    }

    fn with_table(mut self, name: Option<String>, path: &Path) -> Source {
        self.workload.tables.push(TableFile { name, path: path.to_owned() });
        self
    }

    /// Reads a field of the job's rows from the column with this heading, as `--column` does.
    pub fn column(self, field: &str, heading: &str) -> Source {
        self.option("--column", format!("{field}={heading}"))
    }

    /// Takes these columns from a table of numbers, as `--columns` does. A name may hold a comma.
    pub fn columns(mut self, names: impl IntoIterator<Item: Into<String>>) -> Source {
        self.workload.job.reading.columns.extend(names.into_iter().map(Into::into));
        self
    }

    /// Sets the character between a table's fields, as `--delimiter` does.
    pub fn delimiter(self, delimiter: char) -> Source {
        self.option("--delimiter", delimiter.to_string())
    }

    /// Says whether the input tables have a header, as `--header` does.
    pub fn header(self, has_header: bool) -> Source {
        self.option("--header", if has_header { "yes" } else { "no" })
    }

    /// Drops the rows that lack a value which the job needs, as `--missing skip` does.
    pub fn skip_missing(self) -> Source {
        self.option("--missing", "skip")
    }

    /// Sets the input bytes in one task, as `--split-size` does.
    pub fn split_size(self, bytes: u64) -> Source {
        self.option("--split-size", bytes.to_string())
    }

    /// Adds an option that takes a value, such as `--table` or `-k`.
    pub fn option(self, name: &str, value: impl AsRef<OsStr>) -> Source {
        self.with(name, Some(value.as_ref()))
    }

    /// Adds an option that takes no value, such as `--ascii`.
    pub fn flag(self, name: &str) -> Source {
        self.with(name, None)
    }

    fn with(mut self, name: &str, value: Option<&OsStr>) -> Source {
        let mistake = self.set(name, value).err();
        Source { mistake: self.mistake.or(mistake), ..self }
    }

    /// Applies one use of an option, or says what is wrong with it.
    fn set(&mut self, name: &str, value: Option<&OsStr>) -> Result<(), String> {
        if !name.starts_with('-') {
            return Err(format!("an option begins with `-`, and `{name}` does not"));
        }
        let unknown = || format!("`{name}` is not an option of a job");
        let flag =
            Workload::specs().into_iter().find(|flag| flag.name == name).ok_or_else(unknown)?;
        let value = match (flag.kind == flags::Kind::Switch, value) {
            (true, Some(_)) => return Err(format!("`{name}` takes no value")),
            (false, None) => return Err(format!("`{name}` needs a value")),
            (_, value) => value.unwrap_or_default(),
        };
        let invalid = |why| format!("invalid value '{}' for '{name}': {why}", value.display());
        self.workload.set(name, value).ok_or_else(unknown)?.map_err(invalid)?;
        if !flag.repeats && self.given.contains(&flag.name) {
            return Err(format!("`{name}` is given twice"));
        }
        self.given.push(flag.name);
        Ok(())
    }

    /// Checks the options and compiles the job, as `gatefold check` does. It needs no outside tool.
    pub fn compile(mut self) -> Result<Job, Error> {
        let options = &self.workload.job;
        let name = options.name.display();
        match self.kind {
            Kind::Stock if catalogue::find(&options.name).is_none() => {
                let names = catalogue::names().join(", ");
                return Err(Error::usage(format!("`{name}` is not a stock job ({names})")));
            }
            Kind::File if options.name.extension().is_none_or(|ending| ending != "rs") => {
                return Err(Error::usage(format!("`{name}` is not a .rs file")));
            }
            _ => {}
        }
        if let Some(mistake) = self.mistake {
            return Err(Error::usage(mistake));
        }
        let (compiled, _) =
            gatefold_runtime::Job::without_input(options, None).map_err(Error::new)?;
        self.workload.compiled = Some(Arc::new(compiled));
        Ok(Job(self.workload))
    }
}

impl Job {
    pub(super) fn with_inputs(
        &self,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Workload, Error> {
        let mut workload = self.0.clone();
        workload.inputs = super::paths(inputs, "input")?;
        Ok(workload)
    }
}

// A job's text and options may be secret, and must not reach a log by accident.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.workload.job.name).finish_non_exhaustive()
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("name", &self.0.job.name).finish_non_exhaustive()
    }
}
