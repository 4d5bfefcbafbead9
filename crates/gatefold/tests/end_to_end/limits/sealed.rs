//! Bundles, key files and identities, as a stranger may write them.

use gatefold_hls::Blueprint;
use gatefold_ir::{Job, Kernel, Node, Op, Type, Value};

use super::chain;
use crate::Folder;
use crate::fuzzed::targets::stored::{EXEC, OPEN, Stored, named};

const DESIGN: &str = "bundle/designs/0";

fn words() -> &'static Stored {
    named("words")
}

#[test]
fn huge_files() {
    for (name, command, status, said) in [
        ("job.key", OPEN, 1, "larger than 4 GiB"),
        ("identity.key", EXEC, 1, "not a PEM file"),
        ("bundle/manifest.json", EXEC, 3, "larger than 256 MiB"),
        (DESIGN, &format!("{EXEC} --redo 0-0"), 3, "refused the job"),
        ("results/0-0", OPEN, 3, "malformed frame"),
    ] {
        let folder = Folder::holding(&words().files);
        folder.write_huge(name, "");
        folder.capped(command).fails(status, &[said]);
    }
}

#[test]
fn manifest_entries() {
    let folder = Folder::holding(&words().files);
    let refused = |tasks: &str, said| {
        let job = "0".repeat(32);
        let start = format!(r#""format":1,"job":"{job}","round":0,"recipients":[]"#);
        folder.write("bundle/manifest.json", format!(r#"{{{start},"tasks":[{tasks}]}}"#));
        folder.capped(EXEC).fails(3, &[said]);
    };
    let task = r#"["0-0",0,null,0,0,[]]"#;
    refused(&(format!("{task},").repeat(1 << 20) + task), "more than 1048576 tasks");
    let inputs = chain(1 << 15, |n| format!(r#""0-{n}","#));
    refused(&format!(r#"["0-0",0,null,null,0,[{inputs}"0-0"],null,1]"#), "more than 32768 inputs");
    refused(&"[".repeat(1 << 20), "damaged");
}

/// The stored word count, with its job changed and sealed again, and no results.
fn with_job(change: impl FnOnce(&mut Job)) -> Folder {
    let mut design = Blueprint::decode(&words().plain[DESIGN]).unwrap();
    change(&mut design.job);
    let mut files = words().with_stream(DESIGN, &design.encode());
    files.retain(|path, _| !path.starts_with("results"));
    Folder::holding(&files)
}

/// Adds loops of these trips inside one another, around any emit of zeros.
fn add_loops(kernel: &mut Kernel, trips: &[u32], pair: Option<Vec<Type>>) {
    let mut add = |op, ty| {
        kernel.nodes.push(Node { op, ty });
        Value(kernel.nodes.len() as u32 - 1)
    };
    let counters = Vec::from_iter(trips.iter().map(|&trips| add(Op::Loop(trips), Type::U32)));
    if let Some(pair) = pair {
        let counter = |ty| add(Op::Unary(gatefold_ir::UnaryOp::Cast, counters[0]), ty);
        let leaves = pair.into_iter().map(counter).collect();
        let always = add(Op::Const(1), Type::BOOL);
        add(Op::Emit(always, leaves), Type::BOOL);
    }
    trips.iter().for_each(|_| _ = add(Op::EndLoop(Vec::new()), Type::BOOL));
}

/// Makes `map` do nothing but emit so many distinct keys of so many wide leaves.
fn emit_only(job: &mut Job, pairs: u32, leaves: usize) {
    (job.key, job.map.nodes) = (vec![Type::unsigned(128); leaves], Vec::new());
    add_loops(&mut job.map, &[pairs], Some([&job.key[..], &job.accumulator].concat()));
}

#[test]
fn designs() {
    let changes: [fn(&mut Job); 7] = [
        |job| add_loops(&mut job.reduce, &[1; 100_000], None),
        |job| add_loops(&mut job.map, &[1 << 16; 3], None),
        |job| emit_only(job, 65_537, 1),
        |job| emit_only(job, 65_536, 1024),
        |job| emit_only(job, 1, 1025),
        |job| {
            let (key, value) = (Vec::new(), vec![Type::U8]);
            job.tables = vec![gatefold_ir::TableShape { key, value, capacity: usize::MAX }];
        },
        |job| {
            let (key, value) = (Vec::new(), vec![Type::U8]);
            job.tables = vec![gatefold_ir::TableShape { key, value, capacity: 1 << 25 }; 3];
        },
    ];
    for change in changes {
        with_job(change).capped(EXEC).fails(3, &["the design is not as the format requires"]);
    }
    let oversized = Folder::holding(&words().with_stream(DESIGN, &vec![0; (16 << 20) + 1]));
    oversized.remove("results");
    oversized.capped(EXEC).fails(3, &["refused the job"]);
}

#[test]
fn the_most_pairs_a_record_are_evicted_within_a_chunk() {
    let mut design = Blueprint::decode(&words().plain[DESIGN]).unwrap();
    emit_only(&mut design.job, 65_536, 1);
    let mut files = words().with_stream(DESIGN, &design.encode());
    let split = "bundle/splits/0";
    // A long word ends a batch, in which equal keys would meet at once.
    let text = "a b c d\n".replace(' ', " incomprehensibilities ");
    files.insert(split.to_owned(), words().with_stream(split, text.as_bytes())[split].clone());
    let folder = Folder::holding(&files);
    folder.remove("results");
    folder.capped(&format!("{EXEC} --task 0-0 --memory 64K")).ok();
    // Had the table grown to hold them, each key would have come out once.
    assert!(folder.path("results/0-0").metadata().unwrap().len() > 4 * 65_536 * 24);
}
