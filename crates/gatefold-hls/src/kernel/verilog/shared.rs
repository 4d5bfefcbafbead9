//! The parts of a module that several stages share: the ports to the table's RAMs, which are
//! outside it, and the multipliers that stages share.

use gatefold_ir::{Memory, Op, Type, Value};

use super::{Writer, range};
use crate::kernel::port::Port;
use crate::table::address_bits;

impl Writer<'_> {
    fn rams(&self) -> impl Iterator<Item = (Value, Memory)> {
        self.pipeline.loads().map(|(load, memory)| (load, self.pipeline.module.memories[memory]))
    }

    /// The ports for the RAMs and for the phase, which are not among the kernel's inputs and
    /// outputs.
    pub(super) fn shared_ports(&self) -> (Vec<Port>, Vec<Port>) {
        let port = |name, bits: u32| (bits > 0).then(|| Port::of(name, &[Type::unsigned(bits)]));
        let loaded = port("loaded_i", self.rams().map(|(_, ram)| ram.ty.bits).sum());
        let addresses =
            port("addresses_o", self.rams().map(|(_, ram)| address_bits(ram.entries)).sum());
        (
            port("phase_i", self.phase_bits()).into_iter().chain(loaded).collect(),
            Vec::from_iter(addresses),
        )
    }

    pub(super) fn loaded(&mut self, load: Value, bits: u32) -> String {
        let offset =
            self.rams().take_while(|&(other, _)| other != load).map(|(_, ram)| ram.ty.bits).sum();
        self.slice("loaded_i", offset, bits)
    }

    pub(super) fn addresses(&mut self) {
        let mut offset = 0;
        for (load, ram) in self.rams().collect::<Vec<_>>() {
            let (index, bits) =
                (self.pipeline.module.kernel.op(load).operands()[0], address_bits(ram.entries));
            let address = self.read(index, self.pipeline.lifetimes[load.index()].0 - 1, bits);
            let part =
                if self.rams().count() > 1 { format!("[{offset}+:{bits}]") } else { String::new() };
            self.lines.push(format!("  assign addresses_o{part} = {address};"));
            offset += bits;
        }
    }

    fn phase_bits(&self) -> u32 {
        self.pipeline.initiation_interval.next_power_of_two().ilog2()
    }

    /// A product's operands, the wider first, each with its width as a signed number.
    fn factors(&self, product: Value) -> [(Value, u32); 2] {
        let Op::Binary(_, a, b) = *self.pipeline.module.kernel.op(product) else {
            unreachable!("only products are given multipliers")
        };
        let width = |value| {
            self.pipeline.wires.full(value).bits
                + u32::from(!self.pipeline.wires.full(value).signed)
        };
        let mut factors = [a, b].map(|value| (value, width(value)));
        factors.sort_by_key(|&(_, bits)| std::cmp::Reverse(bits));
        factors
    }

    /// The widths of a multiplier's two sides.
    fn sides(&self, products: &[Option<Value>]) -> [u32; 2] {
        [0, 1].map(|side| {
            products.iter().flatten().map(|&p| self.factors(p)[side].1).max().unwrap_or(1)
        })
    }

    pub(super) fn declare_products(&mut self) {
        for (unit, products) in self.pipeline.multipliers.units.iter().enumerate() {
            let bits = self.sides(products).iter().sum();
            self.lines.push(format!("  logic signed {}multiplier{unit};", range(bits)));
            self.unread.insert(format!("multiplier{unit}"), vec![true; bits as usize]);
        }
    }

    pub(super) fn product(&mut self, product: Value, bits: u32) -> String {
        self.slice(&format!("multiplier{}", self.multipliers[&product]), 0, bits)
    }

    pub(super) fn shared_multipliers(&mut self) {
        let (pipeline, phase_bits) = (self.pipeline, self.phase_bits());
        for (unit, products) in pipeline.multipliers.units.iter().enumerate() {
            self.lines.push(String::new());
            // In a phase without a product, a multiplier repeats its earliest one. Otherwise an old
            // value could circle back to an earlier stage and outlast a wipe.
            let mut bound: Vec<(usize, Value)> =
                products.iter().enumerate().filter_map(|(at, p)| Some((at, (*p)?))).collect();
            bound.sort_by_key(|&(_, product)| pipeline.lifetimes[product.index()].0);
            for (side, bits) in self.sides(products).into_iter().enumerate() {
                let mut choice = String::new();
                for &(phase, product) in &bound {
                    let factor = self.read(
                        self.factors(product)[side].0,
                        pipeline.lifetimes[product.index()].0,
                        bits,
                    );
                    choice = if choice.is_empty() {
                        factor
                    } else {
                        format!(
                            "{} == {phase_bits}'d{phase} ? {factor} : {choice}",
                            self.slice("phase_i", 0, phase_bits)
                        )
                    };
                }
                self.lines.push(format!(
                    "  wire signed {}multiplier{unit}_{side} = {choice};",
                    range(bits)
                ));
            }
            self.lines.push(format!(
                "  assign multiplier{unit} = multiplier{unit}_0 * multiplier{unit}_1;"
            ));
        }
    }
}
