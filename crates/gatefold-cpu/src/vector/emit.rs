//! Takes emitted leaves out of the registers, to make pairs or to reduce them into a direct table.

use gatefold_ir::{Field, Layout, Type};

use super::fold::Leaf;
use super::instruction::Emitted;
use super::registers::{BLOCK_LANES, Block, Lane, Registers, Width, at, with_lane};
use crate::fusion::{Beside, Slots};

/// Up to a block of the rows that an instruction emits.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    registers: &'a Registers,
    numbers: &'a [u16],
}

impl<'a> Rows<'a> {
    /// Cuts rows, which are in order, into blocks.
    pub(super) fn blocks(
        registers: &'a Registers,
        rows: &'a [u16],
    ) -> impl Iterator<Item = Rows<'a>> {
        rows.chunks(BLOCK_LANES).map(move |numbers| Rows { registers, numbers })
    }

    /// Lends `take` a leaf's bit patterns, in the native width of its field.
    ///
    /// They are widened only here, as a job often emits few of its records.
    #[inline(always)]
    pub(super) fn read<T: Lane>(self, leaf: Emitted, field: &Field, take: impl FnOnce(&[T])) {
        let (Emitted { register, is_signed }, Rows { registers, numbers }) = (leaf, self);
        let (first, count) = (usize::from(numbers[0]), numbers.len());
        let is_block = first.is_multiple_of(BLOCK_LANES)
            && usize::from(numbers[count - 1]) == first + count - 1;
        let mut patterns;
        let is_ready =
            register.width == Width::of(field.ty) && (!is_signed || field.ty == field.ty.native());
        take(if is_block && is_ready && !register.is_scalar {
            &registers.column(register)[first / BLOCK_LANES].0[..count]
        } else {
            patterns = [T::default(); BLOCK_LANES];
            self.convert(leaf, field, is_block, &mut patterns);
            &patterns[..count]
        });
    }

    #[inline(never)]
    fn convert<T: Lane>(
        self,
        leaf: Emitted,
        field: &Field,
        is_block: bool,
        patterns: &mut [T; BLOCK_LANES],
    ) {
        let (register, Rows { registers, numbers }) = (leaf.register, self);
        let pattern = to_pattern(leaf, field);
        if register.is_scalar {
            return patterns.fill(pattern(registers.scalars[register.number]));
        }
        with_lane!(register.width, U => {
            let column: &[Block<U>] = registers.column(register);
            if is_block {
                let block = &column[usize::from(numbers[0]) / BLOCK_LANES];
                patterns.iter_mut().zip(&block.0).for_each(|(to, &from)| *to = pattern(from as _));
            } else {
                let chosen = numbers.iter().map(|&row| at(column, row.into()));
                patterns.iter_mut().zip(chosen).for_each(|(to, from)| *to = pattern(from as _));
            }
        });
    }

    /// Writes a pair for each row.
    pub(super) fn scatter(self, leaves: &[Emitted], layout: &Layout, pairs: &mut [u8]) {
        for (&leaf, field) in leaves.iter().zip(&layout.fields) {
            with_lane!(Width::of(field.ty), U => self.read(leaf, field, |patterns: &[U]| {
                let place = field.offset..field.offset + size_of::<U>();
                for (pair, pattern) in pairs.chunks_exact_mut(layout.bytes).zip(patterns) {
                    pattern.store(&mut pair[place.clone()]);
                }
            }));
        }
    }

    /// Reduces each row's leaves into its slot, whose offset is the first leaf.
    pub(super) fn reduce(
        self,
        emitted: &[Emitted],
        slots: &Slots,
        leaves: &[Leaf],
        table: &mut [u8],
    ) {
        let offset = Field { offset: 0, bytes: size_of::<u32>(), ty: Type::U32 };
        self.read(emitted[0], &offset, |offsets: &[u32]| {
            let (own, beside) = table.split_at_mut(slots.count * slots.layout.bytes);
            match slots.beside {
                Beside::Nothing => {}
                Beside::Flags => claim(own, beside, offsets, slots.layout.bytes, leaves),
                Beside::Carries => return count(own, beside, offsets),
            }
            for (leaf, &value) in leaves.iter().zip(&emitted[1..]) {
                with_lane!(Width::of(leaf.field.ty), U => self.fold::<U>(value, leaf, own, offsets));
            }
        });
    }

    #[inline(never)]
    fn fold<T: Lane>(self, value: Emitted, leaf: &Leaf, table: &mut [u8], offsets: &[u32]) {
        let offsets = offsets.iter().map(|&offset| offset as usize);
        if !value.register.is_scalar {
            let fold = |values: &[T]| leaf.fold(table, offsets.zip(values.iter().copied()));
            return self.read(value, &leaf.field, fold);
        }
        let pattern: T =
            to_pattern(value, &leaf.field)(self.registers.scalars[value.register.number]);
        if pattern.into() != leaf.identity {
            leaf.fold(table, offsets.map(|offset| (offset, pattern)));
        }
    }
}

/// The function from a lane's bits to the bit pattern of a field.
#[inline(always)]
fn to_pattern<T: Lane>(
    Emitted { register, is_signed }: Emitted,
    field: &Field,
) -> impl Fn(u128) -> T + use<T> {
    // Flipping a sign bit and then subtracting it extends the sign.
    let sign = u128::from(is_signed) << (register.width.bits() - 1);
    let [sign, less, mask] = [sign, sign.wrapping_neg(), field.ty.mask()].map(T::truncated);
    move |bits| (T::truncated(bits) ^ sign).plus(less) & mask
}

/// Sets the flag of each slot that has none, and gives its leaves their rules' identities.
fn claim(slots: &mut [u8], flags: &mut [u8], offsets: &[u32], slot_bytes: usize, leaves: &[Leaf]) {
    // A division for each pair would cost more than reducing it. This is exact for multiples.
    let reciprocal = (1u64 << 32).div_ceil(slot_bytes as u64);
    for &offset in offsets {
        let flag = &mut flags[((u64::from(offset) * reciprocal) >> 32) as usize];
        if *flag == 0 {
            *flag = 1;
            leaves
                .iter()
                .for_each(|leaf| leaf.field.write(&mut slots[offset as usize..], leaf.identity));
        }
    }
}

/// Adds one to each slot, which is the lowest byte of a count.
fn count(slots: &mut [u8], carries: &mut [u8], offsets: &[u32]) {
    for slot in offsets.iter().map(|&offset| offset as usize) {
        slots[slot] = slots[slot].wrapping_add(1);
        if slots[slot] == 0 {
            let rest = &mut carries[slot * size_of::<u32>()..];
            (u32::load(rest) + 1).store(rest);
        }
    }
}
