use gatefold_job::*;

pub enum Size {
    Short = 1,
    Medium = 0,
    Long,
}

pub fn map(word: Word, out: &mut Rows<Size>) {
    out.emit(Size::Long);
}
