//! Writes a pipeline as SystemVerilog. A signal is named after the job's variable where there is
//! one, and after its stage: `price_s2`.

mod factors;
mod shared;

use std::collections::{BTreeMap, HashMap, HashSet};

use gatefold_format::SourceFile;
use gatefold_ir::{Arith, BinaryOp, Op, UnaryOp, Value};

use super::schedule::{Pipeline, kind};

/// Writes a pipeline as a module. `header` holds the lines of its opening comment.
pub(crate) fn verilog(pipeline: &Pipeline, header: &[String]) -> SourceFile {
    let (names, multipliers) = (names(pipeline), pipeline.multipliers.bindings().collect());
    let (factors, unread) = (factors::of(pipeline), BTreeMap::new());
    let mut writer = Writer { pipeline, names, multipliers, factors, unread, lines: Vec::new() };
    writer.lines.extend(header.iter().map(|line| format!("// {line}").trim_end().to_owned()));
    writer.ports();
    writer.declare_products();
    let mut by_stage = vec![Vec::new(); pipeline.latency as usize + 1];
    for value in pipeline.signals() {
        let (first, last) = pipeline.lifetimes[value.index()];
        by_stage[first as usize..=last as usize].iter_mut().for_each(|live| live.push(value));
    }
    for (stage, live) in (0..).zip(&by_stage) {
        writer.stage(stage, live);
    }
    writer.shared_multipliers();
    writer.addresses();
    writer.outputs();
    writer.unread_bits();
    writer.lines.push("endmodule\n".to_owned());
    SourceFile { name: format!("{}.sv", pipeline.module.name), text: writer.lines.join("\n") }
}

fn names(pipeline: &Pipeline) -> HashMap<Value, String> {
    let kernel = &pipeline.module.kernel;
    let mut taken = HashSet::new();
    let is_plain =
        |name: &&String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let name = |value: Value| {
        let given = kernel
            .names
            .get(&value)
            .filter(is_plain)
            .filter(|name| !name.starts_with(char::is_numeric));
        let mut name =
            given.map_or_else(|| format!("{}{}", kind(kernel.op(value)), value.0), String::clone);
        while !taken.insert(name.clone()) {
            name = format!("{name}_{}", value.0);
        }
        (value, name)
    };
    pipeline.signals().map(name).collect()
}

/// The packed range of a declaration, which is empty for a single bit.
fn range(bits: u32) -> String {
    if bits == 1 { String::new() } else { format!("[{}:0] ", bits - 1) }
}

struct Writer<'a> {
    pipeline: &'a Pipeline,
    names: HashMap<Value, String>,
    /// The shared multiplier of each product that has one.
    multipliers: HashMap<Value, usize>,
    factors: HashSet<Value>,
    /// For each port and signal, which of its bits nothing has read.
    unread: BTreeMap<String, Vec<bool>>,
    lines: Vec<String>,
}

