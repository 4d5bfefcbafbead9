//! A kernel's pipeline as the rows of a table, which stays short however large the kernel is.

use std::collections::BTreeMap;
use std::ops::Range;

use gatefold_hls::{Area, Operation, Pipeline};
use serde::Serialize;

use super::wording::grouped;

/// A long pipeline keeps rows of their own for its first and last stages. The rest share some.
const FIRST_STAGES: usize = 8;
const LAST_STAGES: usize = 2;
const SHARED_ROWS: usize = 4;
const MOST_NAMES: usize = 5;
const MOST_INPUTS: usize = 12;

#[derive(Serialize)]
pub(super) struct Kernel<'a> {
    name: &'static str,
    copies: u32,
    stages: usize,
    initiation_interval: u32,
    area: Area,
    inputs: Vec<&'a str>,
    more_inputs: usize,
    rows: Vec<Row<'a>>,
}

/// One stage, or several with the delay and the registers of the worst.
#[derive(Serialize)]
struct Row<'a> {
    first: usize,
    last: usize,
    ns: f64,
    register_bits: u32,
    work: Vec<Work<'a>>,
    /// How many names were left out, and their operations.
    more_names: usize,
    more_operations: String,
}

#[derive(Serialize)]
struct Work<'a> {
    name: &'a str,
    operations: String,
}

impl<'a> Kernel<'a> {
    pub fn new(name: &'static str, pipeline: &'a Pipeline, copies: u32) -> Kernel<'a> {
        let (inputs, more_inputs) = first_distinct(pipeline.input_names(), MOST_INPUTS);
        let (operations, stages) = (pipeline.operations(), pipeline.stages.len());
        let rows = spans(stages).into_iter().map(|span| Row::new(pipeline, &operations, span));
        let (initiation_interval, area) = (pipeline.initiation_interval, pipeline.area);
        Kernel {
            name,
            copies,
            stages,
            initiation_interval,
            area,
            inputs,
            more_inputs,
            rows: rows.collect(),
        }
    }
}

impl<'a> Row<'a> {
    fn new(pipeline: &Pipeline, all: &[Operation<'a>], span: Range<usize>) -> Row<'a> {
        let operations = || all.iter().filter(|operation| span.contains(&operation.stage));
        let (names, more_names) = first_distinct(operations().map(|op| op.name), MOST_NAMES);
        let work =
            |&name| Work { name, operations: tally(operations().filter(|op| op.name == name)) };
        let stages = &pipeline.stages[span.clone()];
        Row {
            first: span.start,
            last: span.end - 1,
            ns: stages.iter().map(|stage| stage.ns).fold(0.0, f64::max),
            register_bits: stages.iter().map(|stage| stage.register_bits).fold(0, u32::max),
            work: names.iter().map(work).collect(),
            more_names,
            more_operations: tally(operations().filter(|op| !names.contains(&op.name))),
        }
    }
}

/// The stages of each row.
fn spans(stages: usize) -> Vec<Range<usize>> {
    let middle = stages.saturating_sub(FIRST_STAGES + LAST_STAGES);
    let shared = (0..SHARED_ROWS).map(|row| FIRST_STAGES + middle * row / SHARED_ROWS);
    let starts = (0..FIRST_STAGES).chain(shared).chain(FIRST_STAGES + middle..stages);
    let mut edges: Vec<usize> = starts.filter(|&start| start < stages).chain([stages]).collect();
    edges.dedup();
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The first few different names, and how many others there are.
fn first_distinct<'a>(names: impl Iterator<Item = &'a str>, most: usize) -> (Vec<&'a str>, usize) {
    let mut seen = std::collections::HashSet::new();
    let mut distinct: Vec<&str> = names.filter(|name| seen.insert(*name)).collect();
    distinct.truncate(most);
    let others = seen.len() - distinct.len();
    (distinct, others)
}

/// As in `3 add, 1 compare`.
fn tally<'a, 'name: 'a>(operations: impl Iterator<Item = &'a Operation<'name>>) -> String {
    let mut counts = BTreeMap::<&str, u64>::new();
    operations.for_each(|operation| *counts.entry(operation.kind).or_default() += 1);
    let counts = counts.into_iter().map(|(kind, count)| format!("{}\u{a0}{kind}", grouped(count)));
    counts.collect::<Vec<_>>().join(", ")
}

#[test]
fn every_stage_is_in_one_row_of_few() {
    for stages in 1..200 {
        let rows = spans(stages);
        assert_eq!(rows.len(), stages.min(FIRST_STAGES + SHARED_ROWS + LAST_STAGES));
        assert!(rows.into_iter().flatten().eq(0..stages));
    }
}
