use gatefold_job::*;

pub fn map(word: Word, out: &mut Rows<u32>) {
    let (mut n, mut steps) = (word.len(), 0);
    while n > 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    out.emit(steps);
}
