//! A stock job needs nothing but its saved state and its totals to finish.

mod damage;
mod engine;
mod idioms;
mod new_job;

use std::{fs, io};

use engine::{Interpreted, Saved, stored};
use gatefold_stock::{Datum, DatumKind, JOBS, Sheet, Step, all_flags};
use serde_json::Value;
use tempfile::TempDir;

/// Command lines, in which `@` stands for the folder of the inputs.
const CASES: &[&str] = &[
    "histogram @in/pixel.bmp",
    "match @in/sample.fa -e A -e C -e G -e T -e AC -e CG -e GT -e none -e é -e TT",
    "kmers @in/sample.fa -k 3 --min-count 2",
    "kmers @in/sample.fa -k 5 --reference @in/reference.fa",
    "dna @in/sample.fa @in/reference.fa -k 4 --block 8 --reference @in/reference.fa",
    "dna @in/padded.fa @in/reference.fa -k 4 --block 8 --reference @in/reference.fa --aligned",
    "kmeans @in/table.csv --init @in/start.csv --labels @labels.csv",
    "kmeans @in/table.csv -k 3 --standardize --bits 32 --iterations 1",
    "regress @in/table.csv --target y",
    "pca @in/far.csv",
    "matmul @in/table.csv @in/wide.csv",
    "kmers @in/sample.fa -k 32 --reference @in/reference.fa",
    "kmeans @in/long.csv -k 2 --standardize",
    "regress @in/long.csv --target y",
    "matmul @in/long.csv @in/wide.csv",
];

const INPUTS: &[(&str, &[u8])] = &[
    (
        "pixel.bmp",
        b"BM:\0\0\0\0\0\0\x006\0\0\0(\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\x18\0\
          \0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x07\x08\x09\0",
    ),
    ("reference.fa", b">one\nACGTTGCAAGGCTTAACCGATATCGGGA\n"),
    ("sample.fa", b">one\nACGTTGCAATGCTTAACCGATATCGGGA\n>none\n>two\nTTTTNNACGTTGC\n"),
    ("table.csv", b"x,y\n0.1,0\n0.3,1\n10,-10.7\n10,11\n5,5.5\n7,1e-3\n2,9\n"),
    ("start.csv", b"x,y\n0,0\n1,1\n900,900\n"),
    // The offset of `a` needs more than 64 bits.
    ("far.csv", b"a,b\n-9223372036854775801,1\n-9223372036854780000,2\n-9223372036854775803,4\n"),
    // Each number takes several limbs.
    ("long.csv", b"x,y\n0.1,1e-20\n0.3,2\n1e20,-5\n"),
    ("wide.csv", b"1,2,3,4,5\n-0.5,1e3,0,7,1\n"),
    ("padded.fa", b">one\nACGTTGCAATGCTTAACCGATATCGGGA\n>two\nTTTTNNACGTTGC---------------\n"),
];

struct Place(TempDir);

impl Place {
    fn new() -> Place {
        Place(tempfile::tempdir().unwrap())
    }

    /// Writes the inputs, and returns the words of the command line.
    fn prepare(&self, case: &str) -> Vec<String> {
        let folder = self.0.path().join("in");
        fs::create_dir_all(&folder).unwrap();
        INPUTS.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
        let prefix = format!("{}/", self.0.path().display());
        case.split(' ').map(|word| word.replace('@', &prefix)).collect()
    }

    fn in_steps(&self, case: &str, room: Option<usize>) -> (Interpreted, Sheet) {
        let mut engine = Interpreted { room, ..Interpreted::default() };
        let started = engine.start(&self.prepare(case));
        let sheet =
            engine.in_steps(started, || fs::remove_dir_all(self.0.path().join("in")).unwrap());
        (engine, sheet)
    }
}

/// Also checks that each cell is of its column's kind, on which the typed formats rely.
fn shown(mut sheet: Sheet) -> String {
    let rows = Vec::from_iter(&mut sheet.rows);
    for (column, datum) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        let kind = match datum {
            Datum::Empty => continue,
            Datum::Int(_) => DatumKind::Int,
            Datum::Real(_) => DatumKind::Real,
            Datum::Text(_) => DatumKind::Text,
        };
        assert_eq!(kind, sheet.kind(column), "{}", sheet.columns[column]);
    }
    let Sheet { columns, has_header, stats, plot, side_outputs, .. } = sheet;
    let labels =
        Vec::from_iter(side_outputs.iter().map(|own| io::read_to_string(&own.text).unwrap()));
    format!("{columns:?} {has_header} {rows:?} {stats:?} {plot:?} {labels:?}")
}

#[test]
fn every_job_finishes_from_json_as_it_does_in_one_go() {
    for stock in JOBS.iter().filter(|stock| !stock.stored_forms.is_empty()) {
        assert!(CASES.iter().any(|case| case.starts_with(stock.name)), "{}", stock.name);
    }
    for case in CASES {
        let (place, mut whole) = (Place::new(), Interpreted::default());
        let started = whole.start(&place.prepare(case));
        let expected = whole.in_one_go(started);
        assert_eq!(!expected.side_outputs.is_empty(), case.contains("--labels"), "{case}");
        let (stepped, sheet) = place.in_steps(case, None);
        assert_eq!(shown(sheet), shown(expected), "{case}");
        assert_eq!((stepped.told, stepped.passes), (whole.told, whole.passes), "{case}");
    }
}

