use gatefold_job::*;

use Size::*;

pub enum Size {
    Short,
    Long,
}

pub fn map(word: Word, out: &mut Rows<Size>) {
    out.emit(if word.len() < 5 { Short } else { Long });
}
