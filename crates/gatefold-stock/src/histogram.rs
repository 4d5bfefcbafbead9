//! `histogram`.

use anyhow::Result;
use gatefold_input::{Format, Inputs};

use crate::files::Files;
use crate::state::JobState;
use crate::tally::{Finisher, numbers};
use crate::{
    Datum, DatumKind, Engine, JobFile, Marks, Plot, Request, Round, Sheet, Started, State, Step,
};

const COLUMNS: [&str; 4] = ["value", "red", "green", "blue"];

pub(crate) fn file() -> JobFile {
    JobFile::new("histogram", include_str!("../jobs/histogram.rs"))
}

pub(crate) fn start(engine: &mut dyn Engine, request: &Request) -> Result<Started> {
    Ok(Started {
        input: Box::new(Files::new(
            Inputs::list(request.inputs)?,
            Format::Pixels,
            &request.options,
        )),
        state: State::unread(JobState::Histogram),
        round: Round::plain(engine.load(&file())?.number),
    })
}

pub(crate) fn resume() -> Box<dyn Finisher> {
    Box::new(Counts([[0; 3]; 256]))
}

struct Counts([[u64; 3]; 256]);

impl Finisher for Counts {
    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let [level] = numbers::<u8, 1>(key)?;
        self.0[usize::from(level)] = numbers(value)?;
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(&str)) -> Result<Step> {
        let line = |channel: usize| {
            let points = (0..).zip(&self.0).map(|(value, row)| (value.into(), row[channel] as f64));
            (COLUMNS[channel + 1].to_owned(), points.collect())
        };
        let lines = Marks::Lines((0..3).map(line).collect());
        let plot = Plot::new("Histogram", "value", "pixels", lines);
        let row = |(value, [r, g, b]): (u64, [u64; 3])| {
            [value, r, g, b].map(|n| Datum::Int(n.into())).into()
        };
        let rows = (0..).zip(self.0).map(row);
        Ok(Step::Done(Sheet::of(&COLUMNS, &[DatumKind::Int; 4], rows, input_bytes, plot)))
    }
}
