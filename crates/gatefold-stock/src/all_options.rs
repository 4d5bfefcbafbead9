//! The flags of all stock jobs together, as a command takes them before it knows which job is named.

use std::ffi::OsStr;
use std::path::Path;

use gatefold_tools::flags::{Access, FlagSpec, Flags, Given, Kind};

use crate::entry::all_flags;
use crate::jobs::JOBS;
use crate::request::StockOptions;

/// Any value is accepted here, because only the job that is named can parse it.
impl Flags for StockOptions {
    fn specs() -> Vec<FlagSpec> {
        all_flags(JOBS)
    }

    fn set(&mut self, name: &str, value: &OsStr) -> Option<Result<(), String>> {
        let flag = JOBS.iter().flat_map(|job| (job.flags)()).find(|flag| flag.name == name)?;
        self.push(flag, value);
        Some(Ok(()))
    }

    fn given(&self) -> Vec<Given<'_>> {
        let given = self.iter().map(|(flag, value)| {
            let access = if let Kind::Path(access) = flag.kind { Some(access) } else { None };
            Given { name: flag.name, path: access.map(|access| (access, Path::new(value))) }
        });
        given.collect()
    }
}

/// The flags with which `open` sends a job's side outputs to other files.
#[derive(Default)]
pub struct Redirects(pub StockOptions);

impl Flags for Redirects {
    fn specs() -> Vec<FlagSpec> {
        let mut flags = all_flags(JOBS);
        flags.retain(|flag| flag.kind == Kind::Path(Access::Replace));
        flags.iter_mut().for_each(|flag| flag.help += ", not to the one that `seal` was given");
        flags
    }

    fn set(&mut self, name: &str, value: &OsStr) -> Option<Result<(), String>> {
        Self::specs().iter().find(|flag| flag.name == name)?;
        self.0.set(name, value)
    }

    fn given(&self) -> Vec<Given<'_>> {
        self.0.given()
    }
}
