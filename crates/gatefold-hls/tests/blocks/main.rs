//! Each RTL block against a model in Rust, under random idle cycles and back-pressure; then whole
//! workers around hand-written kernels.

mod assertions;
mod bench;
#[path = "../block/mod.rs"]
mod block;
mod kernels;
mod lint;
mod map;
mod output;
mod queues;
mod reduce;
mod shell;
mod split;
mod worker;
