use gatefold_job::*;

pub struct Row {
    pub price: Decimal<2>,
}

pub fn map(row: Row, out: &mut Emit<u8, Decimal<2>>) {
    out.emit(0, row.price);
}

pub fn reduce(a: Decimal<2>, b: Decimal<2>) -> Decimal<2> {
    (a + b) / 2
}
