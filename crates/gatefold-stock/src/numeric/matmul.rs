//! A matrix product: A's rows stream past a table of B's columns, a slice of them in each pass.

use std::slice;

use anyhow::{Result, bail, ensure};
use gatefold_input::Selection;

use super::NumericRequest;
use super::dataset::Dataset;
use super::factors::Factors;
use super::product::{Column, Product};
use crate::engine::load_largest;
use crate::state::JobState;
use crate::{Engine, JobFile, Round, Started, State, Usage};

/// A longer row would pass the limit on a record's size.
const MOST_INNER: usize = 2048;

/// How many of B's entries a pass takes, which then stay in a CPU's cache.
const SLICE_ENTRIES: usize = 1 << 16;

fn sized(inner: Option<usize>) -> JobFile {
    JobFile::new("matmul", include_str!("../../jobs/matmul.rs")).with_any("INNER", inner)
}

pub(crate) fn file(request: &NumericRequest) -> JobFile {
    sized(request.named_columns())
}

/// Multiplies two matrices.
pub(crate) fn start(engine: &mut dyn Engine, request: &NumericRequest) -> Result<Started> {
    let [a_path, b_path] = request.inputs else {
        bail!(Usage("`matmul` takes two matrices, as in `run matmul a.csv b.csv`".to_owned()));
    };
    let read = |path, names: &[String]| {
        let selection = Selection { names: names.to_vec(), matrix: true, ..Selection::default() };
        let matrix = Dataset::read(slice::from_ref(path), &selection, request.options)?;
        if matrix.has_header() && names.is_empty() {
            matrix.announce(engine, 0);
        }
        matrix.tell_notes(engine);
        anyhow::Ok(matrix)
    };
    let (a, b) = (read(a_path, &request.options.columns)?, read(b_path, &[])?);
    let inner = a.names.len();
    ensure!(
        inner as u64 == b.rows,
        "the shapes do not match: {} has {inner} columns, but {} has {} rows",
        a_path.display(),
        b_path.display(),
        b.rows
    );
    ensure!(inner <= MOST_INNER, "the first matrix may have at most {MOST_INNER} columns");
    let factors = Factors::new(&a, &b, request.args.exact)?;
    let spool = factors.spool(&a, request.options.chunk_bytes)?;
    let width = b.names.len() * factors.b_limbs;
    let (job, shape) = load_largest(engine, inner, SLICE_ENTRIES, |entries| {
        let columns = width.div_ceil(width.div_ceil(entries / inner));
        let file = sized(Some(inner)).with("COLUMNS", columns).with("BITS", factors.bits + 1);
        Ok(JobFile { can_be_halved: columns > 1, ..file })
    })?;
    let columns = b.names.into_iter().zip(factors.places);
    let product = Product {
        rows: a.rows,
        columns: columns.map(|(name, place)| Column { name, place }).collect(),
        columns_per_pass: shape.capacity / inner,
        extra_limbs: [factors.a_limbs - 1, factors.b_limbs - 1],
    };
    let state =
        State { input_bytes: a.input_bytes + b.input_bytes, job: JobState::Matmul(product) };
    let mut leaves: Vec<u64> = factors.entries.into_iter().map(|entry| entry as u64).collect();
    // The job reads its whole table, so the last slice is filled up with zeros.
    leaves.resize(leaves.len().next_multiple_of(shape.capacity), 0);
    Ok(Started { input: Box::new(spool), state, round: Round::sliced(job, shape, leaves) })
}
