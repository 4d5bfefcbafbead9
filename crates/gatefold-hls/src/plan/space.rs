//! The designs that a job can have, each with its area and its rates.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use gatefold_ir::Job;

use super::model::{Model, Sizes};
use super::workload::{ALL_PROFILES, DataProfile, Workload};
use crate::blueprint::{MAX_INITIATION_INTERVAL, MAX_LANES};
use crate::costs::bank_ram;
use crate::draft::Draft;
use crate::kernel::{self, MapModule};
use crate::{Area, Error, PrfUnits, Records, Role, Sizing, Target, sealed, separate, shell};

/// A bank's default depth. Banks flush in parallel at one entry a cycle, so every task takes at
/// least as many cycles as a bank has entries.
const DEFAULT_ENTRIES: u32 = 2048;
/// A table of this depth is made of LUTs, and a shallower one would take no fewer.
const MIN_ENTRIES: u32 = 32;
/// A table shallower than 512 leaves some of its block RAMs' bits unused.
const DEPTHS: [u32; 6] = [MIN_ENTRIES, 512, 1024, DEFAULT_ENTRIES, 4096, 8192];

/// Up to this many possible keys, a slot for each is tried too. It spares the host most of its work.
const MAX_BOUNDED_KEYS: f64 = 65_536.0;

/// The size of a typical task, over which the cost of a flush is amortised.
const TASK_BYTES: f64 = (6 << 20) as f64;

/// One design, with its estimated area and its predicted rates.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub sizes: Sizes,
    /// The area of the whole worker.
    pub area: Area,
    /// The area without the logic for sealing or for a role.
    pub core: Area,
    /// The block RAM of its banks.
    pub bank_ram: f64,
    /// Bytes a cycle on each of `ALL_PROFILES`.
    pub rates: [f64; 3],
    /// The cycles that a flush through AES or PRF units adds to each byte of a task.
    flush_cycles_per_byte: f64,
}

impl Candidate {
    pub fn rate(&self) -> f64 {
        self.rates[DataProfile::Usual as usize]
    }

    /// Its rate on this data with the flush included. Without the flush, deep tables would look
    /// like a cheap substitute for AES units.
    pub fn rate_with_flush(&self, data: DataProfile) -> f64 {
        1.0 / (1.0 / self.rates[data as usize] + self.flush_cycles_per_byte)
    }
}

pub(super) struct DesignSpace<'a> {
    job: &'a Job,
    pub target: &'a Target,
    /// The chip's resources, less the shell's block RAM, which is known exactly.
    pub budget: Area,
    map: MapModule,
    /// The draft for each initiation interval, so that each is scheduled once.
    drafts: BTreeMap<u32, Draft>,
    /// The model of the smallest sizes that the target allows.
    pub model: Model,
}

