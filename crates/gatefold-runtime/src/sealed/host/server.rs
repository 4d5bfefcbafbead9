//! Serves one connection of `gatefold serve`. A session serves its client so, and a job's confined
//! process serves its session.
//!
//! The client is not trusted. It names no path, and gets only sealed bytes, cycle counts and the
//! errors that [`tell`] lets through.

use std::io::{self, BufWriter, Cursor, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{iter, process, thread};

use anyhow::{Result, anyhow, bail, ensure};
use gatefold_format::MAX_DESIGN_BYTES;
use gatefold_format::socket::{self, Failure, MAX_PAYLOAD_BYTES, Reply, Request};
use gatefold_seal::Error;

use super::hardware::{CpuOnly, OtherDesign};
use super::limits::Limits;
use super::{Host, SILENCE, Stream, TaskStreams};
use crate::error::RemoteFailure;
use crate::events;

/// The sizes of a key that is wrapped for an identity of 2048 or 3072 bits.
const WRAPPED_KEY_BYTES: [usize; 2] = [256, 384];
/// Frames add less than a hundredth to a design.
const MAX_SEALED_DESIGN_BYTES: u64 = MAX_DESIGN_BYTES as u64 / 32 * 33;

/// The limits are checked at this interval, and the client hears from the server at every tenth.
const TICK: Duration = Duration::from_millis(100);

struct Connection {
    stream: UnixStream,
    /// Held while a message is sent, as several threads send.
    sending: Mutex<()>,
    /// When the load or the task that is under way began.
    began: Mutex<Option<Instant>>,
    /// Whether the client has left a question unanswered, which to a task looks like a stream cut short.
    is_silent: AtomicBool,
}

impl Host<'_> {
    /// Loads the client's job and runs its tasks, until it hangs up or something fails. If the job
    /// passes a limit, this ends the process.
    pub fn serve(&mut self, stream: UnixStream, limits: Option<Limits>) -> Result<()> {
        ensure!(self.recipient.is_some(), "a server takes only sealed jobs");
        let client = Arc::new(Connection {
            stream,
            sending: Mutex::new(()),
            began: Mutex::new(None),
            is_silent: AtomicBool::new(false),
        });
        if let Some(limits) = limits {
            let watched = client.clone();
            thread::Builder::new().spawn(move || watched.watch(limits))?;
        }

        let mut payload = Vec::new();
        for is_first in iter::once(true).chain(iter::repeat(false)) {
            let request = match socket::receive(&client.stream, &mut payload) {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                    return Err(client.dismiss());
                }
                Err(_) => break,
                Ok(request) => request,
            };
            client.set_began(Some(Instant::now()));
            let outcome = match request {
                Request::Load if is_first => self.serve_load(&client, &payload),
                Request::Task { id, is_reducer } => self.serve_task(&client, id, is_reducer),
                _ => bail!("the client broke the protocol"),
            };
            client.set_began(None);
            match outcome {
                Ok(cycles) => client.send(&Reply::Done(cycles), &[])?,
                Err(_) if client.is_silent.load(Ordering::Relaxed) => return Err(client.dismiss()),
                Err(error) => {
                    drop(client.send(&Reply::Failed(tell(&error)), &[]));
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    fn serve_load(&mut self, client: &Arc<Connection>, wrapped_key: &[u8]) -> Result<Option<u64>> {
        // The whole design is read before the key is unwrapped. Otherwise the request for it would
        // show the client that a forged key has valid padding.
        let mut design = Vec::new();
        client.current_stream().take(MAX_SEALED_DESIGN_BYTES).read_to_end(&mut design)?;
        ensure!(WRAPPED_KEY_BYTES.contains(&wrapped_key.len()), Error::Refused);
        self.load_design(wrapped_key, &mut &*design)
    }

    fn serve_task(
        &mut self,
        client: &Arc<Connection>,
        id: gatefold_seal::TaskId,
        is_reducer: bool,
    ) -> Result<Option<u64>> {
        let mut shuffles =
            iter::from_fn(|| match client.ask(&Reply::NextShuffle, &mut Vec::new()) {
                Ok(Request::Shuffle(true)) => Some(Ok(client.current_stream())),
                _ => None,
            });
        let shuffles = is_reducer.then_some(&mut shuffles as _);
        let mut output = BufWriter::with_capacity(MAX_PAYLOAD_BYTES, &**client);
        let streams =
            TaskStreams { id, input: client.current_stream(), shuffles, output: &mut output };
        let cycles = self.endpoint.run(streams)?;
        output.flush()?;
        Ok(cycles)
    }
}

/// What a client may learn of an error. Any other could quote a design, as a compiler's output does,
/// or name this machine's files.
fn tell(error: &anyhow::Error) -> Failure {
    use Error::{NotAnInput, Refused, Stream, TaskRefused, Waiting};
    let failure = |message: String| Failure { message, ..Failure::default() };
    if let Some(RemoteFailure(told)) = error.downcast_ref() {
        // The job's process has left out the same things.
        Failure { message: told.message.clone(), ..*told }
    } else if let Some(
        rejection @ (Stream(..) | Refused | TaskRefused(_) | NotAnInput | Waiting(_)),
    ) = error.downcast_ref()
    {
        let advice = error.downcast_ref::<OtherDesign>().map(|advice| format!("{advice}: "));
        Failure {
            is_rejection: true,
            ..failure(format!("{}{rejection}", advice.unwrap_or_default()))
        }
    } else if error.is::<CpuOnly>() {
        failure(CpuOnly.to_string())
    } else if error.downcast_ref().is_some_and(gatefold_device::Error::is_transient) {
        Failure { is_transient: true, ..failure("the server's device had a fault".to_owned()) }
    } else {
        failure("the server could not run it, and its log has the cause".to_owned())
    }
}

impl Connection {
    fn send(&self, reply: &Reply, payload: &[u8]) -> io::Result<()> {
        let _turn = self.sending.lock().unwrap_or_else(PoisonError::into_inner);
        socket::send(&self.stream, reply, payload)
    }

    /// A task reads one stream at a time, so no two threads ask at once.
    fn ask(&self, question: &Reply, payload: &mut Vec<u8>) -> io::Result<Request> {
        self.send(question, &[])?;
        socket::receive(&self.stream, payload).inspect_err(|cause| {
            self.is_silent.fetch_or(cause.kind() == io::ErrorKind::WouldBlock, Ordering::Relaxed);
        })
    }

    /// Tells a silent client why it is no longer served, and returns the same for the log.
    fn dismiss(&self) -> anyhow::Error {
        let message = format!("the client lost its turn, as it was silent for {SILENCE:?}");
        drop(
            self.send(
                &Reply::Failed(Failure { message: message.clone(), ..Failure::default() }),
                &[],
            ),
        );
        anyhow!(message)
    }

    fn current_stream(self: &Arc<Self>) -> Stream {
        Box::new(CurrentStream { client: self.clone(), chunk: Cursor::default(), has_ended: false })
    }

    fn set_began(&self, began: Option<Instant>) {
        *self.began.lock().unwrap_or_else(PoisonError::into_inner) = began;
    }

    /// Ends the process once the job has passed a limit, or its client has gone. The listener then
    /// cleans up.
    fn watch(&self, limits: Limits) {
        for tick in (0..10).cycle() {
            thread::sleep(TICK);
            let began = *self.began.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(limit) = limits.passed(began) {
                let message = format!("it passed the server's {limit}");
                events::warn(format_args!("a job was ended: {message}"));
                drop(self.send(&Reply::Failed(Failure { message, ..Failure::default() }), &[]));
                process::exit(1);
            } else if tick == 0 && began.is_some() && self.send(&Reply::Working, &[]).is_err() {
                process::exit(1);
            }
        }
    }
}

/// Sends a task's result.
impl Write for &Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(MAX_PAYLOAD_BYTES)];
        self.send(&Reply::Output, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The stream that the client has open, which is asked for a chunk at a time.
struct CurrentStream {
    client: Arc<Connection>,
    chunk: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for CurrentStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.has_ended && self.chunk.position() >= self.chunk.get_ref().len() as u64 {
            let Request::Bytes = self.client.ask(&Reply::Read, self.chunk.get_mut())? else {
                return Err(io::Error::other("the client broke the protocol"));
            };
            self.chunk.set_position(0);
            self.has_ended = self.chunk.get_ref().is_empty();
        }
        self.chunk.read(buffer)
    }
}
