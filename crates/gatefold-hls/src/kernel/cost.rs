//! Estimates a scheduled pipeline's area, by building each of its operations in a `netlist`.

use std::collections::BTreeSet;

use gatefold_ir::{Arith, BinaryOp, Op, UnaryOp, Value};

use super::module::Module;
use super::netlist::{Bit, MASK, Netlist};
use super::schedule::Pipeline;
use crate::costs::Bill;
use crate::{Area, Error};

/// A kernel with more signal bits than this fits no chip, so it gets a rough estimate and no
/// netlist.
const MAX_NETLIST_BITS: u64 = 1 << 21;
/// How many pipeline registers a DSP can absorb before its multiplier, and how many after it.
const DSP_REGISTERS: u32 = 2;
const DSP_SUM_BITS: u32 = 48;
const ZERO: Bit = Bit::Constant(false);
const ONE: Bit = Bit::Constant(true);

impl Pipeline {
    /// Schedules a module, and estimates its area.
    pub(crate) fn new(
        module: Module,
        clock_mhz: f64,
        initiation_interval: u32,
    ) -> Result<Pipeline, Error> {
        let pipeline = Pipeline::scheduled(module, clock_mhz, initiation_interval)?;
        let bill = bill(&pipeline);
        let area = Area { dsp: pipeline.multipliers.count as u64, ..bill.area() };
        Ok(Pipeline { bill, area, ..pipeline })
    }
}

fn bill(pipeline: &Pipeline) -> Bill {
    let (kernel, wires) = (&pipeline.module.kernel, &pipeline.wires);
    let bits = |value| u64::from(wires.width(value));
    if pipeline.signals().map(bits).sum::<u64>() > MAX_NETLIST_BITS {
        let timed = pipeline.signals().filter(|&v| pipeline.delays[v.index()].ns > 0.0);
        return Bill::default().lut("add", timed.map(bits).sum::<u64>() as f64);
    }
    let mut readers = vec![Vec::new(); kernel.nodes.len()];
    for value in pipeline.signals() {
        kernel.op(value).operands().iter().for_each(|operand| readers[operand.index()].push(value));
    }
    kernel.outputs.iter().for_each(|&output| readers[output.index()].push(output));
    let bits = vec![Vec::new(); kernel.nodes.len()];
    let mut builder = Builder { pipeline, netlist: Netlist::default(), readers, bits };
    builder.share_multipliers();
    for value in pipeline.signals() {
        builder.bits[value.index()] = builder.build(value);
    }
    for &output in &kernel.outputs {
        builder.netlist.sink(&builder.bits[output.index()], pipeline.latency);
    }
    builder.netlist.bill()
}

struct Builder<'a> {
    pipeline: &'a Pipeline,
    netlist: Netlist,
    readers: Vec<Vec<Value>>,
    /// The bits of each value so far, the lowest first.
    bits: Vec<Vec<Bit>>,
}

