//! Describes a worker, as text, JSON or a web page.
//!
//! `page` fills the templates: with the worker's `blocks`, laid out by `diagram`; with its kernels'
//! `stages`; and with the counts of a `run` and the `verdict` on them.

mod blocks;
mod diagram;
mod page;
mod run;
mod stages;
#[cfg(test)]
mod tests;
mod verdict;
mod wording;

use std::fmt;

use gatefold_hls::{Area, Design, Pipeline, Prediction, Reasons, Stage};
use serde::Serialize;

use crate::Routing;
pub use run::Run;

/// What `check` prints and `build` writes. It serialises as `report.json`.
#[derive(Serialize)]
pub struct Report {
    job: String,
    device: String,
    bus_bits: u32,
    clock_mhz: f64,
    splitter: String,
    lanes: u32,
    #[serde(rename = "fold")]
    initiation_interval: u32,
    emits: u32,
    shuffle: bool,
    banks: u32,
    bank_entries: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    aes_units: Option<AesUnits>,
    map: Vec<Stage>,
    reduce: Vec<Stage>,
    records_per_cycle: f64,
    prediction: Prediction,
    #[serde(flatten)]
    reasons: Option<Reasons>,
    capacity: Area,
    estimate: Area,
    #[serde(skip_serializing_if = "Option::is_none")]
    synthesis: Option<Area>,
    #[serde(flatten)]
    routing: Option<Routing>,
    /// Whether the worker fits the device: as routed or synthesised if it was, else as estimated.
    pub fits: bool,
    /// What limits the worker's rate or its use.
    pub notes: Vec<String>,
}

/// How many AES units a sealed worker has.
#[derive(Serialize)]
struct AesUnits {
    open: u32,
    seal: u32,
}

impl Report {
    /// The report of a design, with its synthesised area if that was measured.
    pub fn new(design: &Design, synthesis: Option<Area>) -> Report {
        Report::routed(design, synthesis, None)
    }

    /// The same, with what routing showed if the design was routed.
    pub fn routed(design: &Design, synthesis: Option<Area>, routing: Option<Routing>) -> Report {
        let (device, sizing, shape) = (&design.device, design.sizing(), design.shape());
        let (map, reduce) = (design.map(), design.reduce());
        let estimate = design.estimate();
        let (capacity, area) = (device.capacity, synthesis.unwrap_or(estimate));
        let mut notes = Vec::new();
        if reduce.latency > 0 {
            let stages = reduce.stages.len();
            notes.push(format!("`reduce` takes {stages} stages, so equal keys back to back stall: one every {stages} cycles"));
        }
        if map.initiation_interval > 1 {
            notes.push(format!(
                "`map` shares its multipliers, so a lane takes a record every {} cycles",
                map.initiation_interval
            ));
        }
        if shape.needs_emitters() {
            notes.push(format!(
                "a record emits up to {} pairs, and each takes its lane a cycle",
                shape.emits
            ));
        }
        let prediction = design.prediction();
        if prediction.bottleneck == "open" {
            notes.push("opening limits the rate: the lanes could use more AES units".to_owned());
        }
        let slowest = design.slowest_stage_ns();
        if design.check_clock().is_err() {
            notes.push(format!(
                "one operation needs about {slowest:.1} ns, which is too slow for this clock"
            ));
        }
        if let Some(fmax) = routing.as_ref().map(|routing| routing.fmax_mhz)
            && fmax < sizing.clock_mhz()
        {
            notes.push(format!(
                "routed, it misses its clock: run it at {fmax:.1} MHz or less, or raise `--clock` if the critical path is in `u_map` or `u_reduce`"
            ));
        }
        let fits = routing.is_some() || area.fits(capacity);
        if !fits {
            notes.push(format!("the worker does not fit {}, which has {capacity}", device.name));
        }
        let stages = |pipeline: &Pipeline| {
            let rounded =
                |stage: &Stage| Stage { ns: (stage.ns * 10.0).round() / 10.0, ..stage.clone() };
            pipeline.stages.iter().map(rounded).collect()
        };
        Report {
            job: shape.title.clone(),
            device: device.name.clone(),
            bus_bits: shape.bus_bits,
            clock_mhz: sizing.clock_mhz(),
            splitter: shape.records.to_string(),
            lanes: shape.lanes,
            initiation_interval: map.initiation_interval,
            emits: shape.emits,
            shuffle: !shape.features.private_banks,
            banks: shape.banks,
            bank_entries: shape.bank_depth,
            aes_units: shape
                .features
                .sealed
                .then_some(AesUnits { open: sizing.open_units, seal: sizing.seal_units }),
            map: stages(map),
            reduce: stages(reduce),
            records_per_cycle: prediction.records_per_cycle,
            prediction,
            reasons: design.reasons().cloned(),
            capacity,
            estimate,
            synthesis,
            routing,
            fits,
            notes,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { device, bus_bits, clock_mhz, splitter, lanes, banks, bank_entries, .. } = self;
        let shuffle = if self.shuffle { "shuffle -> " } else { "" };
        writeln!(f, "worker    {device}, {bus_bits}-bit bus, scheduled for {clock_mhz} MHz")?;
        writeln!(
            f,
            "          {splitter} -> {lanes} x map -> {shuffle}{banks} x reduce ({bank_entries} entries) -> merge"
        )?;
        if let Some(AesUnits { open, seal }) = self.aes_units {
            writeln!(f, "sealed    a root; AES units: {open} to open, {seal} to seal")?;
        }
        for (name, stages) in [("map", &self.map), ("reduce", &self.reduce)] {
            for (number, stage) in stages.iter().enumerate() {
                let operations: Vec<String> = stage
                    .operations
                    .iter()
                    .map(|(kind, count)| format!("{count} {kind}"))
                    .collect();
                let work = if operations.is_empty() {
                    "wires only".to_owned()
                } else {
                    operations.join(", ")
                };
                writeln!(
                    f,
                    "{:10}stage {number}: {:.1} ns, {work}",
                    if number == 0 { name } else { "" },
                    stage.ns
                )?;
            }
        }
        writeln!(f, "estimate  {}", self.estimate)?;
        if let Some(area) = self.synthesis {
            writeln!(f, "synthesis {area} (by Yosys, for the 7 series)")?;
        }
        self.routing.iter().try_for_each(|routing| write!(f, "{routing}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note      {note}"))
    }
}
