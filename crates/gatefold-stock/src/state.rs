//! What a stock job remembers from its start, and how a round's totals take it to the next step.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatefold_tools::Notice;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::round::Round;
use crate::sheet::Sheet;
use crate::stored::StoredState;

/// The error for a state that no start could have made.
pub(crate) const DAMAGED: &str = "the job's saved state is damaged";

/// All that turns a round's totals into the result or the next round, without the input.
pub struct State {
    pub(crate) input_bytes: u64,
    pub(crate) job: Box<dyn JobState>,
}

impl State {
    /// The state of a job that has read this many bytes of input so far.
    pub fn new(input_bytes: u64, job: impl JobState + 'static) -> State {
        State { input_bytes, job: Box::new(job) }
    }

    /// Converts it for a job key file. [`crate::load_state`] converts it back.
    pub fn store(&self) -> Result<StoredState> {
        self.job.store(self.input_bytes)
    }

    /// The files that the job will write besides its result, each with the flag that named it.
    pub fn side_outputs(&self) -> Vec<(&'static str, &Path)> {
        self.job.side_outputs()
    }

    /// Sends the side output of this flag to another file. False if the run makes none.
    pub fn redirect(&mut self, flag: &str, path: &Path) -> bool {
        self.job.side_output_mut(flag).map(|own| *own = absolute(path)).is_some()
    }
}

impl Clone for State {
    fn clone(&self) -> State {
        State { input_bytes: self.input_bytes, job: self.job.clone_box() }
    }
}

/// Lets a boxed [`JobState`] be cloned. Deriving `Clone` implements it.
pub trait CloneBox {
    /// A copy in a box of its own.
    fn clone_box(&self) -> Box<dyn JobState>;
}

impl<S: JobState + Clone + 'static> CloneBox for S {
    fn clone_box(&self) -> Box<dyn JobState> {
        Box::new(self.clone())
    }
}

/// A job's own part of a [`State`].
pub trait JobState: CloneBox {
    /// Converts it with [`StoredForm::store`].
    fn store(&self, input_bytes: u64) -> Result<StoredState>;

    /// Gets ready for the current round's totals. The state may come from a damaged file, so this
    /// must check whatever the finisher relies on.
    fn resume(self: Box<Self>, input_bytes: u64) -> Result<Box<dyn Finisher>>;

    /// See [`State::side_outputs`].
    fn side_outputs(&self) -> Vec<(&'static str, &Path)> {
        Vec::new()
    }

    /// Where it keeps the path of one of them.
    fn side_output_mut(&mut self, _flag: &str) -> Option<&mut PathBuf> {
        None
    }
}

/// Takes one round's totals. Its caller has checked that the passes exist and that keys ascend.
pub trait Finisher {
    /// How many passes the round has.
    fn passes(&self) -> usize {
        1
    }

    /// See [`crate::Tally::min_listed_count`].
    fn min_listed_count(&self) -> Option<u64> {
        None
    }

    /// Takes the leaves of a key and of its value.
    fn take(&mut self, pass: usize, key: &[u128], value: &[u128]) -> Result<()>;

    /// Ends the round. `notify` is as [`crate::Engine::notify`].
    fn finish(self: Box<Self>, input_bytes: u64, notify: &dyn Fn(Notice)) -> Result<Step>;
}

/// What follows a round.
pub enum Step {
    /// Another, on the same input.
    Next(State, Round),
    /// The result.
    Done(Sheet),
}

/// One version of the form in which a job stores its state. See [`StoredState`].
pub struct StoredForm {
    tag: &'static str,
    version: u32,
    load: fn(&Value) -> serde_json::Result<Box<dyn JobState>>,
}

impl StoredForm {
    /// The form whose fields are an `F`, and which loads as an `S`. No other job may use the tag.
    pub const fn new<F, S>(tag: &'static str, version: u32) -> StoredForm
    where
        F: DeserializeOwned + Into<S>,
        S: JobState + 'static,
    {
        StoredForm {
            tag,
            version,
            load: |fields| Ok(Box::<S>::new(F::deserialize(fields)?.into())),
        }
    }

    /// Stores these fields under the form's tag and version.
    pub fn store(&self, input_bytes: u64, fields: impl Serialize) -> Result<StoredState> {
        StoredState::new(input_bytes, self.tag, self.version, fields)
    }

    /// Loads a state, unless it has another form.
    pub(crate) fn load(&self, stored: &StoredState) -> Option<serde_json::Result<State>> {
        let job = (self.load)(stored.fields(self.tag, self.version)?);
        Some(job.map(|job| State { input_bytes: stored.input_bytes, job }))
    }
}

/// A side output's path as a state keeps it, since a later step may run in another folder. A path
/// that has no absolute form cannot be written either, and writing will say why.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
