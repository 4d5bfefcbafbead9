//! The read-only data that a job's `Table` or `Map` holds, laid out as memories of integers.
//!
//! A `Map` is a cuckoo hash table. A key lies in one of four *ways*, so a look-up is four parallel
//! reads and no loop. In each way, a key's slot is its low bits XOR a seeded hash of its high bits.
//! A slot therefore stores only the high bits plus one, or 0 if it is empty.

use crate::{Arith, BinaryOp, Builder, Entries, Op, Type, Value, limits};

const WAYS: usize = 4;
/// The share of a map's slots that may fill, in percent. Four ways work up to about 97.
const MAX_LOAD: usize = 90;
/// The hash multiplies a key in pieces of this width, which fit the narrow input of a DSP.
const PIECE_BITS: u32 = 17;
const SEED_TRIES: u64 = 200;
const DISPLACEMENTS: usize = 2000;

/// A list of integers of one type, which [`Op::Load`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// The type of each entry.
    pub ty: Type,
    /// The number of entries, which is at least 1.
    pub entries: usize,
}

/// The bit patterns in each of a job's [`memories`].
pub type Contents = Vec<Entries>;

/// The type of a job's `Table` or `Map`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableShape {
    /// The leaves of a map's key, 128 bits at most together. A `Table` has none.
    pub key: Vec<Type>,
    /// The leaves of a table's row or a map's value.
    pub value: Vec<Type>,
    /// The most rows that it holds: 1 at least.
    pub capacity: usize,
}

/// Why some rows cannot be loaded into a table.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FillError {
    /// There are more rows than the table's capacity.
    #[error("it has more rows than the {0} that the job's table holds")]
    TooMany(usize),
    /// Two rows of a map, numbered from 1, have one key.
    #[error("rows {0} and {1} have the same key")]
    SameKey(usize, usize),
    /// A pattern, numbered from 1, is empty or has more than this many bytes.
    #[error("pattern {0} does not have from 1 to {1} bytes")]
    PatternSize(usize, usize),
    /// No seed gave every key of a map a slot.
    #[error("its keys collide too often; give the job's map more capacity")]
    TooManyCollisions,
}

/// A job's table does not fit the chip.
#[derive(Debug, thiserror::Error)]
#[error("the job's table is too large for the device, where at most {fits} rows fit")]
pub struct TableTooLarge {
    /// The greatest capacity that would fit.
    pub fits: usize,
}

/// The memories of a job's tables, one table after another.
pub fn memories(tables: &[TableShape]) -> Vec<Memory> {
    tables.iter().flat_map(TableShape::memories).collect()
}

impl TableShape {
    /// Lists the memories. A table has one for its length, and then one for each leaf. A map has
    /// one for its seeds, and then for each way one for its tags and one for each leaf of the
    /// value.
    pub fn memories(&self) -> Vec<Memory> {
        let columns = |entries| self.value.iter().map(move |&ty| Memory { ty, entries });
        if self.key.is_empty() {
            let length = Memory { ty: Type::U32, entries: 1 };
            return [length].into_iter().chain(columns(self.capacity)).collect();
        }
        let (hash, entries) = (self.hash(), 1 << self.hash().slot_bits);
        let seeds = Memory { ty: hash.seed_type(), entries: (WAYS * hash.pieces()).max(1) };
        let way = || [Memory { ty: hash.tag_type(), entries }].into_iter().chain(columns(entries));
        [seeds].into_iter().chain((0..WAYS).flat_map(|_| way())).collect()
    }

    /// The greatest capacity that needs no larger memories than this shape's.
    pub fn max_capacity_at_same_size(&self) -> usize {
        if self.key.is_empty() {
            self.capacity
        } else {
            self.capacity.max((WAYS << self.hash().slot_bits) * MAX_LOAD / 100)
        }
    }

    /// The greatest capacity that a table of such rows may have.
    pub fn max_capacity(&self) -> usize {
        limits::TABLE_LEAVES / (self.key.len() + self.value.len()).max(1)
    }

