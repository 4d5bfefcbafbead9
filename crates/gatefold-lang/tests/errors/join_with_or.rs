use gatefold_job::*;

pub struct Row {
    pub customer: u32,
    pub city: Option<Text<8>>,
}

pub fn map(row: Row, out: &mut Emit<u32, Option<Text<8>>>) {
    out.emit(row.customer, row.city);
}

pub fn reduce(a: Option<Text<8>>, b: Option<Text<8>>) -> Option<Text<8>> {
    a.or(b)
}
