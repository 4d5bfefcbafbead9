//! What `plan` prints.

use crate::shape::Partitioner;
use crate::{Design, Prediction, Resource, Sizing};

impl Design {
    /// Its sizes, its rate and its area, and why they are so, in a few lines.
    pub fn summary(&self) -> String {
        let (shape, capacity) = (&self.draft.shape, self.device.capacity);
        let Sizing {
            bus_bits,
            lanes,
            initiation_interval,
            banks,
            bank_entries,
            open_units,
            seal_units,
            ..
        } = self.sizing;
        let Prediction {
            records_per_cycle,
            bytes_per_cycle,
            bottleneck,
            fixed_cycles,
            assumptions,
            ..
        } = self.prediction();
        let (device, clock) = (&self.device.name, self.sizing.clock_mhz());
        let mut sizes = format!(
            "lanes = {lanes}, initiation interval = {initiation_interval}, banks = {banks}, entries = {bank_entries}"
        );
        if shape.features.sealed {
            sizes += &format!(", open units = {open_units}, seal units = {seal_units}");
        }
        if let Some(partitioner) = Partitioner::of(shape).filter(|it| it.prf().is_some()) {
            sizes += &format!(", PRF units = {}", partitioner.mapping.prf_units.count());
        }
        let area = self.estimate();
        let shares = Resource::ALL
            .map(|it| format!("{} {it} ({:.0}%)", it.of(area), 100.0 * it.share(area, capacity)));
        let mut lines = vec![
            (
                "worker",
                format!(
                    "{} on {device}, {bus_bits}-bit bus, {clock} MHz",
                    self.name.escape_debug()
                ),
            ),
            ("sizes", sizes),
            ("estimate", shares.join(", ")),
            (
                "rate",
                format!(
                    "{records_per_cycle:.2} records and {bytes_per_cycle:.2} bytes a cycle, set by `{bottleneck}`"
                ),
            ),
            ("", format!("{} cycles more for each task", fixed_cycles.total())),
            ("assumes", assumptions.join("; ")),
        ];
        let why = self.reasons.iter().flat_map(|reasons| &reasons.why).enumerate();
        lines.extend(why.map(|(at, line)| (if at == 0 { "why" } else { "" }, line.clone())));
        lines.iter().map(|(label, line)| format!("{label:10}{line}\n")).collect()
    }
}
