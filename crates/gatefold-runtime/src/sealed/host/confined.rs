//! Relays frames to a confined process that never has the device's identity.
//!
//! Anyone can seal a job to a device, so a fault in a decoder or a compiler could give a stranger
//! control of the process that loads it. That process gets a *stand-in*, an identity made for its
//! job alone, and the job's key wrapped to that. No message that it can send asks for another key.

use std::env;
use std::io::Read;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use gatefold_cpu::COMPILER_PATIENCE;
use gatefold_format::socket;
use gatefold_sandbox::Sandbox;
use gatefold_seal::{Error, Identity, Session};
use gatefold_store::interruption::Undo;
use gatefold_tools::{BuildDir, PrivateCache, PrivateFolder, cache_folder};
use zeroize::Zeroizing;

use super::{Endpoint, TaskStreams, client, unwrap};
use crate::build_cache::Cached;

/// The most that a job's process can add to the server's log.
const MOST_LOG_BYTES: u64 = 16 << 10;

/// Starts the processes of jobs.
pub struct Launcher {
    /// The folder in which their compiler is installed, if they need one.
    pub toolchain: Option<PathBuf>,
    /// Makes the command for one, which must call [`receive_stand_in`] and then serve.
    pub command: Box<dyn Fn() -> Command>,
}

impl Launcher {
    /// Fails unless this machine can confine a job, and the sandbox hides the server's files.
    pub fn check(&self, identity: &Path) -> Result<()> {
        let mut trial = (self.command)();
        let sandbox = self.sandbox(&mut trial);
        let cache = cache_folder().unwrap_or_default();
        for (name, path) in [("key", identity), ("cache", &cache), ("TMPDIR", &env::temp_dir())] {
            if let Some(folder) = sandbox.exposes(path) {
                let (folder, path) = (folder.display(), path.display());
                bail!("jobs can read {folder}, so move the server's {name} out of it: {path}");
            }
        }
        let mut attempt = || {
            sandbox.confine(trial.arg("--help"))?;
            anyhow::Ok(gatefold_tools::run(&mut trial).map(drop)?)
        };
        attempt().context("a server must keep jobs away from its key, and cannot confine them here")
    }

    /// Clears the command's environment, and returns a sandbox that has its program and its tools.
    fn sandbox(&self, command: &mut Command) -> Sandbox {
        let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
        let path = env::join_paths(self.toolchain.iter().map(|it| it.join("bin")).chain(system));
        let settings = env::vars_os()
            .filter(|(name, _)| name == "GATEFOLD_ASSERTIONS" || name == "GATEFOLD_COMPILE");
        command.env_clear().envs(settings).env("PATH", path.unwrap_or_default());
        Sandbox::default().reading([command.get_program()]).reading(&self.toolchain)
    }

    /// Starts a process that can write to these two folders alone.
    fn launch(&self, scratch: PrivateFolder, cache: &Path) -> Result<JobProcess> {
        let (socket, far_end) = UnixStream::pair()?;
        let mut command = (self.command)();
        self.sandbox(&mut command).writing([scratch.path(), cache]).confine(&mut command)?;
        command.env("TMPDIR", scratch.path()).env("GATEFOLD_CACHE", cache);
        // It must not hold the server's terminal or its log.
        command.stdin(OwnedFd::from(far_end)).stdout(Stdio::null()).stderr(Stdio::piped());
        let (child, _running) = gatefold_tools::spawn(&mut command)?;
        Ok(JobProcess { socket, child, _running, _scratch: scratch })
    }
}

/// Reads the first message to a job's process.
pub fn receive_stand_in(session: &UnixStream) -> Result<Identity> {
    let mut der = Zeroizing::new(Vec::new());
    socket::receive::<()>(session, &mut der)?;
    Identity::from_der(der).context("the server sent no identity")
}

pub(super) struct Confined<'a> {
    pub identity: &'a Identity,
    /// The size of the stand-ins.
    pub bits: u32,
    pub launcher: Launcher,
    pub process: Option<JobProcess>,
}

impl Confined<'_> {
    /// The job's key as it is wrapped to the job's stand-in, followed by that stand-in. Making one
    /// takes longer than a small task, so it is cached.
    fn stand_in(&self, unwrapped: &[u8], cache: &Cached) -> Result<Zeroizing<Vec<u8>>, Error> {
        let name = format!("stand-in of {} bits", self.bits);
        if let Some(kept) = cache.load(&name) {
            return Ok(Zeroizing::new(kept));
        }
        let stand_in = Identity::generate(self.bits)?;
        let rewrapped = stand_in.recipient().encrypt(unwrapped)?;
        let both = Zeroizing::new([&rewrapped, stand_in.der()].concat());
        cache.store(&name, &both);
        Ok(both)
    }
}

impl Endpoint for Confined<'_> {
    fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build_dir: &Arc<BuildDir>,
    ) -> Result<Option<u64>> {
        let mut sealed_design = Vec::new();
        design.read_to_end(&mut sealed_design)?;
        let cache = Cached::new(self.identity.der(), wrapped_key);
        let both = unwrap(self.identity, wrapped_key, build_dir, |unwrapped| {
            // No process gets a job's key but with that job's own design, which is not decoded here.
            Session::resume(unwrapped, &*sealed_design)?;
            self.stand_in(unwrapped, &cache)
        })?;
        let (rewrapped, stand_in) = both.split_at(self.bits as usize / 8);
        let scratch = PrivateFolder::new()?;
        let cache = cache.folder().unwrap_or_else(|_| scratch.path().to_owned());
        let process = self.launcher.launch(scratch, &cache);
        self.process.insert(process.context("cannot start a job's process")?).ask(|socket| {
            socket::send(socket, &(), stand_in)?;
            client::load(socket, rewrapped, &mut &*sealed_design)
        })
    }

    fn run(&mut self, streams: TaskStreams) -> Result<Option<u64>> {
        let process = self.process.as_mut().context("no job is loaded")?;
        process.ask(|socket| client::run(socket, streams))
    }
}

pub(super) struct JobProcess {
    socket: UnixStream,
    child: Child,
    _running: Undo,
    /// The process compiles there while it runs its tasks.
    _scratch: PrivateFolder,
}

impl Drop for JobProcess {
    /// Gives the process a moment to put its native code in its cache, before the listener kills it.
    /// Otherwise a job whose tasks come one to a connection might never be compiled.
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Write);
        _ = self.socket.set_read_timeout(Some(COMPILER_PATIENCE * 5 / 4));
        // This returns when the process ends, and no later if it sends anything.
        _ = self.socket.read(&mut [0]);
    }
}

impl JobProcess {
    /// Takes a step. If it fails, the process ends, and the error gains what it printed.
    fn ask<T>(&mut self, step: impl FnOnce(&UnixStream) -> Result<T>) -> Result<T> {
        step(&self.socket).with_context(|| {
            drop(self.socket.shutdown(Shutdown::Both));
            let mut log = Vec::new();
            drop(self.child.stderr.take().map(|it| it.take(MOST_LOG_BYTES).read_to_end(&mut log)));
            let ended = self.child.kill().and_then(|()| self.child.wait());
            let status = ended.map_or_else(|cause| cause.to_string(), |it| it.to_string());
            // Quoting keeps it on one line, and free of commands to a terminal.
            let log = String::from_utf8_lossy(&log);
            format!("a job's process ended with {status}, and printed {:?}", log.trim())
        })
    }
}
