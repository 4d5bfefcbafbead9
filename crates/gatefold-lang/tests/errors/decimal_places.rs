use gatefold_job::*;

pub struct Row {
    pub price: Decimal<2>,
    pub tax: Decimal<4>,
}

pub fn map(row: Row, out: &mut Emit<u8, u64>) {
    out.emit(0, (row.price + row.tax).units() as u64);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