impl Builder<'_> {
    fn stage(&self, value: Value) -> u32 {
        self.pipeline.lifetimes[value.index()].0
    }

    fn op(&self, value: Value) -> &Op {
        self.pipeline.module.kernel.op(value)
    }

    /// A value's bits from `first` up, extended past its top.
    fn read(&self, value: Value, first: u32, count: u32) -> Vec<Bit> {
        let (wires, own) = (&self.pipeline.wires, &self.bits[value.index()]);
        let beyond = own.last().filter(|_| wires.full(value).signed).unwrap_or(&ZERO);
        let bit = |at: u32| match wires.constant(value) {
            Some(number) => Bit::Constant((number >> at.min(255)).as_u8() & 1 == 1),
            None => *own.get(at as usize).unwrap_or(beyond),
        };
        (first..first + count).map(bit).collect()
    }

    fn pairs(&self, a: Value, b: Value, bits: u32) -> Vec<[Bit; 2]> {
        self.read(a, 0, bits).into_iter().zip(self.read(b, 0, bits)).map(Into::into).collect()
    }

    fn operand_bits(&self, value: Value) -> Vec<Bit> {
        self.op(value)
            .operands()
            .iter()
            .flat_map(|operand| self.bits[operand.index()].clone())
            .collect()
    }

    /// Gives all the products of a shared multiplier the same nets, which each reads in its own
    /// stage.
    fn share_multipliers(&mut self) {
        for unit in &self.pipeline.multipliers.units {
            let width = |&product: &Value| self.pipeline.wires.width(product);
            let nets =
                self.netlist.source(0, unit.iter().flatten().map(width).max().unwrap_or(0), 1);
            for product in unit.iter().flatten() {
                let in_stage = |bit: &Bit| bit.moved_to(self.stage(*product));
                self.bits[product.index()] =
                    nets[..width(product) as usize].iter().map(in_stage).collect();
            }
        }
    }

    fn build(&mut self, value: Value) -> Vec<Bit> {
        let pipeline = self.pipeline;
        let (wires, stage) = (&pipeline.wires, self.stage(value));
        let bits = wires.width(value);
        match *pipeline.module.kernel.op(value) {
            Op::Input(_) if pipeline.steady[value.index()] => {
                self.netlist.source(u32::MAX, bits, 0)
            }
            Op::Unary(UnaryOp::Not, a) => {
                let flip =
                    |bit| if let Bit::Constant(set) = bit { Bit::Constant(!set) } else { bit };
                self.read(a, 0, bits).into_iter().map(flip).collect()
            }
            Op::Unary(_, a) => self.read(a, 0, bits),
            Op::Binary(op, a, b) => self.binary(value, op, a, b),
            Op::Select(test, a, b) => self.select(self.read(test, 0, 1)[0], a, b, value),
            Op::Pick(_, ref options) => {
                let constant = options.iter().all(|&option| wires.is_constant(option));
                let (unit, per_lut) = if constant { ("index_constants", 64) } else { ("index", 4) };
                self.block(value, unit, bits * (options.len() as u32).div_ceil(per_lut))
            }
            _ => {
                // A RAM takes its address a stage before it gives its data.
                self.netlist.sink(&self.operand_bits(value), stage.saturating_sub(1));
                self.netlist.source(stage, bits, 0)
            }
        }
    }

    fn block(&mut self, value: Value, unit: &'static str, count: u32) -> Vec<Bit> {
        let (inputs, bits) = (self.operand_bits(value), self.pipeline.wires.width(value));
        self.netlist.block(unit, count, &inputs, self.stage(value), bits)
    }

    fn select(&mut self, test: Bit, a: Value, b: Value, value: Value) -> Vec<Bit> {
        let (pairs, stage) =
            (self.pairs(a, b, self.pipeline.wires.width(value)), self.stage(value));
        let choose = |[a, b]: [Bit; 2]| match a.is_wire() && b.is_wire() {
            _ if a == b => a,
            true => self.netlist.gate("choice", &[test, a, b], stage),
            false => self.netlist.gate(MASK, &[test, a, b], stage),
        };
        pairs.into_iter().map(choose).collect()
    }

    fn binary(&mut self, value: Value, op: BinaryOp, a: Value, b: Value) -> Vec<Bit> {
        use BinaryOp::{AbsDiff, And, Eq, Exact, Lt, Max, Min, Or, Shl, Shr, Wrapping, Xor};
        let (wires, stage) = (&self.pipeline.wires, self.stage(value));
        let (bits, compared) = (wires.width(value), wires.common(a, b).bits);
        match (op, wires.fixed_amount(b)) {
            (Wrapping(Arith::Mul) | Exact(Arith::Mul), _) => self.multiply(value),
            (Shl, Some(by)) => {
                [vec![ZERO; by.min(bits) as usize], self.read(a, 0, bits.saturating_sub(by))]
                    .concat()
            }
            (Shr, Some(by)) => self.read(a, by, bits),
            (Shl | Shr, None) => {
                self.block(value, "shift", wires.width(b) * bits.max(wires.width(a)))
            }
            (And | Or | Xor, _) => {
                let (decisive, pairs) =
                    (if op == And { ZERO } else { ONE }, self.pairs(a, b, bits));
                let join = |pair: [Bit; 2]| match pair {
                    _ if op != Xor && pair.contains(&decisive) => decisive,
                    [Bit::Constant(a), Bit::Constant(b)] if op == Xor => Bit::Constant(a != b),
                    _ => self.netlist.gate("logic", &pair, stage),
                };
                pairs.into_iter().map(join).collect()
            }
            (Eq, _) => vec![self.netlist.equal(&self.pairs(a, b, compared), stage)],
            (Lt, _) => vec![self.compare(a, b, stage)],
            (Min | Max, _) => {
                let less = self.compare(a, b, stage);
                self.select(less, a, b, value)
            }
            (AbsDiff, _) => self.block(value, "distance", compared),
            _ => self.add(value, matches!(op, Wrapping(Arith::Sub) | Exact(Arith::Sub)), a, b),
        }
    }

    fn compare(&mut self, a: Value, b: Value, stage: u32) -> Bit {
        let wires = &self.pipeline.wires;
        let pairs = self.pairs(a, b, wires.common(a, b).bits);
        if wires.constant(b).is_some_and(|number| number == 0) {
            return pairs[pairs.len() - 1][0];
        }
        let inputs = pairs.as_flattened().iter().filter(|bit| bit.is_wire()).count();
        self.netlist.chain(("compare", inputs), &pairs, stage, 1)[0]
    }

    fn multiply(&mut self, value: Value) -> Vec<Bit> {
        let (bits, stage) = (self.pipeline.wires.width(value), self.stage(value));
        let inputs = self.operand_bits(value);
        if !self.is_dsp(value) {
            return self.block(value, "small_product", bits * bits);
        }
        if self.pipeline.initiation_interval == 1 {
            self.netlist.sink(&inputs, stage.saturating_sub(DSP_REGISTERS));
            return self.netlist.source(stage, bits, DSP_REGISTERS);
        }
        // Each factor goes through a multiplexer that picks one for each phase.
        let factors = self.netlist.block(
            "shared_factor",
            BTreeSet::from_iter(&inputs).len() as u32,
            &inputs,
            stage,
            1,
        );
        self.netlist.sink(&factors, stage);
        std::mem::take(&mut self.bits[value.index()])
    }

    fn is_dsp(&self, value: Value) -> bool {
        self.pipeline.delays[value.index()].in_dsp
    }

    /// Whether the adder inside a DSP can do this sum. The operand must be that DSP's product, have
    /// no other reader, and be at most one stage old.
    fn has_spare_adder(&self, operand: Value, reader: Value, stage: u32) -> bool {
        self.readers[operand.index()] == [reader]
            && match *self.op(operand) {
                Op::Unary(UnaryOp::Cast, product) => self.has_spare_adder(product, operand, stage),
                _ => self.is_dsp(operand) && stage - self.stage(operand) <= 1,
            }
    }

    fn add(&mut self, value: Value, subtracts: bool, a: Value, b: Value) -> Vec<Bit> {
        let (bits, stage) = (self.pipeline.wires.width(value), self.stage(value));
        let alone = |operand: Value| self.readers[operand.index()] == [value];
        let in_dsp = [(a, b), (b, a)]
            .into_iter()
            .find(|&(product, _)| self.has_spare_adder(product, value, stage));
        if let Some((_, other)) = in_dsp.filter(|_| {
            !subtracts && bits <= DSP_SUM_BITS && self.pipeline.initiation_interval == 1
        }) {
            self.netlist.sink(&self.bits[other.index()], stage.saturating_sub(1));
            return self.netlist.source(stage, bits, 1);
        }
        let is_sum = |operand: Value| {
            let sum = matches!(self.op(operand), Op::Binary(BinaryOp::Wrapping(op) | BinaryOp::Exact(op), ..) if *op != Arith::Mul);
            sum && alone(operand) && self.stage(operand) == stage
        };
        let pairs = self.pairs(a, b, bits);
        // Sign extension repeats the same pair of bits, and the repeats share one LUT.
        let distinct = BTreeSet::from_iter(&pairs);
        let count = |test: fn(&[Bit; 2]) -> bool| distinct.iter().filter(|pair| test(pair)).count();
        let luts = match count(|pair| pair.iter().all(Bit::is_wire)) {
            _ if subtracts => ("subtract", count(|pair| pair.iter().any(Bit::is_wire))),
            0 => ("add", count(|pair| pair.contains(&ONE))),
            // Synthesis turns adders in a row into a tree of full adders.
            both if is_sum(a) || is_sum(b) => ("add_third", both),
            both => ("add", both),
        };
        self.netlist.chain(luts, &pairs, stage, bits)
    }
}
