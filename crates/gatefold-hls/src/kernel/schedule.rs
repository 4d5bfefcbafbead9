//! Puts each operation in the earliest pipeline stage where its operands leave it time.

use std::collections::BTreeMap;

use gatefold_ir::{Arith, BinaryOp, Op, Value};
use serde::Serialize;

use super::cost::{Cost, LEVEL_NS, REGISTER_NS};
use super::ports::Module;
use super::wires::Wires;
use crate::Area;

/// A module with a stage for every value.
pub(crate) struct Pipeline {
    pub(super) module: Module,
    pub(super) wires: Wires,
    /// The stage that computes each value, and the last that reads it.
    pub(super) lifetimes: Vec<(u32, u32)>,
    /// The registers between inputs and outputs.
    pub latency: u32,
    pub stages: Vec<Stage>,
    pub area: Area,
}

/// What happens in one clock cycle.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Stage {
    /// The estimated delay, registers included.
    pub ns: f64,
    /// How many operations of each kind.
    pub operations: BTreeMap<&'static str, u32>,
    /// The bits that are registered at its end.
    pub register_bits: u32,
}

impl Pipeline {
    pub fn new(mut module: Module, clock_mhz: f64) -> Pipeline {
        let wires = Wires::new(&mut module);
        let kernel = &module.kernel;
        // A bank's forwarding multiplexer shares its cycle with `reduce`.
        let overhead = REGISTER_NS + if module.stallable { 0.0 } else { LEVEL_NS };
        let budget = 1000.0 / clock_mhz - overhead;
        let mut stages = vec![Stage { ns: overhead, ..Stage::default() }];
        let mut area = Area::default();
        let mut ready: Vec<(u32, f64)> = Vec::new();
        let mut lifetimes: Vec<(u32, u32)> = Vec::new();
        for (value, node) in kernel.values() {
            let cost = Cost::of(&node.op, value, &wires);
            let operands = if wires.width(value) > 0 { node.op.operands() } else { Vec::new() };
            let latest = |a: (u32, f64), b: (u32, f64)| if a < b { b } else { a };
            let (mut stage, mut ns) =
                operands.iter().map(|v| ready[v.index()]).fold((0, 0.0), latest);
            if ns > 0.0 && cost.ns > 0.0 && ns + cost.ns > budget {
                (stage, ns) = (stage + 1, 0.0);
            }
            ready.push((stage, ns + cost.ns));
            lifetimes.push((stage, stage));
            for operand in operands {
                lifetimes[operand.index()].1 = lifetimes[operand.index()].1.max(stage);
            }
            stages.resize(stages.len().max(stage as usize + 1), Stage::default());
            let summary = &mut stages[stage as usize];
            summary.ns = summary.ns.max(overhead + ns + cost.ns);
            if cost.ns > 0.0 {
                *summary.operations.entry(kind(&node.op)).or_default() += 1;
            }
            area = area + Area { lut: cost.luts.into(), dsp: cost.dsps.into(), ..Area::default() };
        }
        let latency = stages.len() as u32 - u32::from(!module.stallable);
        kernel.outputs.iter().for_each(|output| lifetimes[output.index()].1 = latency);
        let mut pipeline = Pipeline { module, wires, lifetimes, latency, stages, area };
        pipeline.count_registers();
        pipeline
    }

    /// The values that need wires: those that are read, but for constants.
    pub(super) fn signals(&self) -> impl Iterator<Item = Value> {
        let values = self.module.kernel.values().map(|(value, _)| value);
        values.filter(|&value| self.wires.width(value) > 0 && !self.wires.is_constant(value))
    }

    fn count_registers(&mut self) {
        for value in self.signals().collect::<Vec<_>>() {
            let ((first, last), bits) = (self.lifetimes[value.index()], self.wires.width(value));
            self.stages[first as usize..last as usize]
                .iter_mut()
                .for_each(|stage| stage.register_bits += bits);
            // Synthesis turns a longer chain of registers into shift registers, made of LUTs.
            match last - first {
                length @ 0..3 => self.area.ff += u64::from(length * bits),
                length => self.area.lut += u64::from(length.div_ceil(32) * bits),
            }
        }
    }
}

/// A word for an operation, in reports and in the names of signals.
pub(super) fn kind(op: &Op) -> &'static str {
    match op {
        Op::Binary(BinaryOp::Wrapping(op) | BinaryOp::Exact(op), ..) => match op {
            Arith::Add => "add",
            Arith::Sub => "subtract",
            Arith::Mul => "multiply",
        },
        Op::Binary(BinaryOp::AbsDiff, ..) => "distance",
        Op::Binary(BinaryOp::Eq | BinaryOp::Lt, ..) => "compare",
        Op::Binary(BinaryOp::Min, ..) => "min",
        Op::Binary(BinaryOp::Max, ..) => "max",
        Op::Binary(BinaryOp::Shl | BinaryOp::Shr, ..) => "shift",
        Op::Binary(..) => "logic",
        Op::Select(..) => "select",
        Op::Pick(..) => "index",
        Op::Input(_) => "field",
        _ => "bits",
    }
}
