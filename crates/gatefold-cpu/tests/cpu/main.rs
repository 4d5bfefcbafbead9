//! The CPU back end against naive references.

mod columns;
mod engine;
mod native;
mod random;
mod spilling;
mod splitters;
mod vector;

use gatefold_cpu::{Allowance, Batch, Memory, Pass, Program, Totals};
use gatefold_ir::{
    Arrangement, Column, ColumnBatch, ColumnKind, Contents, Job, MapInput, Records, Splitter,
};
use gatefold_tools::BuildDir;

const NO_TABLE: &Contents = &Vec::new();

fn allowance(threads: usize) -> Allowance {
    Allowance { threads, memory: Memory::default() }
}

/// The job as native code for each arrangement, and interpreted.
fn programs(job: &Job) -> [Program; 3] {
    let native = |arrangement| Program::compile_in(job, arrangement, &BuildDir::Shared).unwrap();
    [native(Arrangement::Packed), native(Arrangement::Columns), Program::interpreted(job)]
}

/// The same records in every arrangement that the job can get them in.
fn arrangements(job: &Job, records: &Records) -> Vec<MapInput> {
    let mut inputs = vec![MapInput::Packed(records.clone())];
    if let Splitter::Rows(leaves) = &job.splitter {
        inputs.push(MapInput::Columns(ColumnBatch::unpack(records, leaves)));
    }
    inputs
}

/// A pass of a job whose key is ordered by its leaves.
fn pass<'a>(program: &'a Program, table: &'a Contents, allowance: &'a Allowance) -> Pass<'a> {
    Pass { program, key: &[], table, allowance }
}

fn column(kind: ColumnKind, leaf: usize) -> Column {
    Column::new(String::new(), kind, leaf)
}

/// What `read` makes of each entry, in order.
fn entries<T>(totals: &Totals, read: impl Fn(&[u8], &Batch) -> T) -> Vec<T> {
    let mut all = Vec::new();
    for batch in totals.batches().map(Result::unwrap) {
        all.extend(batch.entries().map(|entry| read(entry, &batch)));
    }
    assert_eq!(all.len() as u64, totals.len());
    all
}
