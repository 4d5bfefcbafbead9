//! The AES-256-GCM-SIV engines in `rtl/cipher/`: their files, and their area on the 7 series,
//! fitted to Yosys's `synth_xilinx`.

use crate::Area;
use crate::assembly::{Blocks, blocks};

macro_rules! engine {
    ($($own:literal),*) => {
        blocks![in "rtl/cipher":
            $($own),*, "gf_aes_counter", "gf_aes_sbox", "gf_aes_schedule", "gf_aes_unit",
            "gf_byte_mask", "gf_carryless", "gf_frame_buffer", "gf_gcm_siv", "gf_polyval"]
    };
}

/// `gf_frame_opener` and all that it uses.
pub(crate) const OPENER: Blocks = engine!("gf_frame_opener");
/// `gf_frame_sealer` and all that it uses.
pub(crate) const SEALER: Blocks = engine!("gf_frame_sealer", "gf_chains");

/// The area of an opener with 1 to 14 AES units.
pub(crate) fn opener_area(units: u32) -> Area {
    cipher_area(units) + Area { lut: 640, ff: 400, bram36: 2.0, dsp: 0 }
}

/// The area of a sealer with 1 to 14 AES units.
pub(crate) fn sealer_area(units: u32) -> Area {
    cipher_area(units) + Area { lut: 920, ff: 450, bram36: 4.0, dsp: 0 }
}

/// `gf_gcm_siv`. Its multiplier takes a digit of the key a cycle, and keeps up with the units.
fn cipher_area(units: u32) -> Area {
    let logic = |lut, ff| Area { lut, ff, ..Area::default() };
    let digit_bits = 128u32.div_ceil(14 / units);
    let polyval = logic((260.0 * f64::from(digit_bits).powf(0.64)) as u64, digit_bits.into());
    logic(1350, 1180) + logic(900, 256) * units.into() + polyval
}
