//! A bit-level model of a pipeline, which counts LUTs and registers as synthesis will.
//!
//! Bits that nothing reads vanish, copies of a bit share their registers, and a gate with one
//! reader joins that reader's LUT.
//!
//! ```text
//! (a & b ^ c) << 8, carried four stages   =>   a LUT and a shift register for each bit of a
//! ```

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::costs::Bill;

/// The unit of a gate that chooses between a wire and a constant.
pub(super) const MASK: &str = "mask";
/// The cost unit of an equality test that shares pairs of bits with an earlier one.
const SHARED_EQUAL: &str = "shared_equal";
const LUT_INPUTS: u32 = 6;
/// A run of at least this many registers that is read only at its end becomes a shift register,
/// which takes one LUT for every 32 stages.
const SHIFT_REGISTER: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Bit {
    Constant(bool),
    /// A net's number, and the stage in which it is available without a register.
    Wire(u32, u32),
}

impl Bit {
    pub fn is_wire(&self) -> bool {
        matches!(self, Bit::Wire(..))
    }

    /// The same net, made available without a register in another stage.
    pub fn moved_to(self, stage: u32) -> Bit {
        if let Bit::Wire(net, _) = self { Bit::Wire(net, stage) } else { self }
    }

    /// What a stage sees of this bit: its net, delayed by some number of registers.
    fn tap(self, stage: u32) -> Tap {
        match self {
            Bit::Wire(net, since) => Ok((net, stage.saturating_sub(since))),
            Bit::Constant(set) => Err(set),
        }
    }
}

/// A net and the number of registers that delay it, or in `Err` a constant.
type Tap = Result<(u32, u32), bool>;

/// A piece of logic that drives some nets.
struct Cell {
    /// Its cost unit, and how many of them it takes. A gate has no count yet, as it may merge into
    /// its reader's LUT.
    unit: &'static str,
    count: Option<f64>,
    /// Each net that it reads, and through how many registers.
    inputs: Vec<(u32, u32)>,
    outputs: std::ops::Range<u32>,
    /// How many of the registers after its outputs it can absorb, as a DSP can.
    inner_registers: u32,
}

