use gatefold_job::*;

fn first(sizes: &Table<u8, 10>) -> u8 {
    sizes[0]
}

pub fn map(_: Word, sizes: &Table<u8>, out: &mut Emit<u8, u64>) {
    out.emit(first(sizes), 1);
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
