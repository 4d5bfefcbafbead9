//! The methods of `Table` and `Map`.

use gatefold_ir::{BinaryOp, Builder, Op, Type, Value};

use super::{Frame, Leaves};
use crate::diagnostic::Span;
use crate::hir::TableOp;
use crate::tables::LookupTable;
use crate::ty::Ty;

const USIZE: Type = Type::unsigned(64);

impl Frame<'_, '_> {
    pub(super) fn table_method(
        &mut self,
        op: TableOp,
        values: &[Leaves],
        ty: &Ty,
        span: Span,
    ) -> Leaves {
        let Ty::Table(key, row, _) = ty else { unreachable!("the checker saw a table") };
        let coded = key.as_deref().zip(values.get(1));
        let coded = coded.map(|(ty, key)| self.program.requests.with_codes(self.build, ty, key));
        let (number, argument) = (values[0][0], coded.as_ref().or(values.get(1)));
        // The number is usually known. Otherwise each table of this type is read, and one is selected.
        let known = self.build.known(number);
        let mut found: Option<Leaves> = None;
        for (own, table) in (0u32..).zip(&self.program.tables) {
            if table.ty != *ty || known.is_some_and(|known| known != u128::from(own)) {
                continue;
            }
            let mut read = match argument {
                None => vec![length(self.build, table)],
                Some(index) if table.shape.key.is_empty() => row_at(self.build, table, index[0]),
                Some(key) => look_up(self.build, table, key),
            };
            for (leaf, earlier) in read.iter_mut().zip(found.unwrap_or_default()) {
                let is_meant = self.build.with_number(BinaryOp::Eq, number, own);
                *leaf = self.build.select(is_meant, *leaf, earlier);
            }
            found = Some(read);
        }
        // Only code that never runs has a table which `map` does not take, as from unwrapping `None`.
        let mut found = found.unwrap_or_else(|| match argument {
            Some(_) => zeros(self.build, &Ty::Option(row.clone())),
            None => zeros(self.build, &Ty::USIZE),
        });
        match op {
            TableOp::Len | TableOp::Contains => vec![found[0]],
            TableOp::IsEmpty => vec![self.build.with_number(BinaryOp::Eq, found[0], 0)],
            TableOp::Index => {
                let is_outside = self.build.not(found[0]);
                self.check(is_outside, span, "index out of bounds");
                found.split_off(1)
            }
            TableOp::Get if matches!(ty, Ty::Table(Some(_), ..)) => found,
            TableOp::Get => {
                let zeros = zeros(self.build, row);
                [vec![found[0]], self.select_all(found[0], &found[1..], &zeros)].concat()
            }
        }
    }
}

fn zeros(build: &mut Builder, ty: &Ty) -> Leaves {
    ty.leaves().into_iter().map(|leaf| build.constant(leaf, 0)).collect()
}

fn length(build: &mut Builder, table: &LookupTable) -> Value {
    let length = match table.sample {
        Some(_) => build.constant(USIZE, table.shape.capacity as u64),
        None => table.shape.length(build, table.first_memory),
    };
    build.cast(length, USIZE)
}

/// Returns whether a `Table` has a row at the index, followed by that row or by anything.
fn row_at(build: &mut Builder, table: &LookupTable, index: Value) -> Leaves {
    let length = length(build, table);
    let is_inside = build.binary(BinaryOp::Lt, index, length);
    let row = match &table.sample {
        Some(rows) => pick_row(build, rows, index),
        None => table.shape.row(build, table.first_memory, index),
    };
    [vec![is_inside], row].concat()
}

/// Returns whether a `Map` has the key, followed by its value or by zeros.
fn look_up(build: &mut Builder, table: &LookupTable, key: &[Value]) -> Leaves {
    match &table.sample {
        Some(rows) => find_row(build, rows, key),
        None => table.shape.look_up(build, table.first_memory, key),
    }
}

/// Looks a key up in a list of rows. Returns whether a row begins with the key, followed by the
/// rest of the first such row or by zeros.
fn find_row(build: &mut Builder, rows: &[Leaves], key: &[Value]) -> Leaves {
    let mut found = vec![build.truth(false)];
    found.extend(rows[0][key.len()..].iter().map(|&leaf| build.constant(build.ty(leaf), 0)));
    for row in rows.iter().rev() {
        let is_other = build.differ(&row[..key.len()], key);
        let matched = [&[build.truth(true)], &row[key.len()..]].concat();
        found
            .iter_mut()
            .zip(matched)
            .for_each(|(leaf, matched)| *leaf = build.select(is_other, *leaf, matched));
    }
    found
}

/// Picks the row at an index. An index past the end gives the last row.
fn pick_row(build: &mut Builder, rows: &[Leaves], index: Value) -> Leaves {
    let pick = |(leaf, &first): (usize, &Value)| {
        build.add(Op::Pick(index, rows.iter().map(|row| row[leaf]).collect()), build.ty(first))
    };
    rows[0].iter().enumerate().map(pick).collect()
}
