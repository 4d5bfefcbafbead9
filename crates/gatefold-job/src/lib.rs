//! The prelude of Gatefold jobs.
//!
//! A job is one Rust file with a `map` and a `reduce`. Gatefold compiles the file itself; this
//! crate gives the same file its meaning under rustc, so that editors and `#[test]` work on it.
//!
//! ```
//! use gatefold_job::*;
//!
//! pub fn map(word: Word, out: &mut Emit<usize, u64>) {
//!     out.emit(word.len(), 1);
//! }
//!
//! pub fn reduce(a: u64, b: u64) -> u64 {
//!     a + b
//! }
//!
//! let mut out = Emit::new();
//! for text in ["to", "be", "free"] {
//!     map(Word::new(text), &mut out);
//! }
//! assert_eq!(out.reduced(reduce), [(2, 2), (4, 1)]);
//! ```
#![no_std]

extern crate alloc;

mod emit;
mod kmer;
mod records;
mod table;
mod text;
mod word;

pub use emit::Emit;
pub use kmer::Kmer;
pub use records::{Origin, Pixel, Window};
pub use table::{Map, Table};
pub use text::Text;
pub use word::Word;
