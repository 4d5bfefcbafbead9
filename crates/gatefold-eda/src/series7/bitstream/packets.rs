//! The packets that configure a 7-series chip, after AMD's UG470.

use zeroize::Zeroizing;

/// The configuration registers.
const CRC: u32 = 0;
const FRAME_ADDRESS: u32 = 1;
const FRAME_DATA: u32 = 2;
const COMMAND: u32 = 4;
const CONTROL_0: u32 = 5;
const CONTROL_MASK: u32 = 6;
const OPTIONS_0: u32 = 9;
const IDCODE: u32 = 12;
const OPTIONS_1: u32 = 14;
const WARM_BOOT_ADDRESS: u32 = 16;
const WATCHDOG: u32 = 17;
/// UG470 does not describe this one, to which Vivado writes 0.
const READBACK_CRC: u32 = 19;
const CONTROL_1: u32 = 24;

/// The commands.
const NOTHING: u32 = 0;
const WRITE_FRAMES: u32 = 1;
const LAST_FRAME: u32 = 3;
const START: u32 = 5;
const RESET_CRC: u32 = 7;
const SWITCH_CLOCK: u32 = 9;
const RESTORE_REGISTERS: u32 = 10;
const DESYNCHRONISE: u32 = 13;

/// The values that Vivado writes unless it is told otherwise.
const USUAL_OPTIONS: u32 = 0x0200_3fe5;
const USUAL_CONTROL: u32 = 0x501;
const EARLY_CONTROL_MASK: u32 = 0x401;
const PARKED_ADDRESS: u32 = 0x03be_0000;

/// Padding, the pattern by which the chip finds the width of its bus, and the sync word.
const OPENING: [u32; 13] = [!0, !0, !0, !0, !0, !0, !0, !0, 0xbb, 0x1122_0044, !0, !0, 0xaa99_5566];
const NO_OPERATION: u32 = 0x2000_0000;
/// The heads of a write to a register, and of a long write to the register that was last named.
const SHORT_WRITE: u32 = 0x3000_0000;
const LONG_WRITE: u32 = 0x5000_0000;
/// CRC-32C, with the lowest bit first.
const POLYNOMIAL: u32 = 0x82f6_3b78;
/// More than all the words around the frames.
const OVERHEAD_WORDS: usize = 1024;

struct Packets {
    bytes: Zeroizing<Vec<u8>>,
    crc: u32,
}

/// The packets that give these frames to the chip with this IDCODE.
pub(in crate::series7) fn packets(idcode: u32, frames: &[u32]) -> Zeroizing<Vec<u8>> {
    // A vector that grew would leave a copy of a key behind.
    let bytes = Vec::with_capacity(4 * (frames.len() + OVERHEAD_WORDS)).into();
    let mut out = Packets { bytes, crc: 0 };
    out.push(&OPENING).wait(1);
    out.write(WATCHDOG, 0).write(WARM_BOOT_ADDRESS, 0).write(COMMAND, NOTHING).wait(1);
    out.write(COMMAND, RESET_CRC).wait(2);
    out.write(READBACK_CRC, 0).write(OPTIONS_0, USUAL_OPTIONS).write(OPTIONS_1, 0);
    out.write(IDCODE, idcode).write(COMMAND, SWITCH_CLOCK).wait(1);
    out.write(CONTROL_MASK, EARLY_CONTROL_MASK).write(CONTROL_0, USUAL_CONTROL);
    out.write(CONTROL_MASK, 0).write(CONTROL_1, 0).wait(8);
    out.write(FRAME_ADDRESS, 0).write(COMMAND, WRITE_FRAMES).wait(1);
    out.push(&[SHORT_WRITE | FRAME_DATA << 13, LONG_WRITE | frames.len() as u32]);
    out.data(FRAME_DATA, frames).check_crc().wait(2);
    out.write(COMMAND, RESTORE_REGISTERS).wait(1).write(COMMAND, LAST_FRAME).wait(100);
    out.write(COMMAND, START).wait(1).write(FRAME_ADDRESS, PARKED_ADDRESS);
    out.write(CONTROL_MASK, USUAL_CONTROL).write(CONTROL_0, USUAL_CONTROL).check_crc().wait(2);
    out.write(COMMAND, DESYNCHRONISE).wait(400);
    out.bytes
}

impl Packets {
    fn push(&mut self, words: &[u32]) -> &mut Packets {
        self.bytes.extend(words.iter().flat_map(|word| word.to_be_bytes()));
        self
    }

    fn wait(&mut self, words: usize) -> &mut Packets {
        self.push(&vec![NO_OPERATION; words])
    }

    fn write(&mut self, register: u32, word: u32) -> &mut Packets {
        self.push(&[SHORT_WRITE | register << 13 | 1]).data(register, &[word]);
        if register == CRC || (register, word) == (COMMAND, RESET_CRC) {
            self.crc = 0;
        }
        self
    }

    /// The chip's CRC covers each word that a register gets, and then that register's five-bit address.
    fn data(&mut self, register: u32, words: &[u32]) -> &mut Packets {
        let shift = |crc: u32, bits| {
            (0..bits).fold(crc, |crc, _| crc >> 1 ^ POLYNOMIAL & (crc & 1).wrapping_neg())
        };
        self.crc =
            words.iter().fold(self.crc, |crc, word| shift(shift(crc ^ word, 32) ^ register, 5));
        self.push(words)
    }

    /// Makes the chip refuse to start if a word was damaged on its way.
    fn check_crc(&mut self) -> &mut Packets {
        self.write(CRC, self.crc)
    }
}