impl<'a> DesignSpace<'a> {
    pub fn new(job: &'a Job, target: &'a Target) -> Result<DesignSpace<'a>, Error> {
        let or_one = |size: Option<u32>| size.unwrap_or(1);
        let sizing = Sizing {
            bus_bits: target.bus_bits,
            clock_khz: (target.clock_mhz * 1000.0).round() as u32,
            lanes: or_one(target.lanes),
            banks: or_one(target.banks),
            private_banks: false,
            bank_entries: target.bank_entries.unwrap_or(2),
            initiation_interval: or_one(target.initiation_interval),
            open_units: or_one(target.open_units),
            seal_units: or_one(target.seal_units),
            family: target.device.family,
        };
        let mut role = target.role;
        if let Role::Mapper(mapping) = &mut role {
            mapping.prf_units = PrfUnits::Count(mapping.prf_units.count());
        }
        let map = kernel::map_module(job, sizing.family)?;
        let mut draft = Draft::new(job, map.clone(), &sizing, target.sealed)?;
        draft.resize(&sizing, role);
        if matches!(draft.shape.records, Records::Words(_)) && !sizing.lanes.is_power_of_two() {
            return Err(Error::WordLanes(sizing.lanes));
        }
        if matches!(draft.shape.records, Records::TextRows { .. }) && sizing.lanes != 1 {
            return Err(Error::TextLanes(sizing.lanes));
        }
        let model = Model::new(&draft, Sizes { sizing, role });
        let chip = target.device.capacity;
        let bram36 = (chip.bram36 - shell::bram36(target.bus_bits)).max(0.0);
        let lut = (chip.lut as f64 * sizing.family.usable_lut_share()) as u64;
        let drafts = BTreeMap::from([(sizing.initiation_interval, draft)]);
        Ok(DesignSpace { job, target, budget: Area { lut, bram36, ..chip }, map, drafts, model })
    }

    /// The smallest sizes that the target allows.
    pub fn smallest(&self) -> Sizes {
        self.model.sizes
    }

    /// The draft for an initiation interval that has already been evaluated.
    pub fn draft(&self, initiation_interval: u32) -> &Draft {
        &self.drafts[&initiation_interval]
    }

    pub fn fits(&self, candidate: &Candidate) -> bool {
        candidate.area.fits(self.budget)
    }

    /// The numbers of lanes to choose from, the least first.
    pub fn lane_counts(&self) -> Vec<u32> {
        let words = matches!(self.model.records, Records::Words(_));
        let most =
            if matches!(self.model.records, Records::TextRows { .. }) { 1 } else { MAX_LANES };
        let counts = (1..=most).filter(|lanes| !words || lanes.is_power_of_two());
        self.target.lanes.map_or_else(|| counts.collect(), |lanes| vec![lanes])
    }

    /// Whether each lane may have banks of its own. That suits few or local keys, which a shuffle
    /// could send all to one bank.
    pub fn allows_private_banks(&self) -> bool {
        (self.model.small_keys || self.model.local_keys) && self.target.banks.is_none()
    }

    /// The least initiation interval at which the multipliers suffice. A longer one would only add
    /// multiplexers.
    pub fn min_initiation_interval(&self, lanes: u32, banks: u32) -> u32 {
        self.target.initiation_interval.unwrap_or_else(|| {
            let Draft { shape, map, reduce, .. } = self.draft(1);
            let taken = reduce.area.dsp * u64::from(banks)
                + sealed::area(shape, &self.smallest().sizing).dsp;
            let left = self.target.device.capacity.dsp.saturating_sub(taken) / u64::from(lanes);
            map.area.dsp.div_ceil(left.max(1)).clamp(1, MAX_INITIATION_INTERVAL.into()) as u32
        })
    }

    /// The depth at which these banks have a slot for every key.
    fn full_depth(&self, sizing: &Sizing) -> u32 {
        let sharing = if sizing.private_banks { 1 } else { sizing.banks };
        ((self.model.keys.min(1e9) as u32) / sharing).max(2).next_power_of_two()
    }

    /// The depth that these banks get unless another is faster or it does not fit.
    pub fn default_depth(&self, sizing: &Sizing) -> u32 {
        let most = match self.model.small_keys {
            true if sizing.private_banks => u32::MAX,
            // Local keys do not recur, so a deep table would only hold their pairs back until the
            // flush.
            false if self.model.local_keys => MIN_ENTRIES,
            _ => DEFAULT_ENTRIES,
        };
        self.target.bank_entries.unwrap_or(self.full_depth(sizing).min(most))
    }

    fn has_bounded_keys(&self) -> bool {
        self.model.keys <= MAX_BOUNDED_KEYS && !self.model.local_keys
    }

    /// Whether no pair can leave these banks before the flush, because each key has its own slot.
    pub fn holds_every_key(&self, sizing: &Sizing) -> bool {
        self.has_bounded_keys() && sizing.bank_entries >= self.full_depth(sizing)
    }

    /// The depths to choose from, the least first.
    pub fn depths(&self, sizing: &Sizing) -> Vec<u32> {
        let depth =
            |depth: u32| self.target.bank_entries.unwrap_or(depth.min(self.full_depth(sizing)));
        let mut depths = DEPTHS.map(depth).to_vec();
        depths.extend(self.has_bounded_keys().then(|| depth(u32::MAX)));
        depths.dedup();
        depths
    }

    pub fn evaluate(&mut self, sizes: Sizes) -> Result<Candidate, Error> {
        let draft = match self.drafts.entry(sizes.sizing.initiation_interval) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Draft::new(
                self.job,
                self.map.clone(),
                &sizes.sizing,
                self.target.sealed,
            )?),
        };
        draft.resize(&sizes.sizing, sizes.role);
        let (core, bank_ram) = (draft.area(), bank_ram(&draft.shape));
        Ok(self.with_units(
            &Candidate {
                sizes,
                area: core,
                core,
                bank_ram,
                rates: [0.0; 3],
                flush_cycles_per_byte: 0.0,
            },
            sizes,
        ))
    }

    /// A candidate with the same core, and other numbers of AES and PRF units.
    pub fn with_units(&mut self, candidate: &Candidate, sizes: Sizes) -> Candidate {
        let draft = self
            .drafts
            .get_mut(&sizes.sizing.initiation_interval)
            .expect("the core has been evaluated");
        draft.resize(&sizes.sizing, sizes.role);
        let area = candidate.core
            + sealed::area(&draft.shape, &sizes.sizing)
            + separate::area(&draft.shape);
        let model = self.model.resized(sizes);
        let rates = ALL_PROFILES.map(|data| {
            let work = Workload::assumed(&model, data);
            work.bytes / model.bottleneck(&work).1
        });
        let flush = model.flush(&Workload::assumed(&model, DataProfile::Usual));
        let flush_cycles_per_byte = flush.map_or(0.0, |(_, cycles)| cycles / TASK_BYTES);
        Candidate { sizes, area, rates, flush_cycles_per_byte, ..*candidate }
    }

    pub fn into_draft(mut self, chosen: &Candidate) -> Draft {
        let Sizes { sizing, role } = chosen.sizes;
        let mut draft =
            self.drafts.remove(&sizing.initiation_interval).expect("it has been evaluated");
        draft.resize(&sizing, role);
        draft
    }
}
