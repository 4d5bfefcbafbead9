//! Decimals and times in a key, in a value and in what `finish` returns.
use gatefold_job::*;

pub struct Entry {
    pub seconds: i64,
    pub cents: i64,
}

pub struct Period {
    pub month: Timestamp,
}

pub struct Summary {
    pub total: Decimal<2>,
    pub mean: Decimal<1>,
    pub last: Timestamp,
}

type Totals = (Decimal<2>, u64, Timestamp);

pub fn map(entry: Entry, out: &mut Emit<Period, Totals>) {
    let time = Timestamp::from_seconds(entry.seconds);
    out.emit(Period { month: time.floor_month() }, (Decimal::from_units(entry.cents), 1, time));
}

pub fn reduce(a: Totals, b: Totals) -> Totals {
    (a.0 + b.0, a.1 + b.1, a.2.max(b.2))
}

pub fn finish(_: Period, (total, count, last): Totals) -> Summary {
    Summary { total, mean: Decimal::ratio(total, count), last }
}
