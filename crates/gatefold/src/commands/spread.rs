//! `run --cluster`: it plays the owner, and a cluster the host. A clear run has a clear bundle.

use std::io;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use gatefold_seal::{Bundle, Fingerprint, Identity, KeyFile, NewBundle, Recipient, Results};

use crate::backend::Profile;
use crate::board::Project;
use crate::cli::RunArgs;
use crate::cluster::{Cluster, Stamp, State};
use crate::options::Usage;
use crate::prepared::PreparedRun;
use crate::sealed::{self, Owner, Reach};
use crate::show;

pub fn run(args: &RunArgs, started: Instant) -> Result<()> {
    if args.sealed {
        check_recipients(args)?;
        crate::tell(
            "warning: Dask's client unpickles what the cluster sends, so a hostile cluster could \
             take the job's key from this machine; to prevent that, `seal` and `open` at home, and \
             run `exec --cluster` elsewhere",
        );
    }
    let mut state = State::open(Stamp::of(args)?, args.work_dir.as_deref())?;
    let identity = local_identity(args, &state)?;
    let mut cluster = Cluster::start(&args.cluster, &args.machine, identity.as_deref())?;
    if state.is_resumed {
        crate::tell("note: resuming an earlier run of this command");
    } else {
        plan(args, identity, &state, &mut cluster)?;
        state.mark_planned()?;
    }
    let outcome = finish(args, &mut state, &mut cluster, started);
    if outcome.as_ref().is_err_and(crate::error::is_accident) {
        state.keep();
    }
    // Only sealed data can fail verification.
    outcome.map_err(|error| match crate::is_rejection(&error) && !args.sealed {
        true => anyhow!("{error:#}"),
        false => error,
    })
}

/// Keys that a cluster reports are never trusted: whoever it names could read the job.
fn check_recipients(args: &RunArgs) -> Result<()> {
    match (args.cluster.is_local(), args.to.is_empty()) {
        (true, false) => bail!(Usage(
            "the workers of `--cluster local` have `--identity` or a new one, so leave out `--to`"
                .to_owned()
        )),
        (false, true) if args.identity.is_none() => bail!(Usage(
            "name the devices that may run the job: `--to PUB...` takes each one's identity.pub"
                .to_owned()
        )),
        _ => Ok(()),
    }
}

/// That of `--identity`, or for a local cluster one that lasts as long as the run.
fn local_identity(args: &RunArgs, state: &State) -> Result<Option<PathBuf>> {
    if args.identity.is_some() || !(args.sealed && args.cluster.is_local()) {
        return Ok(args.identity.clone());
    }
    if !state.is_resumed {
        Identity::generate(3072)?.save(state.private())?;
    }
    Ok(Some(state.private().join("identity.key")))
}

/// Writes the bundle. A cluster that could not run it shows before the input is read.
fn plan(
    args: &RunArgs,
    identity: Option<PathBuf>,
    state: &State,
    cluster: &mut Cluster,
) -> Result<()> {
    let own = identity.map(|path| Identity::read(&path).map(|it| it.recipient().clone()));
    let to = args.to.iter().map(|path| Recipient::read(path)).chain(own);
    let to: Vec<Recipient> = to.collect::<Result<_, _>>()?;
    let fingerprints: Vec<Fingerprint> = to.iter().map(Recipient::fingerprint).collect();
    let has_hardware = !args.cluster.is_local()
        && cluster.has_hardware(args.sealed.then_some(&fingerprints[..]))?;
    let unless_given = if has_hardware { Reach::Anywhere } else { Reach::CpuFirst };
    let project = args.machine.project.as_deref().map(Project::open).transpose()?;
    let reach =
        project.as_ref().map_or(cluster.backend.map_or(unless_given, Reach::On), Reach::Built);
    let (folder, key) = (state.bundle(), state.key());
    let bundle = if args.sealed {
        NewBundle::new(&folder, &key, to)
    } else {
        NewBundle::clear(&folder, &key)
    };
    let check = |prepared: &PreparedRun| {
        show::check_sort(&args.output, &prepared.jobs[0], &prepared.finishing)
    };
    sealed::seal(
        &args.input,
        &args.worker,
        &args.machine.resources,
        reach,
        bundle?,
        &mut Profile::default(),
        check,
    )
    .map(drop)
}

/// Runs the rounds that are left. The state is kept after a failure that another try could mend.
fn finish(
    args: &RunArgs,
    state: &mut State,
    cluster: &mut Cluster,
    started: Instant,
) -> Result<()> {
    let key = state.key();
    let (mut key_file, mut bundle) = (KeyFile::read(&key)?, Bundle::open(&state.bundle())?);
    let owner = Owner::new(&key_file, &key, args.machine.resources.allowance())?;
    let results = Results::create(&state.results())?;
    let mut saved = key_file.round().number;
    let run = |key_file: &mut KeyFile, _: &Bundle| {
        if key_file.round().number != saved {
            key_file.update(&key)?;
            saved = key_file.round().number;
        }
        let round = key_file.round();
        let ran = cluster.run(&state.bundle(), &state.results(), None, owner.is_for_cpu(round));
        ran.inspect_err(|error| {
            if !crate::is_rejection(error) {
                state.keep();
            }
        })
    };
    let (outcome, mut stats) =
        owner.see_through(&mut key_file, (&mut bundle, &results), &mut Profile::default(), run)?;
    // Of a resumed run, only the trailers have every task's cycles.
    if let Some(cycles) = cluster.report.cycles().filter(|_| !state.is_resumed) {
        stats.set_cycles(cycles);
    }
    stats.cluster = Some(serde_json::to_value(&cluster.report)?);
    show::show(outcome, &stats, None, &args.output, started).inspect_err(|error| {
        let cause = error.downcast_ref().map(io::Error::kind);
        if cause != Some(io::ErrorKind::BrokenPipe) {
            state.keep();
        }
    })
}
