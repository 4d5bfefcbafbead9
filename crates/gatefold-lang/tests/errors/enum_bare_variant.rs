use gatefold_job::*;

pub enum Size {
    Short,
    Medium,
    Long,
}

pub struct Row {
    pub size: Size,
}

pub fn map(row: Row, out: &mut Rows<bool>) {
    out.emit(matches!(row.size, Long));
}
