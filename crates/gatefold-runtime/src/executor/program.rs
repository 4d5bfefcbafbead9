//! Chooses between native code and the interpreter.

use std::env;
use std::sync::Arc;

use anyhow::Result;
use gatefold_cpu::Program;
use gatefold_ir::{Arrangement, Job};
use gatefold_tools::{BuildDir, Error};

use crate::events::{self, Meter};

/// Returns a program that can run at once. Unless `interpret` is set, it turns to native code if the
/// run is long enough.
pub fn start_program(
    job: &Job,
    arrangement: Arrangement,
    interpret: bool,
    build_dir: Arc<BuildDir>,
) -> Result<Program> {
    if interpret || !Program::CAN_BE_NATIVE {
        return Ok(Program::interpreted(job));
    } else if env::var_os("GATEFOLD_COMPILE").is_some_and(|when| when == "first") {
        return compile_first(job, arrangement, &build_dir);
    }
    let warn = |error| events::warn(format_args!("the job is only interpreted: {error}"));
    Ok(Program::start(job, arrangement, build_dir, warn)?)
}

/// Waits for native code, unless this machine can have none.
pub fn compile_first(job: &Job, arrangement: Arrangement, build_dir: &BuildDir) -> Result<Program> {
    let _meter = Meter::waiting_for("compiling the job");
    match Program::CAN_BE_NATIVE.then(|| Program::compile_in(job, arrangement, build_dir)) {
        None | Some(Err(Error::Missing(_))) => Ok(Program::interpreted(job)),
        Some(compiled) => Ok(compiled?),
    }
}
