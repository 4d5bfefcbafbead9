//! Gatefold's kernel IR. This crate is internal: its interface may change in any release.
//!
//! A [`Kernel`] is a list of nodes over integers of 1 to 128 bits. It has no branches: `if` has
//! become [`Op::Select`], and the two effects, [`Op::Check`] and [`Op::Emit`], carry their own
//! conditions. Loops of a fixed length remain. Structs, arrays and text are flattened into
//! integers, which are called *leaves*. A [float] is the leaf of its bit pattern.
//!
//! Kernels are made by a [`Builder`], which tracks each value's [`Range`] and simplifies as it
//! goes, so a pass is mostly a copy into a new builder. The [`Interpreter`] defines what a kernel
//! means. A [`Job`] is three kernels and a splitter; a [`Schema`] gives its leaves their names.
//!
//! Users' bundles and key files hold jobs in the types of `gatefold-format`, and `stored` converts them.

mod accumulate;
mod builder;
mod column_batch;
mod copy;
mod effects;
mod entries;
mod enum_type;
pub mod eval;
pub mod float;
mod interpret;
mod job;
mod kernel;
mod layout;
mod leafwise;
pub mod limits;
mod monitor;
mod patterns;
mod prune;
mod range;
mod records;
mod rows;
mod schema;
mod separate;
pub mod setup;
mod stored;
mod sums;
mod table;
pub mod text;
mod ty;
mod validate;
pub mod word;

pub use accumulate::{MAX_PAIRS, Model, assemble};
pub use builder::Builder;
pub use column_batch::{Arrangement, ColumnBatch, LeafColumn, MapInput};
pub use copy::{Unroll, optimise};
pub use effects::{always_takes_effect, may_take_effect};
pub use entries::Entries;
pub use enum_type::{EnumType, Variant};
pub use ethnum::I256;
pub use interpret::Interpreter;
pub use job::{Job, Splitter};
pub use kernel::{Arith, BinaryOp, Kernel, Node, Op, Site, UnaryOp, Value};
pub use layout::{Field, Layout};
pub use leafwise::LeafRule;
pub use patterns::{Pattern, PatternList, PatternShape};
pub use range::{Range, ranges};
pub use records::{Origin, Records};
pub use schema::{Column, ColumnKind, Input, MICROS_PER_SECOND, Schema, text_leaves};
pub use table::{Contents, FillError, Memory, TableShape, TableTooLarge, memories};
pub use ty::Type;
pub use validate::Invalid;
pub use word::WordRule;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/extending.md")]
struct ThePassInTheManual;
