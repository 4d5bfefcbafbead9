//! Tells the failures apart that a run or its caller treats in their own way.

use std::io;

use crate::cluster;

/// Whether sealed data failed verification, here or on a worker.
pub fn is_rejection(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(gatefold_seal::Error::is_rejection)
        || error.downcast_ref().is_some_and(|failure: &cluster::Failure| failure.is_rejection)
}

/// Whether this machine is to blame, as for a full disk, so that another try could succeed.
pub fn is_transient(error: &anyhow::Error) -> bool {
    error.is::<gatefold_tools::Error>()
        || matches!(error.downcast_ref(), Some(gatefold_seal::Error::File(..)))
        || error
            .downcast_ref::<io::Error>()
            .is_some_and(|it| it.kind() != io::ErrorKind::BrokenPipe)
}
