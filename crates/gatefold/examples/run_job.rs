//! Runs a job through the library, and prints its rows:
//!
//! ```sh
//! cargo run --release --example run_job -- kmers genome.fa -k 10 --threads 2
//! ```

use std::error::Error;
use std::io::{self, BufWriter, Write};

use gatefold::{Machine, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let usage = "usage: run_job JOB INPUT [OPTION VALUE]...";
    let [job, input, options @ ..] = &arguments[..] else { return Err(usage.into()) };

    let mut source = if job.ends_with(".rs") { Source::file(job) } else { Source::stock(job) };
    let mut machine = Machine::cpu();
    for option in options.chunks(2) {
        match option {
            [name, count] if name == "--threads" => machine = machine.threads(count.parse()?),
            [name, value] => source = source.option(name, value),
            _ => return Err(usage.into()),
        }
    }
    let rows = machine.run(&source.compile()?, [input])?;

    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{}", rows.columns().join("\t"))?;
    for row in rows {
        for (column, value) in row?.iter().enumerate() {
            write!(out, "{}{value}", if column == 0 { "" } else { "\t" })?;
        }
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
