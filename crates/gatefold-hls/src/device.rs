//! The chips that a worker can be sized for.

use serde::Deserialize;

use crate::{Area, Family, costs};

/// An FPGA.
#[derive(Clone, Debug)]
pub struct Device {
    /// Its part name.
    pub name: String,
    /// Its resources, converted to those of the 7 series.
    pub capacity: Area,
    /// Its family, which decides the delays and the size of a DSP.
    pub family: Family,
}

const XC7Z020: Area = Area { lut: 53_200, ff: 106_400, bram36: 140.0, dsp: 220 };
const XC7Z045: Area = Area { lut: 218_600, ff: 437_200, bram36: 545.0, dsp: 900 };

/// The LFE5U-85F's LUT4s, flip-flops, 18-kbit RAMs and 18 by 18 multipliers.
const ECP5_85K: [f64; 4] = [83_640.0, 83_640.0, 208.0, 156.0];

/// The greatest count that a description may give, which is far more than any chip has.
const MAX_COUNT: f64 = 1e9;

/// A chip as a user describes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    name: Option<String>,
    lut: f64,
    ff: f64,
    bram36: f64,
    dsp: f64,
}

impl Default for Device {
    /// The xc7z020.
    fn default() -> Device {
        Device { name: Device::NAMES[0].to_owned(), capacity: XC7Z020, family: Family::Series7 }
    }
}

impl Device {
    /// The names of the built-in devices.
    pub const NAMES: [&str; 3] = ["xc7z020", "xc7z045", "ecp5-85k"];

    /// A built-in chip.
    pub fn named(name: &str) -> Option<Device> {
        let mut known = Device::NAMES.into_iter().zip([
            (XC7Z020, Family::Series7),
            (XC7Z045, Family::Series7),
            (ecp5_capacity(), Family::Ecp5),
        ]);
        let (name, (capacity, family)) =
            known.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Device { name: name.to_owned(), capacity, family })
    }

    /// The chip that a TOML text describes. It is called `name` unless the text names it.
    pub fn from_toml(text: &str, name: &str) -> Result<Device, String> {
        let described: Description = toml::from_str(text).map_err(|error| {
            let span = error.span().filter(|span| span.end > 0);
            let line = span
                .and_then(|span| text.get(..span.start))
                .map(|before| before.split('\n').count());
            let place = line.map_or(String::new(), |line| format!("line {line}: "));
            let keys = "it needs `lut`, `ff`, `bram36` and `dsp`, as in `lut = 53200`";
            printable(&format!("{place}{}; {keys}", error.message()))
        })?;
        let count = |key: &str, count: f64, least: f64, step: f64| {
            if (least..=MAX_COUNT).contains(&count) && count % step == 0.0 {
                return Ok(count);
            }
            let kind = if step == 1.0 { "a whole number" } else { "a multiple of 0.5" };
            Err(format!("`{key}` is {count}, and must be {kind} from {least} to {MAX_COUNT}"))
        };
        let capacity = Area {
            lut: count("lut", described.lut, 1.0, 1.0)? as u64,
            ff: count("ff", described.ff, 1.0, 1.0)? as u64,
            bram36: count("bram36", described.bram36, 0.0, 0.5)?,
            dsp: count("dsp", described.dsp, 0.0, 1.0)? as u64,
        };
        let name = described.name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(name);
        Ok(Device { name: printable(name), capacity, family: Family::default() })
    }
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn ecp5_capacity() -> Area {
    let factors = costs::ecp5_factors();
    let [lut, ff, bram36] = std::array::from_fn(|at| (ECP5_85K[at] / factors[at]).floor());
    // Products are split to fit each family's own multipliers, so their count needs no conversion.
    Area { lut: lut as u64, ff: ff as u64, bram36, dsp: ECP5_85K[3] as u64 }
}
