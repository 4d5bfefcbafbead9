//! Prints rows of only integers and k-mers as TSV or CSV, which is what most large results are.
//!
//! Such cells need no quotes and have a greatest length, so each is written straight into its place.

use gatefold_cpu::Batch;
use gatefold_ir::{ColumnKind, Type};

use super::RowLayout;
use crate::cell::{SPELLING_BYTES, spell_bases, spell_digits};

/// The columns of a result that has only such cells.
pub(super) struct PlainRows(Vec<PlainColumn>);

#[derive(Clone, Copy)]
struct PlainColumn {
    kind: Kind,
    /// Where eight bytes of an entry that hold it start, and its place and its bits within those.
    start: usize,
    shift: u32,
    mask: u64,
    /// The byte that follows it.
    end: u8,
}

#[derive(Clone, Copy)]
enum Kind {
    Unsigned,
    /// How many bits lie above its sign.
    Signed(u32),
    Kmer(u32),
}

impl PlainRows {
    pub(super) fn new(layout: &RowLayout, delimiter: u8) -> Option<PlainRows> {
        let columns = layout.columns.iter().map(|column| {
            let field = layout.leaves[column.leaf];
            let start = field.offset.min(layout.entry_bytes - size_of::<u64>());
            let shift = 8 * (field.offset - start) as u32;
            let kind = match column.kind {
                _ if column.present.is_some() || shift + field.ty.bits > u64::BITS => return None,
                ColumnKind::Int(Type { signed: false, .. }) => Kind::Unsigned,
                ColumnKind::Int(Type { bits, .. }) => Kind::Signed(u64::BITS - bits),
                ColumnKind::Kmer(bases) => Kind::Kmer(bases),
                _ => return None,
            };
            let mask = field.ty.mask() as u64;
            Some(PlainColumn { kind, start, shift, mask, end: delimiter })
        });
        let mut columns: Vec<PlainColumn> = columns.collect::<Option<_>>()?;
        columns.last_mut()?.end = b'\n';
        Some(PlainRows(columns))
    }

    /// Formats a batch's first rows, which are likely to take `room` bytes.
    pub(super) fn page(&self, batch: &Batch, rows: usize, room: usize) -> Vec<u8> {
        // A cell may need a sign before its spelling, and has a byte after it.
        let row_room = self.0.len() * (SPELLING_BYTES + 2);
        let (mut page, mut length) = (vec![0; room], 0);
        for entry in batch.entries().take(rows) {
            if page.len() < length + row_room {
                page.resize(2 * length + row_room, 0);
            }
            for column in &self.0 {
                let cell = page[length..].first_chunk_mut().expect("the row has room");
                length += column.write(entry, cell);
            }
        }
        page.truncate(length);
        page
    }
}

impl PlainColumn {
    /// Writes its cell of an entry and the byte after that, and returns their length.
    #[inline(always)]
    fn write(&self, entry: &[u8], cell: &mut [u8; SPELLING_BYTES + 2]) -> usize {
        let word = entry[self.start..].first_chunk().expect("it lies within the entry");
        let pattern = u64::from_le_bytes(*word) >> self.shift & self.mask;
        let length = match self.kind {
            Kind::Unsigned => spell_digits(pattern, room_at(cell, 0)),
            Kind::Kmer(bases) => spell_bases(pattern, bases, room_at(cell, 0)),
            Kind::Signed(above) => {
                let number = (pattern << above).cast_signed() >> above;
                let sign = usize::from(number < 0);
                cell[0] = b'-';
                sign + spell_digits(number.unsigned_abs(), room_at(cell, sign))
            }
        };
        cell[length] = self.end;
        length + 1
    }
}

#[inline(always)]
fn room_at(cell: &mut [u8; SPELLING_BYTES + 2], start: usize) -> &mut [u8; SPELLING_BYTES] {
    cell[start..].first_chunk_mut().expect("a sign takes one byte")
}

#[test]
fn plain_rows_are_those_that_cells_give() {
    use gatefold_cpu::{Allowance, Pass, Program};
    use gatefold_ir::{Builder, Column, Layout, Op, Records, Splitter, assemble};

    let types = [Type::U8, Type::signed(9), Type::U32, Type::signed(64), Type::unsigned(64)];
    let mut kinds = Vec::from_iter(types.map(ColumnKind::Int));
    kinds[2] = ColumnKind::Kmer(16);
    let (mut map, mut reduce, mut random) = (Builder::default(), Builder::default(), 1u64);
    let (pair, always) = (types.map(|ty| map.input(ty)), map.truth(true));
    map.add(Op::Emit(always, pair.to_vec()), Type::BOOL);
    let [first, _] = [types[4]; 2].map(|ty| reduce.input(ty));
    let (map, reduce) = (map.finish(vec![]), reduce.finish(vec![first]));
    let job = assemble(Splitter::Rows(types.to_vec()), &types[..4], &map, &reduce).0;
    let (record, mut bytes) = (Layout::packed(&types), Vec::new());
    for row in 0..1000 {
        random = random.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        let number = [random >> (row % 64), !(random >> (row % 64)), 1 << 63][row % 3];
        bytes.resize((row + 1) * record.bytes, 0);
        record.write(
            &mut bytes[row * record.bytes..],
            types.map(|ty| u128::from(number) & ty.mask()),
        );
    }
    let (program, allowance) = (&Program::interpreted(&job), &Allowance::default());
    let table = &Vec::new();
    let mut totals = Pass { program, key: &[], table, allowance }.gather();
    totals.map(&mut Records { bytes, ..Records::default() }).unwrap();
    let batch = totals.finish().unwrap().batches().next().unwrap().unwrap();

    let entry = Layout::native(&job.key).followed_by(&Layout::native(&job.accumulator));
    let column = |(leaf, kind)| Column::new(String::new(), kind, leaf);
    let columns = kinds.into_iter().enumerate().map(column).collect();
    let layout =
        RowLayout { leaves: entry.fields, key_leaves: 4, entry_bytes: entry.bytes, columns };
    let row =
        |entry| Vec::from_iter(layout.cells(entry, &batch).map(|cell| cell.plain())).join(",");
    let expected = String::from_iter(batch.entries().take(500).map(|entry| row(entry) + "\n"));
    let page = PlainRows::new(&layout, b',').unwrap().page(&batch, 500, 0);
    assert_eq!(String::from_utf8(page).unwrap(), expected);
}
