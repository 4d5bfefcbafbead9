//! Text, decimals, times and empty cells in `map`, from a row and from a table.
use gatefold_job::*;

pub struct Parcel {
    pub route: Text<20>,
    pub sent: Option<Timestamp>,
    pub worth: Decimal<2>,
}

#[derive(Clone, Copy)]
pub struct Tariff {
    pub rate: Option<Decimal<3>>,
    pub since: Timestamp,
}

pub fn map(
    parcel: Parcel,
    tariffs: &Map<Text<2>, Tariff, 4>,
    out: &mut Emit<(Text<2>, u16, u8), Decimal<2>>,
) {
    let country = parcel.route.after("->").before("/").to_ascii_uppercase().prefix();
    let (Some(tariff), Some(sent)) = (tariffs.get(country), parcel.sent) else { return };
    if sent >= tariff.since && !parcel.route.ends_with("/free") {
        let duty = parcel.worth * tariff.rate.unwrap_or(Decimal::new("1"));
        out.emit((country, sent.year(), sent.weekday()), duty);
    }
}

pub fn reduce(a: Decimal<2>, b: Decimal<2>) -> Decimal<2> {
    a + b
}
