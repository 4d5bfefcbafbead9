//! Searches for the highest predicted rate that fits, and takes the smallest of the near-equals.

use super::model::Sizes;
use super::rate::Stage;
use super::space::{Candidate, Space};
use super::workload::{ALL_DATA, Data, Workload};
use crate::blueprint::{MOST_BANKS, MOST_PRF_UNITS, MOST_PRIVATE_BANKS, MOST_UNITS};
use crate::{Error, Mapping, PrfUnits, Role, Sizing};

/// Rates this close count as equal: the model is no more exact.
pub(super) const NEAR: f64 = 0.95;
/// The LUTs that a board's shell and its interconnect take beside the worker.
const SHELL_LUTS: f64 = 2500.0;
/// How low a core's estimate has been found. What seals it is measured whole, and errs far less.
const CORE_ERROR: f64 = 0.08;
/// A chip that is over 80% full is hard to route, and an estimate can be a little low.
const ROOMY_SHARE: f64 = 0.78;
/// Designs with this many times the fewest LUTs count as equally small.
const AS_SMALL: f64 = 1.02;
/// Where it costs no speed, banks leave the rest of the block RAM to what surrounds the worker.
const BANK_RAM_SHARE: f64 = 0.5;

/// The published algorithm's design, and all others that could be the best.
pub(super) fn candidates(space: &mut Space, published: Candidate) -> Result<Vec<Candidate>, Error> {
    let mut all = vec![published];
    for lanes in space.lane_counts() {
        let first = all.len();
        for sizing in cores(space, lanes) {
            match space.measure(Sizes { sizing, ..space.least() }) {
                Ok(core) => add_with_units(space, core, &mut all),
                // At this initiation interval `map` needs too many registers.
                Err(Error::TooLarge { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        let fills_the_bus = |design: &Candidate| {
            let most = space.model.bus_bytes();
            is_roomy(space, design) && design.rates.iter().all(|&rate| rate >= 0.99 * most)
        };
        let new = &all[first..];
        if !new.iter().any(|design| space.fits(design)) || new.iter().any(fills_the_bus) {
            break;
        }
    }
    Ok(all)
}

/// Each way to give this many lanes their banks.
fn cores(space: &Space, lanes: u32) -> Vec<Sizing> {
    let (model, given) = (&space.model, space.target.banks);
    let sources = lanes * model.emits;
    let private = space.allows_private_banks() && sources <= MOST_PRIVATE_BANKS;
    let shared = (0..=MOST_BANKS.ilog2())
        .map(|power| 1 << power)
        .filter(|&banks| given.map_or(f64::from(banks) <= model.keys, |given| banks == given));
    let private = private.then_some((sources, true));
    let with_depths = |(banks, private_banks)| {
        let initiation_interval = space.least_interval(lanes, banks);
        let sizing =
            Sizing { lanes, banks, private_banks, initiation_interval, ..space.least().sizing };
        space.depths(&sizing).into_iter().map(move |bank_entries| Sizing { bank_entries, ..sizing })
    };
    private.into_iter().chain(shared.map(|banks| (banks, false))).flat_map(with_depths).collect()
}

/// Adds a core with the least units, and with one more unit after another for the slowest stage.
/// Each of those is also tried with more units for its flush, while that takes long.
fn add_with_units(space: &mut Space, core: Candidate, all: &mut Vec<Candidate>) {
    let first = all.len();
    all.push(core);
    let mut grow = |space: &mut Space, design: &Candidate, stage| {
        let sizes = one_more_unit(space, design.sizes, stage).filter(|_| space.fits(design))?;
        all[first..].iter().find(|known| known.sizes == sizes).copied().or_else(|| {
            all.push(space.with_units(&core, sizes));
            all.last().copied()
        })
    };
    for data in ALL_DATA {
        let mut next = Some(core);
        while let Some(design) = next {
            let model = space.model.resized(design.sizes);
            let (work, mut last) = (Workload::assumed(&model, data), design);
            while last.merit(data) < NEAR * last.rates[data as usize]
                && let Some((slowest, _)) = space.model.resized(last.sizes).flush(&work)
                && let Some(more) = grow(space, &last, slowest)
            {
                last = more;
            }
            next = grow(space, &design, model.bottleneck(&work).0);
        }
    }
}

fn one_more_unit(space: &Space, mut sizes: Sizes, stage: Stage) -> Option<Sizes> {
    let target = space.target;
    let (units, most) = match (stage, &mut sizes.role) {
        (Stage::Open, _) if target.open_units.is_none() => {
            (&mut sizes.sizing.open_units, MOST_UNITS)
        }
        (Stage::Seal, _) if target.seal_units.is_none() => {
            (&mut sizes.sizing.seal_units, MOST_UNITS)
        }
        (Stage::Partition, Role::Mapper(mapping))
            if matches!(target.role, Role::Mapper(Mapping { prf_units: PrfUnits::Auto, .. })) =>
        {
            let units = mapping.prf_units.count() + 1;
            mapping.prf_units = PrfUnits::Count(units);
            return (units <= MOST_PRF_UNITS).then_some(sizes);
        }
        _ => return None,
    };
    *units += 1;
    (*units <= most).then_some(sizes)
}

/// Whether its LUTs fit beside a board's shell, even if its estimate is low.
pub(super) fn fits_safely(space: &Space, design: &Candidate) -> bool {
    let most = design.area.lut as f64 + CORE_ERROR * design.core.lut as f64 + SHELL_LUTS;
    space.fits(design) && most <= space.room.lut as f64
}

/// Whether it also leaves room to route.
fn is_roomy(space: &Space, design: &Candidate) -> bool {
    fits_safely(space, design) && design.area.lut as f64 <= ROOMY_SHARE * space.room.lut as f64
}

/// Narrows the candidates down, by one test after another.
pub(super) fn pick(space: &Space, all: &[Candidate], published: &Candidate) -> Candidate {
    let mut left: Vec<&Candidate> = all.iter().collect();
    keep_least(&mut left, |design| design.area.exceeds(space.room).count());
    if space.fits(left[0]) {
        if space.fits(published) {
            left.retain(|design| design.rate() >= published.rate());
        }
        keep_least(&mut left, |design| !fits_safely(space, design));
        keep_fastest(&mut left, |design| design.merit(Data::Usual));
        // What is left is as fast as the model can tell, so the rest only breaks a tie.
        keep_least(&mut left, |design| !is_roomy(space, design));
        if space.target.device.family.is_short_of_wires() {
            keep_least(
                &mut left,
                |Candidate { sizes: Sizes { sizing, .. }, .. }| {
                    if sizing.private_banks { 1 } else { sizing.banks }
                },
            );
        }
        keep_fastest(&mut left, |design| design.merit(Data::Dense));
        keep_fastest(&mut left, |design| design.merit(Data::Sparse));
        let bank_share = BANK_RAM_SHARE * space.target.device.capacity.bram36;
        keep_least(&mut left, |design| design.bank_ram > bank_share);
    } else {
        // What is left to say about a table depends on the least that the banks can do with.
        keep_least(&mut left, |design| design.area.bram36.max(space.room.bram36) as u64);
    }
    keep_least(&mut left, |Candidate { sizes: Sizes { sizing, .. }, .. }| {
        sizing.bank_entries.ilog2().abs_diff(space.usual_depth(sizing).ilog2())
    });
    let fewest = left.iter().map(|design| design.area.lut).min().unwrap_or(0);
    left.retain(|design| design.area.lut as f64 <= AS_SMALL * fewest as f64);
    keep_least(&mut left, |design| {
        let work = Workload::assumed(&space.model.resized(design.sizes), Data::Usual);
        ((100.0 * work.evictions) as u64, design.area.lut, design.area.ff)
    });
    *left[0]
}

fn keep_fastest(designs: &mut Vec<&Candidate>, rate: impl Fn(&Candidate) -> f64) {
    let highest = designs.iter().map(|design| rate(design)).fold(0.0, f64::max);
    designs.retain(|design| rate(design) >= NEAR * highest);
}

fn keep_least<T: Ord>(designs: &mut Vec<&Candidate>, key: impl Fn(&Candidate) -> T) {
    let least = designs.iter().map(|design| key(design)).min();
    designs.retain(|design| Some(key(design)) == least);
}
