//! Compares a built worker with the interpreter, through a bundle as any job would take.

mod sample;

use anyhow::{Context, Result, bail, ensure};
use gatefold_results::Cell;
use gatefold_seal::{Identity, NewBundle};
use gatefold_tools::PrivateFolder;

use crate::backend::Runner;
use crate::build_cache::BuildCaching;
use crate::events;
use crate::machine::Machine;
use crate::options::Resources;
use crate::placement::Placement;
use crate::prepared::{Input, Outcome, PreparedRun};
use crate::rounds::{Finished, RunFiles, run_from_bundle};
use crate::sealed::{self, Host};
use sample::Sample;

/// This makes each piece of the sample a task of its own.
const SPLIT_BYTES: u64 = 1;

/// Returns what was compared. The other design of a separate scheme runs in the interpreter.
pub fn self_test(machine: Machine) -> Result<String> {
    let project = machine.project.as_ref().context("a self-test needs a worker")?;
    let (built, part, is_sealed) =
        (project.built()?, project.manifest.part, project.manifest.is_sealed());
    let placement = Placement { reach: machine.reach(), ..Placement::default() };
    let Sample { pieces, table, expected, pairs } = Sample::of(&built.job)?;

    let needs_helper = is_sealed && built.partitioning.is_some();
    let helper = needs_helper.then(|| Identity::generate(2048)).transpose()?;
    let mut interpreter = Machine::default();
    interpreter.options.interpret = true;
    let mut other = Host::new(interpreter, helper.as_ref(), BuildCaching::Off)?;
    let mut worker = Host::new(machine, None, BuildCaching::Off)?;

    let folder = PrivateFolder::new()?;
    let files = RunFiles::new(folder.path(), folder.path());
    let recipients = other.recipient.iter().chain(&worker.recipient).cloned().collect();
    let bundle = match is_sealed {
        true => NewBundle::new(&files.bundle, &files.key, recipients),
        false => NewBundle::clear(&files.bundle, &files.key),
    }?;
    let (name, runner) =
        (built.job.name.clone(), Runner::on_cpu(&Resources::default(), SPLIT_BYTES));
    let prepared = PreparedRun::plain(built.job, table, Input::Made(pieces), None);
    let (_, profile) = sealed::fill(bundle, name, Vec::new(), prepared, &placement, runner)?;
    let Finished { outcome, stats, .. } =
        run_from_bundle(&files, Default::default(), profile, |_, bundle, results| {
            // A new bundle lists its mappers before its reducers.
            bundle.manifest.tasks.iter().try_for_each(|task| {
                let host = if part.runs(task) { &mut worker } else { &mut other };
                host.run(bundle, std::slice::from_ref(task), results)
            })
        })?;

    let Outcome::Rows(found, _) = outcome else { bail!("a plain job gives rows") };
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

fn show(row: Vec<Cell>) -> String {
    format!("({})", row.iter().map(Cell::json).collect::<Vec<_>>().join(", "))
}
