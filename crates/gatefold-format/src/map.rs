//! The shell's register map. The shell's RTL, the driver, `registers.json` and the table in
//! docs/internals/shell.md are all derived from this file.

use serde::Serialize;

/// What [`version::MAGIC`] holds: the letters GF.
pub const MAGIC: u32 = 0x4746;
/// What [`version::NUMBER`] holds. It goes up whenever a driver must change.
pub const VERSION: u32 = 1;
/// How many buffers the shell can queue in each direction.
pub const QUEUED_BUFFERS: u32 = 4;

/// A register of 32 bits.
#[derive(Serialize)]
pub struct ShellRegister {
    /// The register's name in the RTL and in the manual.
    pub name: &'static str,
    /// The register's byte offset from the base address.
    pub offset: u32,
    /// `read` or `write`.
    pub access: &'static str,
    /// The register's bit fields.
    pub fields: &'static [Field],
}

/// A bit field of a register.
#[derive(Clone, Copy, Serialize)]
pub struct Field {
    /// The field's name within the register.
    pub name: &'static str,
    /// The position of the field's lowest bit.
    pub low: u32,
    /// The field's width.
    pub bits: u32,
    /// The field's description in the manual.
    pub meaning: &'static str,
}

impl Field {
    /// A register value in which exactly this field's bits are set.
    pub const fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.low
    }

    /// Extracts this field from a register's value.
    pub const fn of(self, register: u32) -> u32 {
        (register & self.mask()) >> self.low
    }

    /// Shifts `value` into this field's position, to make a register value.
    pub const fn with(self, value: u32) -> u32 {
        value << self.low & self.mask()
    }

    /// Whether this field is nonzero in a register's value.
    pub const fn is_set(self, register: u32) -> bool {
        self.of(register) != 0
    }
}

macro_rules! map {
    ($($offset:literal $access:ident $register:ident {
        $($field:ident $name:literal $low:literal $bits:literal $meaning:literal,)*
    })*) => {
        $(
            #[doc = concat!("The register `", stringify!($register), "`.")]
            pub mod $register {
                use super::Field;

                /// The register's byte offset.
                pub const OFFSET: u32 = $offset;
                $(
                    #[doc = $meaning]
                    pub const $field: Field =
                        Field { name: $name, low: $low, bits: $bits, meaning: $meaning };
                )*
            }
        )*

        /// Every register, in the order of their offsets.
        pub const REGISTERS: &[ShellRegister] = &[$(ShellRegister {
            name: stringify!($register),
            offset: $offset,
            access: stringify!($access),
            fields: &[$($register::$field),*],
        }),*];
    };
}

map! {
    0x00 read version {
        NUMBER "number" 0 8 "The version of this interface",
        SEALED "sealed" 8 1 "The worker is sealed",
        MAGIC "magic" 16 16 "0x4746",
    }
    0x04 read design_low { DIGEST "digest" 0 32 "A clear worker's identifier; 0 if it is sealed", }
    0x08 read design_high { DIGEST "digest" 0 32 "Its upper half", }
    0x0c write control {
        RESET "reset" 0 1 "Finishes the bursts under way, then resets the engine and the worker",
        COLLECT "collect" 1 1 "Takes back the output buffer that `filled` describes",
        WIPE "wipe" 2 1 "Makes a sealed worker forget its job at once",
    }
    0x10 read status {
        READY "ready" 0 1 "No reset is under way",
        IDLE "idle" 1 1 "Nor is a task, a load, a wipe or the clearing of the tables",
        INPUT_ROOM "input_room" 2 1 "Fewer than four input buffers are queued",
        INPUT_TAKEN "input_taken" 3 1 "None is: the worker has taken all their bytes",
        OUTPUT_ROOM "output_room" 4 1 "Fewer than four output buffers are queued or uncollected",
        FILLED "filled" 5 1 "The oldest of them is in memory",
        FAULT "fault" 6 1 "A clear worker's trailer will report a fault",
        WAITING "waiting" 7 1 "A sealed reducer waits for an input",
        REJECTED "rejected" 8 1 "The task was rejected, and `task` says why",
        LOAD_ROOM "load_room" 9 1 "The root has taken the last word written",
        LOADED "loaded" 10 1 "The worker has a job's keys",
        LOAD_REJECTED "load_rejected" 11 1 "The latest load failed",
        BUS_BUSY "bus_busy" 12 1 "Memory has bursts to answer",
        STALLED "stalled" 13 1 "The watchdog: nothing has moved for too long since `wake` was written",
        READ_ERROR "read_error" 14 1 "Memory answered a read with an error",
        WRITE_ERROR "write_error" 15 1 "Memory answered a write with an error",
        NO_SLAVE "no_slave" 16 1 "That error was DECERR, not SLVERR",
        MISUSE "misuse" 17 1 "A write to a register broke a rule of this table",
    }
    0x14 write wake { FLAGS "flags" 0 18 "The interrupt is high while any of these bits of `status` is", }
    0x18 write input_address { START "start" 0 32 "Where the next input buffer lies: a multiple of 128", }
    0x1c write input_length {
        BYTES "bytes" 0 20 "Queues that buffer, given `input_room`. Only a last one may end within a beat",
        LAST "last" 31 1 "It ends with TLAST",
    }
    0x20 write input_number { ID "id" 0 32 "A clear reducer's TID. Change it only given `input_taken`", }
    0x24 write output_address { START "start" 0 32 "Where the next output buffer lies: a multiple of 128", }
    0x28 write output_length {
        BYTES "bytes" 0 20 "Queues that buffer, given `output_room`. A multiple of 128, and not 0",
    }
    0x2c read filled {
        BYTES "bytes" 0 20 "What the oldest output buffer holds, given the flag `filled`",
        LAST "last" 31 1 "It ends the task's output",
    }
    0x30 read cycles_low {
        COUNT "count" 0 32 "Cycles from the latest task's first buffer to its last byte in memory, or of a load",
    }
    0x34 read cycles_high { COUNT "count" 0 16 "Their upper part", }
    0x38 read task {
        LEFT "left" 0 16 "The inputs that a reducer's barrier still waits for",
        CAUSE "cause" 16 5 "Why the task was rejected",
    }
    0x3c write counter { INDEX "index" 0 8 "Chooses one of a clear worker's own registers", }
    0x40 read counter_low { VALUE "value" 0 32 "Its live value; 0 if the worker is sealed", }
    0x44 read counter_high { VALUE "value" 0 16 "Its upper part", }
    0x48 write load_word { DATA "data" 0 32 "Four bytes of a wrapped key and its design, given `load_room`", }
    0x4c write load_end { DATA "data" 0 32 "The same, for their last four", }
}
