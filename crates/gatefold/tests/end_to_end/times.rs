//! Fractions of a second, from every format to every format.

use crate::support::Folder;

const JOB: &str = "
    use gatefold_job::*;
    pub struct Row { pub at: Option<TimestampMicros> }
    pub struct Out { pub at: Option<TimestampMicros>, pub whole: Timestamp }
    pub fn map(row: Row, out: &mut Rows<Out>) {
        out.emit(Out { at: row.at, whole: row.at.unwrap_or_default().floor_second() });
    }";

#[test]
fn microseconds_are_printed_written_and_read_back() {
    let table = "at,n\n2024-02-29 13:05:09.25,1\n,2\n1969-12-31T23:59:59.999999Z,3\n0000-01-01,4\n\
        9999-12-31 23:59:59.999999999,5\n";
    let expected = "at\twhole\n\
        2024-02-29T13:05:09.250000Z\t2024-02-29T13:05:09Z\n\
        \t1970-01-01T00:00:00Z\n\
        1969-12-31T23:59:59.999999Z\t1969-12-31T23:59:59Z\n\
        0000-01-01T00:00:00.000000Z\t0000-01-01T00:00:00Z\n\
        9999-12-31T23:59:59.999999Z\t9999-12-31T23:59:59Z\n";
    let folder = Folder::with(&[("job.rs", JOB), ("in.csv", table)]);
    for options in ["--on cpu", "--interpret", "--sealed --interpret"] {
        folder.prints(&format!("job.rs in.csv {options}"), expected);
    }
    for ending in ["tsv", "json", "jsonl", "parquet", "arrow", "npy"] {
        folder.gatefold(&format!("run job.rs in.csv -o out.{ending}")).ok();
        folder.prints(&format!("job.rs out.{ending}"), expected);
    }
    let npy = String::from_utf8_lossy(&std::fs::read(folder.path("out.npy")).unwrap()).into_owned();
    assert!(npy.contains("[('at', '<M8[us]'), ('whole', '<M8[s]')]"), "{npy}");
}
