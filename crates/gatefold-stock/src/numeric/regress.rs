//! Least squares with an intercept, solved exactly from the sums of products.

use anyhow::{Result, bail, ensure};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::dataset::Dataset;
use super::moments::{Moments, quotient};
use super::{NumericRequest, listed, real};
use crate::{Datum, Engine, Sheet, Usage};

/// Fits the target to the other columns.
pub fn regress(engine: &mut dyn Engine, request: &NumericRequest) -> Result<Sheet> {
    ensure!(
        request.args.target.is_some(),
        Usage("`regress` needs the column to predict: `--target NAME`".to_owned())
    );
    let data = Dataset::of(engine, request)?;
    // The intercept and the predictors come first, so their number is also the target's index.
    let target = data.names.len();
    let Some(freedom) = data.rows.checked_sub(target as u64) else {
        bail!("{target} terms need at least {target} rows, but the input has {}", data.rows);
    };
    let mut moments = Moments::sum(engine, "regress", &data, request)?;
    moments.sweep(0);
    let total = moments.numerators[target][target].clone();
    for term in 1..target {
        check_independent(&moments, &data, term)?;
        moments.sweep(term);
    }
    if freedom == 0 {
        engine.tell("warning: with as many terms as rows, there are no standard errors");
    }

    let Moments { scales, numerators, denominator } = &moments;
    let residual = &numerators[target][target];
    let rows = (0..target).map(|term| {
        let (name, own) = match term.checked_sub(1) {
            Some(at) => (data.names[at].as_str(), scales[at].place),
            None => ("intercept", 0),
        };
        let place = scales[target - 1].place - own;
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
        engine.tell("warning: the target is constant, so there is no R squared");
        Datum::Empty
    } else {
        let total = total * denominator;
        real(quotient(&(&total - residual * data.rows), &total, 0))?
    };
    Ok(Sheet {
        columns: ["term", "estimate", "std_error"].map(str::to_owned).into(),
        has_header: true,
        rows: Box::new(rows.into_iter()),
        stats: vec![data.size_stat(), ("r_squared", r_squared)],
        plot: None,
    })
}

/// The square root of a fraction, times ten to the `place`. The square may be beyond a float.
fn root(above: BigInt, below: BigInt, place: i32) -> f64 {
    quotient(&((above * &below) << 128u32).sqrt(), &(below << 64u32), place)
}

/// Refuses a predictor that those before it explain, fully or to within the columns' rounding.
fn check_independent(moments: &Moments, data: &Dataset, term: usize) -> Result<()> {
    let (line, denominator) = (&moments.numerators[term], &moments.denominator);
    // Rounding moves a value by half a unit at most, and its residual by its coefficient's share.
    let rounded = (1..=term).filter(|&at| moments.scales[at - 1].rounded);
    let noise: BigInt =
        rounded.map(|at| if at == term { denominator } else { &line[at] }.pow(2)).sum();
    if &line[term] * denominator > noise * data.rows {
        return Ok(());
    }
    let name = listed([&data.names[term - 1]]);
    // Rounding also gives tiny coefficients to columns that take no part.
    let span = |at: usize| {
        let (extent, place) = (data.extents[at - 1], moments.scales[at - 1].place);
        extent.greatest.units(place).unwrap_or(0) - extent.least.units(place).unwrap_or(0)
    };
    let matters =
        |&at: &usize| line[at].abs() * span(at) * 1_000_000_000 > denominator * span(term);
    let others = listed((1..term).filter(matters).map(|at| &data.names[at - 1]));
    if others.is_empty() {
        bail!("{name} is constant, so collinear with the intercept; leave it out of `--columns`");
    }
    bail!("{name} is collinear with {others}, so no fit is unique; leave one out of `--columns`")
}
