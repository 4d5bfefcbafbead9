//! A `Draft` is a job's scheduled pipelines with the shape of a worker around them. Scheduling is
//! slow, so the planner makes one draft and resizes it for each candidate.

use gatefold_ir::{Job, Layout, PatternShape, Splitter, TableShape, Type};

use crate::blueprint::{MAX_BANKS, MAX_PRIVATE_BANKS};
use crate::costs::{self, Bill, BitsRead, bank_ram, table_ram};
use crate::kernel::{self, MapModule, Pipeline};
use crate::shape::{Features, LeafLayout, Records, Shape};
use crate::table::Table;
use crate::{Area, Error, Probes, Role, Sizing};

pub(crate) struct Draft {
    pub shape: Shape,
    pub map: Pipeline,
    pub reduce: Pipeline,
    pub local_keys: bool,
    bits_read: BitsRead,
    /// The table's entries that `map` reads at a constant index.
    held: Vec<(usize, usize)>,
    patterns: Option<PatternShape>,
}

impl Draft {
    /// Schedules the kernels for the sizing's bus, clock, initiation interval and family. The draft
    /// has one lane and one bank until it is resized.
    pub fn new(job: &Job, map: MapModule, sizing: &Sizing, sealed: bool) -> Result<Draft, Error> {
        let MapModule { module, entries, emits, fault_bits, key, value } = map;
        let (bus_bits, clock_mhz, initiation_interval) =
            (sizing.bus_bits, sizing.clock_mhz(), sizing.initiation_interval);
        let map = Pipeline::new(module, clock_mhz, initiation_interval)?;
        let reduce =
            Pipeline::new(kernel::reduce_module(job, &value, sizing.family)?, clock_mhz, 1)?;
        let shape = Shape {
            title: String::new(),
            records: match &job.splitter {
                Splitter::Words(rule) => Records::Words(*rule),
                Splitter::Rows(leaves) => Records::Rows { bytes: Layout::packed(leaves).bytes },
                Splitter::TextRows(rows) => Records::TextRows {
                    fixed_words: rows.fixed_words(),
                    texts: rows.texts.len(),
                    record_bits: rows.record().iter().map(|ty| ty.bits).sum(),
                },
                Splitter::Kmers(k) => Records::Kmers(*k),
                Splitter::Windows(bytes) => Records::Windows(*bytes),
                Splitter::Matches(patterns) => Records::Windows(patterns.width),
            },
            bus_bits,
            lanes: 1,
            banks: 1,
            bank_depth: 2,
            emits,
            map_latency: map.latency,
            reduce_latency: reduce.latency,
            fault_bits,
            key: leaf_layouts(&job.key, &key),
            accumulator: leaf_layouts(&job.accumulator, &job.accumulator),
            value_bits: value.iter().map(|ty| ty.bits).sum::<u32>().max(1),
            features: Features {
                initiation_interval,
                positions: job.wants_origin,
                header: kernel::has_header(job),
                probes: match &job.splitter {
                    Splitter::TextRows(rows) => Some(Probes::new(rows)?),
                    _ => None,
                },
                sealed,
                family: sizing.family,
                ..Features::default()
            },
        };
        let [record, position, header] =
            ["record_i", "position_i", "header_i"].map(|port| map.bits_read(port));
        let bits_read = BitsRead { record, position, header };
        let mut draft = Draft {
            bits_read,
            shape,
            map,
            reduce,
            local_keys: job.local_keys,
            held: entries,
            patterns: job.splitter.patterns(),
        };
        draft.shape.features.table = draft.table(&job.tables);
        Ok(draft)
    }

    /// Sets the numbers of lanes, banks and entries, and the role.
    pub fn resize(&mut self, sizing: &Sizing, role: Role) {
        let shape = &mut self.shape;
        // A stored sizing may come from a release that found a different number of `emit` calls, so
        // the number of private banks is worked out again.
        let sources = sizing.lanes * shape.emits;
        let private = sizing.private_banks && sources <= MAX_PRIVATE_BANKS;
        shape.banks =
            if private { sources } else { sizing.banks.next_power_of_two().min(MAX_BANKS) };
        (shape.lanes, shape.bank_depth) = (sizing.lanes, sizing.bank_entries);
        (shape.features.private_banks, shape.features.role) = (private, role);
    }

    /// The registers and RAMs that would hold the job's tables if they had these shapes.
    pub fn table(&self, tables: &[TableShape]) -> Table {
        let reads: Vec<usize> = self.map.loads().map(|(_, memory)| memory).collect();
        let Some(patterns) = self.patterns else {
            return Table::new(tables, &gatefold_ir::memories(tables), &self.held, &reads);
        };
        let patterns = PatternShape { capacity: tables[0].capacity, ..patterns };
        Table::new(&[patterns.table()], &patterns.memories(), &self.held, &reads)
    }

    /// The units that the estimate counts for each block around the kernels.
    pub fn bills(&self) -> Vec<(&'static str, Bill)> {
        costs::core(&self.shape, self.bits_read)
    }

    /// The estimated area, without the logic for sealing or for a role.
    pub fn area(&self) -> Area {
        let shape = &self.shape;
        let bram36 = bank_ram(shape) + table_ram(&shape.features.table, shape.lanes);
        Area { bram36, ..Bill::total(self.bills()).area() }
            + self.map.area * shape.lanes.into()
            + self.reduce.area * shape.banks.into()
    }
}

/// Lays out a key's or an accumulator's leaves on the output stream. They have the types `declared`
/// there, and the types `narrowed` inside the worker.
fn leaf_layouts(declared: &[Type], narrowed: &[Type]) -> Vec<LeafLayout> {
    let fields = Layout::packed(declared).fields.into_iter().zip(narrowed);
    fields.map(|(field, ty)| LeafLayout { bits: ty.bits, signed: ty.signed, field }).collect()
}
