//! Checks that a worker fits its chip, and otherwise says which resource is short and what to
//! shrink.

use crate::blueprint::MAX_INITIATION_INTERVAL;
use crate::costs::table_ram;
use crate::draft::Draft;
use crate::{Area, Design, Error, Probes, Resource, sealed};

impl Design {
    /// Refuses a worker whose estimate does not fit its chip.
    pub fn check_fit(&self) -> Result<(), Error> {
        let (area, capacity) = (self.estimate(), self.device.capacity);
        let describe_shortage = |resource: Resource| {
            let (amount, part, advice) = self.largest_part(resource);
            let (needed, there) = (resource.of(area), resource.of(capacity));
            format!(
                "\n  it needs {needed} {resource} and the chip has {there}; {amount} are for {part}: {advice}"
            )
        };
        match area.exceeds(capacity).map(describe_shortage).collect::<String>() {
            complaints if complaints.is_empty() => Ok(()),
            complaints => Err(Error::DoesNotFit { device: self.device.name.clone(), complaints }),
        }
    }

    /// Finds the part of the worker that uses most of a resource. Returns the amount, the part's
    /// name, and advice on shrinking it.
    fn largest_part(&self, resource: Resource) -> (f64, &'static str, String) {
        let (Draft { shape, map, reduce, .. }, sizing) = (&self.draft, self.sizing);
        let advice = |flags: &[(bool, &str)], otherwise: &str| {
            let flag = flags.iter().find(|(can, _)| *can);
            flag.map_or(otherwise.to_owned(), |(_, flag)| format!("{flag}, or {otherwise}"))
        };
        let lanes = (sizing.lanes > 1, "lower `--lanes`");
        let banks = (sizing.banks > 1, "lower `--banks`");
        let sharing = (
            resource == Resource::Dsp && sizing.initiation_interval < MAX_INITIATION_INTERVAL,
            "raise `--fold`",
        );
        let entries = (resource == Resource::Bram36, "lower `--bank-entries`");
        let units = (
            sizing.open_units.max(sizing.seal_units) > 1,
            "lower `--open-units` and `--seal-units`",
        );
        let (table, probes) = (&shape.features.table, shape.features.probes.as_ref());
        let (ff, bram36) = (table.held_bits().into(), table_ram(table, sizing.lanes));
        let mut parts = [
            (
                map.area * sizing.lanes.into(),
                "`map`",
                advice(&[lanes, sharing], "shorten its loops or narrow its integers"),
            ),
            (
                reduce.area * sizing.banks.into(),
                "`reduce`",
                advice(&[banks], "simplify it or narrow its value"),
            ),
            (
                Area { ff, bram36, ..Area::default() },
                "the job's table",
                advice(&[lanes], "lower its capacity"),
            ),
            (
                probes.map_or(Area::default(), |probes| probes.automata_bill().area()),
                "its patterns",
                format!(
                    "they have {} states, so shorten them or lower the counts in `{{..}}`",
                    probes.map_or(0, Probes::states)
                ),
            ),
            (
                sealed::area(shape, &sizing),
                "sealing",
                advice(&[units], "choose a larger `--device`"),
            ),
        ]
        .map(|(area, part, advice)| (resource.of(area), part, advice))
        .to_vec();
        let rest = resource.of(self.estimate()) - parts.iter().map(|part| part.0).sum::<f64>();
        let narrower = advice(&[entries, lanes, banks], "narrow the record, the key or the value");
        parts.push((rest, "banks and queues", narrower));
        parts.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are several")
    }
}
