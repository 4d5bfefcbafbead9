//! Turns a run's outcome into a table, with its rows in the order that was asked for.

use anyhow::Result;
use gatefold_cpu::SortKey;
use gatefold_results::{Cell, Heading, Results, Rows, Table, first_in_order, sort_keys};
use gatefold_runtime::{Outcome, events};
use gatefold_stock::{Datum, Plot, Ranking, Sheet, SideOutput, Step};

use crate::output_options::OutputOptions;

/// Where a [`Ranking`] has its counts.
const COUNT_COLUMN: usize = 1;

/// What a run gives besides its table.
pub struct Extras {
    /// A stock job's additions to `--stats`.
    pub stats: Vec<(&'static str, Datum)>,
    pub plot: Option<Plot>,
    pub side_outputs: Vec<SideOutput>,
}

/// Puts the rows in order, and makes the plot if one is asked for.
pub fn arrange(outcome: Outcome, args: &OutputOptions) -> Result<(Table, Extras)> {
    let (top, mut sort_by) = (args.top.unwrap_or(usize::MAX), args.sort.clone());
    let mut ranking = None;
    let (results, sheet) = match outcome {
        Outcome::Sheet(sheet) => (None, sheet),
        Outcome::Listed(results, mut tally) => {
            if args.plot.is_some() {
                results.for_each(|key, value| tally.take(0, key, value))?;
            }
            let Step::Done(sheet) = tally.finish(&events::notify)? else {
                unreachable!("a job whose totals are listed has one round")
            };
            (Some(*results), sheet)
        }
        Outcome::Rows(results, plain) => {
            ranking = plain.ranking;
            sort_by = sort_by.or(ranking.map(|ranking| ranking.count.to_owned()));
            let sheet = Sheet::without_rows(results.column_names(), plain.input_bytes);
            (Some(*results), sheet)
        }
    };
    let heading = |(number, name): (usize, &String)| match &results {
        Some(results) => Heading { name: name.clone(), ..results.heading(number) },
        None => Heading::of_data(name.clone(), sheet.kind(number)),
    };
    let headings = Vec::from_iter(sheet.columns.iter().enumerate().map(heading));
    let keys = sort_by.map(|list| sort_keys(&list, &headings)).transpose()?;
    let Sheet { has_header, rows, stats, mut plot, side_outputs, .. } = sheet;
    let rows = match (results, keys) {
        (Some(mut results), keys) => {
            if let Some(ranking) = ranking.filter(|_| args.plot.is_some()) {
                results = results
                    .sorted_by(&[SortKey { column: COUNT_COLUMN, descending: true }], usize::MAX)?;
                plot = Some(plot_ranking(ranking, &results, args.top)?);
            }
            Rows::Totals(match keys {
                Some(keys) => results.sorted_by(&keys, top)?,
                None => results,
            })
        }
        (None, Some(keys)) => Rows::Made(Box::new(first_in_order(rows, &keys, top).into_iter())),
        (None, None) => Rows::Made(rows),
    };
    Ok((
        Table { headings, is_matrix: !has_header, rows, top },
        Extras { stats, plot, side_outputs },
    ))
}

fn plot_ranking(ranking: Ranking, by_count: &Results, top: Option<usize>) -> Result<Plot> {
    let bar = |row: Vec<Cell>| (row[0].plain(), row[COUNT_COLUMN].number().unwrap_or_default());
    let bars = by_count.first_rows(top.unwrap_or(ranking.plotted_rows), bar)?;
    Ok((ranking.plot)(bars))
}
