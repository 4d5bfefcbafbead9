//! Least squares with an intercept, solved from the exact sums of products.

mod solver;

use anyhow::{Result, bail, ensure};
use gatefold_format::stored;
use gatefold_tools::flags::Flag;
use gatefold_tools::{Notice, flags};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use serde::{Deserialize, Serialize};

use self::solver::{Fit, Residual, Solver};
use crate::engine::{Engine, Started};
use crate::job_file::JobFile;
use crate::numeric::dataset::Dataset;
use crate::numeric::limbs::quotient;
use crate::numeric::moments::Moments;
use crate::numeric::scales::ScaledTable;
use crate::numeric::stored::ScaledTableV1;
use crate::numeric::{exact_flag, moments, quoted_list, real};
use crate::request::{Request, Usage};
use crate::sheet::{Datum, DatumKind, Sheet};
use crate::state::{Finisher, JobState, StoredForm};
use crate::stock_job::{InputOption, StockJob};
use crate::stored::StoredState;
use crate::tally::INCONSISTENT_TOTALS;

/// A number with many digits was probably computed in floats, so only this many of its bits are
/// trusted.
const TRUSTED_BITS: u32 = 48;

/// For a fit to 6 digits, a predictor's unexplained variance must be this many times the variance
/// that rounding adds.
const MIN_SIGNAL_TO_ROUNDING: u64 = 10_000_000_000;

flags! {
    /// The options of `regress`.
    #[derive(Default)]
    pub(super) struct Regress {
        /// the column to predict
        target: Option<String> = Flag::new("--target", "COLUMN"),
        exact: bool = exact_flag(),
    }
}

impl StockJob for Regress {
    const NAME: &str = "regress";
    const SUMMARY: &str = "Fits one column of a table to others by least squares";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::NumericTables];
    const STORED_FORMS: &[StoredForm] = &[FORM];

    fn file(&self, request: &Request) -> Result<JobFile> {
        Ok(moments::file(Self::NAME, request.named_columns().map(|predictors| predictors + 1)))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        ensure!(
            self.target.is_some(),
            Usage("`regress` needs the column to predict: `--target NAME`".to_owned())
        );
        let data = Dataset::of(engine, request, self.target.as_deref(), moments::MEASURE)?;
        let (terms, rows) = (data.names.len() as u64, data.rows);
        ensure!(
            rows >= terms,
            "{terms} terms need at least {terms} rows, but the input has {rows}"
        );
        moments::start(engine, Self::NAME, data, self.exact, |table| Regression { table }).map(Some)
    }
}

/// The state of `regress`.
#[derive(Clone)]
struct Regression {
    /// Its last column is the target.
    table: ScaledTable,
}

impl JobState for Regression {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        self.table.check(self.table.columns.len() as u64)?;
        Ok(moments::resume(self.table, fit))
    }
}

