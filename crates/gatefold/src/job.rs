//! Finds and compiles the job that the command line names.

use std::path::Path;

use anyhow::{Context, Result, bail};
use gatefold_device::SourceFile;
use gatefold_hls::{Design, Target};
use gatefold_input::{Format, Words};
use gatefold_ir::{Column, ColumnKind, Splitter};
use gatefold_lang::{Compiled, Source};
use gatefold_stock::JOBS;

use crate::cli::{JobArgs, Usage};

pub struct Job {
    pub name: String,
    pub compiled: Compiled,
    /// The column that orders the results unless `--sort` says otherwise.
    pub sort_by: Option<&'static str>,
    words: Words,
}

impl Job {
    pub fn load(args: &JobArgs) -> Result<Job> {
        let stock = JOBS.iter().find(|stock| args.job == Path::new(stock.name));
        let path = args.job.display().to_string();
        let source = match stock {
            Some(stock) => Source::new(&format!("{}.rs", stock.name), stock.source),
            None if args.job.extension().is_some_and(|ending| ending == "rs") => {
                let text = std::fs::read_to_string(&args.job)
                    .with_context(|| format!("cannot read {path}"))?;
                Source::new(&path, &text)
            }
            None => {
                let names = JOBS.iter().map(|stock| stock.name).collect::<Vec<_>>().join(", ");
                bail!(Usage(format!("`{path}` is neither a stock job ({names}) nor a .rs file")));
            }
        };
        let mut compiled = gatefold_lang::compile(source, &args.overrides)?;
        let columns = compiled.schema.key.iter_mut().chain(&mut compiled.schema.value);
        for (column, heading) in columns.zip(stock.map_or(&[][..], |stock| stock.columns)) {
            column.name = (*heading).to_owned();
        }
        let words = Words::new(args.ascii, args.word_chars.as_deref().unwrap_or_default());
        let words = words.map_err(|problem| Usage(problem.to_string()))?;
        match &mut compiled.job.splitter {
            Splitter::Words(rule) => *rule = words.rule(),
            _ if args.ascii || args.word_chars.is_some() => {
                bail!(Usage("`--ascii` and `--word-chars` are for jobs on words".to_owned()));
            }
            _ => {}
        }
        let name = args.job.file_stem().unwrap_or_default().display().to_string();
        Ok(Job { name, compiled, sort_by: stock.and_then(|stock| stock.sort_by), words })
    }

    /// How its input files are read.
    pub fn input_format(&self) -> Format {
        match &self.compiled.job.splitter {
            Splitter::Words(_) => Format::Words(self.words.clone()),
            Splitter::Rows(leaves) => {
                Format::Rows { columns: self.compiled.schema.row.clone(), leaves: leaves.clone() }
            }
        }
    }

    /// The columns of its results.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.compiled.schema.key.iter().chain(&self.compiled.schema.value)
    }

    pub fn key_has_word(&self) -> bool {
        self.compiled.schema.key.iter().any(|column| column.kind == ColumnKind::Word)
    }

    /// Its worker, and the worker's source files.
    pub fn worker(&self, target: &Target) -> Result<(Design, Vec<SourceFile>)> {
        let design =
            Design::new(&self.compiled.job, &self.name, target).map_err(|error| match error {
                gatefold_hls::Error::WordLanes(_) => Usage(error.to_string()).into(),
                _ => anyhow::Error::from(error),
            })?;
        let sites: Vec<(usize, &str)> = self.compiled.sites().collect();
        let sources = design.sources(|site| {
            let (line, message) = sites[site.0 as usize];
            format!("line {line}, {message}")
        });
        Ok((design, sources))
    }
}
