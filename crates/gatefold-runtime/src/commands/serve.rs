//! `serve`: holds an identity or a board, and runs the sealed tasks that come to a Unix socket.
//!
//! The listening process never touches a job. It gives each connection to a new process, one at a
//! time, so that a job's limits and its memory end with that job.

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
use gatefold_seal::Identity;
use gatefold_store::interruption::Undo;
use gatefold_tools::flags::{Access, Flag, Group};
use gatefold_tools::{PrivateFolder, flags};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::events;
use crate::machine::Machine;
use crate::options::{Backend, MachineOptions, Usage, parse_seconds, parse_size};
use crate::sealed::{BuildCaching, Host, Limits, SILENCE, connect};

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
    }
}

impl ServePlan {
    /// What the server that already listens on the socket says of itself.
    pub fn status(&self) -> Result<Hello> {
        Ok(connect(&self.socket)?.1)
    }

    /// Serves until the process is ended. `session` makes the command for one connection, which
    /// must call [`ServePlan::serve_standard_input`].
    pub fn listen(&self, session: impl Fn() -> Command + Sync) -> Result<()> {
        let (machine, identity) = self.open()?;
        let recipient = Host::new(machine.clone(), identity.as_ref(), BuildCaching::Off)?.recipient;
        drop(identity);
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

    /// Serves the one connection that is this process's standard input, within the limits.
    pub fn serve_standard_input(&self) -> Result<()> {
        let time = Duration::try_from_secs_f64(self.time_limit.unwrap_or(3600.0));
        let limits = Limits {
            time: time.unwrap_or(Duration::MAX),
            memory: self.memory_limit.unwrap_or(4 << 30),
        };
        let (mut machine, identity) = self.open()?;
        // A task whose tables are full evicts keys, so it need not come near the limit.
        machine.options.resources.memory.get_or_insert((limits.memory / 4).clamp(1, 1 << 30));
        let client = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        Host::new(machine, identity.as_ref(), BuildCaching::PerJob)?.serve(client, limits)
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
        let (mut session, _running) =
            gatefold_tools::spawn(&mut command).context("cannot start a job's process")?;
        // This closes the listener's copy of the connection, so that the client sees the session end.
        drop(command);
        // This ends any compiler that outlives its session. A board has none, and there the process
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
        ensure!(status.code().is_some(), "a job's process ended with {status}");
        Ok(())
    }
}
