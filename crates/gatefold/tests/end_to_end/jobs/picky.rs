use gatefold_job::*;

pub fn map(word: Word, out: &mut Emit<Word, u8>) {
    let below = word.byte(0) - b'b';
    let above = word.byte(0) + (255 - b'y');
    out.emit(word, below ^ above);
}

pub fn reduce(a: u8, b: u8) -> u8 {
    a.max(b)
}
