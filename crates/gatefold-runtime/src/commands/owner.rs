//! The owner's steps, which hold the job key: sealing a job, and opening its results.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use gatefold_seal::{Bundle, NewBundle, Recipient, Results};
use gatefold_stock::StockOptions;

use crate::backend::{Profile, Stats};
use crate::board::{self, Project};
use crate::events;
use crate::footprint::Footprint;
use crate::options::{Backend, Resources, Usage};
use crate::prepared::{Ending, Outcome};
use crate::sealed::{self, BundleTarget, Owner};
use crate::workload::Workload;

/// A job to seal, and the devices that may run it.
pub struct SealPlan {
    /// The job and its input.
    pub workload: Workload,
    /// The files of the devices' public keys.
    pub recipients: Vec<PathBuf>,
    /// The job key file to create.
    pub key: PathBuf,
    /// The folder to create.
    pub bundle: PathBuf,
    /// Where it must be able to run. By default that is anywhere, if the job allows.
    pub on: Option<Backend>,
    /// A project whose bitstream must accept the job.
    pub project: Option<PathBuf>,
    /// How much of this computer may be used.
    pub resources: Resources,
}

impl SealPlan {
    /// The paths that sealing reads and writes.
    pub fn footprint(&self) -> Footprint {
        let mut footprint = self.workload.footprint();
        footprint.read("--to", &self.recipients);
        footprint.add_project(self.project.as_deref());
        footprint.create("--key", Some(&self.key));
        footprint.create("-o", Some(&self.bundle));
        footprint.outgoing = Some(self.bundle.clone());
        footprint
    }

    /// Creates the bundle and the job key file.
    pub fn seal(&self) -> Result<()> {
        let recipients = self.recipients.iter().map(|path| Recipient::read(path));
        let recipients: Vec<Recipient> = recipients.collect::<Result<_, _>>()?;
        let new_bundle = NewBundle::new(&self.bundle, &self.key, recipients.clone())?;
        let project = self.project.as_deref().map(Project::open).transpose()?;
        if let Some(project) = &project {
            project.require_sealed(true)?;
            let own = project.recipient()?.fingerprint();
            if recipients.iter().all(|recipient| recipient.fingerprint() != own) {
                bail!(Usage(format!(
                    "`--to` does not name the bitstream's identity, which is {own}"
                )));
            }
        }
        let runs_on = project.as_ref().map_or(
            self.on.map_or(BundleTarget::Anywhere, BundleTarget::Backend),
            BundleTarget::Project,
        );
        let profile = &mut Profile::default();
        let bundle = sealed::seal(
            &self.workload,
            &self.resources,
            runs_on,
            new_bundle,
            profile,
            |_| Ok(()),
        )?;
        if self.workload.worker.board.is_some() {
            profile.hardware().for_each(board::tell_digests);
        }
        for (recipient, path) in recipients.iter().zip(&self.recipients) {
            events::status(format_args!(
                "sealed to {} ({})",
                recipient.fingerprint(),
                path.display()
            ));
        }
        events::status(format_args!(
            "tasks in {}: {}; keep {} secret, and do not lose it",
            self.bundle.display(),
            bundle.manifest.tasks.len(),
            self.key.display()
        ));
        Ok(())
    }
}

/// Sealed results to verify.
#[derive(Default)]
pub struct OpenPlan {
    /// Their folder.
    pub results: PathBuf,
    /// The job key file.
    pub key: PathBuf,
    /// The bundle that gets another round, if the job needs one.
    pub next_round: Option<PathBuf>,
    /// Other files for a stock job's side outputs than those it was sealed with.
    pub redirects: StockOptions,
    /// How much of this computer may be used.
    pub resources: Resources,
}

impl OpenPlan {
    /// The paths that opening reads and writes, apart from those that only the key file names.
    pub fn footprint(&self) -> Footprint {
        let mut footprint = Footprint::default();
        footprint.results = Some(self.results.clone());
        footprint.outgoing = self.next_round.clone();
        footprint.read("--key", [&self.key]);
        footprint.add_side_outputs(&self.redirects);
        footprint
    }

    /// Verifies the current round. There is no outcome if another round went into the bundle.
    /// `footprint` is the plan's own with the caller's outputs, and `check` gets the job's name first.
    pub fn open(
        &self,
        mut footprint: Footprint,
        check: impl FnOnce(&str) -> Result<(), Usage>,
    ) -> Result<Option<(Outcome, Stats)>> {
        let mut owner = Owner::read(&self.key, self.resources.allowance())?;
        let (key_file, results) = (&owner.key_file, Results::open(&self.results)?);
        check(owner.job_name())?;
        footprint.read("the sealed input", owner.sources());
        let redirects = &self.redirects;
        for (flag, path) in owner.side_outputs() {
            let is_redirected = redirects.files_written().any(|(given, _)| given == flag);
            footprint.write(flag, (!is_redirected).then_some(path));
        }
        footprint.check()?;
        let bundle = self.next_round.as_deref().map(Bundle::open).transpose()?;
        bundle.iter().try_for_each(|bundle| key_file.require_own(bundle))?;

        // Without any result of the current round, it is issued once more, in case the bundle lacks it.
        let has_begun = key_file.tasks(key_file.round()).any(|task| results.has(task.id));
        let repeated = key_file.previous_round().filter(|_| bundle.is_some() && !has_begun);
        let (is_repeat, round) = (repeated.is_some(), repeated.unwrap_or(key_file.round()));
        let (ending, stats) = owner.open(round, &results, redirects, &mut Profile::default())?;
        match (ending, bundle) {
            (Ending::Done(outcome), _) => Ok(Some((outcome, stats))),
            (Ending::Next(finishing, next), Some(mut bundle)) => {
                owner.issue(round.number, finishing, stats, next, &mut bundle)?;
                owner.save()?;
                let (key_file, number) = (&owner.key_file, owner.key_file.round().number);
                // A host that withholds the round looks the same, and a loop must not take it for progress.
                if is_repeat {
                    let tasks = Vec::from_iter(key_file.tasks(key_file.round()));
                    let withheld =
                        || format!("round {number} is in the bundle, and none of it has come back");
                    results.size(&tasks).with_context(withheld)?;
                }
                events::status(format_args!(
                    "round {number} is in the bundle; run `exec` on it again"
                ));
                Ok(None)
            }
            (Ending::Next(..), None) => bail!(Usage(format!(
                "round {} verifies, and the job needs another: give `--next-round BUNDLE`",
                round.number
            ))),
        }
    }
}
