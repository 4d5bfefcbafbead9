//! The orders that are worth at least `LEAST` after their discount, in the order of the input.
//!
//! `gatefold run large_orders.rs orders.csv -D LEAST=500 -o large.parquet`
use gatefold_job::*;

pub const LEAST: Decimal<4> = Decimal::new("1000");

pub struct Order {
    pub id: u64,
    pub customer: Text<16>,
    pub price: Decimal<2>,
    pub quantity: u16,
    pub discount: Decimal<2>,
}

#[derive(Debug, PartialEq)]
pub struct Large {
    pub id: u64,
    pub customer: Text<16>,
    pub worth: Decimal<4>,
}

pub fn map(order: Order, out: &mut Rows<Large>) {
    let worth = (order.price * order.quantity).times(Decimal::new("1") - order.discount);
    if worth >= LEAST {
        out.emit(Large { id: order.id, customer: order.customer, worth });
    }
}

#[test]
fn a_small_order_is_left_out() {
    let (customer, price, mut out) = (Text::new("Ada"), Decimal::new("250"), Rows::new());
    for (id, quantity) in [(1, 4), (2, 5)] {
        map(Order { id, customer, price, quantity, discount: Decimal::new("0.2") }, &mut out);
    }
    assert_eq!(out.rows(), [Large { id: 2, customer, worth: LEAST }]);
}
