//! Enums as the columns of inputs, lookup tables and results.

use crate::support::Folder;

const JOB: &str = "
    use gatefold_job::*;
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub enum State { Open, InProgress, Done, None }
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Code { Missing = 404, Fine = 200, Lost = -1 }
    pub const SKIPPED: State = State::Done;
    pub struct Row { pub state: Option<State>, pub code: Code }
    pub fn map(row: Row, out: &mut Emit<Option<State>, Code>) {
        if row.state != Some(SKIPPED) { out.emit(row.state, row.code); }
    }
    pub fn reduce(a: Code, b: Code) -> Code { a.max(b) }";

const TABLE: &str = "state,code\nin_progress,200\nIN PROGRESS,lost\nnone,-1\n,404\nDone,Fine\n\
    Open,Missing\nNA,200\nopen,200.0\n";

#[test]
fn variants_are_read_by_name_or_number_and_ordered_by_discriminant() {
    let folder = Folder::with(&[("job.rs", JOB), ("in.csv", TABLE)]);
    folder.rustc("--crate-type=lib job.rs");
    let expected = "key\tvalue\n\tMissing\nOpen\tMissing\nInProgress\tFine\nNone\tLost\n";
    folder.prints_everywhere("job.rs in.csv", expected);
    folder.prints("job.rs in.csv --sealed", expected);
    let others = "key\tvalue\nInProgress\tFine\nDone\tFine\n\tMissing\nOpen\tMissing\n";
    folder.prints("job.rs in.csv -D SKIPPED=None --sort value:asc", others);
    for ending in ["csv", "jsonl", "parquet", "arrow"] {
        folder.gatefold(&format!("run job.rs in.csv -o out.{ending}")).ok();
        let columns = "--column state=key --column code=value";
        folder.prints(&format!("job.rs out.{ending} {columns}"), expected);
    }
}

#[test]
fn a_cell_that_is_no_variant_is_refused() {
    let folder = Folder::with(&[("job.rs", JOB), ("in.bin", "abc")]);
    for (row, said) in [
        ("closed,200", "is no variant of `State`, which has Open, InProgress, Done, None; add it"),
        ("open-,200", "is no variant of `State`"),
        ("1,200", "to read numbers, give each variant its own"),
        ("open,201", "is no variant of `Code`"),
        ("open,", "the value is missing; make the field `Option<Code>`"),
    ] {
        folder.write("in.csv", format!("{TABLE}{row}\n"));
        folder.gatefold("run job.rs in.csv").fails(1, &["in.csv", said]);
    }
    folder.gatefold("run job.rs in.bin --input-format raw").fails(1, &["no size in a raw record"]);
}

#[test]
fn a_lookup_table_holds_enums() {
    let (types, _) = JOB.split_once("pub fn map").unwrap();
    let map = "pub fn map(row: Row, to: &Map<Code, State, 4>, out: &mut Rows<Option<State>>) {
        out.emit(to.get(row.code));
    }";
    let rows = "state,code\n,-1\n,200\n,404\n";
    let files = [("job.rs", &*format!("{types}{map}")), ("in.csv", rows)];
    let folder = Folder::with(&files);
    folder.write("to.csv", "number,meaning\n404,open\n-1,done\n");
    folder.prints("job.rs in.csv --table to.csv", "value\nDone\n\"\"\nOpen\n");
}
