use gatefold_job::*;

pub enum Size {
    Short,
    Long,
}

pub fn map(word: Word, out: &mut Rows<Size>) {
    out.emit(if word.len() < 5 { Size::Short } else { Size::Lonk });
}
