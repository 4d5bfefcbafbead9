//! The registers of the vector machine.

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor};

use gatefold_ir::Type;

/// Every loop runs over whole blocks of this many lanes, so that none needs a scalar remainder.
pub(super) const BLOCK_LANES: usize = 64;

/// It is aligned, as a vector that spans two cache lines takes twice as long to load.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Block<T>(pub(super) [T; BLOCK_LANES]);

/// The size of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Width {
    W8,
    W16,
    W32,
    W64,
    W128,
}

impl Width {
    pub(super) const ALL: [Width; 5] = [Width::W8, Width::W16, Width::W32, Width::W64, Width::W128];

    /// The narrowest that holds a type.
    pub(super) fn of(ty: Type) -> Width {
        Width::ALL[ty.native_bytes().ilog2() as usize]
    }

    pub(super) fn bits(self) -> u32 {
        8 << self as u32
    }
}

/// Evaluates an expression in which `$unsigned` and `$signed` are the integers of a [`Width`].
macro_rules! with_lane {
    ($width:expr, $unsigned:ident $(, $signed:ident)? => $body:expr) => {
        match $width {
            Width::W8 => { type $unsigned = u8; $(type $signed = i8;)? $body }
            Width::W16 => { type $unsigned = u16; $(type $signed = i16;)? $body }
            Width::W32 => { type $unsigned = u32; $(type $signed = i32;)? $body }
            Width::W64 => { type $unsigned = u64; $(type $signed = i64;)? $body }
            Width::W128 => { type $unsigned = u128; $(type $signed = i128;)? $body }
        }
    };
}
pub(super) use with_lane;

/// The name of a register. A negative number fills its whole lane, in two's complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Register {
    pub(super) width: Width,
    /// Whether it holds one number for all records, in place of a column.
    pub(super) is_scalar: bool,
    /// Scalars are numbered together, and columns by their width.
    pub(super) number: usize,
}

type Columns<T> = Vec<Vec<Block<T>>>;

/// The contents of all registers.
#[derive(Default)]
pub(super) struct Registers {
    pub(super) scalars: Vec<u128>,
    w8: Columns<u8>,
    w16: Columns<u16>,
    w32: Columns<u32>,
    w64: Columns<u64>,
    w128: Columns<u128>,
    /// How many blocks of each column are in use. What the others hold means nothing.
    pub(super) blocks: usize,
}

impl Registers {
    /// `columns` says how many there are of each width, and `blocks` how long each is.
    pub(super) fn new(scalars: Vec<u128>, columns: [usize; 5], blocks: usize) -> Registers {
        let mut registers = Registers { scalars, blocks, ..Registers::default() };
        for (width, count) in Width::ALL.into_iter().zip(columns) {
            with_lane!(width, U => {
                *U::columns_mut(&mut registers) = vec![vec![Block([0; BLOCK_LANES]); blocks]; count];
            });
        }
        registers
    }

    #[inline(always)]
    pub(super) fn scalar<T: Lane>(&self, register: Register) -> T {
        T::truncated(self.scalars[register.number])
    }

    #[inline(always)]
    pub(super) fn column<T: Lane>(&self, register: Register) -> &[Block<T>] {
        &T::columns(self)[register.number][..self.blocks]
    }

    /// One record's value, from a register of either kind.
    #[inline(always)]
    pub(super) fn get<T: Lane>(&self, register: Register, row: usize) -> T {
        if register.is_scalar { self.scalar(register) } else { at(self.column(register), row) }
    }

    /// Lets `write` fill a column, while it reads any of the others.
    #[inline(always)]
    pub(super) fn write<T: Lane>(
        &mut self,
        register: Register,
        write: impl FnOnce(&mut [Block<T>], &Registers),
    ) {
        let mut column = std::mem::take(&mut T::columns_mut(self)[register.number]);
        write(&mut column[..self.blocks], self);
        T::columns_mut(self)[register.number] = column;
    }

    /// Exchanges two columns of one width.
    pub(super) fn swap(&mut self, a: Register, b: Register) {
        with_lane!(a.width, U => U::columns_mut(self).swap(a.number, b.number));
    }
}

#[inline(always)]
pub(super) fn at<T: Copy>(column: &[Block<T>], row: usize) -> T {
    column[row / BLOCK_LANES].0[row % BLOCK_LANES]
}

/// An unsigned integer that a lane can hold.
pub(super) trait Lane:
    Copy
    + Debug
    + Default
    + Ord
    + Into<u128>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + 'static
{
    fn truncated(bits: u128) -> Self;
    fn plus(self, other: Self) -> Self;
    /// Reads it from the start of little-endian bytes.
    fn load(bytes: &[u8]) -> Self;
    fn store(self, bytes: &mut [u8]);
    fn columns(registers: &Registers) -> &Columns<Self>;
    fn columns_mut(registers: &mut Registers) -> &mut Columns<Self>;
}

macro_rules! lanes {
    ($($ty:ident $field:ident)*) => {$(
        impl Lane for $ty {
            #[inline(always)]
            fn truncated(bits: u128) -> Self {
                bits as $ty
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn load(bytes: &[u8]) -> Self {
                $ty::from_le_bytes(*bytes.first_chunk().expect("a whole lane follows"))
            }

            #[inline(always)]
            fn store(self, bytes: &mut [u8]) {
                *bytes.first_chunk_mut().expect("a whole lane follows") = self.to_le_bytes();
            }

            #[inline(always)]
            fn columns(registers: &Registers) -> &Columns<Self> {
                &registers.$field
            }

            #[inline(always)]
            fn columns_mut(registers: &mut Registers) -> &mut Columns<Self> {
                &mut registers.$field
            }
        }
    )*};
}
lanes!(u8 w8 u16 w16 u32 w32 u64 w64 u128 w128);
