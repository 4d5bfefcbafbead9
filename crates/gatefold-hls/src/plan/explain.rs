//! Explains in a few lines why a planner chose the sizes that it did.

use super::best::{EQUAL_RATE_RATIO, fits_safely};
use super::model::Sizes;
use super::published::{Divisors, MAPPERS};
use super::rate::Stage;
use super::space::{Candidate, DesignSpace};
use super::workload::{DataProfile, Workload};
use crate::blueprint::MAX_AES_UNITS;
use crate::{Resource, Role};

pub(super) fn best(space: &DesignSpace, chosen: &Candidate, all: &[Candidate]) -> Vec<String> {
    let sizing = chosen.sizes.sizing;
    let lines = [
        Some(why_not_faster(space, chosen, all)),
        why_not_smaller(chosen, all),
        (sizing.initiation_interval > 1 && space.target.initiation_interval.is_none()).then(|| {
            let (products, chip) = (space.draft(1).map.area.dsp, space.target.device.capacity.dsp);
            format!(
                "initiation interval {}: at 1, each lane would take {products} of the chip's {chip} DSP",
                sizing.initiation_interval
            )
        }),
        sizing.private_banks.then(|| {
            let keys = if space.model.local_keys { "local keys" } else { "so few keys" };
            format!("no shuffle: {keys} could all crowd one bank, so each lane has its own")
        }),
        depth(space, chosen),
    ];
    lines.into_iter().flatten().collect()
}

fn why_not_faster(space: &DesignSpace, chosen: &Candidate, all: &[Candidate]) -> String {
    let faster = all.iter().filter(|other| EQUAL_RATE_RATIO * other.rate() > chosen.rate());
    let out_of_reach = faster.filter(|other| !fits_safely(space, other));
    let Some(next) = out_of_reach.min_by_key(|other| other.area.lut) else {
        let model = space.model.resized(chosen.sizes);
        return match model.bottleneck(&Workload::assumed(&model, DataProfile::Usual)).0 {
            Stage::Input => "it takes input as fast as the bus brings it",
            Stage::Output => {
                "pairs fill the output; a wider bus, or narrower keys or values, would help"
            }
            _ if space.target.has_sizes() => "with the sizes given, no design is much faster",
            _ => "no design of any size is much faster",
        }
        .to_owned();
    };
    let capacity = space.target.device.capacity;
    let obstacle = if next.area.fits(capacity) {
        let resource = next.area.exceeds(space.budget).next().unwrap_or(Resource::Lut);
        let taken = resource.of(next.area);
        format!("{taken} {resource}, which leaves too few for a board's DMA engine")
    } else {
        let resource = Resource::fullest(next.area, capacity);
        format!("{} {resource}, of {}", resource.of(next.area), resource.of(capacity))
    };
    let change = difference(chosen.sizes, next.sizes);
    format!("{change} would give {:.2} bytes a cycle, but take {obstacle}", next.rate())
}

fn why_not_smaller(chosen: &Candidate, all: &[Candidate]) -> Option<String> {
    let smaller_and_slower = |other: &&Candidate| {
        other.sizes.sizing.bank_entries == chosen.sizes.sizing.bank_entries
            && other.area.lut < chosen.area.lut
            && other.rate() < EQUAL_RATE_RATIO * chosen.rate()
    };
    let faster_then_smaller = |a: &&Candidate, b: &&Candidate| {
        a.rate().total_cmp(&b.rate()).then(b.area.lut.cmp(&a.area.lut))
    };
    let next = all.iter().filter(smaller_and_slower).max_by(faster_then_smaller)?;
    Some(format!(
        "{} would save {} LUT, but give {:.2} bytes a cycle",
        difference(chosen.sizes, next.sizes),
        chosen.area.lut - next.area.lut,
        next.rate()
    ))
}

fn depth(space: &DesignSpace, chosen: &Candidate) -> Option<String> {
    let (model, sizing) = (space.model.resized(chosen.sizes), chosen.sizes.sizing);
    let reason = match sizing.bank_entries.cmp(&space.default_depth(&sizing)) {
        _ if space.target.bank_entries.is_some() => return None,
        _ if model.entries_for_all_keys() >= model.keys => "every key has a slot",
        std::cmp::Ordering::Less => "deeper tables would take too much room, or too long to flush",
        std::cmp::Ordering::Equal => "deeper tables would be no faster, and take longer to flush",
        std::cmp::Ordering::Greater => "shallower tables would evict too many pairs",
    };
    Some(format!("{} entries a bank: {reason}", sizing.bank_entries))
}

/// Lists the sizes in which `to` differs from `from`.
fn difference(from: Sizes, to: Sizes) -> String {
    let named = |Sizes { sizing, role }: Sizes| {
        [
            ("lanes", sizing.lanes),
            ("initiation interval", sizing.initiation_interval),
            (if sizing.private_banks { "private banks" } else { "banks" }, sizing.banks),
            ("entries", sizing.bank_entries),
            ("open units", sizing.open_units),
            ("seal units", sizing.seal_units),
            (
                "PRF units",
                if let Role::Mapper(mapping) = role { mapping.prf_units.count() } else { 0 },
            ),
        ]
    };
    let changed = named(to).into_iter().filter(|size| !named(from).contains(size));
    changed.map(|(name, size)| format!("{name} = {size}")).collect::<Vec<_>>().join(", ")
}

pub(super) fn published(space: &DesignSpace, divisors: &Divisors) -> Vec<String> {
    let &Divisors { algorithm, i, j, blocks_in, blocks_out } = divisors;
    let outcome =
        if (i, j) == (1, 1) { "nothing had to be divided" } else { "with less, it did not fit" };
    let lines = [
        Some(format!("Algorithm {algorithm} stopped at i = {i}, j = {j}: {outcome}")),
        Some(match algorithm {
            1 => "it has one kernel".to_owned(),
            _ => format!("it has {MAPPERS} ÷ i mappers, which feed one reducer"),
        }),
        space.target.sealed.then(|| {
            format!("{blocks_in} ÷ i units decrypt and {blocks_out} ÷ j encrypt, from 1 to {MAX_AES_UNITS} each")
        }),
    ];
    lines.into_iter().flatten().collect()
}
