//! Jobs on `Str` and `Line`. They are checked against the same files under rustc.

use std::fmt::Write;

use fastrand::Rng;
use gatefold_job::{Emit, Map, Origin, Str};

use crate::support::Folder;
use crate::{assert_predicted, figure};

#[path = "jobs/visits.rs"]
mod visits;

const VISITS: &str = include_str!("jobs/visits.rs");
const SEALED: &str = "--sealed --identity device/identity.key";
const SMALL: &str = "--on sim --banks 2 --bank-entries 8 --device xc7z045";

const LINES: &str = r#"
    use gatefold_job::*;
    pub fn map(line: Line, at: Origin, out: &mut Emit<(u32, u64, Line), u64>) {
        out.emit((at.input, at.row, line), line.len() as u64);
    }
    pub fn reduce(a: u64, b: u64) -> u64 { a + b }"#;

const MATCHING: &str = r#"
    use gatefold_job::*;
    pub const PATTERN: &str = r"\x22(GET|POST) /api/[^ ]*\.json HTTP/1\.[01]\x22 5\d\d ";
    pub fn map(line: Line, out: &mut Emit<bool, u64>) {
        out.emit(line.matches(PATTERN), 1);
    }
    pub fn reduce(a: u64, b: u64) -> u64 { a + b }"#;

/// Texts whose lengths crowd those of a word and of a key, and that share long beginnings.
fn texts(rng: &mut Rng, count: usize, starts: &[&str], ends: &[&str]) -> Vec<&'static str> {
    let text = |_| {
        let (start, end) = (rng.choice(starts).unwrap(), rng.choice(ends).unwrap());
        let bytes: usize = rng.choice([3, 7, 8, 9, 16, 17, 31, 32, 32, 33, 64, 70, 700]).unwrap();
        let middle = "a".repeat(bytes.saturating_sub(start.len() + end.len()));
        &*format!("{start}{middle}{end}").leak()
    };
    (0..count).map(text).collect()
}

/// Checks the job in `visits.rs` with each of these flags, on two files of this many rows.
#[track_caller]
fn check_visits(rows: u64, pages: usize, all_flags: &[&str]) {
    let mut rng = Rng::with_seed(rows);
    let pages = texts(&mut rng, pages, &["/", "/", "/é", "/é語", "/x\n"], &["", "b", "c"]);
    let agents = texts(&mut rng, 40, &["M", "M", "a b", "ü"], &["", " Bot7", "bot7", " bot٣"]);
    let known =
        std::collections::BTreeSet::from_iter(pages[..15].iter().copied().chain(["direct"]));
    let weights = Vec::from_iter(known.into_iter().zip(1..));
    let listed =
        String::from_iter(weights.iter().map(|(key, value)| format!("\"{key}\",{value}\n")));
    let folder = Folder::with_device(&[
        ("job.rs", VISITS),
        ("weights.csv", &format!("key,value\n{listed}")),
    ]);
    let weights = Vec::from_iter(weights.into_iter().map(|(key, value)| (Str::new(key), value)));
    let (weights, mut out) = (Map::new(&weights), Emit::new());

    let mut files = ["page,size,from,agent\n".to_owned(), String::new()];
    for (input, row) in (0..2).flat_map(|input| (0..rows).map(move |row| (input, row))) {
        let [page, other, agent] = [&pages, &pages, &agents].map(|all| *rng.choice(all).unwrap());
        let (size, from) = (rng.u64(14..), rng.choice([None, Some(page), Some(other)]).unwrap());
        files[input as usize] += &match input {
            0 => format!(
                "\"{page}\",{size},{},{agent}\n",
                from.map_or(String::new(), |it| format!("\"{it}\""))
            ),
            _ => format!(
                "{}\n",
                serde_json::json!({"page": page, "size": size, "from": from, "agent": agent})
            ),
        };
        let visit = visits::Visit {
            page: Str::new(page),
            size,
            from: from.map(Str::new),
            agent: Str::new(agent),
        };
        visits::map(visit, Origin { input, row, offset: 0 }, &weights, &mut out);
    }
    folder.write("a.csv", &files[0]);
    folder.write("b.jsonl", &files[1]);

    let cell = |text: Str| {
        let text = pages.iter().find(|&page| text == *page).unwrap_or(&"b");
        if text.contains('\n') { format!("\"{text}\"") } else { text.to_string() }
    };
    let mut expected =
        "key_0\tkey_1\tvalue_0_0\tvalue_0_1\tvalue_0_2\tvalue_1\tvalue_2\n".to_owned();
    for (key, total) in out.reduced(visits::reduce) {
        let ((count, digest, row), is_same, shown) = visits::finish(key, total);
        let [page, from, shown] =
            [Some(key.0), key.1, Some(shown)].map(|it| it.map(cell).unwrap_or_default());
        writeln!(expected, "{page}\t{from}\t{count}\t{digest}\t{row}\t{is_same}\t{shown}").unwrap();
    }
    for flags in all_flags {
        let stats =
            folder.prints(&format!("job.rs a.csv b.jsonl --table weights.csv {flags}"), &expected);
        let has_worker = ["sim", "sealed", "reducers"].iter().any(|word| flags.contains(word));
        assert_eq!(figure(&stats, "records"), 2 * rows);
        assert_eq!(figure(&stats, "records_bypassed") > 0, has_worker, "{flags}");
    }
}

