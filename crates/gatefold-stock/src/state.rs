//! A stock job's state between rounds, and the traits that turn a round's totals into the next
//! step.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatefold_format::Stored;
use gatefold_tools::Notice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::round::Round;
use crate::sheet::Sheet;
use crate::stored::StoredState;

/// The error for a stored state that the job could never have produced.
pub(crate) const DAMAGED_STATE: &str = "the job's saved state is damaged";

/// Everything that is needed to turn a round's totals into the result or the next round, without
/// reading the input.
pub struct State {
    pub(crate) input_bytes: u64,
    pub(crate) job: Box<dyn JobState>,
}

impl State {
    /// The state of a job that has read this many bytes of input so far.
    pub fn new(input_bytes: u64, job: impl JobState + 'static) -> State {
        State { input_bytes, job: Box::new(job) }
    }

    /// Converts the state for storing in a job key file. [`crate::load_state`] converts it back.
    pub fn store(&self) -> Result<StoredState> {
        self.job.store(self.input_bytes)
    }

    /// The files that the job will write besides its result, each with the flag that named it.
    pub fn side_outputs(&self) -> Vec<(&'static str, &Path)> {
        self.job.side_outputs()
    }

    /// Changes the path of the side output that `flag` names. Returns false if the run has no such
    /// output.
    pub fn redirect(&mut self, flag: &str, path: &Path) -> bool {
        self.job.side_output_mut(flag).map(|output| *output = absolute(path)).is_some()
    }
}

impl Clone for State {
    fn clone(&self) -> State {
        State { input_bytes: self.input_bytes, job: self.job.clone_box() }
    }
}

/// Lets a boxed [`JobState`] be cloned. Deriving `Clone` implements it.
pub trait CloneBox {
    /// Clones the state into a new box.
    fn clone_box(&self) -> Box<dyn JobState>;
}

impl<S: JobState + Clone + 'static> CloneBox for S {
    fn clone_box(&self) -> Box<dyn JobState> {
        Box::new(self.clone())
    }
}

/// A job's own part of a [`State`].
pub trait JobState: CloneBox {
    /// Converts the state for storing, by calling [`StoredForm::store`].
    fn store(&self, input_bytes: u64) -> Result<StoredState>;

    /// Gets ready for the current round's totals. The state may come from a damaged file, so this
    /// must check whatever the finisher relies on.
    fn resume(self: Box<Self>, input_bytes: u64) -> Result<Box<dyn Finisher>>;

    /// See [`State::side_outputs`].
    fn side_outputs(&self) -> Vec<(&'static str, &Path)> {
        Vec::new()
    }

    /// The path of the side output that this flag names, so that it can be changed.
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

    /// Ends the round. `notify` works like [`crate::Engine::notify`].
    fn finish(self: Box<Self>, input_bytes: u64, notify: &dyn Fn(Notice)) -> Result<Step>;
}

/// What follows a round.
pub enum Step {
    /// Another round, over the same input.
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
    /// Describes the form in which the state `S` is stored, which is its [`Stored::Format`]. No
    /// other job may use the tag.
    pub const fn new<S>(tag: &'static str, version: u32) -> StoredForm
    where
        S: JobState + Stored<Format: DeserializeOwned> + 'static,
    {
        let load = |fields: &Value| -> serde_json::Result<Box<dyn JobState>> {
            Ok(Box::new(S::from_stored(Deserialize::deserialize(fields)?)))
        };
        StoredForm { tag, version, load }
    }

    /// Stores a state under this form's tag and version.
    pub fn store(
        &self,
        input_bytes: u64,
        state: &impl Stored<Format: Serialize>,
    ) -> Result<StoredState> {
        StoredState::new(input_bytes, self.tag, self.version, state.to_stored())
    }

    /// Loads a stored state, or returns `None` if it has another tag or version.
    pub(crate) fn load(&self, stored: &StoredState) -> Option<serde_json::Result<State>> {
        let job = (self.load)(stored.fields(self.tag, self.version)?);
        Some(job.map(|job| State { input_bytes: stored.input_bytes, job }))
    }
}

/// Makes a side output's path absolute, since a later step may run in another folder. If that fails
/// the path cannot be written either, so the error is left for the write to report.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
