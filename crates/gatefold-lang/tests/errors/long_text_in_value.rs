use gatefold_job::*;

pub fn map(line: Line, out: &mut Emit<usize, Str>) {
    out.emit(line.len(), line);
}

pub fn reduce(a: Str, _b: Str) -> Str {
    a
}
