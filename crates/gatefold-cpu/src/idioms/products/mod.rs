//! Maps the jobs whose pairs are sums of products, as exact matrix products.
//!
//! ```text
//! emit(key, row[i] * row[j])                  =>   gram:   one pair for each key, from many records
//! emit(key, sum of row[at] * table[...])      =>   linear: the records times a matrix of weights
//! ```
//!
//! Both lay their numbers out as [`limbs`], which [`tile`] multiplies. On some processors, a Gram
//! matrix can leave its numbers [`uncut`].

mod gram;
mod limbs;
mod linear;
mod tile;
mod uncut;

pub(super) use self::gram::Gram;
pub(super) use self::limbs::NUMBER;
pub(super) use self::linear::Linear;