    /// The same table with room for this many rows, as far as [`TableShape::max_capacity`] allows.
    /// Capacities double from one to the next, so that files of a similar size share native code and
    /// hardware, and a sealed job hides the exact number of rows.
    pub fn sized_for(self, rows: usize) -> TableShape {
        let exact = TableShape { capacity: rows.clamp(1, self.max_capacity()), ..self };
        let rounded = match exact.key.is_empty() {
            true => exact.capacity.next_power_of_two(),
            false => exact.max_capacity_at_same_size(),
        };
        TableShape { capacity: rounded.min(exact.max_capacity()), ..exact }
    }

    fn hash(&self) -> Hash {
        let key_bits: u32 = self.key.iter().map(|ty| ty.bits).sum();
        let slots = (self.capacity * 100).div_ceil(MAX_LOAD * WAYS).next_power_of_two().max(2);
        let slot_bits = slots.ilog2().min(key_bits);
        Hash { slot_bits, high_bits: key_bits - slot_bits }
    }

    /// Lays out rows, which are given one after another: a map's key leaves, then the value's.
    pub fn fill(&self, rows: &[u128]) -> Result<Contents, FillError> {
        let width = self.key.len() + self.value.len();
        let column = |(leaf, &ty)| Entries::of(ty, rows.chunks_exact(width).map(|row| row[leaf]));
        self.fill_by_column(self.key.iter().chain(&self.value).enumerate().map(column).collect())
    }

    /// Like [`TableShape::fill`], given a column for each leaf.
    pub fn fill_by_column(&self, columns: Vec<Entries>) -> Result<Contents, FillError> {
        let count = columns.first().map_or(0, Entries::len);
        if count > self.capacity {
            return Err(FillError::TooMany(self.capacity));
        }
        if self.key.is_empty() {
            let padded = columns.into_iter().map(|column| column.padded(self.capacity));
            return Ok([Entries::of(Type::U32, [count as u128])]
                .into_iter()
                .chain(padded)
                .collect());
        }
        let (keys, values) = columns.split_at(self.key.len());
        let key_at = |row: usize| {
            let leaves = self.key.iter().zip(keys);
            leaves.fold(0, |high: u128, (ty, leaf)| high.unbounded_shl(ty.bits) | leaf.at(row))
        };
        let (hash, memories) = (self.hash(), self.memories());
        let attempt = |attempt| hash.place(count, key_at, attempt).transpose();
        let (seeds, ways) =
            (0..SEED_TRIES).find_map(attempt).ok_or(FillError::TooManyCollisions)??;
        let mut contents = vec![Entries::of(hash.seed_type(), seeds).padded(memories[0].entries)];
        for Way { tags, rows } in ways {
            let filled = || (0..rows.len()).filter(|&slot| tags.at(slot) != 0);
            let gather = |(column, &ty): (&Entries, _)| {
                let mut slots = Entries::zeros(Memory { ty, entries: rows.len() });
                filled().for_each(|slot| slots.set(slot, column.at(rows[slot] as usize)));
                slots
            };
            let values = Vec::from_iter(values.iter().zip(&self.value).map(gather));
            contents.extend([tags].into_iter().chain(values));
        }
        Ok(contents)
    }

    /// Builds the IR that reads how many rows a table has. Here and below, `first` is the number of
    /// its first memory among the job's.
    pub fn length(&self, build: &mut Builder, first: usize) -> Value {
        let index = build.constant(Type::U32, 0);
        let length = build.add(Op::Load(first, index), Type::U32);
        build.with_number(BinaryOp::Min, length, self.capacity as u64)
    }

    /// Builds the IR that reads a table's row. The result is unspecified past its capacity.
    pub fn row(&self, build: &mut Builder, first: usize, index: Value) -> Vec<Value> {
        (first + 1..)
            .zip(&self.value)
            .map(|(memory, &ty)| build.add(Op::Load(memory, index), ty))
            .collect()
    }

