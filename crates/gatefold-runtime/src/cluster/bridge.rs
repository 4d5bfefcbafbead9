//! Talks to `gatefold-dask`, a line of JSON at a time. The other side is `bridge.py`.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result};
use gatefold_format::socket::Failure;
use gatefold_store::interruption::Undo;
use gatefold_tools::Tool;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{RemoteFailure, printable};
use crate::events::{self, Meter};

const ENDED: &str = "`gatefold-dask` ended before its time; `gatefold doctor` checks it";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply<T> {
    Progress { finished: u64, tasks: u64 },
    Note(String),
    Warning(String),
    Done(T),
    Failed(Failure),
}

/// The package ends when its input closes, so it never outlives this process.
pub struct Bridge {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    _running: Undo,
}

impl Bridge {
    pub fn start(greeting: &Value) -> Result<Bridge> {
        let mut command = Tool::DASK.command()?;
        // In a group of its own, it prints no traceback at Ctrl-C.
        command.arg("--serve").stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let (mut child, _running) =
            gatefold_tools::spawn(&mut command).context("cannot start `gatefold-dask`")?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).context(ENDED)?;
        let mut bridge = Bridge { child, requests, replies: BufReader::new(replies), _running };
        bridge.send(greeting)?;
        Ok(bridge)
    }

    fn send(&mut self, request: &Value) -> Result<()> {
        // As an `io::Error`, a broken pipe would end the command quietly.
        self.requests.write_all(format!("{request}\n").as_bytes()).ok().context(ENDED)
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T> {
        self.send(request)?;
        let meter = Meter::waiting_for("waiting for the cluster");
        for line in (&mut self.replies).lines() {
            let reply = serde_json::from_str(&line?);
            match reply.context("cannot read what `gatefold-dask` says")? {
                Reply::Progress { finished, tasks } => meter.count_tasks(finished, tasks),
                Reply::Note(text) => events::note(printable(&text)),
                Reply::Warning(text) => events::warn(printable(&text)),
                Reply::Done(answer) => return Ok(answer),
                Reply::Failed(failure) => anyhow::bail!(RemoteFailure(failure)),
            }
        }
        anyhow::bail!(ENDED)
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}