fn fit(moments: Moments, notify: &dyn Fn(Notice)) -> Result<Sheet> {
    let table = &moments.table;
    // The intercept and the predictors come first, so their number is also the target's index.
    let target = table.columns.len();
    let freedom = table.rows - target as u64;
    let noise = Vec::from_iter((1..target).map(|term| noise(&moments, term)));
    let mut solver = Solver::new(&moments.sums);
    solver.push(solver.residual());
    for _ in 1..target {
        let residual = solver.residual();
        check_independent(table, &residual, &noise)?;
        solver.push(residual);
    }
    if freedom == 0 {
        notify(Notice::warning("with as many terms as rows, there are no standard errors"));
    }

    let Fit { residual, inverse, inverse_scale } = solver.fit();
    let (Residual { weights, squares }, squared_scale) = (&residual, residual.scale().pow(2));
    ensure!(!squares.is_negative(), INCONSISTENT_TOTALS);
    let rows = (0..target).map(|term| {
        let (name, term_place) = match term.checked_sub(1) {
            Some(at) => (table.columns[at].name.as_str(), table.columns[at].place),
            None => ("intercept", 0),
        };
        let place = table.columns[target - 1].place - term_place;
        let estimate = real(quotient(&-&weights[term], residual.scale(), place))?;
        let error = match freedom {
            0 => Datum::Empty,
            _ => real(root(
                &inverse[term] * squares,
                &inverse_scale * &squared_scale * freedom,
                place,
            ))?,
        };
        Ok(vec![Datum::Text(name.to_owned()), estimate, error])
    });
    let rows: Vec<Vec<Datum>> = rows.collect::<Result<_>>()?;
    let total = moments.centred(target, target);
    let r_squared = if total.is_zero() {
        notify(Notice::warning("the target is constant, so there is no R squared"));
        Datum::Empty
    } else if weights[1..target].iter().all(Zero::is_zero) {
        // The subtraction below would leave only the solver's error.
        Datum::Real(0.0)
    } else {
        let total = total * squared_scale;
        real(quotient(&(&total - squares * table.rows), &total, 0))?
    };
    Ok(Sheet {
        columns: ["term", "estimate", "std_error"].map(str::to_owned).into(),
        has_header: true,
        kinds: vec![DatumKind::Text],
        side_outputs: Vec::new(),
        rows: Box::new(rows.into_iter()),
        stats: vec![("r_squared", r_squared)],
        plot: None,
    })
}

/// Computes `sqrt(numerator / denominator) * 10^place`. The fraction itself may be outside a
/// float's range.
fn root(numerator: BigInt, denominator: BigInt, place: i32) -> f64 {
    quotient(&((numerator * &denominator) << 128u32).sqrt(), &(denominator << 64u32), place)
}

/// The most that a column's errors can add to its sum of squares. They come from
/// rounding it to units, or from the floats in which its long numbers were computed.
fn noise(moments: &Moments, term: usize) -> BigInt {
    let scale = &moments.table.columns[term - 1];
    let rounding = BigInt::from(if scale.rounded { moments.table.rows } else { 0 });
    match scale.extra_limbs {
        0 => rounding,
        _ => rounding.max(&moments.sums[term][term] >> (2 * TRUSTED_BITS)),
    }
}

/// Refuses a predictor that is a linear combination of the earlier ones, exactly or to within the
/// columns' `noise`.
fn check_independent(table: &ScaledTable, residual: &Residual, noise: &[BigInt]) -> Result<()> {
    let (Residual { weights, squares }, term) = (residual, residual.weights.len() - 1);
    let scale = |at: usize| &table.columns[at - 1];
    // An error in a column changes the residual in proportion to that column's weight.
    let share = |at: usize| weights[at].pow(2) * &noise[at - 1];
    let noisy = (1..=term).filter(|&at| !noise[at - 1].is_zero());
    let name = quoted_list([&scale(term).name]);
    let (rounded, whole): (Vec<usize>, Vec<usize>) = noisy.partition(|&at| scale(at).rounded);
    let [rounding, other] =
        [rounded, whole].map(|columns| columns.into_iter().map(share).sum::<BigInt>());
    if *squares > &rounding + other {
        ensure!(
            !table.can_be_refined || *squares > rounding * MIN_SIGNAL_TO_ROUNDING,
            "{name} is so nearly collinear with other predictors that the fit needs more digits; \
             add `--exact`, or leave it out of `--columns`"
        );
        return Ok(());
    }
    // Rounding gives tiny coefficients to unrelated columns, which the message must not name.
    let matters = |&at: &usize| {
        weights[at].abs() * scale(at).span() * 1_000_000_000 > residual.scale() * scale(term).span()
    };
    let others = quoted_list((1..term).filter(matters).map(|at| &scale(at).name));
    if others.is_empty() || scale(term).span().is_zero() {
        bail!("{name} is constant, so collinear with the intercept; leave it out of `--columns`");
    }
    bail!("{name} is collinear with {others}, so no fit is unique; leave one out of `--columns`")
}

const FORM: StoredForm = StoredForm::new::<Regression>("regress", 1);

/// The stored form of [`Regression`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct RegressionV1 {
    table: ScaledTableV1,
}

stored!(struct Regression as RegressionV1 { table });
