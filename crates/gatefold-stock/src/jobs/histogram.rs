//! `histogram`: counts the pixels that have each value of red, green and blue.

use anyhow::Result;
use gatefold_format::stored;
use gatefold_input::{Format, Inputs};
use gatefold_tools::{Notice, flags};
use serde::{Deserialize, Serialize};

use crate::engine::{Engine, Started};
use crate::files::Files;
use crate::job_file::JobFile;
use crate::plot::{Marks, Plot};
use crate::request::Request;
use crate::round::Round;
use crate::sheet::{Datum, DatumKind, Sheet};
use crate::state::{Finisher, JobState, State, Step, StoredForm};
use crate::stock_job::StockJob;
use crate::stored::StoredState;
use crate::tally::numbers;

const COLUMNS: [&str; 4] = ["value", "red", "green", "blue"];

flags! {
    #[derive(Default)]
    pub(super) struct Histogram {}
}

impl StockJob for Histogram {
    const NAME: &str = "histogram";
    const SUMMARY: &str = "How many pixels of images have each value of red, green and blue";
    const HAS_PLOT: bool = true;
    const STORED_FORMS: &[StoredForm] = &[FORM];

    fn file(&self, _: &Request) -> Result<JobFile> {
        Ok(JobFile::new(Self::NAME, include_str!("../../jobs/histogram.rs")))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        Ok(Some(Started {
            input: Box::new(Files::new(
                Inputs::list(request.inputs)?,
                Format::Pixels,
                &request.options,
            )),
            state: State::new(0, Stateless),
            round: Round::plain(engine.load(&self.file(request)?)?.number),
        }))
    }
}

/// The stored form has no fields, as the totals are all that the job needs.
const FORM: StoredForm = StoredForm::new::<Stateless>("histogram", 1);

#[derive(Clone)]
struct Stateless;

#[derive(Deserialize, Serialize)]
struct StatelessV1;

stored!(struct Stateless as StatelessV1 {});

impl JobState for Stateless {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        Ok(Box::new(Counts([[0; 3]; 256])))
    }
}

struct Counts([[u64; 3]; 256]);

impl Finisher for Counts {
    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let [level] = numbers::<u8, 1>(key)?;
        self.0[usize::from(level)] = numbers(value)?;
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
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
