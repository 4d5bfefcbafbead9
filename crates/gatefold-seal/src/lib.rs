//! Keys, frames, bundles and their verification, as docs/reference/format.md specifies them. This
//! crate is internal to Gatefold: its interface may change in any release.
//!
//! The owner fills a [`NewBundle`], keeps its [`KeyFile`], and later verifies [`Results`] against
//! it. The host sees a [`Bundle`] and publishes results, with no key. A device in software unwraps
//! a [`Session`] with its [`Identity`]. This crate treats designs, records and pairs as opaque
//! bytes.
//!
//! A clear run on a cluster uses a *clear bundle*, which has the same files but no key.

#![forbid(unsafe_code)]

mod barrier;
mod batch;
mod bounded;
mod bundle;
mod cache_key;
mod cipher;
mod descriptor;
mod draft;
mod error;
mod frame;
mod identity;
mod key;
mod key_file;
mod new_bundle;
mod opener;
mod recognise;
mod results;
mod rounds;
mod sealer;
mod session;
mod sha256;
mod shuffle;
mod splits;

pub use barrier::Barrier;
pub use batch::{BatchReader, OpenedBatch, SealedBatch};
pub use bundle::{Bundle, SealedStream};
pub use cache_key::CacheKey;
pub use descriptor::Descriptor;
pub use draft::Draft;
pub use error::{Cause, Error};
pub use gatefold_format::v1::key_file::Round;
pub use gatefold_format::v1::{
    Fingerprint, Manifest, Partitioning, Reducers, Stages, Task, TaskId, TaskRole,
};
pub use identity::{Identity, Recipient};
pub use key::{JobKey, Purpose, Subkey};
pub use key_file::KeyFile;
pub use new_bundle::NewBundle;
pub use opener::Opener;
pub use recognise::begins_stream;
pub use results::Results;
pub use sealer::{DeferredFrames, Sealer};
pub use session::{OpenTask, Session, Shuffles};
pub use sha256::sha256;
pub use shuffle::{Partitioner, Prf, Unpadder};
pub use splits::{Portion, SplitFramer, SplitWriter};
