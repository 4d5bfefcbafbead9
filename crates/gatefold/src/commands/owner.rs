//! The commands that hold the job key: `seal` and `open`.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use gatefold_seal::{Bundle, KeyFile, NewBundle, Recipient, Results};

use crate::backend::{Profile, Stats};
use crate::board::{self, Project};
use crate::cli::{OpenArgs, SealArgs};
use crate::footprint::Footprint;
use crate::options::Usage;
use crate::prepared::Outcome;
use crate::sealed::{self, Opened, Owner, Reach};
use crate::show;

pub fn seal(args: &SealArgs) -> Result<()> {
    let recipients = args.to.iter().map(|path| Recipient::read(path));
    let recipients: Vec<Recipient> = recipients.collect::<Result<_, _>>()?;
    let new_bundle = NewBundle::new(&args.output, &args.key, recipients.clone())?;
    let project = args.project.as_deref().map(Project::open).transpose()?;
    if let Some(project) = &project {
        project.require_sealed(true)?;
        let own = project.recipient()?.fingerprint();
        if recipients.iter().all(|recipient| recipient.fingerprint() != own) {
            bail!(Usage(format!("`--to` does not name the bitstream's identity, which is {own}")));
        }
    }
    let reach = project.as_ref().map_or(args.on.map_or(Reach::Anywhere, Reach::On), Reach::Built);
    let profile = &mut Profile::default();
    let bundle = sealed::seal(
        &args.input,
        &args.worker,
        &args.resources,
        reach,
        new_bundle,
        profile,
        |_| Ok(()),
    )?;
    if args.worker.board.is_some() {
        profile.hardware().for_each(board::tell_digests);
    }
    for (recipient, path) in recipients.iter().zip(&args.to) {
        crate::tell(format_args!("sealed to {} ({})", recipient.fingerprint(), path.display()));
    }
    crate::tell(format_args!(
        "tasks in {}: {}; keep {} secret, and do not lose it",
        args.output.display(),
        bundle.manifest.tasks.len(),
        args.key.display()
    ));
    Ok(())
}

pub fn open(args: &OpenArgs) -> Result<()> {
    let started = Instant::now();
    let footprint = Footprint::of_open(args).with_streams(args.output.prints());
    let Some((outcome, stats)) = open_round(args, footprint)? else { return Ok(()) };
    show::show(outcome, &stats, None, &args.output, started)
}

/// Verifies the current round. There is no outcome if another round went into the bundle.
pub fn open_round(args: &OpenArgs, mut footprint: Footprint) -> Result<Option<(Outcome, Stats)>> {
    let (mut key_file, results) = (KeyFile::read(&args.key)?, Results::open(&args.results)?);
    let owner = Owner::new(&key_file, &args.key, args.resources.allowance())?;
    show::check(&args.output, owner.job_name())?;
    footprint.read("the sealed input", owner.sources());
    let redirects = &args.redirects.options;
    for (flag, path) in owner.side_outputs(&key_file) {
        let is_redirected = redirects.files_written().any(|(given, _)| given == flag);
        footprint.write(flag, (!is_redirected).then_some(path));
    }
    footprint.check()?;
    let bundle = args.next_round.as_deref().map(Bundle::open).transpose()?;
    bundle.iter().try_for_each(|bundle| key_file.require_own(bundle))?;

    // Without any result of the current round, it is issued once more, in case the bundle lacks it.
    let has_begun = key_file.tasks(key_file.round()).any(|task| results.has(task.id));
    let repeated = key_file.previous_round().filter(|_| bundle.is_some() && !has_begun);
    let (is_repeat, round) = (repeated.is_some(), repeated.unwrap_or(key_file.round()));
    match (owner.open(&key_file, round, &results, redirects, &mut Profile::default())?, bundle) {
        (Opened::Done(outcome, stats), _) => Ok(Some((outcome, stats))),
        (Opened::Next(next), Some(mut bundle)) => {
            owner.issue(next, &mut key_file, &mut bundle)?;
            key_file.update(&args.key)?;
            let number = key_file.round().number;
            // A host that withholds the round looks the same, and a loop must not take it for progress.
            if is_repeat {
                let tasks = Vec::from_iter(key_file.tasks(key_file.round()));
                let withheld =
                    || format!("round {number} is in the bundle, and none of it has come back");
                results.size(&tasks).with_context(withheld)?;
            }
            crate::tell(format_args!("round {number} is in the bundle; run `exec` on it again"));
            Ok(None)
        }
        (Opened::Next(_), None) => bail!(Usage(format!(
            "round {} verifies, and the job needs another: give `--next-round BUNDLE`",
            round.number
        ))),
    }
}
