//! `serve`: holds an identity or a board, and runs the sealed tasks that come to a Unix socket.
//!
//! The *listener* never touches a job. It gives each connection to a new process, a *session*, one at
//! a time, so that a job's limits and its memory end with that job. A session relays sealed bytes to a
//! bitstream, or else to the *job's process*, which is confined and never has the identity.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use gatefold_format::Stored;
use gatefold_format::socket::{self, Hello, Reply, Request};
use gatefold_sandbox::end_with_parent;
use gatefold_seal::Identity;
use gatefold_store::interruption::Undo;
use gatefold_tools::flags::{Access, Flag, Group};
use gatefold_tools::{PrivateFolder, Tool, flags};
use rustix::process::{Pid, Signal, getpid, kill_process_group};

use crate::build_cache::BuildCaching;
use crate::events;
use crate::machine::Machine;
use crate::options::{Backend, MachineOptions, Usage, parse_seconds, parse_size};
use crate::sealed::{Host, Launcher, Limits, SILENCE, connect, receive_stand_in};

/// A client beyond these is turned away.
const MAX_CLIENTS: usize = 64;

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
            (true, _) => self.serve_session(),
            (_, true) => self.serve_client(again),
            _ => self.listen(again),
        }
    }

    fn listen(&self, again: impl Fn() -> Command + Clone + Sync + 'static) -> Result<()> {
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
        let path = self.socket.display();
        let listener = bind(&self.socket).with_context(|| format!("cannot listen on {path}"))?;
        let _removal = Undo::remove(&self.socket);
        events::status(format_args!("serving {} on {path}", hello.fingerprint));

        let server =
            Server { machine, hello, session, is_busy: Mutex::new(false), freed: Condvar::new() };
        let clients = AtomicUsize::new(0);
        thread::scope(|scope| {
            for client in listener.incoming().flatten() {
                if clients.load(Ordering::SeqCst) < MAX_CLIENTS {
                    let (server, clients) = (&server, &clients);
                    clients.fetch_add(1, Ordering::SeqCst);
                    scope.spawn(move || {
                        server.attend(client).unwrap_or_else(|it| events::warn(format!("{it:#}")));
                        clients.fetch_sub(1, Ordering::SeqCst);
                    });
                }
            }
        });
        Ok(())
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
                events::warn(format_args!("jobs are interpreted, which is much slower: {missing}"));
                Ok(None)
            }
        }
    }

    /// Is a session: serves one client, within the limits.
    fn serve_client(&self, again: impl Fn() -> Command + 'static) -> Result<()> {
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

    /// Is a job's process: serves its session, which enforces the limits.
    fn serve_session(&self) -> Result<()> {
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

/// Takes the place of a socket that a killed server left, but of no other file.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let is_socket = path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket());
    if is_socket
        && UnixStream::connect(path).is_err_and(|it| it.kind() == ErrorKind::ConnectionRefused)
    {
        fs::remove_file(path)?;
    }
    if !is_socket && path.exists() {
        return Err(io::Error::other("a file that is no socket is there"));
    }
    let listener = UnixListener::bind(path)?;
    // A client is another user by design, and the socket gives it nothing but sealed results.
    fs::set_permissions(path, Permissions::from_mode(0o666))?;
    Ok(listener)
}

struct Server<F> {
    machine: Machine,
    hello: Hello,
    session: F,
    is_busy: Mutex<bool>,
    freed: Condvar,
}

impl<F: Fn() -> Command> Server<F> {
    /// Greets a client and, if it has a job, serves it when its turn comes.
    fn attend(&self, client: UnixStream) -> Result<()> {
        // These hold for the session too.
        client.set_read_timeout(Some(SILENCE))?;
        client.set_write_timeout(Some(SILENCE))?;
        let has_job = socket::send(&client, &self.hello, &[]).is_ok()
            && matches!(socket::receive(&client, &mut Vec::new()), Ok(Request::Queue));
        if !has_job || self.wait_for_turn(&client).is_err() {
            return Ok(());
        }
        let served = self.run_session(client);
        *self.is_busy.lock().unwrap_or_else(PoisonError::into_inner) = false;
        self.freed.notify_all();
        served
    }

    /// Fails if the client has gone meanwhile.
    fn wait_for_turn(&self, client: &UnixStream) -> io::Result<()> {
        loop {
            let is_busy = self.is_busy.lock().unwrap_or_else(PoisonError::into_inner);
            let waited = self.freed.wait_timeout_while(is_busy, Duration::from_secs(1), |it| *it);
            if !std::mem::replace(&mut *waited.unwrap_or_else(PoisonError::into_inner).0, true) {
                return Ok(());
            }
            socket::send(client, &Reply::Working, &[])?;
        }
    }

    fn run_session(&self, client: UnixStream) -> Result<()> {
        // A session that is ended at a limit cannot remove the job's generated code itself.
        let scratch = PrivateFolder::new()?;
        let mut command = (self.session)();
        command.stdin(OwnedFd::from(client)).env("TMPDIR", scratch.path()).process_group(0);
        // At this signal a session ends its job's process and all that this has started.
        end_with_parent(&mut command, Signal::TERM.as_raw());
        let (mut session, _running) =
            gatefold_tools::spawn(&mut command).context("cannot start a session")?;
        // This closes the listener's copy of the connection, so that the client sees the session end.
        drop(command);
        // This ends the job's process and its compilers. A board has none, and there the process
        // that guards the DMA memory must stay.
        let (group, is_board) =
            (Pid::from_child(&session), self.machine.options.backend() == Backend::Board);
        let _compilers =
            (!is_board).then(|| Undo::new(move || _ = kill_process_group(group, Signal::KILL)));
        let status = session.wait()?;
        if is_board && !status.success() {
            // Attaching resets the worker, which wipes the job's keys and stops its transfers.
            self.machine.sealed_worker(None)?;
        }
        ensure!(status.code().is_some(), "a session ended with {status}");
        Ok(())
    }
}
