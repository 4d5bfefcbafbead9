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
    match row.size {
        Size::Short => out.emit(false),
        Size::Long => out.emit(true),
    }
}
