//! The messages between `gatefold exec --via` and `gatefold serve`, on a Unix stream socket.
//!
//! A message is two little-endian `u32` lengths, then that many bytes of JSON, and then that many
//! bytes of payload. A connection has a [`Request::Queue`], one [`Request::Load`], and then any number
//! of [`Request::Task`]s. It ends at the first failure. The server asks for each piece of input, so a
//! client needs no threads.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::v1::project::Part;
use crate::v1::{Fingerprint, TaskId};

/// Both ends must have the same.
pub const VERSION: u32 = 1;
/// The most bytes in either part of a message.
pub const MAX_PAYLOAD_BYTES: usize = 256 << 10;

/// What a server says first, even while it is busy with another client.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    /// Its [`VERSION`].
    pub version: u32,
    /// The fingerprint of its identity.
    pub fingerprint: Fingerprint,
    /// Its value of `--on`.
    pub backend: String,
    /// The part of a job that its bitstream holds, if it has a bitstream.
    pub part: Option<Part>,
}

/// What a client sends.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Joins the queue for the device. A client that only wants the [`Hello`] hangs up instead.
    Queue,
    /// Loads a job. The payload is its wrapped key, and its sealed design becomes the current stream.
    Load,
    /// Runs a task, whose sealed input becomes the current stream.
    Task {
        /// Its name.
        id: TaskId,
        /// Whether it also reads shuffles.
        is_reducer: bool,
    },
    /// Answers [`Reply::Read`]. An empty payload is the end of the stream.
    Bytes,
    /// Answers [`Reply::NextShuffle`], and says whether there is one.
    Shuffle(bool),
}

/// What a server sends after its [`Hello`].
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Asks for more of the current stream.
    Read,
    /// Asks that a reducer's next shuffle become the current stream.
    NextShuffle,
    /// The payload is more of the task's sealed result.
    Output,
    /// Says once a second that the server is still there.
    Working,
    /// Ends a load or a task, with its cycles if hardware ran it.
    Done(Option<u64>),
    /// Ends a load or a task, and the connection.
    Failed(Failure),
}

/// Why another process could not finish. gatefold-dask reports its failures in this form too.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    /// What to tell the user.
    pub message: String,
    /// Whether sealed data failed verification.
    pub is_rejection: bool,
    /// Whether a device had a fault that another attempt may not meet.
    #[serde(default)]
    pub is_transient: bool,
}

/// Sends one message.
pub fn send(mut to: impl Write, message: &impl Serialize, payload: &[u8]) -> io::Result<()> {
    let json = serde_json::to_vec(message)?;
    let [json_bytes, payload_bytes] = [json.len(), payload.len()].map(|it| it as u32);
    to.write_all(&[&json_bytes.to_le_bytes(), &payload_bytes.to_le_bytes(), &*json].concat())?;
    to.write_all(payload)
}

/// Receives one message, and replaces `payload` with its payload.
pub fn receive<M: DeserializeOwned>(mut from: impl Read, payload: &mut Vec<u8>) -> io::Result<M> {
    let mut lengths = [[0; 4]; 2];
    from.read_exact(lengths.as_flattened_mut())?;
    let mut json = Vec::new();
    for (length, part) in lengths.into_iter().zip([&mut json, payload]) {
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_PAYLOAD_BYTES {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "a message is too long"));
        }
        part.resize(length, 0);
        from.read_exact(part)?;
    }
    Ok(serde_json::from_slice(&json)?)
}
