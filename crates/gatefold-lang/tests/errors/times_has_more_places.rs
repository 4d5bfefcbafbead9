use gatefold_job::*;

pub struct Sale {
    pub price: Decimal<2>,
    pub rate: Decimal<2>,
}

pub fn map(sale: Sale, out: &mut Rows<Decimal<2>>) {
    out.emit(sale.price.times(sale.rate));
}
