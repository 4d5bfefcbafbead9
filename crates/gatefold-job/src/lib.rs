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
//!
//! A job on a table takes a struct whose fields name the columns: integers, `bool`, [`Text`], [`Str`],
//! [`Decimal`], [`Timestamp`], [`TimestampMicros`], [`Kmer`], an enum, or an `Option` of one where
//! cells may be empty. An optional `finish` turns each key's total into what is printed. A job that only filters or transforms its
//! records has no `reduce`, and emits [`Rows`].
//!
//! ```
//! use gatefold_job::*;
//!
//! pub struct Sale {
//!     pub date: Timestamp,
//!     pub price: Option<Decimal<2>>,
//! }
//!
//! pub fn map(sale: Sale, out: &mut Emit<u16, (Decimal<2>, u64)>) {
//!     if let Some(price) = sale.price {
//!         out.emit(sale.date.year(), (price, 1));
//!     }
//! }
//!
//! pub fn reduce(a: (Decimal<2>, u64), b: (Decimal<2>, u64)) -> (Decimal<2>, u64) {
//!     (a.0 + b.0, a.1 + b.1)
//! }
//!
//! pub fn finish(_year: u16, (total, count): (Decimal<2>, u64)) -> Decimal<2> {
//!     total / count
//! }
//!
//! let mut out = Emit::new();
//! for price in [Some("1.00"), None, Some("2.25")] {
//!     map(Sale { date: Timestamp::new("2024-05-01"), price: price.map(Decimal::new) }, &mut out);
//! }
//! let [(year, totals)] = out.reduced(reduce)[..] else { panic!("one year") };
//! assert_eq!((year, finish(year, totals)), (2024, Decimal::new("1.63")));
//! ```
#![no_std]

extern crate alloc;

mod decimal;
mod emit;
mod kmer;
mod long_text;
mod matches;
mod number;
mod read;
mod records;
mod rows;
mod table;
mod text;
mod timestamp;
mod timestamp_micros;
mod word;

pub use decimal::{Decimal, Times};
pub use emit::Emit;
pub use kmer::Kmer;
pub use long_text::{Line, Str};
pub use matches::Match;
pub use number::Number;
pub use read::Read;
pub use records::{Origin, Pixel, Window};
pub use rows::Rows;
pub use table::{Map, Table};
pub use text::Text;
pub use timestamp::Timestamp;
pub use timestamp_micros::TimestampMicros;
pub use word::Word;
