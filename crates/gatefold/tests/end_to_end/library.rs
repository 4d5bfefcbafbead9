//! The library beside the command. Its examples test the usual paths.

use std::process::Command;
use std::sync::Mutex;
use std::{env, thread};

use gatefold::{Error, ErrorKind, Job, Machine, Owner, Rows, Source, Value};
use rustix::process::{DumpableBehavior, dumpable_behavior};

use crate::prose;
use crate::support::{Folder, Ran};

const LEDGER: &str = include_str!("jobs/ledger.rs");
const RECIPIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format1/device/identity.pub");
const IDENTITY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format1/device/identity.key");

fn tsv(rows: Rows) -> String {
    let header = rows.columns().join("\t") + "\n";
    let line = |row: Vec<Value>| Vec::from_iter(row.iter().map(Value::to_string)).join("\t") + "\n";
    header + &rows.map(|row| line(row.unwrap())).collect::<String>()
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Error>, kind: ErrorKind, said: &str) {
    let error = outcome.err().expect("it fails");
    assert!(error.kind() == kind && error.to_string().contains(said), "{error:?}");
}

#[test]
fn rows_are_what_the_command_prints() {
    let folder = Folder::with(&[
        ("text", &prose(5, 200_000)),
        ("dna.fa", ">a\nACGTTGCAAGGT\n"),
        ("ledger.rs", LEDGER),
        ("ledger.csv", "seconds,cents\n86400,-1250\n90000,5\n1709211909,7\n"),
        ("xy.csv", "x,y\n1,2.5\n2,4.25\n3,7\n"),
    ]);
    for (source, input, command) in [
        (Source::stock("wordcount"), "text", "wordcount"),
        (
            Source::stock("kmers").option("-k", "3").flag("--stranded"),
            "dna.fa",
            "kmers -k 3 --stranded",
        ),
        (Source::file(folder.path("ledger.rs")), "ledger.csv", "ledger.rs"),
        (Source::stock("regress").option("--target", "y"), "xy.csv", "regress --target y"),
    ] {
        let machine = Machine::cpu().threads(2).memory(16 << 10);
        let rows = machine.run(&source.compile().unwrap(), [folder.path(input)]).unwrap();
        let records = rows.statistic("records");
        let stats = folder.prints(&format!("{command} {input}"), &tsv(rows));
        assert_eq!(records.unwrap(), stats["records"].as_f64().unwrap());
    }
}

/// It runs in a process of its own, to be heard, and to share the commands' cached simulator.
#[test]
fn the_simulated_machine_counts_cycles_and_nothing_is_printed() {
    let folder = Folder::with(&[("text", "b a b")]);
    if env::var_os("IS_ALONE").is_none() {
        let (mut alone, command) = (Command::new(env::current_exe().unwrap()), folder.command(""));
        alone.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
        alone.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let ran = Ran::of(alone.env("IS_ALONE", "1"));
        assert_eq!(ran.stderr, "");
        return assert!(ran.ok().contains("1 passed"));
    }
    // The command has something to say here.
    gatefold::provision(folder.path("device")).unwrap();
    let job = Source::stock("wordcount").compile().unwrap();
    let rows = Machine::sim().run(&job, [folder.path("text")]).unwrap();
    assert!(rows.statistic("cycles").unwrap() > 0.0);
    assert_eq!(tsv(rows), "word\tcount\nb\t2\na\t1\n");
}

#[test]
fn values_keep_their_types_and_a_job_its_text() {
    let text = "use gatefold_job::*;
        pub struct Row { pub name: Text<8>, pub cost: Decimal<2>, pub at: Timestamp, pub n: Option<i8> }
        pub fn map(r: Row, out: &mut Emit<(Text<8>, Decimal<2>, Timestamp, Option<i8>, bool), u128>) {
            out.emit((r.name, r.cost, r.at, r.n, true), u128::MAX);
        }
        pub fn reduce(a: u128, b: u128) -> u128 { a.max(b) }";
    let table = "name,cost,at,n\n\"a\t\\\",-12.5,1970-01-02,\n";
    let folder = Folder::with(&[("job.rs", text), ("in.csv", table)]);
    let job = Source::file(folder.path("job.rs")).compile().unwrap();
    folder.write("job.rs", "changed");
    let row = Machine::cpu().run(&job, [folder.path("in.csv")]).unwrap().next().unwrap();
    let expected = [
        Value::Text("a\t\\".into()),
        Value::Decimal { units: -1250, places: 2 },
        Value::Timestamp(86400),
        Value::Empty,
        Value::Bool(true),
        Value::Huge(u128::MAX),
    ];
    assert_eq!(row.unwrap(), expected);
}

