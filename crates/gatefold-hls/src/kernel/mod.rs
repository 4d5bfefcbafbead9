//! Turns `map` and `reduce` into pipelined SystemVerilog modules.
//!
//! The passes, in order: `expand` breaks slow operations into ones that fit a clock cycle, `module`
//! makes a pure function of each kernel, `wires` gives every value a width, `schedule` gives it a
//! stage from `delay` and `fan_out`, and `verilog` writes it out. `cost` estimates its area.

mod cost;
mod delay;
mod expand;
mod fan_out;
mod module;
mod naming;
mod netlist;
mod port;
mod record;
mod schedule;
mod sharing;
mod verilog;
mod wires;

pub(crate) use module::{MapModule, map_module, reduce_module};
pub use naming::Operation;
pub(crate) use record::has_header;
pub use schedule::{Pipeline, Stage};
pub(crate) use verilog::verilog;
