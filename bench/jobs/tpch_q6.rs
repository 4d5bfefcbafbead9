//! TPC-H query 6: the revenue that some of a year's discounts cost.
use gatefold_job::*;

pub struct Item {
    pub l_quantity: Decimal<2>,
    pub l_extendedprice: Decimal<2>,
    pub l_discount: Decimal<2>,
    pub l_shipdate: Timestamp,
}

pub fn map(item: Item, out: &mut Emit<(), Decimal<4>>) {
    if item.l_shipdate >= Timestamp::new("1994-01-01")
        && item.l_shipdate < Timestamp::new("1995-01-01")
        && item.l_discount >= Decimal::new("0.05")
        && item.l_discount <= Decimal::new("0.07")
        && item.l_quantity < Decimal::new("24")
    {
        out.emit((), item.l_extendedprice.rescale::<4>() * item.l_discount);
    }
}

pub fn reduce(a: Decimal<4>, b: Decimal<4>) -> Decimal<4> {
    a + b
}
