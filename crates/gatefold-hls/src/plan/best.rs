//! The default planner. It searches for the highest predicted rate that fits, and takes the
//! smallest of the designs that come close to it.

use super::model::Sizes;
use super::rate::Stage;
use super::space::{Candidate, DesignSpace};
use super::workload::{ALL_PROFILES, DataProfile, Workload};
use crate::blueprint::{MAX_AES_UNITS, MAX_BANKS, MAX_PRF_UNITS, MAX_PRIVATE_BANKS};
use crate::{Error, Mapping, PrfUnits, Role, Sizing};

/// A rate of at least this fraction of another counts as equal, as the model is no more exact.
pub(super) const EQUAL_RATE_RATIO: f64 = 0.95;
/// The LUTs that a board's shell and its interconnect take beside the worker.
const SHELL_LUTS: f64 = 2500.0;
/// The largest underestimate of a core's LUTs that has been seen. The logic for sealing is measured
/// as whole blocks, so its estimate errs far less.
const CORE_ERROR: f64 = 0.08;
/// The share of the LUTs that a design should stay under. A chip that is over 80% full is hard to
/// route, and an estimate can be a little low.
const ROUTABLE_LUT_SHARE: f64 = 0.78;
/// Designs within this factor of the fewest LUTs count as equally small.
const EQUAL_AREA_RATIO: f64 = 1.02;
/// The share of the block RAM that banks stay under if that costs no speed, to leave some for the
/// user's other logic.
const BANK_RAM_SHARE: f64 = 0.5;

