//! A block under test, with a sender and a receiver that pause at random.

use std::iter::repeat_with;

use gatefold_device::{Design, SourceFile};

pub use crate::block::{Bench, files};

pub const RTL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rtl/cipher");
const PROBES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cipher/probes");

impl Bench {
    pub fn new(top: &str, parameter: &str, value: usize) -> Bench {
        let text = include_str!("../../rtl/gf_assert.svh").to_owned();
        let macros = SourceFile { name: "gf_assert.svh".to_owned(), text };
        let sources = [files(RTL), files(PROBES), vec![macros]].concat();
        let parameters = &[(parameter, value as u32)];
        Bench::of(&Design { sources: &sources, top, parameters }, 2_000_000)
    }

    pub fn noise(&mut self, bytes: usize) -> Vec<u8> {
        repeat_with(|| self.random.u8(..)).take(bytes).collect()
    }

    pub fn wait_until_idle(&mut self) {
        self.settle();
        while !self.is("idle_o") {
            self.tick();
            self.settle();
        }
    }

    /// Whether the sender is active in this cycle. Its fast and slow periods differ in length from
    /// the receiver's, and are long enough to fill and to empty a buffer of frames.
    pub fn sends(&mut self) -> bool {
        self.is_active(1700)
    }

    /// Whether the receiver is ready in this cycle.
    pub fn receives(&mut self) -> bool {
        self.is_active(2300)
    }

    fn is_active(&mut self, period: usize) -> bool {
        !self.jitter || self.random.u8(..64) < [32, 64, 1][self.cycle as usize / period % 3]
    }

    /// Offers the first block of `rest` to `in_*` at random, and drops it from there if it is
    /// taken. Null bytes and idle cycles carry noise. The block is settled afterwards.
    pub fn offer(&mut self, rest: &mut &[u8], marks_last: bool) {
        let valid = !rest.is_empty() && self.sends();
        let length = if valid { rest.len().min(16) } else { 0 };
        let mut data = self.random.u128(..).to_le_bytes();
        data[..length].copy_from_slice(&rest[..length]);
        let last = if valid { marks_last && length == rest.len() } else { self.random.bool() };
        self.set("in_valid_i", valid);
        self.set("in_last_i", last);
        self.set_bytes("in_data_i", &data);
        let ready = self.receives();
        self.set("out_ready_i", ready);
        self.settle();
        if self.is("in_ready_o") {
            *rest = &rest[length..];
        }
    }

    /// Whether an item leaves `out_*` in this cycle.
    pub fn leaves(&self) -> bool {
        self.is("out_valid_o") && self.is("out_ready_i")
    }

    /// A probe's bit for each register and RAM: whether it holds anything but zeros.
    pub fn residue(&mut self) -> u64 {
        self.pulse("look_i");
        self.get("residue_o")
    }
}
