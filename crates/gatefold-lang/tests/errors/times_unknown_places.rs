use gatefold_job::*;

pub struct Sale {
    pub price: Decimal<2>,
}

pub fn map(sale: Sale, out: &mut Rows<Decimal<4>>) {
    out.emit(sale.price.times(Decimal::new("0.05")));
}
