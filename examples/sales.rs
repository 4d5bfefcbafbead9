//! Revenue and average price by region and month. A table gives each store's region.
//!
//! `gatefold run sales.rs sales.csv --table stores.csv`
use gatefold_job::*;

type Money = Decimal<2>;

pub struct Sale {
    pub date: Timestamp,
    pub store: u16,
    pub quantity: Option<i16>,
    pub price: Option<Money>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    /// Empty for a store that the table lacks.
    pub region: Option<Text<12>>,
    pub month: Timestamp,
}

#[derive(Clone, Copy)]
pub struct Totals {
    pub revenue: Money,
    pub prices: Money,
    pub priced: u64,
}

#[derive(Debug, PartialEq)]
pub struct Summary {
    pub revenue: Money,
    pub average_price: Option<Money>,
}

/// The table has two columns: the store, then its region.
pub fn map(sale: Sale, regions: &Map<u16, Text<12>, 200>, out: &mut Emit<Group, Totals>) {
    let price = sale.price.unwrap_or_default();
    let revenue = price * sale.quantity.unwrap_or(0);
    let group = Group { region: regions.get(sale.store), month: sale.date.floor_month() };
    out.emit(group, Totals { revenue, prices: price, priced: sale.price.is_some() as u64 });
}

pub fn reduce(a: Totals, b: Totals) -> Totals {
    Totals {
        revenue: a.revenue + b.revenue,
        prices: a.prices + b.prices,
        priced: a.priced + b.priced,
    }
}

pub fn finish(_: Group, totals: Totals) -> Summary {
    let average_price = if totals.priced > 0 { Some(totals.prices / totals.priced) } else { None };
    Summary { revenue: totals.revenue, average_price }
}

#[test]
fn an_empty_price_is_left_out_of_the_average() {
    let (regions, mut out) = (Map::new(&[(7, Text::new("North"))]), Emit::new());
    for price in [Some("1.00"), None, Some("2.25")] {
        let (date, price) = (Timestamp::new("2024-02-29"), price.map(Money::new));
        map(Sale { date, store: 7, quantity: Some(2), price }, &regions, &mut out);
    }
    let (group, totals) = out.reduced(reduce)[0];
    assert_eq!(group.region, Some(Text::new("North")));
    let expected = Summary { revenue: Money::new("6.50"), average_price: Some(Money::new("1.63")) };
    assert_eq!(finish(group, totals), expected);
}
