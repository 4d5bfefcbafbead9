//! Compares a built worker with the interpreter, through a bundle as any job would take.

mod sample;

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use gatefold_ir::Contents;
use gatefold_seal::{Bundle, Identity, NewBundle, Results};
use gatefold_stock::Round;
use gatefold_tools::PrivateFolder;

use crate::backend::{Profile, Stats};
use crate::board::{Built, Prebuilt};
use crate::events;
use crate::options::MachineOptions;
use crate::prepared::{Finishing, Input, Outcome, Plain, PreparedRun};
use crate::rounds::run_all_rounds;
use crate::sealed::{self, BuildCaching, BundleRounds, Host, Owner};
use gatefold_results::Cell;
use sample::Sample;

/// This makes each piece of the sample a task of its own.
const SPLIT_BYTES: u64 = 1;

/// Returns what was compared. The other design of a separate scheme runs in the interpreter.
pub fn self_test(prebuilt: Prebuilt<'_>) -> Result<String> {
    let (built, part) = (prebuilt.project.built()?, prebuilt.project.manifest.part);
    let Sample { pieces, table, expected, pairs } = Sample::of(&built.job)?;
    let folder = PrivateFolder::new()?;
    let [bundle, key, results] = ["bundle", "key", "results"].map(|name| folder.path().join(name));
    let needs_helper = prebuilt.project.manifest.sealed && built.reducers.is_some();
    let helper = needs_helper.then(|| Identity::generate(2048)).transpose()?;
    let bundle = if prebuilt.project.manifest.sealed {
        let helper = helper.iter().map(|helper| helper.recipient().clone());
        NewBundle::new(&bundle, &key, helper.chain([prebuilt.project.recipient()?]).collect())?
    } else {
        NewBundle::clear(&bundle, &key)?
    };
    let prepared = prepared(&built, Input::Made(pieces), table);
    let designs = |_: &_| Ok((built.scheme(), built.blueprints.clone()));
    let name = built.job.name.clone();
    let bundle = sealed::fill(
        bundle,
        (name, Vec::new()),
        prepared,
        (SPLIT_BYTES, 1),
        Stats::default(),
        designs,
    )?;

    let (results, interpreter) = (&Results::create(&results)?, MachineOptions::interpreter());
    let mut worker = Host::prebuilt(prebuilt)?;
    let mut other = match &helper {
        Some(helper) => Host::new(helper, &interpreter, BuildCaching::Off),
        None => Host::clear(&interpreter),
    };
    // A new bundle lists its mappers before its reducers.
    let host = &mut |_: &mut Owner, bundle: &Bundle| {
        bundle.manifest.tasks.iter().try_for_each(|task| {
            let host = if part.runs(task) { &mut worker } else { &mut other };
            host.run(bundle, std::slice::from_ref(task), results)
        })
    };
    let (owner, mut stats) = (Owner::read(&key, Default::default())?, Stats::default());
    let profile = &mut Profile::default();
    let rounds = BundleRounds { owner, bundle, results, host, profile, stats: &mut stats };
    let Outcome::Rows(found, _) = run_all_rounds(rounds)? else { bail!("a plain job gives rows") };
    let [found, expected] = [&*found, &expected].map(|it| it.first_rows(usize::MAX, show));
    let (found, expected) = (found?, expected?);
    if let Some(row) = (0..=expected.len()).find(|&row| found.get(row) != expected.get(row)) {
        let [found, expected] =
            [&found, &expected].map(|rows| rows.get(row).map_or("missing", |it| it));
        bail!("row {} is {found}, where the interpreter has {expected}", row + 1);
    }
    let mapped = stats.pairs_mapped;
    ensure!(mapped == pairs, "the worker made {mapped} pairs, and the interpreter {pairs}");
    if pairs == 0 {
        events::warn("the job emits nothing for made-up input, so this tests little of it");
    }
    let cycles = worker.cycles.context("the worker ran no task")?;
    Ok(format!(
        "{} records, {pairs} pairs and {} rows as in the interpreter; the {} took {} cycles",
        stats.records,
        expected.len(),
        part.name(),
        cycles.cycles
    ))
}

fn prepared(built: &Built, input: Input, mut table: Contents) -> PreparedRun {
    let finishing = Finishing::Plain(Plain { ranking: None, input_bytes: 0, table: table.clone() });
    let table = Box::new(move |_| Ok(std::mem::take(&mut table)));
    PreparedRun {
        jobs: vec![Rc::clone(&built.job)],
        input,
        finishing,
        round: Round { job: 0, passes: 1, table },
    }
}

fn show(row: Vec<Cell>) -> String {
    format!("({})", row.iter().map(Cell::json).collect::<Vec<_>>().join(", "))
}
