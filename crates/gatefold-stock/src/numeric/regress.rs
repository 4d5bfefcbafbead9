//! Least squares with an intercept, solved exactly from the sums of products.

use anyhow::{Result, bail, ensure};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::limbs::quotient;
use super::moments::{self, Moments};
use super::scales::ScaledTable;
use super::{NumericRequest, listed, real};
use crate::state::JobState;
use crate::tally::{Finisher, UNEXPECTED};
use crate::{Datum, DatumKind, Engine, JobFile, Sheet, Started, Usage};

/// A number of many digits has been through floats, and so many of its bits can be trusted.
const TRUSTED_BITS: u32 = 48;

/// How many times the rounding's square a predictor's own variance must be, for a fit to 6 digits.
const CLEAR_OF_ROUNDING: u64 = 10_000_000_000;

pub(crate) fn file(request: &NumericRequest) -> JobFile {
    moments::file("regress", request.named_columns().map(|predictors| predictors + 1))
}

/// Fits the target to the other columns.
pub(crate) fn start(engine: &mut dyn Engine, request: &NumericRequest) -> Result<Started> {
    ensure!(
        request.args.target.is_some(),
        Usage("`regress` needs the column to predict: `--target NAME`".to_owned())
    );
    let data = Dataset::of(engine, request)?;
    let (terms, rows) = (data.names.len() as u64, data.rows);
    ensure!(rows >= terms, "{terms} terms need at least {terms} rows, but the input has {rows}");
    moments::start(engine, "regress", &data, request, |table| {
        JobState::Regress(Regression { table })
    })
}

/// The state of `regress`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Regression {
    /// Its last column is the target.
    table: ScaledTable,
}

impl Regression {
    pub(crate) fn resume(self) -> Result<Box<dyn Finisher>> {
        self.table.check(self.table.columns.len() as u64)?;
        Ok(moments::resume(self.table, fit))
    }
}

fn fit(mut moments: Moments, tell: &dyn Fn(&str)) -> Result<Sheet> {
    // The intercept and the predictors come first, so their number is also the target's index.
    let target = moments.table.columns.len();
    let freedom = moments.table.rows - target as u64;
    let noise = Vec::from_iter((1..target).map(|term| noise(&moments, term)));
    moments.sweep(0);
    let total = moments.numerators[target][target].clone();
    for term in 1..target {
        check_independent(&moments, term, &noise)?;
        moments.sweep(term);
    }
    if freedom == 0 {
        tell("warning: with as many terms as rows, there are no standard errors");
    }

    let Moments { table, numerators, denominator } = &moments;
    let residual = &numerators[target][target];
    ensure!(!residual.is_negative(), UNEXPECTED);
    let rows = (0..target).map(|term| {
        let (name, own) = match term.checked_sub(1) {
            Some(at) => (table.columns[at].name.as_str(), table.columns[at].place),
            None => ("intercept", 0),
        };
        let place = table.columns[target - 1].place - own;
        let estimate = real(quotient(&numerators[term][target], denominator, place))?;
        let error = match freedom {
            0 => Datum::Empty,
            _ => real(root(
                -&numerators[term][term] * residual,
                denominator.pow(2) * freedom,
                place,
            ))?,
        };
        Ok(vec![Datum::Text(name.to_owned()), estimate, error])
    });
    let rows: Vec<Vec<Datum>> = rows.collect::<Result<_>>()?;
    let r_squared = if total.is_zero() {
        tell("warning: the target is constant, so there is no R squared");
        Datum::Empty
    } else {
        let total = total * denominator;
        real(quotient(&(&total - residual * table.rows), &total, 0))?
    };
    Ok(Sheet {
        columns: ["term", "estimate", "std_error"].map(str::to_owned).into(),
        has_header: true,
        kinds: vec![DatumKind::Text],
        labels: None,
        rows: Box::new(rows.into_iter()),
        stats: vec![("r_squared", r_squared)],
        plot: None,
    })
}

/// The square root of a fraction, times ten to the `place`. The square may be beyond a float.
fn root(above: BigInt, below: BigInt, place: i32) -> f64 {
    quotient(&((above * &below) << 128u32).sqrt(), &(below << 64u32), place)
}

/// The most that a column's errors can add to its sum of squares, before any sweep. They come from
/// rounding it to units, or from the floats in which its long numbers were computed.
fn noise(moments: &Moments, term: usize) -> BigInt {
    let scale = &moments.table.columns[term - 1];
    let rounding = BigInt::from(if scale.rounded { moments.table.rows } else { 0 });
    match scale.extra_limbs {
        0 => rounding,
        _ => rounding.max(&moments.numerators[term][term] >> (2 * TRUSTED_BITS)),
    }
}

/// Refuses a predictor that those before it explain, fully or to within the columns' `noise`.
fn check_independent(moments: &Moments, term: usize, noise: &[BigInt]) -> Result<()> {
    let (line, denominator) = (&moments.numerators[term], &moments.denominator);
    let scale = |at: usize| &moments.table.columns[at - 1];
    // An error in a value moves the residual by its coefficient's share.
    let share =
        |at: usize| if at == term { denominator } else { &line[at] }.pow(2) * &noise[at - 1];
    let noisy = (1..=term).filter(|&at| !noise[at - 1].is_zero());
    let (residual, name) = (&line[term] * denominator, listed([&scale(term).name]));
    let (rounded, whole): (Vec<usize>, Vec<usize>) = noisy.partition(|&at| scale(at).rounded);
    let [rounding, other] = [rounded, whole].map(|own| own.into_iter().map(share).sum::<BigInt>());
    if residual > &rounding + other {
        ensure!(
            !moments.table.can_be_refined || residual > rounding * CLEAR_OF_ROUNDING,
            "{name} is so nearly collinear with other predictors that the fit needs more digits; \
             add `--exact`, or leave it out of `--columns`"
        );
        return Ok(());
    }
    // Rounding also gives tiny coefficients to columns that take no part.
    let matters = |&at: &usize| {
        line[at].abs() * scale(at).span() * 1_000_000_000 > denominator * scale(term).span()
    };
    let others = listed((1..term).filter(matters).map(|at| &scale(at).name));
    if others.is_empty() {
        bail!("{name} is constant, so collinear with the intercept; leave it out of `--columns`");
    }
    bail!("{name} is collinear with {others}, so no fit is unique; leave one out of `--columns`")
}
