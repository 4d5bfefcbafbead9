//! TPC-H query 14: the percentage of a month's revenue that came from promoted parts.
use gatefold_job::*;

const PARTS: usize = 200_000;

pub struct Item {
    pub l_partkey: u32,
    pub l_extendedprice: Decimal<2>,
    pub l_discount: Decimal<2>,
    pub l_shipdate: Timestamp,
}

#[derive(Clone, Copy)]
pub struct PartKey {
    pub p_partkey: u32,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub p_type: Text<25>,
}

#[derive(Clone, Copy)]
pub struct Revenue {
    pub promoted: Decimal<4>,
    pub all: Decimal<4>,
}

const ONE: Decimal<2> = Decimal::new("1");

pub fn map(item: Item, parts: &Map<PartKey, Part, PARTS>, out: &mut Emit<(), Revenue>) {
    if item.l_shipdate >= Timestamp::new("1995-09-01")
        && item.l_shipdate < Timestamp::new("1995-10-01")
    {
        if let Some(part) = parts.get(PartKey { p_partkey: item.l_partkey }) {
            let all = item.l_extendedprice.rescale::<4>() * (ONE - item.l_discount);
            let promoted = if part.p_type.starts_with("PROMO") { all } else { Decimal::ZERO };
            out.emit((), Revenue { promoted, all });
        }
    }
}

pub fn reduce(a: Revenue, b: Revenue) -> Revenue {
    Revenue { promoted: a.promoted + b.promoted, all: a.all + b.all }
}

pub fn finish(_key: (), revenue: Revenue) -> Decimal<6> {
    Decimal::ratio(revenue.promoted * 100, revenue.all)
}
