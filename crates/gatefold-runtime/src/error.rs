//! Tells the failures apart that a run or its caller treats in their own way.

use std::io;

use gatefold_format::socket::Failure;

/// A failure that a cluster or a server has reported.
#[derive(Debug, thiserror::Error)]
#[error("{}", printable(&.0.message))]
pub struct RemoteFailure(pub Failure);

/// Replaces control characters, so that another machine cannot send commands to the terminal.
pub fn printable(message: &str) -> String {
    message.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Whether a device had a fault that another attempt may not meet.
pub fn is_device_fault(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(gatefold_device::Error::is_transient)
        || error.downcast_ref().is_some_and(|RemoteFailure(failure)| failure.is_transient)
}

/// Whether sealed data failed verification, here or on a worker.
pub fn is_rejection(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(gatefold_seal::Error::is_rejection)
        || error.downcast_ref().is_some_and(|RemoteFailure(failure)| failure.is_rejection)
}

/// Whether this machine is to blame, as for a full disk, so that another try could succeed.
pub fn is_transient(error: &anyhow::Error) -> bool {
    error.is::<gatefold_tools::Error>()
        || matches!(error.downcast_ref(), Some(gatefold_seal::Error::File(..)))
        || error
            .downcast_ref::<io::Error>()
            .is_some_and(|it| it.kind() != io::ErrorKind::BrokenPipe)
}
