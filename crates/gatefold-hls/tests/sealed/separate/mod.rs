//! The mappers and reducers of the separate scheme, clear and sealed.

mod clear;
pub mod designs;
mod drivers;
mod mapper;
mod partitioner;
mod prf;
mod rate;
mod reducer;
mod shuffles;