#[test]
fn a_table_that_is_too_large_goes_in_the_passes_of_one_round() {
    let matching = [(CASES[1], 3, 4), (CASES[1], 1, 10)];
    let others = [(CASES[4], 7, 3), (CASES[10], 5, 3), (CASES[10], 2, 5)];
    for (case, room, passes) in matching.into_iter().chain(others) {
        let place = Place::new();
        let ((whole, expected), (sliced, sheet)) =
            (place.in_steps(case, None), place.in_steps(case, Some(room)));
        assert_eq!((whole.passes, sliced.passes), (vec![1], vec![passes]), "{case}");
        assert_eq!(shown(sheet), shown(expected), "{case}");
    }
}

#[test]
fn labels_are_a_last_round_and_can_be_sent_elsewhere() {
    let (place, elsewhere) = (Place::new(), Place::new());
    let (engine, sheet) = place.in_steps(CASES[6], None);
    let labels = io::read_to_string(&sheet.side_outputs[0].text).unwrap();
    assert_eq!((engine.jobs.len(), labels.lines().count()), (2, 8));
    let mut last = engine.saved.last().unwrap().clone();
    let mut state = last.load(JOBS).unwrap();
    assert!(state.redirect("--labels", "relative.csv".as_ref()));
    let saved = stored(&state);
    assert!(saved["job"]["kmeans"]["labels"]["path"].as_str().unwrap().starts_with('/'));
    state.redirect("--labels", &elsewhere.0.path().join("labels.csv"));
    last.state = stored(&state);
    let Ok(Step::Done(sheet)) = last.finish(&|_| {}) else { panic!() };
    let [moved] = &sheet.side_outputs[..] else { panic!() };
    assert_eq!(moved.path, elsewhere.0.path().join("labels.csv"));
    assert_eq!(io::read_to_string(&moved.text).unwrap(), labels);

    let mut state = Interpreted::default().start(&place.prepare(CASES[7])).state;
    assert!(!state.redirect("--labels", "unasked.csv".as_ref()));
}

#[test]
fn both_kinds_of_dna_count_the_bytes_of_their_files() {
    let size = |file: &str| INPUTS.iter().find(|(name, _)| *name == file).unwrap().1.len();
    for (case, sample) in [(CASES[4], "sample.fa"), (CASES[5], "padded.fa")] {
        let bytes = (2 * size("reference.fa") + size(sample)) as i128;
        let stats = Place::new().in_steps(case, None).1.stats;
        assert_eq!(stats, [("input_bytes", Datum::Int(bytes))], "{case}");
    }
}

/// Users have such states, so the file may gain lines but none may change.
#[test]
fn the_states_of_the_first_release_still_finish() {
    for line in include_str!("first_release.jsonl").lines() {
        let (mut saved, expected): (Saved, String) = serde_json::from_str(line).unwrap();
        let (place, mut state) = (Place::new(), saved.load(JOBS).unwrap());
        state.redirect("--labels", &place.0.path().join("labels.csv"));
        saved.state = stored(&state);
        assert_eq!(summary(saved.finish(&|_| {}).unwrap()), expected);
    }
}

/// Converting a state to and from its stored form must lose nothing.
#[test]
fn a_state_of_the_first_release_is_stored_again_with_every_member() {
    fn contains(whole: &Value, part: &Value) -> bool {
        match (whole, part) {
            (Value::Object(_), Value::Object(part)) => {
                part.iter().all(|(name, own)| whole.get(name).is_some_and(|it| contains(it, own)))
            }
            (Value::Array(whole), Value::Array(part)) => {
                whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| contains(a, b))
            }
            _ => whole == part,
        }
    }
    for line in include_str!("first_release.jsonl").lines() {
        let (saved, _): (Saved, String) = serde_json::from_str(line).unwrap();
        assert!(contains(&stored(&saved.load(JOBS).unwrap()), &saved.state), "{}", saved.state);
    }
}

#[test]
fn jobs_that_share_a_flag_agree_on_its_value_and_each_has_its_help() {
    let gathered = all_flags(JOBS);
    for flag in JOBS.iter().flat_map(|job| (job.flags)()) {
        let mut named = gathered.iter().filter(|own| own.name == flag.name);
        let own = named.next().unwrap();
        assert_eq!((own.kind, own.repeats), (flag.kind, flag.repeats), "{}", flag.name);
        assert!(own.help.contains(&*flag.help) && named.next().is_none(), "{}", flag.name);
    }
}

/// The next round's job and table, or the first rows.
fn summary(step: Step) -> String {
    match step {
        Step::Next(_, mut round) => format!("{} {:?}", round.job, (round.table)(0).unwrap()),
        Step::Done(sheet) => {
            format!("{:?} {:?}", sheet.columns, Vec::from_iter(sheet.rows.take(10)))
        }
    }
}
