//! Schedules each operation as soon as possible: in the earliest pipeline stage that has time left
//! for it after its operands.

use std::collections::BTreeMap;

use gatefold_ir::{Arith, BinaryOp, Op, Value};
use serde::Serialize;

use super::delay::{Delay, Delays};
use super::module::{Module, check_limit};
use super::port::Port;
use super::record::POSITION_PORT;
use super::sharing::Multipliers;
use super::wires::Wires;
use crate::costs::Bill;
use crate::{Area, Error};

/// The limit on pipeline registers, counting one for each value at each stage boundary.
const MAX_REGISTERS: u64 = 1 << 22;

/// A module whose values have each been assigned a pipeline stage.
pub struct Pipeline {
    pub(super) module: Module,
    pub(super) wires: Wires,
    pub(super) delays: Vec<Delay>,
    /// The stage that computes each value, and the last that reads it.
    pub(super) lifetimes: Vec<(u32, u32)>,
    /// Which values stay the same throughout a task, so that any stage reads them without
    /// registers.
    pub(super) steady: Vec<bool>,
    pub(super) multipliers: Multipliers,
    /// The cycles between two inputs.
    pub initiation_interval: u32,
    /// The registers between inputs and outputs.
    pub latency: u32,
    /// What happens in each cycle.
    pub stages: Vec<Stage>,
    pub(crate) bill: Bill,
    /// The estimated area of one copy.
    pub area: Area,
}

/// What happens in one clock cycle.
#[derive(Clone, Default, Serialize)]
pub struct Stage {
    /// The estimated delay, registers included.
    pub ns: f64,
    /// How many operations of each kind.
    pub operations: BTreeMap<&'static str, u32>,
    /// The bits that are registered at its end.
    pub register_bits: u32,
}

impl Pipeline {
    /// Schedules the module. Its area is estimated afterwards.
    pub(super) fn scheduled(
        mut module: Module,
        clock_mhz: f64,
        initiation_interval: u32,
    ) -> Result<Pipeline, Error> {
        let wires = Wires::new(&mut module);
        let model = Delays::of(module.family);
        let least_mhz = if module.stallable { module.family.least_map_clock_mhz() } else { 0.0 };
        let delays: Vec<Delay> =
            module.kernel.values().map(|(v, node)| model.operation(&node.op, v, &wires)).collect();
        let products = delays.iter().filter(|delay| delay.in_dsp).count();
        let multipliers = Multipliers::new(products, initiation_interval);
        let mut pipeline = Pipeline {
            module,
            wires,
            delays,
            lifetimes: Vec::new(),
            steady: Vec::new(),
            bill: Bill::default(),
            area: Area::default(),
            multipliers,
            initiation_interval,
            latency: 0,
            stages: Vec::new(),
        };
        pipeline.assign_stages(model, 1000.0 / clock_mhz.max(least_mhz));
        pipeline.find_lifetimes();
        let carried = pipeline.signals().map(|value| pipeline.lifetimes[value.index()]);
        let carried = carried.map(|(first, last)| u64::from(last - first)).sum();
        let kernel = pipeline.module.name.trim_start_matches("gatefold_");
        check_limit(kernel, carried, MAX_REGISTERS, "pipeline registers")?;
        pipeline.count_registers();
        Ok(pipeline)
    }

    /// A value's operands, or none if nothing reads the value.
    pub(super) fn operands(&self, value: Value) -> Vec<Value> {
        if self.wires.width(value) > 0 {
            self.module.kernel.op(value).operands()
        } else {
            Vec::new()
        }
    }

    /// The port of each input.
    fn input_ports(&self) -> Vec<&Port> {
        self.module.inputs.iter().flat_map(|port| vec![port; port.fields.len()]).collect()
    }

