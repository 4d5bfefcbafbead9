//! `serve`: holds an identity or a board, and runs the sealed tasks that come to a Unix socket.
//!
//! The *listener* never touches a job. It gives each connection to a new process, a *session*, one at
//! a time, so that a job's limits and its memory end with that job. A session relays sealed bytes to a
//! bitstream, or else to the *job's process*, which is confined and never has the identity.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use gatefold_format::Stored;
use gatefold_format::socket::{self, Hello};
use gatefold_seal::Identity;
use gatefold_store::interruption::Undo;
use gatefold_tools::flags::{Access, Flag, Group};
use gatefold_tools::{Tool, flags};
use rustix::process::{Signal, getpid, kill_process_group};

use crate::build_cache::BuildCaching;
use crate::events;
use crate::machine::Machine;
use crate::options::{Backend, MachineOptions, Usage, parse_seconds, parse_size};
use crate::sealed::{Host, Launcher, Limits, connect, listen, receive_stand_in};

flags! {
    /// A server for sealed tasks.
    #[derive(Default)]
    pub struct ServePlan {
        /// The Unix socket to create. Whoever can reach its folder may send tasks
        socket: PathBuf = Flag::path("--socket", "PATH", Access::Create),
        /// The device's private key, unless its bitstream holds it
        identity: Option<PathBuf> = Flag::path("--identity", "FILE", Access::Read),
        /// The most seconds that a task, or loading its job, may take
        time_limit: Option<f64> =
            Flag::parsed("--time-limit", "SECONDS", parse_seconds).default("3600"),
        /// The most memory that a job may take, with its compilers
        memory_limit: Option<u64> = Flag::parsed("--memory-limit", "SIZE", parse_size).default("4G"),
        machine: MachineOptions = Group(None),
        /// Serve the client that is standard input. A listener starts its sessions so
        is_session: bool = Flag::switch("--session").hidden(),
        /// Serve the session that is standard input. A session starts its job's process so
        is_job: bool = Flag::switch("--job").hidden(),
        /// Where the listener found the compiler for jobs
        toolchain: Option<PathBuf> = Flag::new("--toolchain", "DIR").hidden(),
    }
}

impl ServePlan {
    /// What the server that already listens on the socket says of itself.
    pub fn status(&self) -> Result<Hello> {
        Ok(connect(&self.socket)?.1)
    }

    /// Serves until the process is ended. `again` makes a command that runs this same plan, and to
    /// which more flags can be added.
    pub fn serve(&self, again: impl Fn() -> Command + Clone + Sync + 'static) -> Result<()> {
        match (self.is_job, self.is_session) {
            (true, _) => self.run_as_job(),
            (_, true) => self.run_as_session(again),
            _ => self.run_as_listener(again),
        }
    }

    fn run_as_listener(&self, again: impl Fn() -> Command + Clone + Sync + 'static) -> Result<()> {
        let (machine, identity) = self.open()?;
        let recipient = Host::new(machine.clone(), identity.as_ref(), BuildCaching::Off)?.recipient;
        drop(identity);
        let mut toolchain = None;
        if let Some(identity) = &self.identity {
            toolchain = self.find_toolchain()?;
            let command = Box::new(again.clone());
            Launcher { toolchain: toolchain.clone(), command }.check(identity)?;
        }
        let session = || {
            let mut command = again();
            command.arg("--session");
            command.args(toolchain.iter().flat_map(|folder| [Path::new("--toolchain"), folder]));
            command
        };
        let hello = Hello {
            version: socket::VERSION,
            fingerprint: recipient.context("a server needs an identity")?.fingerprint(),
            backend: self.machine.backend().name().to_owned(),
            part: machine.project.as_ref().map(|project| project.manifest.part.to_stored()),
        };
        listen(&self.socket, machine, hello, session)
    }

    /// The folder in which the compiler for jobs is installed, if they need one.
    fn find_toolchain(&self) -> Result<Option<PathBuf>> {
        if self.machine.backend() == Backend::Sim {
            let program = Tool::VERILATOR.find()?.canonicalize()?;
            return Ok(program.ancestors().nth(2).map(Path::to_owned));
        }
        match Tool::RUSTC.command() {
            _ if self.machine.interpret => Ok(None),
            // The program on the `PATH` may be rustup's, which a job could not run.
            Ok(mut rustc) => {
                Ok(Some(gatefold_tools::run(rustc.arg("--print=sysroot"))?.trim().into()))
            }
            Err(missing) => {
                events::warn(format_args!("jobs are only interpreted: {missing}"));
                Ok(None)
            }
        }
    }

    /// Serves one client, within the limits.
    fn run_as_session(&self, again: impl Fn() -> Command + 'static) -> Result<()> {
        let time = Duration::try_from_secs_f64(self.time_limit.unwrap_or(3600.0));
        let limits = Limits { time: time.unwrap_or(Duration::MAX), memory: self.memory_limit() };
        let (machine, identity) = self.open()?;
        let resources = self.machine.resources.clone();
        let command = Box::new(move || {
            let mut command = again();
            // A confined process cannot read its control group's share of the cores.
            let threads = resources.threads.is_none().then(|| resources.threads());
            command.arg("--job").args(threads.map(|count| format!("--threads={count}")));
            command
        });
        let launcher = Launcher { toolchain: self.toolchain.clone(), command };
        let mut host = match &identity {
            Some(identity) => {
                // An interruption may mean that the listener is no longer there to do this.
                std::mem::forget(Undo::new(|| _ = kill_process_group(getpid(), Signal::KILL)));
                Host::confined(&machine, identity, launcher)
            }
            None => Host::new(machine, None, BuildCaching::Off)?,
        };
        host.serve(standard_input()?, Some(limits))
    }

    /// Serves one session, which enforces the limits.
    fn run_as_job(&self) -> Result<()> {
        let (mut machine, session) = (Machine::open(&self.machine)?, standard_input()?);
        // A task whose tables are full evicts keys, so it need not come near the limit.
        machine.options.resources.memory.get_or_insert((self.memory_limit() / 4).clamp(1, 1 << 30));
        let stand_in = receive_stand_in(&session)?;
        Host::new(machine, Some(&stand_in), BuildCaching::PerJob)?.serve(session, None)
    }

    fn memory_limit(&self) -> u64 {
        self.memory_limit.unwrap_or(4 << 30)
    }

    fn open(&self) -> Result<(Machine, Option<Identity>)> {
        self.machine.check(true)?;
        let machine = Machine::open(&self.machine)?;
        let identity = match (&machine.project, self.identity.as_deref()) {
            (Some(project), path) => project.check_keys(true, path).map(|()| None)?,
            (None, Some(path)) => Some(read_private(path)?),
            (None, None) => bail!(Usage("give `--identity FILE`, or `--on board`".to_owned())),
        };
        Ok((machine, identity))
    }
}

fn standard_input() -> io::Result<UnixStream> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// Reads an identity that the server's clients cannot read for themselves. systemd shares a
/// credential through an access list, which shows as read access for root's group.
fn read_private(path: &Path) -> Result<Identity> {
    let (identity, file) = (Identity::read(path)?, path.metadata()?);
    let readers = file.mode() & if file.gid() == 0 { 0o004 } else { 0o044 };
    ensure!(readers == 0, "other users can read {}; `chmod 600` it", path.display());
    Ok(identity)
}
