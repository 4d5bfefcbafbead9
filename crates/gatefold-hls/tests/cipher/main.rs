//! The AES-256-GCM-SIV engines in `rtl/cipher/`, against their standards' known answers and against
//! `aws-lc-rs`, under random idle cycles and back-pressure.

mod bench;
#[path = "../block/mod.rs"]
mod block;
mod lint;
mod opener;
mod oracle;
mod parts;
mod sealer;
