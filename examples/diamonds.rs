//! Number, total and highest price of the diamonds of each cut.
use gatefold_job::*;

pub const MIN_PRICE: u32 = 0; // override with -D MIN_PRICE=500

#[derive(Clone, Copy)]
pub struct Diamond { pub cut: Text<16>, pub price: u32 } // fields name table columns

#[derive(Clone, Copy)]
pub struct Prices { pub count: u64, pub total: u64, pub highest: u32 }

pub fn map(row: Diamond, out: &mut Emit<Text<16>, Prices>) {
    if row.price >= MIN_PRICE {
        out.emit(row.cut, Prices { count: 1, total: row.price as u64, highest: row.price });
    }
}

pub fn reduce(a: Prices, b: Prices) -> Prices {
    Prices { count: a.count + b.count, total: a.total + b.total, highest: a.highest.max(b.highest) }
}
