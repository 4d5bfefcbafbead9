use gatefold_job::*;

#[derive(Clone, Copy)]
pub struct Entry { pub account: u8, pub small: i8, pub huge: i128, pub count: u64, pub parts: u8 }

#[derive(Clone, Copy)]
pub struct Totals { pub small: i8, pub huge: i128, pub count: u64 }

pub fn map(row: Entry, out: &mut Emit<u8, Totals>) {
    let count = row.count / [0, 1, 2][row.parts as usize];
    out.emit(row.account, Totals { small: row.small, huge: row.huge, count });
}

pub fn reduce(a: Totals, b: Totals) -> Totals {
    Totals {
        small: a.small + b.small,
        huge: a.huge + b.huge,
        count: a.count + b.count,
    }
}
