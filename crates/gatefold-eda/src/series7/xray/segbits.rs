//! The configuration bits of each feature of one type of tile.

use std::collections::{HashMap, HashSet};

use super::{Bus, Database};
use crate::Error;

/// One bit that a feature sets, or needs to be clear.
#[derive(Clone, Copy)]
pub(in crate::series7) struct Segbit {
    pub bus: Bus,
    /// Counted from the tile's first frame, and from its first bit in that frame.
    pub frame: u32,
    pub bit: usize,
    pub is_set: bool,
}

#[derive(Default)]
pub(in crate::series7) struct Segbits {
    /// By the feature's name and its index, which is 0 if it has none.
    features: HashMap<String, HashMap<usize, Vec<Segbit>>>,
    /// Connections that are always there, and so have no bits.
    permanent: HashSet<String>,
}

impl Segbits {
    pub fn read(database: &Database, tile_type: &str) -> Result<Segbits, Error> {
        let (mut all, name) = (Segbits::default(), tile_type.to_lowercase());
        for (bus, ending) in [(Bus::Logic, "db"), (Bus::BlockRam, "block_ram.db")] {
            for line in database.optional_text(&format!("segbits_{name}.{ending}"))?.lines() {
                let unreadable =
                    || Error::Unexpected(format!("the database has the line `{line}`"));
                all.add(line, bus).ok_or_else(unreadable)?;
            }
        }
        let permanent = database.optional_text(&format!("ppips_{name}.db"))?;
        let feature = |line: &str| Some(line.split_once('.')?.1.split(' ').next()?.to_owned());
        all.permanent = permanent.lines().filter_map(feature).collect();
        Ok(all)
    }

    /// Adds a line such as `CLBLM_L.SLICEM_X0.AFFMUX.AX !30_00 30_01`, or `...INIT[07] 35_12`.
    fn add(&mut self, line: &str, bus: Bus) -> Option<()> {
        let mut words = line.split_once('.')?.1.split_whitespace();
        let feature = words.next()?;
        let (name, index) = match feature.strip_suffix(']') {
            Some(indexed) => indexed.split_once('[')?,
            None => (feature, "0"),
        };
        let segbit = |word: &str| {
            let (frame, bit) = word.trim_start_matches('!').split_once('_')?;
            let is_set = !word.starts_with('!');
            Some(Segbit { bus, frame: frame.parse().ok()?, bit: bit.parse().ok()?, is_set })
        };
        let bits = words.map(segbit).collect::<Option<_>>()?;
        self.features.entry(name.to_owned()).or_default().insert(index.parse().ok()?, bits);
        Some(())
    }

    /// A feature's bits, or none if the database does not know it.
    pub fn of(&self, feature: &str, index: usize) -> Option<&[Segbit]> {
        match self.features.get(feature) {
            Some(indexed) => indexed.get(&index).map(Vec::as_slice),
            None => self.permanent.contains(feature).then_some(&[]),
        }
    }
}
