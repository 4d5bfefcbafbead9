//! The format against what its specification says a reader must reject.

mod frames;
mod identities;
mod sessions;
mod shuffles;
