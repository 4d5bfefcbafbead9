//! TPC-H query 5: for each nation of a region, a year's revenue from customers who bought from a
//! supplier in their own nation. It joins six tables.
//!
//! ```sh
//! gatefold run local_revenue.rs lineitem.parquet --table orders=orders.parquet \
//!     --table customers=customer.parquet --table suppliers=supplier.parquet \
//!     --table nations=nation.parquet --table regions=region.parquet --sort revenue
//! ```
use gatefold_job::*;

pub const REGION: &str = "ASIA";
pub const YEAR: u16 = 1994;

pub struct Item {
    pub l_orderkey: u32,
    pub l_suppkey: u32,
    pub l_extendedprice: Decimal<2>,
    pub l_discount: Decimal<2>,
}

// The fields of a key and of a value name their columns.

#[derive(Clone, Copy, PartialEq)]
pub struct OrderKey {
    pub o_orderkey: u32,
}

#[derive(Clone, Copy)]
pub struct Order {
    pub o_custkey: u32,
    pub o_orderdate: Timestamp,
}

#[derive(Clone, Copy, PartialEq)]
pub struct CustomerKey {
    pub c_custkey: u32,
}

#[derive(Clone, Copy)]
pub struct Customer {
    pub c_nationkey: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub struct SupplierKey {
    pub s_suppkey: u32,
}

#[derive(Clone, Copy)]
pub struct Supplier {
    pub s_nationkey: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub struct NationKey {
    pub n_nationkey: u8,
}

#[derive(Clone, Copy)]
pub struct Nation {
    pub n_name: Text<16>,
    pub n_regionkey: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub struct RegionKey {
    pub r_regionkey: u8,
}

#[derive(Clone, Copy)]
pub struct Region {
    pub r_name: Text<16>,
}

#[derive(Clone, Copy)]
pub struct Total {
    pub revenue: Decimal<4>,
}

pub fn map(
    item: Item,
    orders: &Map<OrderKey, Order>,
    customers: &Map<CustomerKey, Customer>,
    suppliers: &Map<SupplierKey, Supplier>,
    nations: &Map<NationKey, Nation>,
    regions: &Map<RegionKey, Region>,
    out: &mut Emit<Text<16>, Total>,
) {
    if let Some(order) = orders.get(OrderKey { o_orderkey: item.l_orderkey })
        && order.o_orderdate.year() == YEAR
        && let Some(customer) = customers.get(CustomerKey { c_custkey: order.o_custkey })
        && let Some(supplier) = suppliers.get(SupplierKey { s_suppkey: item.l_suppkey })
        && customer.c_nationkey == supplier.s_nationkey
        && let Some(nation) = nations.get(NationKey { n_nationkey: supplier.s_nationkey })
        && let Some(region) = regions.get(RegionKey { r_regionkey: nation.n_regionkey })
        && region.r_name == REGION
    {
        let share = Decimal::<2>::new("1") - item.l_discount;
        out.emit(nation.n_name, Total { revenue: item.l_extendedprice.times(share) });
    }
}

pub fn reduce(a: Total, b: Total) -> Total {
    Total { revenue: a.revenue + b.revenue }
}
