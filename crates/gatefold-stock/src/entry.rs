//! A stock job with its type erased, so that different jobs can be in one list.

use anyhow::{Context, Result};
use gatefold_tools::flags::FlagSpec;

use crate::engine::{Engine, Started};
use crate::job_file::JobFile;
use crate::request::{Request, StockOptions, Usage};
use crate::state::{DAMAGED_STATE, State, StoredForm};
use crate::stock_job::{InputOption, Ranking, StockJob};
use crate::stored::StoredState;

/// The runtime's view of a [`StockJob`]: its constants, and its methods as function pointers.
pub struct JobEntry {
    /// See [`StockJob::NAME`].
    pub name: &'static str,
    /// See [`StockJob::SUMMARY`].
    pub summary: &'static str,
    /// See [`StockJob::INPUT_OPTIONS`].
    pub input_options: &'static [InputOption],
    /// See [`StockJob::HAS_PLOT`].
    pub has_plot: bool,
    /// See [`StockJob::RANKING`].
    pub ranking: Option<Ranking>,
    /// See [`StockJob::STORED_FORMS`].
    pub stored_forms: &'static [StoredForm],
    /// Lists the job's own flags, for parsers and help.
    pub flags: fn() -> Vec<FlagSpec>,
    /// Refuses an option that the job does not take, or a value that it cannot parse.
    pub check: fn(&StockOptions) -> Result<(), Usage>,
    /// Calls [`StockJob::file`] with these options.
    pub file: fn(&StockOptions, &Request) -> Result<JobFile>,
    /// Calls [`StockJob::start`] with these options.
    pub start: fn(&StockOptions, &mut dyn Engine, &Request) -> Result<Option<Started>>,
}

impl JobEntry {
    /// The entry for a job.
    pub const fn of<J: StockJob>() -> JobEntry {
        JobEntry {
            name: J::NAME,
            summary: J::SUMMARY,
            input_options: J::INPUT_OPTIONS,
            has_plot: J::HAS_PLOT,
            ranking: J::RANKING,
            stored_forms: J::STORED_FORMS,
            flags: J::specs,
            check: |options| parse::<J>(options).map(drop),
            file: |options, request| parse::<J>(options)?.file(request),
            start: |options, engine, request| parse::<J>(options)?.start(engine, request),
        }
    }

    /// Finds the job with this name in a list.
    pub fn find<'a>(jobs: &'a [JobEntry], name: &str) -> Option<&'a JobEntry> {
        jobs.iter().find(|job| job.name == name)
    }
}

fn parse<J: StockJob>(options: &StockOptions) -> Result<J, Usage> {
    let mut job = J::default();
    for (FlagSpec { name, .. }, value) in options.iter() {
        let refused = || Usage(format!("`{name}` is not an option of `{}`", J::NAME));
        job.set(name, value).ok_or_else(refused)?.map_err(|cause| {
            Usage(format!("invalid value '{}' for '{name}': {cause}", value.display()))
        })?;
    }
    Ok(job)
}

/// Restores a stored state, using whichever of these jobs knows its tag and version.
pub fn load_state(jobs: &[JobEntry], stored: &StoredState) -> Result<State> {
    let state = jobs.iter().flat_map(|job| job.stored_forms).find_map(|form| form.load(stored));
    state.context("no stock job knows the form of this saved state")?.context(DAMAGED_STATE)
}

/// Each flag of these jobs once, with a help text that joins the help of every job that takes it,
/// as in `kmeans: the number of clusters. kmers, dna: the bases in a k-mer`.
pub fn all_flags(jobs: &[JobEntry]) -> Vec<FlagSpec> {
    let uses = jobs.iter().flat_map(|job| (job.flags)().into_iter().map(|flag| (job.name, flag)));
    let describe = |uses: Vec<(&str, FlagSpec)>| {
        let flag = uses[0].1.clone();
        let sentence = |alike: Vec<(&str, FlagSpec)>| {
            let names = Vec::from_iter(alike.iter().map(|&(job, _)| job));
            format!("{}: {}", names.join(", "), alike[0].1.help)
        };
        let sentences = grouped(uses, |(_, flag)| flag.help.clone()).into_iter().map(sentence);
        FlagSpec { help: Vec::from_iter(sentences).join(". ").into(), ..flag }
    };
    grouped(uses, |(_, flag)| flag.name).into_iter().map(describe).collect()
}

/// Groups the items that have the same key, in the order in which the keys first appear.
fn grouped<T, K: PartialEq>(items: impl IntoIterator<Item = T>, key: fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| key(&group[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
