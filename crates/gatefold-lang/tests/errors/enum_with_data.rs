use gatefold_job::*;

pub enum Size {
    Short,
    Long(usize),
}

pub fn map(word: Word, out: &mut Rows<Size>) {
    out.emit(Size::Long(word.len()));
}
