//! Where the leaves of a record, key or accumulator lie in bytes. All are little-endian.

use crate::Type;

/// The place of one leaf. Bits beyond its type's width are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its first byte.
    pub offset: usize,
    /// How many bytes it takes.
    pub bytes: usize,
    /// Its type.
    pub ty: Type,
}

impl Field {
    /// Reads the leaf's bit pattern.
    #[inline]
    pub fn read(&self, item: &[u8]) -> u128 {
        let rest = &item[self.offset..];
        // A copy of constant size is much faster than one of just the right size.
        if let (Some(&bytes), ..=64) = (rest.first_chunk(), self.ty.bits) {
            return (u64::from_le_bytes(bytes) & u64::MAX >> (64 - self.ty.bits)).into();
        }
        if let Some(&bytes) = rest.first_chunk() {
            return u128::from_le_bytes(bytes) & self.ty.mask();
        }
        let mut pattern = [0; 16];
        pattern[..self.bytes].copy_from_slice(&rest[..self.bytes]);
        u128::from_le_bytes(pattern) & self.ty.mask()
    }

    /// Writes the leaf's bit pattern.
    #[inline]
    pub fn write(&self, item: &mut [u8], pattern: u128) {
        let (rest, bytes) = (&mut item[self.offset..], pattern.to_le_bytes());
        match self.bytes {
            1 => rest[0] = bytes[0],
            2 => rest[..2].copy_from_slice(&bytes[..2]),
            4 => rest[..4].copy_from_slice(&bytes[..4]),
            8 => rest[..8].copy_from_slice(&bytes[..8]),
            16 => rest[..16].copy_from_slice(&bytes),
            other => rest[..other].copy_from_slice(&bytes[..other]),
        }
    }
}

/// The places of a list of leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// One for each leaf, in order.
    pub fields: Vec<Field>,
    /// The size of the whole.
    pub bytes: usize,
}

impl Layout {
    /// The layout on streams: each leaf takes as few whole bytes as hold it.
    pub fn packed(types: &[Type]) -> Layout {
        Layout::new(types, |ty| ty.bits.div_ceil(8))
    }

    /// The layout in a CPU's tables: each leaf takes a native integer, and the whole a multiple of
    /// 8 bytes, 8 at least.
    pub fn native(types: &[Type]) -> Layout {
        let layout = Layout::new(types, |ty| ty.native().bits / 8);
        Layout { bytes: layout.bytes.max(1).next_multiple_of(8), ..layout }
    }

    fn new(types: &[Type], size: impl Fn(Type) -> u32) -> Layout {
        let mut layout = Layout { fields: Vec::new(), bytes: 0 };
        for &ty in types {
            let bytes = size(ty) as usize;
            layout.fields.push(Field { offset: layout.bytes, bytes, ty });
            layout.bytes += bytes;
        }
        layout
    }

    /// Concatenates two layouts. The other's leaves start after all of this one's bytes.
    pub fn followed_by(&self, other: &Layout) -> Layout {
        let moved = |field: &Field| Field { offset: self.bytes + field.offset, ..*field };
        let fields = self.fields.iter().copied().chain(other.fields.iter().map(moved));
        Layout { fields: fields.collect(), bytes: self.bytes + other.bytes }
    }

    /// Reads every leaf.
    pub fn read<'a>(&'a self, item: &'a [u8]) -> impl Iterator<Item = u128> + 'a {
        self.fields.iter().map(move |field| field.read(item))
    }

    /// Writes as many leaves as the layout has.
    pub fn write(&self, item: &mut [u8], leaves: impl IntoIterator<Item = u128>) {
        self.fields.iter().zip(leaves).for_each(|(field, leaf)| field.write(item, leaf));
    }
}