#[test]
fn texts_of_any_length_are_what_they_are_under_rustc() {
    check_visits(
        300,
        30,
        &[
            "--on cpu",
            "--interpret --split-size 997 --threads 3",
            &format!("--interpret --split-size 8K {SEALED}"),
            "--interpret --split-size 8K --reducers 2 --no-combiner",
            &format!("{SMALL} --split-size 9K --jitter 1"),
        ],
    );
    check_visits(20_000, 400, &["--interpret --memory 1M"]);
}

#[test]
#[ignore = "builds several simulators; scripts/long-tests runs it"]
fn in_hardware_of_every_scheme() {
    let schemes =
        ["--bus-bits 256 --fold 2", SEALED, "--reducers 2", &format!("--reducers 2 {SEALED}")];
    let flags = schemes.map(|scheme| format!("{SMALL} --split-size 9K {scheme}"));
    check_visits(100, 30, &flags.each_ref().map(String::as_str));
}

#[test]
fn the_earliest_fault_wins_whether_or_not_its_row_is_passed() {
    let job = VISITS.replace("13);", "13); let _ = 7 / visit.size;");
    let folder = Folder::with_device(&[("job.rs", &job), ("weights.csv", "key,value\n/,1\n")]);
    let (short, long) = ("/", &*"/long".repeat(9));
    for (first, second) in [(short, long), (long, short), (long, long)] {
        for (sizes, message) in [([13, 0], "assertion failed"), ([0, 13], "divide by zero")] {
            let rows = format!(
                "{long},1,/,M\n/,1,/,M\n{first},{},/,M\n{second},{},/,M\n",
                sizes[0], sizes[1]
            );
            folder.write("a.csv", format!("page,size,from,agent\n{rows}"));
            for flags in ["--interpret", "--interpret --reducers 2", SMALL] {
                folder
                    .gatefold(&format!("run job.rs a.csv --table weights.csv {flags}"))
                    .fails(1, &[message]);
            }
        }
    }
    folder.lint("job.rs --table weights.csv");
}

