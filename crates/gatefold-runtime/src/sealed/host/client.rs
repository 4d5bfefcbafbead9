//! Relays frames to `gatefold serve`, which holds the identity or the board under another user.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gatefold_format::socket::{self, Hello, MAX_PAYLOAD_BYTES, Reply, Request};
use gatefold_tools::BuildDir;

use super::{Endpoint, Stream, TaskStreams};
use crate::error::RemoteFailure;

/// Either end gives up on the other after this long without a message.
pub const SILENCE: Duration = Duration::from_secs(60);

pub(super) struct Client {
    pub socket: PathBuf,
    /// Each load opens a new one.
    pub connection: Option<UnixStream>,
}

/// Connects to a server, and returns what it says of itself.
pub fn connect(path: &Path) -> Result<(UnixStream, Hello)> {
    let greet = || {
        let stream = UnixStream::connect(path)?;
        stream.set_read_timeout(Some(SILENCE))?;
        stream.set_write_timeout(Some(SILENCE))?;
        let hello: Hello = socket::receive(&stream, &mut Vec::new())?;
        io::Result::Ok((stream, hello))
    };
    let (stream, hello) = greet()
        .map_err(|cause| anyhow!("cannot reach `gatefold serve` at {}: {cause}", path.display()))?;
    ensure!(hello.version == socket::VERSION, "the server is another release of Gatefold");
    Ok((stream, hello))
}

impl Endpoint for Client {
    fn load(
        &mut self,
        key: &[u8],
        design: &mut dyn Read,
        _: &Arc<BuildDir>,
    ) -> Result<Option<u64>> {
        // The server takes one connection at a time, so the old one is closed first.
        self.connection = None;
        let server = self.connection.insert(connect(&self.socket)?.0);
        socket::send(&*server, &Request::Queue, &[]).map_err(lost)?;
        load(server, key, design)
    }

    fn run(&mut self, streams: TaskStreams) -> Result<Option<u64>> {
        run(self.connection.as_ref().context("no job is loaded")?, streams)
    }
}

pub(super) fn load(server: &UnixStream, key: &[u8], design: &mut dyn Read) -> Result<Option<u64>> {
    socket::send(server, &Request::Load, key).map_err(lost)?;
    answer(server, Box::new(design), &mut std::iter::empty(), &mut io::sink())
}

pub(super) fn run(server: &UnixStream, streams: TaskStreams) -> Result<Option<u64>> {
    let TaskStreams { id, input, shuffles, output } = streams;
    let request = Request::Task { id, is_reducer: shuffles.is_some() };
    socket::send(server, &request, &[]).map_err(lost)?;
    answer(server, input, shuffles.unwrap_or(&mut std::iter::empty()), output)
}

/// Answers the server until it has finished a load or a task.
fn answer(
    server: &UnixStream,
    mut current: Box<dyn Read + '_>,
    shuffles: &mut (dyn Iterator<Item = Result<Stream, gatefold_seal::Error>> + Send),
    output: &mut dyn io::Write,
) -> Result<Option<u64>> {
    let (mut payload, mut chunk) = (Vec::new(), Vec::new());
    loop {
        // If the server has gone, what it said last is still to be read, and tells why.
        let _sent = match socket::receive(server, &mut payload).map_err(lost)? {
            Reply::Read => {
                chunk.clear();
                current.by_ref().take(MAX_PAYLOAD_BYTES as u64).read_to_end(&mut chunk)?;
                socket::send(server, &Request::Bytes, &chunk)
            }
            Reply::NextShuffle => {
                let next = shuffles.next().transpose()?;
                let request = Request::Shuffle(next.is_some());
                current = next.unwrap_or(Box::new(io::empty()));
                socket::send(server, &request, &[])
            }
            Reply::Output => Ok(output.write_all(&payload)?),
            Reply::Working => Ok(()),
            Reply::Done(cycles) => return Ok(cycles),
            Reply::Failed(failure) => bail!(RemoteFailure(failure)),
        };
    }
}

/// This is no `io::Error`, because a broken pipe would end the command as if it had succeeded.
fn lost(cause: io::Error) -> anyhow::Error {
    anyhow!("the server stopped answering ({cause}), and its log may have the reason")
}
