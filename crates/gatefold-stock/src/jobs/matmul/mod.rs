//! A matrix product: A's rows stream past a table of B's columns, a slice of them in each pass.

mod factors;
mod product;
mod sliced;

use std::slice;

use anyhow::{Result, bail, ensure};
use gatefold_input::Selection;
use gatefold_tools::flags;

use self::factors::Factors;
use self::product::{Column, Product};
use crate::engine::{Engine, Started, load_largest};
use crate::job_file::JobFile;
use crate::numeric::dataset::{Dataset, Measure};
use crate::numeric::exact_flag;
use crate::request::{Request, Usage};
use crate::round::Round;
use crate::state::{State, StoredForm};
use crate::stock_job::{InputOption, StockJob};

/// The most columns that A may have. A longer row would exceed the limit on a record's size.
const MAX_INNER: usize = 2048;

/// How many of B's entries one pass takes. This many stay in a CPU's cache.
const SLICE_ENTRIES: usize = 1 << 16;

flags! {
    /// The options of `matmul`.
    #[derive(Default)]
    pub(super) struct Matmul {
        exact: bool = exact_flag(),
    }
}

impl StockJob for Matmul {
    const NAME: &str = "matmul";
    const SUMMARY: &str = "The product of two matrices";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::NumericTables];
    const STORED_FORMS: &[StoredForm] = &[product::FORM];

    fn file(&self, request: &Request) -> Result<JobFile> {
        Ok(sized(request.named_columns()))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        let [a_path, b_path] = request.inputs else {
            bail!(Usage("`matmul` takes two matrices, as in `run matmul a.csv b.csv`".to_owned()));
        };
        let read = |path, names: &[String], measure| {
            let selection =
                Selection { names: names.to_vec(), matrix: true, ..Selection::default() };
            let matrix =
                Dataset::read(slice::from_ref(path), &selection, &request.options, measure)?;
            if matrix.has_header() && names.is_empty() {
                matrix.report_columns(engine, 0);
            }
            matrix.report_notes(engine);
            anyhow::Ok(matrix)
        };
        let a = read(a_path, &request.options.columns, Measure { finest: true, sample: false })?;
        let b = read(b_path, &[], Measure::default())?;
        let inner = a.names.len();
        ensure!(
            inner as u64 == b.rows,
            "the shapes do not match: {} has {inner} columns, but {} has {} rows",
            a_path.display(),
            b_path.display(),
            b.rows
        );
        ensure!(inner <= MAX_INNER, "the first matrix may have at most {MAX_INNER} columns");
        let factors = Factors::new(&a, &b, self.exact)?;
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
        let state = State::new(a.input_bytes + b.input_bytes, product);
        let mut leaves: Vec<u64> = factors.entries.into_iter().map(|entry| entry as u64).collect();
        // The job reads its whole table, so the last slice is filled up with zeros.
        leaves.resize(leaves.len().next_multiple_of(shape.capacity), 0);
        Ok(Some(Started {
            input: Box::new(spool),
            state,
            round: Round::sliced(job, shape, leaves),
        }))
    }
}

fn sized(inner: Option<usize>) -> JobFile {
    JobFile::new("matmul", include_str!("../../../jobs/matmul.rs")).with_optional("INNER", inner)
}
