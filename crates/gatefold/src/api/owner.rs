//! Sealing a job, and opening its results.

use std::path::{Path, PathBuf};

use gatefold_runtime::options::Backend;
use gatefold_runtime::{Footprint, OpenPlan, SealPlan};

use super::{Job, Rows};
use crate::Error;

/// The owner of one sealed job, who keeps its key file.
///
/// A job with rounds, such as `kmeans`, goes to its host once for each:
///
/// ```
/// use gatefold::{Machine, Owner, Source, Value};
///
/// # let folder = tempfile::tempdir()?;
/// # let at = |name: &str| folder.path().join(name);
/// # gatefold::provision(at("device"))?;
/// std::fs::write(at("points.csv"), "x\n1\n3\n101\n103\n")?;
/// let job = Source::stock("kmeans").option("-k", "2").compile()?;
/// let owner = Owner::new(at("job.key")).cpu_only();
/// owner.seal(&job, [at("points.csv")], [at("device/identity.pub")], at("bundle"))?;
///
/// let rows = loop {
///     Machine::cpu().exec(at("bundle"), at("device/identity.key"), at("results"))?;
///     if let Some(rows) = owner.open_round(at("results"), at("bundle"))? {
///         break rows;
///     }
/// };
/// assert_eq!(rows.columns(), ["cluster", "size", "x"]);
/// assert_eq!(rows.statistic("inertia").map(f64::round), Some(4.0));
/// for row in rows {
///     assert_eq!(row?[1], Value::Int(2));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Owner {
    key: PathBuf,
    on: Option<Backend>,
}

impl Owner {
    /// Takes the path of the job key file, which [`Owner::seal`] creates. That file is secret, and
    /// nothing opens without it.
    pub fn new(key: impl AsRef<Path>) -> Owner {
        Owner { key: key.as_ref().to_owned(), on: None }
    }

    /// Seals for [`Machine::cpu`](crate::Machine::cpu) alone, so that no chip limits the job.
    /// Otherwise a bundle runs on hardware too, if the job allows.
    pub fn cpu_only(self) -> Owner {
        Owner { on: Some(Backend::Cpu), ..self }
    }

    /// Creates the key file and the folder `bundle`, as `gatefold seal` does, and overwrites
    /// neither. Only the devices whose public keys are in the files `recipients` can run it.
    pub fn seal(
        &self,
        job: &Job,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
        recipients: impl IntoIterator<Item: AsRef<Path>>,
        bundle: impl AsRef<Path>,
    ) -> Result<(), Error> {
        super::keep_chunks();
        let plan = SealPlan {
            workload: job.with_inputs(inputs)?,
            recipients: super::paths(recipients, "recipient")?,
            key: self.key.clone(),
            bundle: bundle.as_ref().to_owned(),
            on: self.on,
            ..SealPlan::default()
        };
        Footprint::of(&plan).check().and_then(|()| plan.seal()).map_err(Error::new)
    }

    /// Verifies a folder of results and returns their rows, as `gatefold open` does.
    ///
    /// Unless every input was counted exactly once, the error is of the kind
    /// [`Verification`](crate::ErrorKind::Verification). If the job needs another round, it is of the
    /// kind [`Usage`](crate::ErrorKind::Usage).
    pub fn open(&self, results: impl AsRef<Path>) -> Result<Rows, Error> {
        let rows = self.opened(results.as_ref(), None)?;
        Ok(rows.expect("with no bundle, another round is an error"))
    }

    /// As [`Owner::open`], but if the job needs another round, this adds it to the bundle and to the
    /// key file, and returns `None`. The host then runs the bundle again. If nothing of that round
    /// has come back by the next call, the error is of the kind `Verification`, so a loop always ends.
    pub fn open_round(
        &self,
        results: impl AsRef<Path>,
        bundle: impl AsRef<Path>,
    ) -> Result<Option<Rows>, Error> {
        self.opened(results.as_ref(), Some(bundle.as_ref().to_owned()))
    }

    fn opened(&self, results: &Path, next_round: Option<PathBuf>) -> Result<Option<Rows>, Error> {
        let (results, key) = (results.to_owned(), self.key.clone());
        let plan = OpenPlan { results, key, next_round, ..OpenPlan::default() };
        plan.open(Footprint::of(&plan), |_| Ok(()))
            .and_then(|done| done.map(|(outcome, stats)| Rows::new(outcome, &stats)).transpose())
            .map_err(Error::new)
    }
}