#[test]
fn typed_options_do_what_their_flags_do() {
    let folder = Folder::with(&[
        ("ledger.rs", LEDGER),
        ("ledger.csv", "seconds;amount\n86400;-1250\n90000;\n90001;7\n"),
        ("xyz.csv", "x,y,z\n1,2.5,0\n2,4.25,9\n3,7,4\n"),
    ]);
    let ledger = Source::file(folder.path("ledger.rs")).column("cents", "amount");
    for (source, input, command) in [
        (
            ledger.delimiter(';').header(true).skip_missing().split_size(16),
            "ledger.csv",
            "ledger.rs --column cents=amount --missing skip",
        ),
        (Source::stock("pca").columns(["x", "y"]), "xyz.csv", "pca --columns x,y"),
    ] {
        let rows = Machine::cpu().run(&source.compile().unwrap(), [folder.path(input)]).unwrap();
        assert_eq!(folder.gatefold(&format!("run {command} {input}")).ok(), tsv(rows));
    }
}

#[test]
fn errors_tell_their_kind() {
    let words = || Source::stock("wordcount");
    for (source, said) in [
        (Source::stock("job.rs"), "not a stock job"),
        (Source::file("wordcount"), "not a .rs file"),
        (words().flag("ascii"), "begins with `-`"),
        (words().flag("--help"), "--help"),
        (words().option("--cluster", "local"), "--cluster"),
        (words().option("--bus-bits", "7"), "power of two"),
        (words().flag("--table"), "needs a value"),
        (words().option("--ascii", "yes"), "takes no value"),
        (words().flag("--ascii").flag("--ascii"), "given twice"),
        (words().define("ABSENT", 1), "no `const` or `type` of that name"),
        (words().delimiter('"'), "other than a quote"),
    ] {
        assert_fails(source.compile(), ErrorKind::Usage, said);
    }
    assert_fails(Source::text("bad", "fn map(").compile(), ErrorKind::Job, "bad.rs:1");

    let most = i64::MAX;
    let folder = Folder::with(&[
        ("bad.csv", "seconds,cents\n1,2\n1,many\n"),
        ("large.csv", &format!("seconds,cents\n1,{most}\n1,{most}\n")),
    ]);
    let job = Source::text("ledger", LEDGER).compile().unwrap();
    let run = |inputs: &[&str]| Machine::cpu().run(&job, inputs.iter().map(|it| folder.path(it)));
    assert_fails(run(&[]), ErrorKind::Usage, "input");
    assert_fails(run(&["absent.csv"]), ErrorKind::Failed, "absent.csv");
    assert_fails(run(&["bad.csv"]), ErrorKind::Failed, "many");
    assert_fails(run(&["large.csv"]), ErrorKind::Job, "overflow");
}

#[test]
fn the_library_and_the_command_open_each_other_s_files() {
    let folder = Folder::with(&[("text", "b a b")]);
    let at = |name: &str| folder.path(name);
    let (job, counts) =
        (Source::stock("wordcount").compile().unwrap(), "word\tcount\nb\t2\na\t1\n");
    let owner = Owner::new(at("job.key")).cpu_only();
    let seal = |to: &[&str]| owner.seal(&job, [at("text")], to, at("bundle"));
    assert_fails(seal(&[]), ErrorKind::Usage, "recipient");
    seal(&[RECIPIENT]).unwrap();
    assert_fails(seal(&[RECIPIENT]), ErrorKind::Failed, "never overwritten");
    Ran::of(folder.command("exec bundle -o results --identity").arg(IDENTITY)).ok();
    assert_eq!(tsv(owner.open(at("results")).unwrap()), counts);

    Ran::of(
        folder.command("seal wordcount text --on cpu --key other.key -o other --to").arg(RECIPIENT),
    )
    .ok();
    Machine::cpu().exec(at("other"), IDENTITY, at("theirs")).unwrap();
    assert_eq!(folder.gatefold("open theirs --key other.key").ok(), counts);
    assert_fails(owner.open(at("theirs")), ErrorKind::Verification, "task");
    // Only the command gives up its core dumps.
    assert_eq!(dumpable_behavior().unwrap(), DumpableBehavior::Dumpable);
}

struct Kept(Mutex<Vec<String>>);

impl log::Log for Kept {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let line = format!("{} {}: {}", record.level(), record.target(), record.args());
        self.0.lock().unwrap().push(line);
    }

    fn flush(&self) {}
}

#[test]
fn warnings_go_to_the_log() {
    static LOG: Kept = Kept(Mutex::new(Vec::new()));
    log::set_logger(&LOG).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let folder = Folder::with(&[("flat.csv", "x,y\n1,4\n2,4\n3,4\n")]);
    let job = Source::stock("regress").option("--target", "y").compile().unwrap();
    let rows = Machine::cpu().run(&job, [folder.path("flat.csv")]).unwrap();
    assert_eq!(rows.statistic("r_squared"), None);
    let expected = "WARN gatefold: the target is constant, so there is no R squared";
    assert!(LOG.0.lock().unwrap().iter().any(|line| line == expected));
}

/// Callers may share these between threads, in every later release too.
const _: fn() = || {
    fn is_shared<T: Clone + Send + Sync + 'static>() {}
    is_shared::<(Source, Job, Machine, Owner, Value, Error)>();
};
