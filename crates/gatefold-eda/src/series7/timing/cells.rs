//! The delays of cells at speed grade -1 and the slow corner, in nanoseconds.
//!
//! Each figure is the worst of its kind in Project X-Ray's timing files, rounded to the safe side.
//! Those of a flip-flop are raised further, as the files leave out the slice's multiplexers around it.

use super::Delay;
use crate::Error;
use crate::series7::netlist::Cell;

/// How long before and after the clock's edge an input must be steady.
#[derive(Clone, Copy)]
pub(super) struct Check {
    pub setup: f64,
    pub hold: f64,
}

/// The hold time of each write address pin of a LUT RAM.
const WRITE_ADDRESS_HOLD: [f64; 6] = [0.73, 0.75, 0.58, 0.51, 0.34, 0.25];
/// A DSP's register, from the clock to its output, and its pre-adder, multiplier and final adder.
const DSP_REGISTER: f64 = 0.5;
const DSP_PRE_ADDER: f64 = 1.8;
const DSP_MULTIPLIER: f64 = 2.0;
const DSP_ADDER: f64 = 2.3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Lut,
    LutRam,
    FlipFlop,
    Carry,
    BlockRam,
    Dsp,
    Processor,
    /// The clock's buffer, and the drivers of constants.
    Untimed,
}

/// A cell, as timing analysis sees it.
#[derive(Clone, Copy)]
pub(super) struct Model<'a> {
    pub kind: Kind,
    pub cell: &'a Cell,
}

/// How far a signal gets inside a DSP.
struct Reach {
    ns: f64,
    is_registered: bool,
}