impl Writer<'_> {
    fn ports(&mut self) {
        let module = &self.pipeline.module;
        let mut ports = vec!["input  logic clk_i".to_owned()];
        ports.extend(module.stallable.then(|| "input  logic advance_i".to_owned()));
        for control in ["clk_i"].into_iter().chain(module.stallable.then_some("advance_i")) {
            self.unread.insert(control.to_owned(), vec![true]);
        }
        let (extra_inputs, extra_outputs) = self.shared_ports();
        for port in module.inputs.iter().chain(&extra_inputs) {
            ports.push(format!("input  logic {}{}", range(port.bits), port.name));
            self.unread.insert(port.name.to_owned(), vec![true; port.bits as usize]);
        }
        ports.extend(
            module
                .outputs
                .iter()
                .chain(&extra_outputs)
                .map(|port| format!("output logic {}{}", range(port.bits), port.name)),
        );
        self.lines.push(format!("module {} (\n  {}\n);", module.name, ports.join(",\n  ")));
    }

    fn stage(&mut self, stage: u32, live: &[Value]) {
        let pipeline = self.pipeline;
        self.lines.push(match pipeline.stages.get(stage as usize) {
            Some(summary) => format!("\n  // Stage {stage}: about {:.1} ns", summary.ns),
            None => "\n  // Output registers".to_owned(),
        });
        let (carried, computed): (Vec<Value>, Vec<Value>) =
            live.iter().partition(|value| pipeline.lifetimes[value.index()].0 < stage);
        let mut loads = Vec::new();
        for value in carried {
            let earlier = self.read(value, stage - 1, pipeline.wires.width(value));
            loads.push(format!("    {} <= {earlier};", self.declare(value, stage)));
        }
        if !loads.is_empty() {
            let enable = if pipeline.module.stallable {
                format!("if ({}) ", self.slice("advance_i", 0, 1))
            } else {
                String::new()
            };
            let clock = self.slice("clk_i", 0, 1);
            self.lines.push(format!(
                "  always_ff @(posedge {clock}) {enable}begin\n{}\n  end",
                loads.join("\n")
            ));
        }
        for value in computed {
            let bits = pipeline.wires.width(value);
            let line = match pipeline.module.kernel.op(value) {
                Op::Pick(index, options) => {
                    let name = self.declare(value, stage);
                    self.case(&name, *index, options, stage, bits)
                }
                op => {
                    let (name, expression) =
                        (self.signal(value, stage), self.expression(value, op, stage, bits));
                    format!("  wire {}{name} = {expression};", range(bits))
                }
            };
            self.lines.push(line);
        }
    }

    fn name(&self, value: Value, stage: u32) -> String {
        let name = &self.names[&value];
        if self.pipeline.steady[value.index()] {
            format!("{name}_steady")
        } else {
            format!("{name}_s{stage}")
        }
    }

    /// Starts to track a value's signal in a stage, and returns its name.
    fn signal(&mut self, value: Value, stage: u32) -> String {
        let name = self.name(value, stage);
        self.unread.insert(name.clone(), vec![true; self.pipeline.wires.width(value) as usize]);
        name
    }

    fn declare(&mut self, value: Value, stage: u32) -> String {
        let name = self.signal(value, stage);
        self.lines.push(format!("  logic {}{name};", range(self.pipeline.wires.width(value))));
        name
    }

    fn case(
        &mut self,
        name: &str,
        index: Value,
        options: &[Value],
        stage: u32,
        bits: u32,
    ) -> String {
        let index_ty = self.pipeline.wires.full(index);
        let last = index_ty.mask().min(options.len() as u128 - 1) as usize;
        let mut lines =
            vec![format!("  always_comb case ({})", self.read(index, stage, index_ty.bits))];
        for (at, &option) in options[..=last].iter().enumerate() {
            let label =
                if at == last { "default".to_owned() } else { format!("{}'d{at}", index_ty.bits) };
            lines.push(format!("    {label}: {name} = {};", self.read(option, stage, bits)));
        }
        lines.join("\n") + "\n  endcase"
    }

    /// The low `bits` of an operation's result.
    fn expression(&mut self, value: Value, op: &Op, stage: u32, bits: u32) -> String {
        match *op {
            Op::Input(number) => {
                let ports = self.pipeline.module.inputs.iter();
                let mut fields =
                    ports.flat_map(|port| port.fields.iter().map(|field| (port.name, field.0)));
                let (port, offset) = fields.nth(number).expect("every input lies in a port");
                self.slice(port, offset, bits)
            }
            Op::Load(..) => self.loaded(value, bits),
            _ if self.multipliers.contains_key(&value) => self.product(value, bits),
            Op::Unary(UnaryOp::Cast, a) => self.read(a, stage, bits),
            Op::Unary(UnaryOp::Not, a) => format!("~{}", self.read(a, stage, bits)),
            Op::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr), a, by) => {
                self.shift(op == BinaryOp::Shl, a, by, stage, bits)
            }
            Op::Binary(BinaryOp::Eq, a, b) => self.compare("==", a, b, stage),
            Op::Binary(BinaryOp::Lt, a, b) => self.compare("<", a, b, stage),
            Op::Binary(BinaryOp::Wrapping(op) | BinaryOp::Exact(op), a, b)
                if op != Arith::Mul && self.factors.contains(&value) =>
            {
                factors::sum(op, [a, b].map(|term| self.read(term, stage, bits)), bits)
            }
            Op::Binary(op, a, b) => self.binary(op, a, b, stage, bits),
            Op::Select(test, a, b) => {
                format!(
                    "{} ? {} : {}",
                    self.read(test, stage, 1),
                    self.read(a, stage, bits),
                    self.read(b, stage, bits)
                )
            }
            _ => unreachable!("unrolling and expansion leave no {op:?}"),
        }
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value, stage: u32, bits: u32) -> String {
        let (x, y) = (self.read(a, stage, bits), self.read(b, stage, bits));
        match op {
            BinaryOp::Wrapping(op) | BinaryOp::Exact(op) => match op {
                Arith::Add => format!("{x} + {y}"),
                Arith::Sub => format!("{x} - {y}"),
                // Marked as signed, the copies of a sign bit need no multiplier of their own.
                Arith::Mul if self.pipeline.wires.common(a, b).signed => {
                    format!("$signed({x}) * $signed({y})")
                }
                Arith::Mul => format!("{x} * {y}"),
            },
            BinaryOp::And => format!("{x} & {y}"),
            BinaryOp::Or => format!("{x} | {y}"),
            BinaryOp::Xor => format!("{x} ^ {y}"),
            BinaryOp::Min => format!("{} ? {x} : {y}", self.compare("<", a, b, stage)),
            BinaryOp::Max => format!("{} ? {y} : {x}", self.compare("<", a, b, stage)),
            BinaryOp::AbsDiff => {
                format!("{} ? {y} - {x} : {x} - {y}", self.compare("<", a, b, stage))
            }
            _ => unreachable!("expansion leaves no {op:?}"),
        }
    }

    fn compare(&mut self, operator: &str, a: Value, b: Value, stage: u32) -> String {
        let ty = self.pipeline.wires.common(a, b);
        let (x, y) = (self.read(a, stage, ty.bits), self.read(b, stage, ty.bits));
        if ty.signed {
            format!("$signed({x}) {operator} $signed({y})")
        } else {
            format!("{x} {operator} {y}")
        }
    }

    fn shift(&mut self, left: bool, a: Value, by: Value, stage: u32, bits: u32) -> String {
        let wires = &self.pipeline.wires;
        match wires.fixed_amount(by) {
            Some(by) if !left => self.read_from(a, stage, by, bits),
            Some(by) if by >= bits => format!("{bits}'h0"),
            Some(by) => format!("{{{}, {by}'h0}}", self.read(a, stage, bits - by)),
            None => {
                let (whole, amount) = (wires.full(a), self.read(by, stage, wires.width(by)));
                match (left, whole.signed) {
                    (true, _) => format!("{} << {amount}", self.read(a, stage, bits)),
                    (_, true) => format!(
                        "{bits}'($signed({}) >>> {amount})",
                        self.read(a, stage, whole.bits)
                    ),
                    (_, false) => {
                        format!("{bits}'({} >> {amount})", self.read(a, stage, whole.bits))
                    }
                }
            }
        }
    }

    fn read(&mut self, value: Value, stage: u32, bits: u32) -> String {
        self.read_from(value, stage, 0, bits)
    }

    /// An expression for `bits` bits of a value from `offset` up, extended with its sign or zeros.
    fn read_from(&mut self, value: Value, stage: u32, offset: u32, bits: u32) -> String {
        let wires = &self.pipeline.wires;
        if let Some(number) = wires.constant(value) {
            return format!(
                "{bits}'h{:x}",
                gatefold_ir::Type::unsigned(bits).pattern(number >> offset)
            );
        }
        let (name, width) = (self.name(value, stage), wires.width(value));
        let present = width.saturating_sub(offset).min(bits);
        let mut parts = Vec::new();
        match bits - present {
            0 => {}
            more if wires.full(value).signed => {
                parts.push(format!("{{{more}{{{}}}}}", self.slice(&name, width - 1, 1)))
            }
            more => parts.push(format!("{more}'h0")),
        }
        parts.extend((present > 0).then(|| self.slice(&name, offset, present)));
        if parts.len() == 1 { parts.remove(0) } else { format!("{{{}}}", parts.join(", ")) }
    }

    fn slice(&mut self, name: &str, offset: u32, bits: u32) -> String {
        let unread = self.unread.get_mut(name).expect("signals are declared before they are read");
        unread[offset as usize..][..bits as usize].fill(false);
        match bits {
            _ if bits as usize == unread.len() => name.to_owned(),
            1 => format!("{name}[{offset}]"),
            _ => format!("{name}[{}:{offset}]", offset + bits - 1),
        }
    }

    fn outputs(&mut self) {
        let Pipeline { module, latency, .. } = self.pipeline;
        let mut values = module.kernel.outputs.iter();
        self.lines.push(String::new());
        for port in &module.outputs {
            let fields = port.fields.iter().zip(&mut values);
            let mut parts: Vec<String> =
                fields.map(|(&(_, bits), &value)| self.read(value, *latency, bits)).collect();
            parts.reverse();
            let whole = match &parts[..] {
                [] => "1'b0".to_owned(),
                [one] => one.clone(),
                _ => format!("{{\n    {}\n  }}", parts.join(",\n    ")),
            };
            self.lines.push(format!("  assign {} = {whole};", port.name));
        }
    }

    /// Feeds the bits that the job never reads into `unused`, so that lint still reports any
    /// others.
    fn unread_bits(&mut self) {
        let mut slices = Vec::new();
        for (name, bits) in self.unread.clone() {
            let mut offset = 0;
            for run in bits.chunk_by(|a, b| a == b) {
                slices.extend(run[0].then(|| self.slice(&name, offset, run.len() as u32)));
                offset += run.len() as u32;
            }
        }
        if !slices.is_empty() {
            self.lines.push(format!(
                "\n  logic unused;\n  assign unused = ^{{\n    {}\n  }};",
                slices.join(",\n    ")
            ));
        }
    }
}