    /// Builds the IR that looks a key up in a map. Returns whether the key was found, followed by
    /// its value or by zeros.
    pub fn look_up(&self, build: &mut Builder, first: usize, key: &[Value]) -> Vec<Value> {
        let (hash, whole) = (self.hash(), Type::unsigned(self.key.iter().map(|ty| ty.bits).sum()));
        let mut packed = build.constant(whole, 0);
        for (&leaf, ty) in key.iter().zip(&self.key) {
            let bits = build.cast(leaf, Type::unsigned(ty.bits));
            let (high, low) = (build.place(packed, ty.bits, whole), build.cast(bits, whole));
            packed = build.or(high, low);
        }
        let high = build.extract(packed, hash.slot_bits, hash.tag_type());
        let tag = build.with_number(BinaryOp::Wrapping(Arith::Add), high, 1);
        let mut found = vec![build.truth(false)];
        found.extend(self.value.iter().map(|&ty| build.constant(ty, 0)));
        for way in 0..WAYS {
            let slot = hash.build_slot(build, first, packed, way);
            let tags = first + 1 + way * (1 + self.value.len());
            let stored = build.add(Op::Load(tags, slot), hash.tag_type());
            let here = build.binary(BinaryOp::Eq, stored, tag);
            found[0] = build.or(found[0], here);
            for (leaf, &ty) in (1..).zip(&self.value) {
                let value = build.add(Op::Load(tags + leaf, slot), ty);
                found[leaf] = build.select(here, value, found[leaf]);
            }
        }
        found
    }
}

/// Multiply-and-shift hashing: the top bits of the sum of each piece times its own seed.
#[derive(Clone, Copy)]
struct Hash {
    slot_bits: u32,
    high_bits: u32,
}

/// One way of a map that is being filled.
struct Way {
    /// The high bits of the key in each slot plus one, or 0 if the slot is empty.
    tags: Entries,
    /// The row that each of those keys comes from.
    rows: Vec<u32>,
}

/// The seeds of a map's hashes, and its ways.
type Placed = (Vec<u128>, [Way; WAYS]);

impl Hash {
    fn pieces(self) -> usize {
        self.high_bits.div_ceil(PIECE_BITS) as usize
    }

    fn seed_type(self) -> Type {
        Type::unsigned(PIECE_BITS + self.slot_bits)
    }

    fn tag_type(self) -> Type {
        Type::unsigned(self.high_bits + 1)
    }

    fn slot(self, key: u128, way: usize, seeds: &[u128]) -> usize {
        let piece =
            |at: u32| (key >> (self.slot_bits + at * PIECE_BITS)) as u64 % (1 << PIECE_BITS);
        let seeds = &seeds[way * self.pieces()..][..self.pieces()];
        // A slot has far fewer than 47 bits, so the low 64 bits of the sum hold all that it takes.
        let products = (0..).zip(seeds).map(|(at, &seed)| piece(at).wrapping_mul(seed as u64));
        let sum = products.fold(0, u64::wrapping_add);
        ((key as u64 ^ sum >> PIECE_BITS) % (1 << self.slot_bits)) as usize
    }

    /// [`Hash::slot`] as IR, which loads the seeds from the memory with this number.
    fn build_slot(self, build: &mut Builder, seeds: usize, key: Value, way: usize) -> Value {
        let mut sum = build.constant(self.seed_type(), 0);
        for at in 0..self.pieces() {
            let piece = build.extract(
                key,
                self.slot_bits + at as u32 * PIECE_BITS,
                Type::unsigned(PIECE_BITS),
            );
            let index = build.constant(Type::U32, (way * self.pieces() + at) as u64);
            let (piece, seed) = (
                build.cast(piece, self.seed_type()),
                build.add(Op::Load(seeds, index), self.seed_type()),
            );
            let product = build.binary(BinaryOp::Wrapping(Arith::Mul), piece, seed);
            sum = build.binary(BinaryOp::Wrapping(Arith::Add), sum, product);
        }
        let slot_type = Type::unsigned(self.slot_bits);
        let (flip, low) = (build.extract(sum, PIECE_BITS, slot_type), build.cast(key, slot_type));
        build.binary(BinaryOp::Xor, low, flip)
    }

