use gatefold_job::*;

pub enum Size {
    Short,
    Long,
}

pub fn map(word: Word, out: &mut Rows<Size>) {
    out.emit((word.len() % 2) as Size);
}
