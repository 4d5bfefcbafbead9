//! TPC-H query 1: a summary of prices for each status of the items that were shipped by a date.
use gatefold_job::*;

pub struct Item {
    pub l_quantity: Decimal<2>,
    pub l_extendedprice: Decimal<2>,
    pub l_discount: Decimal<2>,
    pub l_tax: Decimal<2>,
    pub l_returnflag: Text<1>,
    pub l_linestatus: Text<1>,
    pub l_shipdate: Timestamp,
}

#[derive(Clone, Copy)]
pub struct Status {
    pub flag: Text<1>,
    pub status: Text<1>,
}

#[derive(Clone, Copy)]
pub struct Sums {
    pub quantity: Decimal<2>,
    pub price: Decimal<2>,
    pub discounted: Decimal<4>,
    pub charge: Decimal<6>,
    pub discount: Decimal<2>,
    pub count: u64,
}

pub struct Summary {
    pub quantity: Decimal<2>,
    pub price: Decimal<2>,
    pub discounted: Decimal<4>,
    pub charge: Decimal<6>,
    pub mean_quantity: Decimal<6>,
    pub mean_price: Decimal<6>,
    pub mean_discount: Decimal<6>,
    pub count: u64,
}

const ONE: Decimal<2> = Decimal::new("1");

pub fn map(item: Item, out: &mut Emit<Status, Sums>) {
    if item.l_shipdate <= Timestamp::new("1998-09-02") {
        let discounted = item.l_extendedprice.rescale::<4>() * (ONE - item.l_discount);
        let sums = Sums {
            quantity: item.l_quantity,
            price: item.l_extendedprice,
            discounted,
            charge: discounted.rescale::<6>() * (ONE + item.l_tax),
            discount: item.l_discount,
            count: 1,
        };
        out.emit(Status { flag: item.l_returnflag, status: item.l_linestatus }, sums);
    }
}

pub fn reduce(a: Sums, b: Sums) -> Sums {
    Sums {
        quantity: a.quantity + b.quantity,
        price: a.price + b.price,
        discounted: a.discounted + b.discounted,
        charge: a.charge + b.charge,
        discount: a.discount + b.discount,
        count: a.count + b.count,
    }
}

pub fn finish(_status: Status, sums: Sums) -> Summary {
    Summary {
        quantity: sums.quantity,
        price: sums.price,
        discounted: sums.discounted,
        charge: sums.charge,
        mean_quantity: Decimal::ratio(sums.quantity, sums.count),
        mean_price: Decimal::ratio(sums.price, sums.count),
        mean_discount: Decimal::ratio(sums.discount, sums.count),
        count: sums.count,
    }
}
