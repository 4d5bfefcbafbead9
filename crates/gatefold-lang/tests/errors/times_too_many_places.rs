use gatefold_job::*;

pub struct Sale {
    pub price: Decimal<10>,
    pub rate: Decimal<10>,
}

pub fn map(sale: Sale, out: &mut Rows<Decimal<18>>) {
    out.emit(sale.price.times(sale.rate));
}
