//! Integer types, and the bit patterns that stand for their values.

use std::fmt;

use ethnum::I256;

/// An integer type. A value is held in the low `bits` of a `u128`, the rest zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type {
    /// The width, from 1 to 128.
    pub bits: u32,
    /// Whether values are in two's complement.
    pub signed: bool,
}

impl Type {
    /// Truth values: 0 and 1.
    pub const BOOL: Type = Type::unsigned(1);
    /// Bytes.
    pub const U8: Type = Type::unsigned(8);
    /// Loop counters and bit counts.
    pub const U32: Type = Type::unsigned(32);

    /// The unsigned type of this width.
    pub const fn unsigned(bits: u32) -> Type {
        Type { bits, signed: false }
    }

    /// The signed type of this width.
    pub const fn signed(bits: u32) -> Type {
        Type { bits, signed: true }
    }

    /// The pattern with every bit set.
    #[inline]
    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }

    /// The least value.
    pub fn lowest(self) -> I256 {
        if self.signed { -(I256::ONE << (self.bits - 1)) } else { I256::ZERO }
    }

    /// The greatest value.
    pub fn highest(self) -> I256 {
        self.lowest() + I256::from(self.mask())
    }

    /// Interprets a bit pattern as a number of this type.
    pub fn number(self, pattern: u128) -> I256 {
        if self.signed { I256::from(self.sign_extend(pattern)) } else { I256::from(pattern) }
    }

    /// The pattern of a number, wrapped into this type.
    pub fn pattern(self, number: I256) -> u128 {
        number.as_u128() & self.mask()
    }

    /// Reads a pattern as two's complement.
    pub fn sign_extend(self, pattern: u128) -> i128 {
        let spare = 128 - self.bits;
        (pattern << spare) as i128 >> spare
    }

    /// The narrowest of Rust's integer types that holds this one.
    #[inline]
    pub fn native(self) -> Type {
        Type { bits: self.bits.next_power_of_two().max(8), ..self }
    }

    /// The size of its [native](Type::native) type.
    #[inline]
    pub fn native_bytes(self) -> usize {
        self.native().bits as usize / 8
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits)
    }
}