#[derive(Default)]
pub(super) struct Netlist {
    cells: Vec<Cell>,
    nets: u32,
    /// The nets that ports, RAMs and DSPs read, each with its delay in registers.
    sinks: Vec<(u32, u32)>,
    chains: HashMap<(&'static str, Vec<[Tap; 2]>), Vec<Bit>>,
    /// The pairs of bits that some test of equality has compared.
    compared: HashSet<[Tap; 2]>,
}

fn reads(bits: &[Bit], stage: u32) -> Vec<(u32, u32)> {
    let mut reads: Vec<_> = bits.iter().filter_map(|bit| bit.tap(stage).ok()).collect();
    reads.sort_unstable();
    reads.dedup();
    reads
}

/// A pair's taps, sorted so that swapping the operands gives the same result.
fn taps(pair: &[Bit; 2], stage: u32) -> [Tap; 2] {
    let [a, b] = pair.map(|bit| bit.tap(stage));
    [a.min(b), a.max(b)]
}

impl Netlist {
    fn add(
        &mut self,
        (unit, count): (&'static str, Option<f64>),
        inputs: &[Bit],
        stage: u32,
        bits: u32,
    ) -> Vec<Bit> {
        let outputs = self.nets..self.nets + bits;
        self.nets = outputs.end;
        let inputs = reads(inputs, stage);
        self.cells.push(Cell { unit, count, inputs, outputs: outputs.clone(), inner_registers: 0 });
        outputs.map(|net| Bit::Wire(net, stage)).collect()
    }

    /// Logic of a known size that gives this many bits.
    pub fn block(
        &mut self,
        unit: &'static str,
        count: u32,
        inputs: &[Bit],
        stage: u32,
        bits: u32,
    ) -> Vec<Bit> {
        self.add((unit, Some(count.into())), inputs, stage, bits)
    }

    /// Adds a carry chain along pairs of bits. Operations on the same wires share one chain, as do
    /// `a < b` and `a.min(b)`, or the sums that follow a shared multiplier.
    pub fn chain(
        &mut self,
        (unit, count): (&'static str, usize),
        pairs: &[[Bit; 2]],
        stage: u32,
        bits: u32,
    ) -> Vec<Bit> {
        let key = (unit, pairs.iter().map(|pair| taps(pair, stage)).collect());
        if let Some(known) = self.chains.get(&key) {
            return known.iter().map(|bit| bit.moved_to(stage)).collect();
        }
        let result = self.block(unit, count as u32, pairs.as_flattened(), stage, bits);
        self.chains.insert(key, result.clone());
        result
    }

    /// Adds a test that the bits of each pair are equal. One LUT compares three pairs, and tests
    /// that have pairs in common share it. Comparisons with constants share LUTs only up to 8 bits.
    pub fn equal(&mut self, pairs: &[[Bit; 2]], stage: u32) -> Bit {
        let is_new = |pair: &[Bit; 2]| match pair.map(|bit| bit.is_wire()) {
            [true, true] => self.compared.insert(taps(pair, stage)),
            [true, false] if pairs.len() <= 8 => self.compared.insert(taps(&[pair[0]; 2], stage)),
            _ => true,
        };
        let (mut new, known): (Vec<_>, Vec<_>) = pairs.iter().copied().partition(is_new);
        new.extend(known.chunks(3).map(|three| [three[0][0]; 2]));
        self.gate(if known.is_empty() { "equal" } else { SHARED_EQUAL }, new.as_flattened(), stage)
    }

    /// Adds bits that come from a port, a RAM, or a DSP that can absorb `inner_registers` after it.
    pub fn source(&mut self, stage: u32, bits: u32, inner_registers: u32) -> Vec<Bit> {
        let bits = self.block("", 0, &[], stage, bits);
        self.cells.last_mut().expect("it has just been added").inner_registers = inner_registers;
        bits
    }

    /// Adds a gate, which computes one bit as any function of these.
    pub fn gate(&mut self, unit: &'static str, inputs: &[Bit], stage: u32) -> Bit {
        let mut wires = inputs.iter().filter(|bit| bit.is_wire());
        match wires.next() {
            Some(first) if wires.any(|other| other != first) => {
                self.add((unit, None), inputs, stage, 1)[0]
            }
            only => *only.unwrap_or(&inputs[0]),
        }
    }

    /// Marks bits as read in a stage, by a port, a RAM or a DSP.
    pub fn sink(&mut self, bits: &[Bit], stage: u32) {
        self.sinks.extend(reads(bits, stage));
    }

    pub fn bill(mut self) -> Bill {
        // For each net, the delay in registers at which each of its readers taps it.
        let mut taps: Vec<Vec<u32>> = vec![Vec::new(); self.nets as usize];
        let mut only_gates_read = vec![true; taps.len()];
        for &(net, depth) in &self.sinks {
            taps[net as usize].push(depth);
            only_gates_read[net as usize] = false;
        }
        for cell in self.cells.iter_mut().rev() {
            if cell.outputs.clone().all(|net| taps[net as usize].is_empty()) {
                (cell.count, cell.inputs) = (Some(0.0), Vec::new());
            }
            for &(net, depth) in &cell.inputs {
                taps[net as usize].push(depth);
                only_gates_read[net as usize] &= cell.count.is_none();
            }
        }
        let (mut luts, mut registers) = (BTreeMap::<_, f64>::new(), 0.0);
        // How many LUT inputs a net takes up in its reader. It is more than one if its gate was
        // merged.
        let mut weights = vec![1; taps.len()];
        for cell in &self.cells {
            let first = cell.outputs.start as usize;
            *luts.entry(cell.unit).or_default() += cell.count.unwrap_or_else(|| {
                let inputs: u32 = cell.inputs.iter().map(|&(net, _)| weights[net as usize]).sum();
                // A gate merges into its reader if it fills no LUT of its own. The last LUT of a
                // shared equality test merges in any case.
                let full = inputs.saturating_sub(1) / (LUT_INPUTS - 1);
                let can_join = full == 0 || cell.unit == SHARED_EQUAL;
                if taps[first] == [0] && only_gates_read[first] && can_join {
                    weights[first] = inputs - full * (LUT_INPUTS - 1);
                    return full.into();
                }
                // A mask that feeds a register is free, as it becomes that register's reset.
                if cell.unit == MASK && inputs == 2 && !taps[first].contains(&0) {
                    return 0.0;
                }
                inputs.saturating_sub(1).div_ceil(LUT_INPUTS - 1).into()
            });
            let taps = &mut taps[first..cell.outputs.end as usize];
            // A DSP absorbs registers only if the lowest bit of its result is read.
            let spare =
                if taps.first().is_some_and(Vec::is_empty) { 0 } else { cell.inner_registers };
            let inside = taps.iter().flatten().fold(spare, |least, &tap| least.min(tap));
            for taps in taps {
                taps.sort_unstable();
                let mut last = inside;
                for &tap in &*taps {
                    match tap - std::mem::replace(&mut last, tap) {
                        run @ ..SHIFT_REGISTER => registers += f64::from(run),
                        run => {
                            *luts.entry("shift_register").or_default() +=
                                f64::from(run.div_ceil(32))
                        }
                    }
                }
            }
        }
        let bill = Bill::default().ff("register", registers);
        luts.into_iter().fold(bill, |bill, (unit, count)| bill.lut(unit, count))
    }
}
