//! `run`.

use std::io::{self, BufWriter, Write};
use std::time::Instant;

use anyhow::{Result, bail};
use gatefold_input::{Options, Reader};

use crate::cli::{Backend, RunArgs, Usage};
use crate::job::Job;
use crate::results::Results;
use crate::{backend, files};

pub fn run(args: &RunArgs) -> Result<()> {
    let started = Instant::now();
    if args.on != Backend::Sim && (args.trace.is_some() || args.jitter.is_some()) {
        bail!(Usage("`--trace` and `--jitter` need `--on sim`".to_owned()));
    }
    let job = Job::load(&args.job)?;
    let sort_by =
        args.sort.as_deref().or(job.sort_by).map(|name| column_number(&job, name)).transpose()?;
    let usual_chunk = Options::default().chunk_bytes;
    let chunk_bytes = args.split_size.min(usual_chunk as u64) as usize;
    let options = Options { encoding: args.encoding, delimiter: args.delimiter, chunk_bytes };
    let reader = Reader::new(&args.inputs, job.input_format(), options)?;
    let progress = reader.progress();

    let (totals, mut stats) = backend::run(&job, reader, args)?;
    let mut results = Results::new(&job, totals)?;
    if let Some(column) = sort_by {
        results.sort_by(column);
    }
    results.keep_first(args.top.unwrap_or(usize::MAX));

    // The statistics go first: a run that fails prints no result, and a closed pipe loses nothing.
    if let Some(path) = &args.stats {
        stats.input_bytes = progress.input_bytes();
        stats.seconds = started.elapsed().as_secs_f64();
        files::write_json(path, &stats)?;
    }
    match &args.output {
        Some(path) => files::write_atomically(path, |out| results.print(args.format, out)),
        None => {
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            results.print(args.format, &mut out)?;
            Ok(out.flush()?)
        }
    }
}

fn column_number(job: &Job, name: &str) -> Result<usize, Usage> {
    let names: Vec<&str> = job.columns().map(|column| column.name.as_str()).collect();
    let position = names.iter().position(|known| *known == name);
    position.ok_or_else(|| {
        Usage(format!("there is no column `{name}` to sort by; there are {}", names.join(", ")))
    })
}
