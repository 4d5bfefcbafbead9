//! Which tasks make up one pass over the splits.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Task, TaskId, TaskRole};

/// The designs that a round runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stages {
    /// The number of the design that reads splits.
    pub design: u32,
    /// The reducers that follow that design, in the separate scheme.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reducers: Option<Reducers>,
}

/// The second stage of the separate scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reducers {
    /// The number of the reducers' design.
    pub design: u32,
    /// Which pairs each of them gets.
    #[serde(flatten)]
    pub partitioning: Partitioning,
}

/// How mappers' pairs are divided among reducers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partitioning {
    /// How many reducers there are, from 1 to 16. With `by_split`, there are no more than there are
    /// splits.
    pub count: u8,
    /// Whether keys follow the position in the input, so that a mapper sends all its pairs to one
    /// reducer.
    pub by_split: bool,
}

impl Partitioning {
    /// How many shuffles each mapper writes.
    pub fn partitions(self) -> u8 {
        if self.by_split { 1 } else { self.count }
    }

    /// For each reducer, the partition that it takes and the splits whose mappers feed it.
    pub fn inputs(self, splits: u32) -> impl Iterator<Item = (u8, Range<u32>)> {
        let border = move |reducer: u8| u32::from(reducer) * splits / u32::from(self.count);
        let inputs = (0..self.count).map(move |reducer| match self.by_split {
            true => (0, border(reducer)..border(reducer + 1)),
            false => (reducer, 0..splits),
        });
        inputs.filter(|(_, mappers)| !mappers.is_empty())
    }
}

impl Stages {
    /// For each reducer, the splits whose mappers feed it.
    pub fn inputs(self, splits: u32) -> impl Iterator<Item = Range<u32>> {
        self.reducers
            .into_iter()
            .flat_map(move |all| all.partitioning.inputs(splits))
            .map(|(_, mappers)| mappers)
    }

    /// How many tasks one pass over this many splits has.
    pub fn tasks_in_pass(self, splits: u32) -> u32 {
        splits + self.inputs(splits).count() as u32
    }

    /// Lists the tasks of one pass over splits of these sizes.
    pub fn tasks(self, round: u16, pass: u32, has_table: bool, sizes: &[u64]) -> Vec<Task> {
        let splits = sizes.len() as u32;
        let id = |at: u32| TaskId { round, number: pass * self.tasks_in_pass(splits) + at };
        let on_split = |(split, &bytes)| Task {
            id: id(split),
            design: self.design,
            table: has_table.then_some(pass),
            bytes,
            after: Vec::new(),
            role: match self.reducers {
                None => TaskRole::Combined { split },
                Some(all) => TaskRole::Mapper { split, partitions: all.partitioning.partitions() },
            },
        };
        let mut tasks: Vec<Task> = (0..).zip(sizes).map(on_split).collect();
        let Some(reducers) = self.reducers else { return tasks };
        tasks.extend((splits..).zip(reducers.partitioning.inputs(splits)).map(
            |(at, (partition, mappers))| Task {
                id: id(at),
                design: reducers.design,
                table: None,
                bytes: 0,
                after: mappers.map(id).collect(),
                role: TaskRole::Reducer { part: partition + 1 },
            },
        ));
        tasks
    }
}
