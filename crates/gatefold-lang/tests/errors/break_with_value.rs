use gatefold_job::*;

pub fn map(word: Word, out: &mut Rows<usize>) {
    let mut at = 0;
    out.emit(loop {
        if at == 15 || word.byte(at) == b'e' {
            break at;
        }
        at += 1;
    });
}