    /// Tries to give the keys of so many rows a slot each, with the seeds of this attempt.
    fn place(
        self,
        count: usize,
        key_at: impl Fn(usize) -> u128,
        attempt: u64,
    ) -> Result<Option<Placed>, FillError> {
        let mut rng = fastrand::Rng::with_seed(attempt);
        let seeds: Vec<u128> =
            (0..WAYS * self.pieces()).map(|_| rng.u128(..) & self.seed_type().mask()).collect();
        let tags = Memory { ty: self.tag_type(), entries: 1 << self.slot_bits };
        let mut ways: [Way; WAYS] = std::array::from_fn(|_| Way {
            tags: Entries::zeros(tags),
            rows: vec![0; tags.entries],
        });
        'rows: for mut row in 0..count {
            for _ in 0..DISPLACEMENTS {
                let key = key_at(row);
                let tag = (key >> self.slot_bits) + 1;
                let slots: [usize; WAYS] = std::array::from_fn(|way| self.slot(key, way, &seeds));
                // A key takes the first free way, and no slot is ever freed, so an equal key lies before it.
                let stored = |way: usize| ways[way].tags.at(slots[way]);
                let found = (0..WAYS).find(|&way| [0, tag].contains(&stored(way)));
                let way = found.unwrap_or_else(|| rng.usize(..WAYS));
                let (old_tag, slot, Way { tags, rows }) = (stored(way), slots[way], &mut ways[way]);
                if old_tag == tag {
                    return Err(FillError::SameKey(rows[slot] as usize + 1, row + 1));
                }
                tags.set(slot, tag);
                row = std::mem::replace(&mut rows[slot], row as u32) as usize;
                if old_tag == 0 {
                    continue 'rows;
                }
            }
            return Ok(None);
        }
        Ok(Some((seeds, ways)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Interpreter;

    #[test]
    fn a_full_map_finds_its_keys_and_no_others() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (bits, capacity, stride) in [
            (1, 2, 1),
            (8, 256, 1),
            (42, 7, 0),
            (42, 3686, 0),
            (32, 3686, 1),
            (64, 900, 4096),
            (128, 500, 0),
        ] {
            let shape =
                TableShape { key: vec![Type::unsigned(bits)], value: vec![Type::U8], capacity };
            let mask = shape.key[0].mask();
            let mut wanted = BTreeMap::new();
            for n in 0..capacity as u128 {
                wanted.insert(
                    if stride == 0 { rng.u128(..) & mask } else { n * stride },
                    u128::from(rng.u8(..)),
                );
            }
            let contents =
                shape.fill(&wanted.iter().flat_map(|(&k, &v)| [k, v]).collect::<Vec<_>>()).unwrap();
            let mut build = Builder::default();
            let key = build.input(shape.key[0]);
            let outputs = shape.look_up(&mut build, 0, &[key]);
            let kernel = build.finish(outputs);
            kernel.validate().unwrap();
            let mut interpreter = Interpreter::new(&kernel).with_table(&contents);
            for key in wanted.keys().flat_map(|&key| [key, key ^ 1, !key & mask, 0]) {
                let expected = wanted.get(&key).map_or([0, 0], |&value| [1, value]);
                assert_eq!(interpreter.call(&[key]).unwrap(), expected, "{bits} bits, key {key}");
            }
        }
    }

    #[test]
    fn a_capacity_from_a_file_holds_its_rows_and_changes_only_when_they_double() {
        for key in [Vec::new(), vec![Type::U32]] {
            let shape = TableShape { key, value: vec![Type::U8], capacity: 1 };
            let capacity = |rows| shape.clone().sized_for(rows).capacity;
            assert!(
                (0..4000).all(|rows| (rows.max(1)..=2 * rows.max(4)).contains(&capacity(rows)))
            );
            assert!(Vec::from_iter((0..4000).map(capacity)).chunk_by(PartialEq::eq).count() <= 13);
            assert_eq!(capacity(usize::MAX), shape.max_capacity());
        }
    }

    #[test]
    fn rows_that_do_not_fit_are_refused() {
        let shape = TableShape { key: vec![Type::U8], value: Vec::new(), capacity: 3 };
        assert_eq!(shape.fill(&[1, 2, 3, 4]), Err(FillError::TooMany(3)));
        assert_eq!(shape.fill(&[7, 2, 7]), Err(FillError::SameKey(1, 3)));
    }

    #[test]
    fn a_repeated_key_is_found_wherever_the_first_has_been_moved() {
        let mut rng = fastrand::Rng::with_seed(4);
        let shape = TableShape { key: vec![Type::unsigned(64)], value: Vec::new(), capacity: 230 };
        let keys = Vec::from_iter((1..shape.capacity).map(|_| u128::from(rng.u64(..))));
        for (row, &key) in (1..).zip(&keys) {
            let repeated = shape.fill(&[&keys[..], &[key]].concat());
            assert_eq!(repeated, Err(FillError::SameKey(row, shape.capacity)));
        }
    }
}
