//! Sets an option by the name that it has on the command line.

use std::ffi::OsStr;

use gatefold_input::TableOptions;
use gatefold_runtime::Workload;
use gatefold_runtime::options::{InputOptions, JobOptions, SchemeOptions, WorkerOptions};
use gatefold_stock::{JOBS, all_flags};
use gatefold_tools::{Flag, FlagSpec, FlagValue};

/// One use of an option. A switch has no value.
pub(super) struct Setting<'a> {
    pub name: &'a str,
    pub value: Option<&'a OsStr>,
}

impl Setting<'_> {
    /// Returns the option's definition, or what is wrong with this use of it.
    pub fn apply(&self, Workload { input, worker, .. }: &mut Workload) -> Result<FlagSpec, String> {
        let name = self.name;
        if !name.starts_with('-') {
            return Err(format!("an option begins with `-`, and `{name}` does not"));
        }
        if let Some((flag, _)) = all_flags(JOBS).into_iter().find(|(flag, _)| flag.name == name) {
            // The stock job parses the value when it is compiled.
            input.job.stock.push(flag, self.value_for(flag)?);
            return Ok(flag);
        }
        self.try_on(input, &[InputOptions::TABLE, InputOptions::SPLIT_SIZE])
            .or_else(|| self.try_on(&mut input.job, &[JobOptions::DEFINE]))
            .or_else(|| self.try_on(&mut input.job, JobOptions::READING_FLAGS))
            .or_else(|| self.try_on(&mut input.job.tables, TableOptions::FLAGS))
            .or_else(|| self.try_on(worker, WorkerOptions::FLAGS))
            .or_else(|| self.try_on(&mut worker.scheme, SchemeOptions::FLAGS))
            .unwrap_or_else(|| Err(format!("`{name}` is not an option of a job")))
    }

    /// None if it is not among these flags.
    fn try_on<T>(&self, options: &mut T, flags: &[Flag<T>]) -> Option<Result<FlagSpec, String>> {
        let flag = flags.iter().find(|flag| flag.spec.name == self.name)?;
        Some(self.value_for(flag.spec).and_then(|value| match (flag.set)(options, value) {
            Ok(()) => Ok(flag.spec),
            Err(why) => {
                Err(format!("invalid value '{}' for '{}': {why}", value.display(), self.name))
            }
        }))
    }

    fn value_for(&self, flag: FlagSpec) -> Result<&OsStr, String> {
        match (flag.value == FlagValue::None, self.value) {
            (true, Some(_)) => Err(format!("`{}` takes no value", self.name)),
            (false, None) => Err(format!("`{}` needs a value", self.name)),
            (_, value) => Ok(value.unwrap_or_default()),
        }
    }
}
