//! Accepts a server's clients, and starts a session for each in turn.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gatefold_format::socket::{self, Hello, Reply, Request};
use gatefold_sandbox::end_with_parent;
use gatefold_store::interruption::Undo;
use gatefold_tools::PrivateFolder;
use rustix::process::{Pid, Signal, kill_process_group};

use super::SILENCE;
use crate::events;
use crate::machine::Machine;
use crate::options::Backend;

/// A client beyond these is turned away.
const MAX_CLIENTS: usize = 64;

/// Serves until the process is ended. `session` makes the command that serves one client, whose
/// connection will be its standard input.
pub fn listen(
    socket: &Path,
    machine: Machine,
    hello: Hello,
    session: impl Fn() -> Command + Sync,
) -> Result<()> {
    let path = socket.display();
    let listener = bind(socket).with_context(|| format!("cannot listen on {path}"))?;
    let _removal = Undo::remove(socket);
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
