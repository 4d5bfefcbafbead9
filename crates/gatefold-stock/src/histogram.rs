//! `histogram`.

use anyhow::Result;
use gatefold_input::Format;

use crate::request::round;
use crate::{Datum, Engine, JobFile, Marks, Plot, Request, Sheet};

const COLUMNS: [&str; 4] = ["value", "red", "green", "blue"];

pub(crate) fn file() -> JobFile {
    JobFile::new("histogram", include_str!("../jobs/histogram.rs"))
}

pub(crate) fn run(engine: &mut dyn Engine, request: &Request) -> Result<Sheet> {
    let reader = request.reader(request.inputs, Format::Pixels)?;
    file().load(engine)?;
    let mut counts = vec![[0; 3]; 256];
    let read = round(engine, &Vec::new(), reader, |key, value| {
        counts[key[0] as usize] = [0, 1, 2].map(|channel| value[channel] as i128);
    })?;
    let line = |channel: usize| {
        let points = (0..).zip(&counts).map(|(value, row)| (value.into(), row[channel] as f64));
        (COLUMNS[channel + 1].to_owned(), points.collect())
    };
    let plot = Plot::new("Histogram", "value", "pixels", Marks::Lines((0..3).map(line).collect()));
    let rows = (0..).zip(counts).map(|(value, [r, g, b])| [value, r, g, b].map(Datum::Int).into());
    Ok(Sheet::of(&COLUMNS, rows, read.input_bytes(), plot))
}
