//! The worker's status and performance registers. The generated top level takes their order from
//! here.

use std::fmt;
use std::ops::AddAssign;

macro_rules! registers {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// A 48-bit register of the worker. `as usize` gives its index.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Register {
            $($(#[$doc])* $variant,)*
        }

        impl Register {
            /// Every register, in the order of their indices.
            pub const ALL: [Register; [$($name),*].len()] = [$(Register::$variant),*];

            /// The register's name in the RTL and in reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Register::$variant => $name,)*
                }
            }
        }
    };
}

registers! {
    /// Bit 0: the input ended inside a row. Bit 1: a null byte came before the input's end.
    Errors "errors",
    /// The code of the earliest fault in `map`, or 0.
    FaultCode "fault_code",
    /// The position of the record that caused that fault.
    FaultPosition "fault_position",
    /// Cycles from the first beat to the end of the flush.
    Cycles "cycles",
    /// All records, including those that were bypassed.
    Records "records",
    /// Records that were too long to map, and went to the output as they were.
    RecordsBypassed "records_bypassed",
    /// Pairs that `map` emitted.
    PairsMapped "pairs_mapped",
    /// Pairs that were written to the output, plus bypassed records.
    PairsOut "pairs_out",
    /// Pairs that went out because another key took their slot.
    Evictions "evictions",
    /// Cycles in which the worker was ready and no input came.
    StallInput "stall_input",
    /// Cycles in which input waited for the splitter, and `map` was not the cause.
    StallSplit "stall_split",
    /// Cycles in which the lanes waited for a record's further pairs to leave.
    StallMap "stall_map",
    /// Cycles in which a lane's queue was full.
    StallShuffle "stall_shuffle",
    /// Cycles in which a pair waited for an earlier result for its slot.
    StallReduce "stall_reduce",
    /// Cycles in which a bank had no room to evict.
    StallMerge "stall_merge",
    /// Cycles in which output was offered and not taken.
    StallOutput "stall_output",
    /// Cycles from the last beat to the end of the flush.
    StallFlush "stall_flush",
}

impl Register {
    /// Whether the register is a counter, so that its values can be summed over tasks.
    pub fn is_count(self) -> bool {
        !matches!(self, Register::Errors | Register::FaultCode | Register::FaultPosition)
    }
}

/// The value of every register. Adding sums the counts, and leaves the others as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters([u64; Register::ALL.len()]);

impl Counters {
    /// One register's value.
    pub fn get(&self, register: Register) -> u64 {
        self.0[register as usize]
    }

    /// Sets one register's value.
    pub fn set(&mut self, register: Register, value: u64) {
        self.0[register as usize] = value;
    }

    /// Each stage's name and stalled cycles. One cycle can count for several stages.
    pub fn stalls(&self) -> Vec<(&'static str, u64)> {
        let stall = |register: Register| {
            Some((register.name().strip_prefix("stall_")?, self.get(register)))
        };
        Register::ALL.into_iter().filter_map(stall).collect()
    }
}

impl AddAssign<&Counters> for Counters {
    fn add_assign(&mut self, other: &Counters) {
        for register in Register::ALL.into_iter().filter(|register| register.is_count()) {
            self.0[register as usize] += other.get(register);
        }
    }
}

impl AddAssign for Counters {
    fn add_assign(&mut self, other: Counters) {
        *self += &other;
    }
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |register: Register| format!("{} {}", register.name(), self.get(register));
        f.write_str(&Register::ALL.map(show).join(", "))
    }
}
