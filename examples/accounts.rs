//! Joins customers and their orders in `reduce`, so neither file need fit in memory or on a chip.
//!
//! `gatefold run accounts.rs customers.csv orders.csv`
use gatefold_job::*;

/// A row of either file. A field is `None` in the file that lacks its column.
pub struct Row {
    pub id: Option<u32>,
    pub name: Option<Text<16>>,
    pub customer: Option<u32>,
    pub placed: Option<Timestamp>,
    pub total: Option<Decimal<2>>,
}

#[derive(Clone, Copy)]
pub struct Account {
    pub name: Option<Text<16>>,
    pub orders: u64,
    pub spent: Decimal<2>,
    pub last_order: Option<Timestamp>,
}

pub fn map(row: Row, out: &mut Emit<u32, Account>) {
    // The two files have different headings for the customer's number.
    let customer = row.id.or(row.customer).expect("every row names a customer");
    let account = Account {
        name: row.name,
        orders: row.customer.is_some() as u64,
        spent: row.total.unwrap_or_default(),
        last_order: row.placed,
    };
    out.emit(customer, account);
}

pub fn reduce(a: Account, b: Account) -> Account {
    Account {
        // `None` is the least, so this keeps the name from whichever side has one.
        name: a.name.max(b.name),
        orders: a.orders + b.orders,
        spent: a.spent + b.spent,
        last_order: a.last_order.max(b.last_order),
    }
}