    fn assign_stages(&mut self, model: &Delays, period_ns: f64) {
        // A bank's forwarding multiplexer shares its cycle with `reduce`.
        let overhead = model.register + if self.module.stallable { 0.0 } else { model.level };
        let is_late =
            Vec::from_iter(self.input_ports().iter().map(|port| port.name == POSITION_PORT));
        let readers = self.readers();
        let mut ready: Vec<(u32, f64)> = Vec::new();
        for (value, mut delay) in (0..).map(Value).zip(self.delays.clone()) {
            let is_shared = delay.in_dsp && self.initiation_interval > 1;
            if is_shared {
                delay.ns += model.multiplexer(self.initiation_interval);
            }
            let has_own_stage =
                delay.in_dsp && self.module.stallable && self.module.family.registers_dsps();
            let operands = self.operands(value);
            let latest = |a: (u32, f64), b: (u32, f64)| if a < b { b } else { a };
            let (earliest, ns) = operands.iter().map(|v| ready[v.index()]).fold((0, 0.0), latest);
            // The time at which the last operand arrives, if the operation is put in this stage.
            let start = |stage: u32| {
                let arrival = |operand: &Value| {
                    let (made, ns) = ready[operand.index()];
                    let fan_out = if delay.ns > 0.0 { readers[operand.index()] } else { 1 };
                    model.fan_out(fan_out) + if made == stage { ns } else { 0.0 }
                };
                operands.iter().map(arrival).fold(0.0, f64::max)
            };
            let overruns =
                |more: f64| ns > 0.0 && more > 0.0 && overhead + start(earliest) + more > period_ns;
            let op = self.module.kernel.op(value);
            let (stage, ns) = match *op {
                Op::Input(number) if is_late[number] && self.wires.width(value) > 0 => {
                    (0, model.position())
                }
                // The address passes a multiplexer on its way to the RAM.
                Op::Load(..) if delay.ns > 0.0 => {
                    (earliest + 1 + u32::from(overruns(model.multiplexer(2))), 0.0)
                }
                // A shared multiplier takes its operands from registers, so that sharing cannot
                // create a combinational loop.
                _ if is_shared => {
                    let stage = self.multipliers.bind(value, earliest + u32::from(ns > 0.0));
                    (stage, start(stage))
                }
                _ if overruns(delay.ns) || (has_own_stage && ns > 0.0) => {
                    (earliest + 1, start(earliest + 1))
                }
                _ => (earliest, start(earliest)),
            };
            // Without two registers after a product, Yosys would put the next sum into its DSP.
            ready.push(if has_own_stage { (stage + 2, 0.0) } else { (stage, ns + delay.ns) });
            self.lifetimes.push((stage, stage));
            self.stages.resize(
                self.stages.len().max(stage as usize + 1),
                Stage { ns: overhead, ..Stage::default() },
            );
            let summary = &mut self.stages[stage as usize];
            summary.ns = summary.ns.max(overhead + ns + delay.ns);
            if delay.ns > 0.0 {
                *summary.operations.entry(kind(op)).or_default() += 1;
            }
        }
        self.stages.resize(self.stages.len().max(1), Stage { ns: overhead, ..Stage::default() });
        self.latency = self.stages.len() as u32 - u32::from(!self.module.stallable);
    }

    fn find_lifetimes(&mut self) {
        let kernel = &self.module.kernel;
        let steady_inputs = Vec::from_iter(self.input_ports().iter().map(|port| port.steady));
        let mut reads: Vec<(Value, u32)> =
            kernel.outputs.iter().map(|&output| (output, self.latency)).collect();
        for (value, node) in kernel.values() {
            let (operands, stage) = (self.operands(value), self.lifetimes[value.index()].0);
            let is_steady = match node.op {
                Op::Input(number) => steady_inputs[number],
                _ => {
                    self.delays[value.index()].ns == 0.0
                        && operands.iter().all(|v| self.steady[v.index()])
                }
            };
            self.steady.push(is_steady);
            // A RAM takes its address a stage before it gives its data.
            let early = u32::from(matches!(node.op, Op::Load(..)));
            reads.extend(operands.into_iter().map(|operand| (operand, stage - early)));
        }
        for (value, stage) in reads.into_iter().filter(|(value, _)| !self.steady[value.index()]) {
            self.lifetimes[value.index()].1 = self.lifetimes[value.index()].1.max(stage);
        }
    }

    /// The values that need wires: those that are read and are not constants.
    pub(super) fn signals(&self) -> impl Iterator<Item = Value> {
        let values = self.module.kernel.values().map(|(value, _)| value);
        values.filter(|&value| self.wires.width(value) > 0 && !self.wires.is_constant(value))
    }

    /// Each read of a RAM, in the order of the ports, with its memory.
    pub(crate) fn loads(&self) -> impl Iterator<Item = (Value, usize)> {
        self.signals().filter_map(|value| match *self.module.kernel.op(value) {
            Op::Load(memory, _) => Some((value, memory)),
            _ => None,
        })
    }

    /// How many bits of an input port it reads.
    pub(crate) fn bits_read(&self, port: &str) -> u32 {
        let ports = self.input_ports();
        let read = |value: Value| match *self.module.kernel.op(value) {
            Op::Input(number) if ports[number].name == port => self.wires.width(value),
            _ => 0,
        };
        self.signals().map(read).sum()
    }

    /// How many of `map`'s calls of `emit` every record reaches.
    pub(crate) fn unconditional_emits(&self) -> u32 {
        // The conditions of the emits are the outputs after the fault code.
        let emits = &self.module.kernel.outputs[1..][..self.module.outputs[1].fields.len()];
        emits.iter().filter(|&&when| self.wires.constant(when).is_some_and(|n| n != 0)).count()
            as u32
    }

    fn count_registers(&mut self) {
        for value in self.signals().collect::<Vec<_>>() {
            let ((first, last), bits) = (self.lifetimes[value.index()], self.wires.width(value));
            self.stages[first as usize..last as usize]
                .iter_mut()
                .for_each(|stage| stage.register_bits += bits);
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
        Op::Load(..) => "load",
        Op::Input(_) => "field",
        _ => "bits",
    }
}
