//! The two sizing algorithms of the paper on privacy-preserving MapReduce.
//! docs/reference/planner.md says where this departs from them.
//!
//! They start from enough units to process one record for each of 16 mappers in a cycle, and divide
//! until the design fits. Divisor `i` divides the decryption units and the mappers, and divisor `j`
//! the encryption units.

use serde::Serialize;

use super::model::Sizes;
use super::space::{Candidate, DesignSpace};
use super::workload::{DataProfile, Workload};
use crate::blueprint::MAX_AES_UNITS;
use crate::sealed::BLOCK_BYTES;
use crate::{Error, Resource, Role, Sizing};

pub(super) const MAPPERS: u32 = 16;

/// The divisors that an algorithm chose, and the numbers of AES blocks that they divide.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Divisors {
    pub algorithm: u32,
    pub i: u32,
    pub j: u32,
    /// The AES blocks in 16 records, which is the paper's D ÷ 128.
    pub blocks_in: u32,
    /// The AES blocks in their results, which is the paper's E ÷ 128.
    pub blocks_out: u32,
}

pub(super) fn plan(space: &mut DesignSpace) -> Result<(Candidate, Divisors), Error> {
    let mut at = first_divisors(space);
    let least = smallest_design(space)?;
    loop {
        let design = space.evaluate(sizes(space, least, at))?;
        if space.fits(&design) {
            return Ok((design, at));
        }
        // Counts are rounded down and capped, so the next divisor need not change any.
        let next = |raise: fn(Divisors, u32) -> Divisors| {
            let most = at.blocks_in.max(at.blocks_out).max(MAPPERS);
            let mut raised = (1..most).map(|by| raise(at, by));
            raised.find(|&raised| sizes(space, least, raised) != design.sizes)
        };
        let next_i = next(|at, by| Divisors { i: at.i + by, ..at });
        let next_j = next(|at, by| Divisors { j: at.j + by, ..at });
        at = match (next_i, next_j) {
            (None, None) => return Ok((design, at)),
            (Some(only), None) | (None, Some(only)) => only,
            (Some(next_i), Some(next_j)) => {
                let with_i = space.evaluate(sizes(space, least, next_i))?;
                let with_j = space.evaluate(sizes(space, least, next_j))?;
                let raise_j = match at.algorithm {
                    // A unit costs the same whether it decrypts or encrypts.
                    1 => design.sizes.sizing.open_units <= design.sizes.sizing.seal_units,
                    _ => j_saves_more(space, &design, &with_i, &with_j),
                };
                if raise_j { next_j } else { next_i }
            }
        };
    }
}

fn first_divisors(space: &DesignSpace) -> Divisors {
    let model = &space.model;
    let pairs = f64::from(MAPPERS * model.emits);
    let (algorithm, pairs_out) = match model.sizes.role {
        Role::Mapper(_) => (1, pairs),
        Role::Reducer => (1, pairs.min(model.keys)),
        Role::Combined => (2, pairs.min(model.keys)),
    };
    let blocks = |bytes: f64| (bytes / f64::from(BLOCK_BYTES)).ceil() as u32;
    Divisors {
        algorithm,
        i: 1,
        j: 1,
        blocks_in: blocks(f64::from(MAPPERS) * Workload::assumed(model, DataProfile::Usual).bytes),
        blocks_out: blocks(pairs_out * model.entry_bytes),
    }
}

/// One mapper and one reducer, with the least initiation interval and the deepest table that fit.
fn smallest_design(space: &mut DesignSpace) -> Result<Sizes, Error> {
    let mut least = space.smallest();
    least.sizing.initiation_interval =
        space.min_initiation_interval(least.sizing.lanes, least.sizing.banks);
    let usual = space.default_depth(&least.sizing);
    for depth in space.depths(&least.sizing).into_iter().rev().filter(|&depth| depth <= usual) {
        least.sizing.bank_entries = depth;
        if space.evaluate(least)?.area.bram36 <= space.budget.bram36 {
            break;
        }
    }
    Ok(least)
}

fn sizes(space: &DesignSpace, least: Sizes, at: Divisors) -> Sizes {
    let target = space.target;
    let units = |given: Option<u32>, count: u32| {
        given.unwrap_or(if target.sealed { count.clamp(1, MAX_AES_UNITS) } else { 1 })
    };
    let mappers = if at.algorithm == 2 { MAPPERS / at.i } else { 1 };
    let lanes = space.lane_counts().into_iter().rfind(|&lanes| lanes <= mappers);
    let lanes = lanes.unwrap_or(least.sizing.lanes);
    let sizing = Sizing {
        lanes,
        // A single source of pairs needs no shuffle to reach the one bank.
        private_banks: lanes * space.model.emits == 1 && space.allows_private_banks(),
        open_units: units(target.open_units, at.blocks_in / at.i),
        seal_units: units(target.seal_units, at.blocks_out / at.j),
        ..least.sizing
    };
    Sizes { sizing, ..least }
}

/// Algorithm 2's choice: whether raising `j` saves more area for each cycle lost than raising `i`.
fn j_saves_more(
    space: &DesignSpace,
    design: &Candidate,
    with_i: &Candidate,
    with_j: &Candidate,
) -> bool {
    if space.fits(with_j) || space.fits(with_i) {
        return space.fits(with_j);
    }
    // The paper has a single cost. Here that is the amount of the scarcest resource.
    let shortest = Resource::fullest(design.area, space.budget);
    let cost = |area| shortest.of(area);
    let map_cycles = space.draft(design.sizes.sizing.initiation_interval).map.latency;
    let by_i = (cost(design.area) - cost(with_i.area)) / f64::from(map_cycles + MAX_AES_UNITS);
    let by_j = (cost(design.area) - cost(with_j.area)) / f64::from(MAX_AES_UNITS);
    by_i < by_j
}