#[test]
fn lines_are_read_as_people_save_them() {
    let text = "caf\u{e9}\n\nthe last line, which is too long for a key";
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let files = [
        format!("{text}\n").into_bytes(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        (text.replace('\n', "\r").replace('\u{e9}', "e\u{301}") + "\r").into_bytes(),
        utf16.collect(),
    ];
    let folder = Folder::with(&[("job.rs", LINES), ("empty", "")]);
    let mut expected = "key_0\tkey_1\tkey_2\tvalue\n".to_owned();
    for (input, bytes) in files.iter().enumerate() {
        folder.write(&input.to_string(), bytes);
        for (row, line) in text.lines().enumerate() {
            let cell = if line.is_empty() { "\"\"" } else { line };
            writeln!(expected, "{input}\t{row}\t{cell}\t{}", line.len()).unwrap();
        }
    }
    for size in [1, 2, 3, 6, 7, 1000] {
        folder.prints(&format!("job.rs 0 1 2 3 empty --interpret --split-size {size}"), &expected);
    }

    let good = "a line of text\n".repeat(9000);
    folder.write("nul", format!("{good}a\0b\n"));
    folder.write("latin1", [good.as_bytes(), b"caf\xe9\n"].concat());
    let run = |file| folder.gatefold(&format!("run job.rs {file} --interpret"));
    run("nul").fails(1, &["nul, byte offset 135001", "NUL"]);
    run("latin1").fails(1, &["latin1, byte offset 135003", "--encoding"]);
}

#[test]
fn rows_hold_whole_lines_in_their_order() {
    const GREP: &str = r#"
        use gatefold_job::*;
        pub fn map(line: Line, out: &mut Rows<Line>) {
            if line.matches("b$") { out.emit(line); }
        }"#;
    let lines = texts(&mut Rng::with_seed(1), 500, &["z", "é", "a"], &["b", "c"]);
    let folder = Folder::with_device(&[("job.rs", GREP), ("a", &lines.join("\n"))]);
    let kept = lines.iter().filter(|line| line.ends_with('b')).map(|line| format!("{line}\n"));
    let expected = format!("value\n{}", String::from_iter(kept));
    for flags in ["--on cpu", "--interpret", &format!("--interpret {SEALED}"), "--on sim"] {
        folder.prints(&format!("job.rs a --split-size 3K {flags}"), &expected);
    }
}

#[test]
fn a_column_of_any_format_and_type_can_be_a_str() {
    const JOB: &str = "
        use gatefold_job::*;
        pub type Cell = Str;
        pub struct Row { pub name: Cell, pub note: Option<Cell>, pub count: u64 }
        pub struct Key { pub name: Cell, pub note: Option<Cell> }
        pub struct Total { pub count: u64 }
        pub fn map(row: Row, out: &mut Emit<Key, Total>) {
            out.emit(Key { name: row.name, note: row.note }, Total { count: row.count });
        }
        pub fn reduce(a: Total, b: Total) -> Total { Total { count: a.count + b.count } }";
    let long = "é".repeat(200);
    let rows = format!("name,note,count\n{long},7,1\nb,NA,2\n{},7,4\n", "e\u{301}".repeat(200));
    let numbers = JOB.replace("Option<Cell>", "Option<u8>");
    let folder = Folder::with(&[
        ("job.rs", JOB),
        ("numbers.rs", &numbers),
        ("in.csv", &rows),
        ("in.bin", "abcd"),
    ]);
    let expected = format!("name\tnote\tcount\nb\t\t2\n{long}\t7\t5\n");
    folder.prints("job.rs in.csv --interpret", &expected);
    for (job, ending) in [
        ("job", "tsv"),
        ("job", "jsonl"),
        ("job", "parquet"),
        ("numbers", "parquet"),
        ("job", "arrow"),
    ] {
        folder.gatefold(&format!("run {job}.rs in.csv --interpret -o {job}.{ending}")).ok();
        folder.prints(&format!("job.rs {job}.{ending} --interpret"), &expected);
    }
    folder
        .gatefold("run job.rs in.csv -D Cell=Text<9> --interpret")
        .fails(1, &["make the field `Str`"]);
    folder.gatefold("run job.rs in.bin --interpret").fails(1, &["make `name` a `Text<N>`"]);
}

#[test]
fn hardware_matches_a_log_at_seven_bytes_a_cycle() {
    let (mut rng, mut log, mut failures) = (Rng::with_seed(1), String::new(), 0);
    for number in 0..3000 {
        let (ending, status) = (rng.choice(["json", "jsonp"]).unwrap(), rng.u32(400..600));
        let path = format!("/api/v2/items/{}.{ending}", rng.u64(..) >> rng.u32(..64));
        writeln!(
            log,
            "192.0.2.1 - - [05/Mar/2024:14:30:00 +0100] \"GET {path} HTTP/1.1\" {status} {number}"
        )
        .unwrap();
        failures += u32::from(ending == "json" && status >= 500);
    }
    let folder = Folder::with(&[("job.rs", MATCHING), ("log", &log)]);
    let expected = format!("key\tvalue\nfalse\t{}\ntrue\t{failures}\n", 3000 - failures);
    folder.prints("job.rs log --interpret", &expected);
    let stats = folder.prints("job.rs log --on sim", &expected);
    assert_eq!(figure(&stats, "records_bypassed"), 0);
    assert!(log.len() as u64 >= 7 * figure(&stats, "cycles"), "{stats}");
    assert_predicted(&stats);

    let build = |flags| folder.gatefold(&format!("build job.rs -o out {flags}"));
    build("--lanes 2").fails(2, &["has 1 lane"]);
    build("-D PATTERN=a[bc]{30000}").fails(1, &["does not fit", "patterns", "30003 states"]);
    build("-D PATTERN=a[bc]{90000}").fails(1, &["too large for hardware", "90001 states"]);
}
