use gatefold_job::*;

type Real = f64;

pub struct Row {
    pub x: Option<Real>,
}

pub fn map(row: Row, out: &mut Emit<bool, Option<Real>>) {
    out.emit(row.x < Some(Real::MAX), row.x);
}

pub fn reduce(a: Option<Real>, b: Option<Real>) -> Option<Real> {
    a.max(b)
}
