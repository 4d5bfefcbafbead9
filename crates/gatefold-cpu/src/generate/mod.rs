//! Writes a job's kernels as Rust. Nothing but numbers gets from the job into the source.

mod by_column;
mod by_record;
mod decimals;
mod dots;
mod emit;
mod expression;
mod floats;
mod hoist;
mod record;
mod squares;
mod stretch;

use gatefold_ir::Job;

use crate::shape::Shape;
use expression::{load, store};

const SHARED: &str = include_str!("../shared.rs");

const PRELUDE: &str = r#"#![no_std]
#![allow(warnings, arithmetic_overflow, unconditional_panic)]

#[link(name = "c")]
extern "C" {
    fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { abort() }
}

// The compiler's routines for 128-bit division refer to this. Nothing unwinds, so nothing calls it.
#[no_mangle]
extern "C" fn rust_eh_personality() {}

#[inline(always)]
unsafe fn load<const N: usize>(from: *const u8) -> u128 {
    let mut bytes = [0; 16];
    core::ptr::copy_nonoverlapping(from, bytes.as_mut_ptr(), N);
    u128::from_le_bytes(bytes)
}

#[inline(always)]
unsafe fn store<const N: usize>(to: *mut u8, pattern: u128) {
    core::ptr::copy_nonoverlapping(pattern.to_le_bytes().as_ptr(), to, N);
}
"#;

/// The source of a library with the two functions that `native` describes.
pub(crate) fn source(job: &Job, shape: &Shape) -> String {
    let (emit, pair_bytes) = (emit::function(job, shape), shape.pair.bytes);
    let squared = squares::rewritten(&job.map);
    let by_column = by_column::map(squared.as_ref().unwrap_or(&job.map), shape);
    let map = by_column.unwrap_or_else(|| {
        by_record::map(decimals::rewritten(&job.map).as_ref().unwrap_or(&job.map), shape)
    });
    let floats = floats::prelude(job);
    let leaves = shape.accumulator_in_pair();
    let both = ["entry", "pair"].map(|item| leaves.iter().map(move |leaf| load(item, leaf)));
    let inputs: Vec<String> = both.into_iter().flatten().collect();
    let reduce = by_record::statements(&job.reduce, &inputs, shape);
    let results = store("entry", leaves, &job.reduce.outputs);
    format!(
        r#"{PRELUDE}{floats}
{SHARED}
{emit}
#[no_mangle]
pub unsafe extern "C" fn gatefold_map(
    records: *const u8, count: usize, window: u16, table: *const u8, target: *mut Target,
) -> u32 {{
let mut to = *target;
{map}
*target = to;
0
}}

#[no_mangle]
pub unsafe extern "C" fn gatefold_reduce(
    entries: *mut u8, entry_count: usize, pairs: *const u8, targets: *const u32, count: usize,
) {{
for index in 0..count {{
let target = *targets.add(index) as usize;
if target >= entry_count {{ continue; }}
let entry = entries.add(target * {pair_bytes});
let pair = pairs.add(index * {pair_bytes});
{reduce}{results}
}}
}}
"#
    )
}
