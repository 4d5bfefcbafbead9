//! The mappers and reducers of the separate scheme, clear and sealed.

mod clear;
mod designs;
mod drivers;
mod mapper;
mod partitioner;
mod prf;
mod rate;
mod reducer;
mod shuffles;
