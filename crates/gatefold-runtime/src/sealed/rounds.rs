//! The rounds of a run whose tasks are in a bundle: a sealed run, or any run on a cluster.

use std::mem::take;

use anyhow::Result;
use gatefold_seal::{Bundle, Results};
use gatefold_stock::{Round, StockOptions};

use super::Owner;
use crate::backend::{Profile, Stats};
use crate::prepared::{Ending, Finishing};
use crate::rounds::Rounds;

pub struct BundleRounds<'a> {
    pub owner: Owner,
    pub bundle: Bundle,
    pub results: &'a Results,
    /// Runs the bundle's tasks, and leaves their results in `results`.
    pub host: &'a mut dyn FnMut(&mut Owner, &Bundle) -> Result<()>,
    pub profile: &'a mut Profile,
    /// Gets the sums over all rounds that have been opened.
    pub stats: &'a mut Stats,
}

impl Rounds for BundleRounds<'_> {
    fn run_round(&mut self) -> Result<Ending> {
        (self.host)(&mut self.owner, &self.bundle)?;
        let (round, redirects) = (self.owner.key_file.round(), StockOptions::default());
        let (ending, stats) = self.owner.open(round, self.results, &redirects, self.profile)?;
        *self.stats = stats;
        Ok(ending)
    }

    fn issue(&mut self, finishing: Finishing, round: Round) -> Result<()> {
        let after = self.owner.key_file.round().number;
        self.owner.issue(after, finishing, take(self.stats), round, &mut self.bundle)
    }
}
