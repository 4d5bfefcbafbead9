//! The owner's steps, which hold the job key: sealing a job, and opening its results.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use gatefold_seal::{Bundle, NewBundle, Recipient, Results};
use gatefold_stock::Redirects;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group};

use crate::backend::{Profile, Stats};
use crate::board::{self, Project};
use crate::events;
use crate::footprint::Footprint;
use crate::options::{Backend, Resources, Usage};
use crate::placement::Reach;
use crate::prepared::{Ending, Outcome};
use crate::sealed::{self, Owner};
use crate::workload::Workload;

flags! {
    /// A job to seal, and the devices that may run it.
    #[derive(Default)]
    pub struct SealPlan {
        /// The job and its input.
        pub workload: Workload = Group(None),
        /// The public keys of the devices that may run it
        pub recipients: Vec<PathBuf> = Flag::path("--to", "PUB", Access::Read).many().required(),
        /// The job key file to create. It is secret, and `open` needs it
        pub key: PathBuf = Flag::path("--key", "FILE", Access::Create),
        /// The folder to create
        pub bundle: PathBuf = Flag::path("-o", "BUNDLE", Access::CreateBundle).long("--output"),
        /// Where it must be able to run: cpu sizes no worker [default: anywhere, if the job allows]
        pub on: Option<Backend> = Flag::choice("--on", "ON"),
        /// Take the design from this project of `build --board`, so that its bitstream accepts the job
        pub project: Option<PathBuf> =
            Flag::path("--project", "DIR", Access::ReadProject).conflicts(&["--on", "--board"]),
        /// How much of this computer may be used.
        pub resources: Resources = Group(None),
    }
}

impl SealPlan {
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
        let reach = Reach::chosen(project, self.on).unwrap_or(Reach::Anywhere);
        let (bundle, profile) =
            sealed::seal(&self.workload, &self.resources, reach, new_bundle, |_| Ok(()))?;
        if self.workload.worker.board.is_some() {
            profile.hardware().for_each(board::tell_digests);
        }
        for (recipient, path) in recipients.iter().zip(&self.recipients) {
            let (fingerprint, path) = (recipient.fingerprint(), path.display());
            events::status(format_args!("sealed to {fingerprint} ({path})"));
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

flags! {
    /// Sealed results to verify.
    #[derive(Default)]
    pub struct OpenPlan {
        /// The folder that `exec` wrote
        pub results: PathBuf = Flag::path("the results", "RESULTS", Access::ReadResults),
        /// The job key file that `seal` wrote
        pub key: PathBuf = Flag::path("--key", "FILE", Access::Read),
        /// If the job needs another round, add it to this bundle
        pub next_round: Option<PathBuf> = Flag::path("--next-round", "BUNDLE", Access::AddToBundle),
        /// Other files for a stock job's side outputs than those it was sealed with.
        pub redirects: Redirects = Group(None),
        /// How much of this computer may be used.
        pub resources: Resources = Group(None),
    }
}

impl OpenPlan {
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
        let redirects = &self.redirects.0;
        for (flag, path) in owner.side_outputs() {
            let is_redirected = redirects.files_written().any(|(given, _)| given == flag);
            if !is_redirected {
                footprint.write(flag, &path);
            }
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
                    results.require(&tasks).with_context(withheld)?;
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
