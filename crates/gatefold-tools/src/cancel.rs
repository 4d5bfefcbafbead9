//! Lets one thread end a tool that another is running.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process};

use crate::tool::check_status;
use crate::{Error, spawn};

/// A flag that kills the tool which runs under it.
#[derive(Default)]
pub struct Cancel(Mutex<State>);

#[derive(Default)]
struct State {
    is_set: bool,
    /// The tool, until just before it is waited for, so that its number cannot be another's.
    running: Option<Pid>,
}

impl Cancel {
    /// Kills the tool, and keeps any other from starting.
    pub fn set(&self) {
        let mut state = self.state();
        state.is_set = true;
        state.running.into_iter().for_each(|tool| _ = kill_process(tool, Signal::KILL));
    }

    /// Whether it has been set.
    pub fn is_set(&self) -> bool {
        self.state().is_set
    }

    /// Runs a tool to its end, or until the flag is set. Its standard output is dropped.
    pub fn run(&self, command: &mut Command) -> Result<(), Error> {
        let mut finish = || {
            let mut state = self.state();
            if state.is_set {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let (mut child, _running) =
                spawn(command.stdout(Stdio::null()).stderr(Stdio::piped()))?;
            state.running = Some(Pid::from_child(&child));
            drop(state);
            let mut said = Vec::new();
            let read = child.stderr.take().expect("it is piped").read_to_end(&mut said);
            self.state().running = None;
            read.and(child.wait()).map(|status| (status, said))
        };
        let (status, said) = finish().map_err(Error::at(command.get_program()))?;
        check_status(command, status, String::from_utf8_lossy(&said).lines())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[test]
fn a_tool_is_killed_and_no_other_starts() {
    let cancel = Cancel::default();
    cancel.run(&mut Command::new("true")).unwrap();
    let killed = std::thread::scope(|scope| {
        let sleeper = scope.spawn(|| cancel.run(Command::new("sleep").arg("600")));
        while cancel.state().running.is_none() {
            std::thread::yield_now();
        }
        cancel.set();
        sleeper.join().unwrap()
    });
    assert!(killed.unwrap_err().to_string().contains("SIGKILL"));
    assert!(cancel.run(&mut Command::new("true")).is_err());
}