impl<'a> Model<'a> {
    pub fn of(cell: &'a Cell) -> Result<Model<'a>, Error> {
        let kind = match cell.kind.as_str() {
            "SLICE_LUTX" if cell.is_logic() => Kind::Lut,
            "SLICE_LUTX" => Kind::LutRam,
            "SLICE_FFX" => Kind::FlipFlop,
            "CARRY4" => Kind::Carry,
            "RAMB18E1_RAMB18E1" => Kind::BlockRam,
            "DSP48E1_DSP48E1" => Kind::Dsp,
            "PS7_PS7" => Kind::Processor,
            "BUFGCTRL" | "PSEUDO_GND" | "PSEUDO_VCC" => Kind::Untimed,
            other => {
                return Err(Error::Unexpected(format!("Gatefold has no delays for a {other}")));
            }
        };
        Ok(Model { kind, cell })
    }

    /// The delay from the clock's edge to an output, if a register or a RAM drives it.
    pub fn launch(&self, output: &str) -> Option<Delay> {
        let (least, most) = match self.kind {
            Kind::FlipFlop => (0.24, 0.52),
            Kind::LutRam => (0.9, 1.2),
            Kind::BlockRam => (1.35, 2.46),
            // The clock and the reset come from the processor at no fixed time.
            Kind::Processor if !output.starts_with("FCLK") => (0.78, 1.51),
            Kind::Dsp => (0.2, DSP_REGISTER + self.after_last_dsp_register()?),
            _ => return None,
        };
        Some(Delay { least, most })
    }

    /// The delay from an input to an output, if no register lies between.
    pub fn through(&self, input: &str, output: &str) -> Option<Delay> {
        let (least, most) = match self.kind {
            Kind::Lut | Kind::LutRam if input.starts_with('A') => {
                (0.09, if output == "O5" { 0.16 } else { 0.13 })
            }
            Kind::Carry => (0.09, carry(input, output)?),
            Kind::Dsp => (0.2, Some(self.dsp_reach(input)).filter(|it| !it.is_registered)?.ns),
            _ => return None,
        };
        Some(Delay { least, most })
    }

    /// What an input needs, if a register or a RAM takes it.
    pub fn check(&self, input: &str) -> Option<Check> {
        let (setup, hold) = match (self.kind, input) {
            (Kind::FlipFlop, "D") => (0.11, 0.27),
            (Kind::FlipFlop, "CE") => (0.21, 0.0),
            (Kind::FlipFlop, _) => (0.53, 0.0),
            (Kind::LutRam, "WE") => (0.66, 0.02),
            (Kind::LutRam, "DI1" | "DI2") => (0.46, 0.27),
            (Kind::LutRam, _) => {
                let pin: usize = input.strip_prefix("WA")?.parse().ok()?;
                (0.37, *WRITE_ADDRESS_HOLD.get(pin - 1)?)
            }
            (Kind::BlockRam, _) if input.starts_with("DI") => (0.74, 0.67),
            (Kind::BlockRam, _) if input.starts_with("RST") => (0.36, 0.46),
            (Kind::BlockRam, _) => (0.57, 0.36),
            (Kind::Processor, _) => (1.04, 0.01),
            (Kind::Dsp, _) => {
                let reach = Some(self.dsp_reach(input)).filter(|reach| reach.is_registered)?;
                (reach.ns.max(0.7), if reach.ns > 0.0 { 0.0 } else { 0.28 })
            }
            _ => return None,
        };
        Some(Check { setup, hold })
    }

    /// The shortest period that the cell allows by itself.
    pub fn least_period(&self) -> f64 {
        if self.kind != Kind::Dsp {
            return 0.0;
        }
        let (mut longest, mut stretch) = (0.0_f64, None);
        for (ns, register) in self.dsp_stages("A") {
            stretch = stretch.map(|before| before + ns);
            if self.has(register) {
                longest = longest.max(stretch.unwrap_or(0.0));
                stretch = Some(DSP_REGISTER);
            }
        }
        longest
    }

    /// The logic that an input of a DSP passes, each part with the register that may follow it.
    fn dsp_stages(&self, input: &str) -> Vec<(f64, &'static str)> {
        let (pre_adder, multiplier) = ((DSP_PRE_ADDER, "ADREG"), (DSP_MULTIPLIER, "MREG"));
        let adder = (DSP_ADDER, "PREG");
        let has_pre_adder = self.cell.text("USE_DPORT") == "TRUE";
        match input.trim_end_matches(|it: char| it.is_ascii_digit()) {
            "A" if has_pre_adder => vec![(0.0, "AREG"), pre_adder, multiplier, adder],
            "A" => vec![(0.0, "AREG"), multiplier, adder],
            "B" => vec![(0.0, "BREG"), multiplier, adder],
            "D" => vec![(0.0, "DREG"), pre_adder, multiplier, adder],
            "C" => vec![(0.0, "CREG"), adder],
            "OPMODE" => vec![(0.3, "OPMODEREG"), adder],
            _ => vec![adder],
        }
    }

    fn dsp_reach(&self, input: &str) -> Reach {
        let is_control = input.starts_with("CE") || input.starts_with("RST");
        let mut reach = Reach { ns: 0.0, is_registered: is_control };
        for (ns, register) in self.dsp_stages(input) {
            if !reach.is_registered {
                reach = Reach { ns: reach.ns + ns, is_registered: self.has(register) };
            }
        }
        reach
    }

    /// The longest way from any of a DSP's registers to an output.
    fn after_last_dsp_register(&self) -> Option<f64> {
        let after_last = |input| {
            let stages = self.dsp_stages(input);
            let last = stages.iter().rposition(|(_, register)| self.has(register))?;
            Some(stages[last + 1..].iter().map(|(ns, _)| ns).sum::<f64>())
        };
        let inputs = ["A", "B", "C", "OPMODE", "D"];
        let used = if self.cell.text("USE_DPORT") == "TRUE" { &inputs[..] } else { &inputs[..4] };
        used.iter().copied().filter_map(after_last).reduce(f64::max)
    }

    /// Whether a DSP uses this register, as it does unless told otherwise.
    fn has(&self, register: &str) -> bool {
        self.cell.number(register) != Some(0)
    }
}

/// The greatest delay through four bits of a carry chain, where a bit reaches only those above it.
fn carry(input: &str, output: &str) -> Option<f64> {
    let bit = |port: &str| port.bytes().last().filter(u8::is_ascii_digit);
    match (input, output) {
        ("CIN", "CO3") => Some(0.12),
        ("CIN", _) => Some(0.34),
        ("CYINIT", _) => Some(0.68),
        _ if bit(input) > bit(output) => None,
        _ if bit(input) < bit(output) => Some(if output == "CO3" { 0.55 } else { 0.66 }),
        _ if output.starts_with("CO") => Some(0.44),
        _ => input.starts_with('S').then_some(0.24),
    }
}