/// Lists the published algorithm's design, and every other that could be the best.
pub(super) fn candidates(
    space: &mut DesignSpace,
    published: Candidate,
) -> Result<Vec<Candidate>, Error> {
    let mut all = vec![published];
    for lanes in space.lane_counts() {
        let first = all.len();
        for sizing in cores(space, lanes) {
            match space.evaluate(Sizes { sizing, ..space.smallest() }) {
                Ok(core) => add_with_units(space, core, &mut all),
                // At this initiation interval `map` needs too many registers.
                Err(Error::TooLarge { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        let fills_the_bus = |design: &Candidate| {
            let most = space.model.bus_bytes();
            is_easy_to_route(space, design) && design.rates.iter().all(|&rate| rate >= 0.99 * most)
        };
        let new = &all[first..];
        if !new.iter().any(|design| space.fits(design)) || new.iter().any(fills_the_bus) {
            break;
        }
    }
    Ok(all)
}

/// The sizings with this many lanes: one for each arrangement and depth of the banks.
fn cores(space: &DesignSpace, lanes: u32) -> Vec<Sizing> {
    let (model, given) = (&space.model, space.target.banks);
    let sources = lanes * model.emits;
    let private = space.allows_private_banks() && sources <= MAX_PRIVATE_BANKS;
    let shared = (0..=MAX_BANKS.ilog2())
        .map(|power| 1 << power)
        .filter(|&banks| given.map_or(f64::from(banks) <= model.keys, |given| banks == given));
    let private = private.then_some((sources, true));
    let with_depths = |(banks, private_banks)| {
        let initiation_interval = space.min_initiation_interval(lanes, banks);
        let sizing =
            Sizing { lanes, banks, private_banks, initiation_interval, ..space.smallest().sizing };
        space.depths(&sizing).into_iter().map(move |bank_entries| Sizing { bank_entries, ..sizing })
    };
    private.into_iter().chain(shared.map(|banks| (banks, false))).flat_map(with_depths).collect()
}

/// Adds a candidate with the fewest AES and PRF units, and then candidates with one more unit at a
/// time for the slowest stage. While the flush is slow, each is also tried with more units for
/// that.
fn add_with_units(space: &mut DesignSpace, core: Candidate, all: &mut Vec<Candidate>) {
    let first = all.len();
    all.push(core);
    let mut grow = |space: &mut DesignSpace, design: &Candidate, stage| {
        let sizes = one_more_unit(space, design.sizes, stage).filter(|_| space.fits(design))?;
        all[first..].iter().find(|known| known.sizes == sizes).copied().or_else(|| {
            all.push(space.with_units(&core, sizes));
            all.last().copied()
        })
    };
    for data in ALL_PROFILES {
        let mut next = Some(core);
        while let Some(design) = next {
            let model = space.model.resized(design.sizes);
            let (work, mut last) = (Workload::assumed(&model, data), design);
            while last.rate_with_flush(data) < EQUAL_RATE_RATIO * last.rates[data as usize]
                && let Some((slowest, _)) = space.model.resized(last.sizes).flush(&work)
                && let Some(more) = grow(space, &last, slowest)
            {
                last = more;
            }
            next = grow(space, &design, model.bottleneck(&work).0);
        }
    }
}

fn one_more_unit(space: &DesignSpace, mut sizes: Sizes, stage: Stage) -> Option<Sizes> {
    let target = space.target;
    let (units, most) = match (stage, &mut sizes.role) {
        (Stage::Open, _) if target.open_units.is_none() => {
            (&mut sizes.sizing.open_units, MAX_AES_UNITS)
        }
        (Stage::Seal, _) if target.seal_units.is_none() => {
            (&mut sizes.sizing.seal_units, MAX_AES_UNITS)
        }
        (Stage::Partition, Role::Mapper(mapping))
            if matches!(target.role, Role::Mapper(Mapping { prf_units: PrfUnits::Auto, .. })) =>
        {
            let units = mapping.prf_units.count() + 1;
            mapping.prf_units = PrfUnits::Count(units);
            return (units <= MAX_PRF_UNITS).then_some(sizes);
        }
        _ => return None,
    };
    *units += 1;
    (*units <= most).then_some(sizes)
}

/// Whether a design's LUTs fit beside a board's shell, even if its estimate is low.
pub(super) fn fits_safely(space: &DesignSpace, design: &Candidate) -> bool {
    let most = design.area.lut as f64 + CORE_ERROR * design.core.lut as f64 + SHELL_LUTS;
    space.fits(design) && most <= space.budget.lut as f64
}

/// Whether a design fits safely, and also leaves the router enough free LUTs.
fn is_easy_to_route(space: &DesignSpace, design: &Candidate) -> bool {
    fits_safely(space, design)
        && design.area.lut as f64 <= ROUTABLE_LUT_SHARE * space.budget.lut as f64
}

/// Picks one candidate, by applying the criteria in order of importance.
pub(super) fn pick(space: &DesignSpace, all: &[Candidate], published: &Candidate) -> Candidate {
    let mut left: Vec<&Candidate> = all.iter().collect();
    keep_lowest(&mut left, |design| design.area.exceeds(space.budget).count());
    if space.fits(left[0]) {
        if space.fits(published) {
            left.retain(|design| design.rate() >= published.rate());
        }
        keep_lowest(&mut left, |design| !fits_safely(space, design));
        keep_fastest(&mut left, |design| design.rate_with_flush(DataProfile::Usual));
        // The remaining designs are equally fast as far as the model can tell, so the rest breaks
        // ties.
        keep_lowest(&mut left, |design| !is_easy_to_route(space, design));
        if space.target.device.family.is_short_of_wires() {
            keep_lowest(
                &mut left,
                |Candidate { sizes: Sizes { sizing, .. }, .. }| {
                    if sizing.private_banks { 1 } else { sizing.banks }
                },
            );
        }
        keep_fastest(&mut left, |design| design.rate_with_flush(DataProfile::Dense));
        keep_fastest(&mut left, |design| design.rate_with_flush(DataProfile::Sparse));
        let bank_share = BANK_RAM_SHARE * space.target.device.capacity.bram36;
        keep_lowest(&mut left, |design| design.bank_ram > bank_share);
    } else {
        // Nothing fits. Take the least block RAM, so that the error can give the largest table that
        // would.
        keep_lowest(&mut left, |design| design.area.bram36.max(space.budget.bram36) as u64);
    }
    keep_lowest(&mut left, |Candidate { sizes: Sizes { sizing, .. }, .. }| {
        (!space.holds_every_key(sizing))
            .then(|| sizing.bank_entries.ilog2().abs_diff(space.default_depth(sizing).ilog2()))
    });
    let fewest = left.iter().map(|design| design.area.lut).min().unwrap_or(0);
    left.retain(|design| design.area.lut as f64 <= EQUAL_AREA_RATIO * fewest as f64);
    keep_lowest(&mut left, |design| {
        let work = Workload::assumed(&space.model.resized(design.sizes), DataProfile::Usual);
        ((100.0 * work.evictions) as u64, design.area.lut, design.area.ff)
    });
    *left[0]
}

fn keep_fastest(designs: &mut Vec<&Candidate>, rate: impl Fn(&Candidate) -> f64) {
    let highest = designs.iter().map(|design| rate(design)).fold(0.0, f64::max);
    designs.retain(|design| rate(design) >= EQUAL_RATE_RATIO * highest);
}

fn keep_lowest<T: Ord>(designs: &mut Vec<&Candidate>, key: impl Fn(&Candidate) -> T) {
    let least = designs.iter().map(|design| key(design)).min();
    designs.retain(|design| Some(key(design)) == least);
}
