//! The fuzzers' targets on their seeds, and the kinds of fault that they look for.

#[path = "../../../../fuzz/src/targets/mod.rs"]
pub mod targets;

use std::collections::BTreeMap;
use std::path::Path;

use gatefold_cpu::Program;
use gatefold_format::{Stored, v1};
use gatefold_hls::{Blueprint, Design, Target};
use gatefold_lang::{Source, compile};
use gatefold_seal::KeyFile;

use crate::{Folder, Ran};
use targets::stored::{EXEC, OPEN, named};

impl Folder {
    pub fn holding(files: &BTreeMap<String, Vec<u8>>) -> Folder {
        let folder = Folder::new();
        files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
        folder
    }
}

/// A target that refused its own seeds would be fuzzing nothing but its first check.
#[test]
fn every_target_accepts_seeds_and_survives_changes_to_them() {
    let cache = Folder::new();
    let gatefold = |folder: &Path, arguments: &str| {
        let ran = Ran::of(cache.command(arguments).current_dir(folder));
        assert!(matches!(ran.code, Some(0..=3)), "{}", ran.stderr);
        ran.code == Some(0)
    };
    for target in targets::TARGETS {
        let seeds = (target.seeds)();
        let some = Vec::from_iter(seeds.iter().step_by(seeds.len().div_ceil(16)));
        let accepted = some.iter().filter(|seed| (target.run)(seed, &gatefold)).count();
        assert!(accepted >= 3, "{} accepts {accepted} seeds", target.name);
        let changed = (0..).zip(some).filter_map(|(seed, text)| targets::mutated(text, seed));
        changed.for_each(|text| _ = (target.run)(&text, &gatefold));
    }
}

#[test]
fn a_key_file_whose_parts_disagree_is_refused_whatever_its_checksum() {
    for (job, old, new) in [
        ("words", r#""tables": 0"#, r#""tables": 2"#),
        ("words", r#""tables": 0"#, r#""tables": 4294967295"#),
        ("separate", r#""count": 2"#, r#""count": 17"#),
        ("kmeans", r#""design": 0"#, r#""design": 1"#),
        ("words", r#""bus_bytes":8"#, r#""bus_bytes":0"#),
        ("words", r#"{"Input":2}"#, r#"{"Input":9}"#),
        ("words", r#""key":[{"bits":128"#, r#""key":[{"bits":0"#),
        ("words", r#""kind":"Word","leaf":0"#, r#""kind":"Word","leaf":1"#),
        ("words", r#""kind":"Word""#, r#""kind":{"Kmer":65}"#),
        ("words", r#""kind":"Word""#, r#""kind":{"Text":99}"#),
        ("operations", r#""faults":["#, r#""faults":[],"others":["#),
    ] {
        let folder = Folder::holding(&named(job).files);
        let text = folder.read("job.key");
        assert!(text.contains(old), "{job} lacks {old}");
        let changed = v1::key_file::KeyFile::parse(text.replace(old, new).as_bytes()).unwrap();
        KeyFile::from(changed).update(&folder.path("job.key")).unwrap();
        folder.gatefold(OPEN).fails(1, &["job.key: ", "not agree"]);
    }
}

#[test]
fn a_stored_job_is_converted_back_to_the_same_bytes() {
    for job in ["words", "operations", "kmeans", "separate"].map(named) {
        let key_file = v1::key_file::KeyFile::parse(&job.files["job.key"]).unwrap();
        let notes: v1::notes::JobNotes = serde_json::from_str(key_file.owner.get()).unwrap();
        for mut design in notes.designs {
            // A sealed job's table has been read, so nothing needs the names of its columns.
            let retired = std::mem::take(&mut design.job.compiled.schema.table);
            let mut again = gatefold_lang::Compiled::from_stored(design.job.compiled).to_stored();
            again.schema.table = retired;
            let again = serde_json::to_string(&again).unwrap();
            assert!(key_file.owner.get().contains(&again), "{}", notes.name);
        }
        for path in job.paths("bundle/designs") {
            assert_eq!(Blueprint::decode(&job.plain[path]).unwrap().encode(), job.plain[path]);
        }
    }
}

#[test]
fn the_cpu_refuses_the_shuffles_that_hardware_does() {
    let (job, path) = (named("separate"), "results/0-0.1");
    let changes: [fn(&mut Vec<u8>); 4] = [
        |shuffle| shuffle[0] = 2,
        |shuffle| *shuffle.last_mut().unwrap() = 1,
        |shuffle| shuffle.truncate(shuffle.len() - 8),
        |shuffle| *shuffle.iter_mut().nth_back(7).unwrap() = 1,
    ];
    for change in changes {
        let mut shuffle = job.plain[path].clone();
        change(&mut shuffle);
        let ran = Folder::holding(&job.with_stream(path, &shuffle))
            .gatefold(&format!("{EXEC} --redo 0-2"));
        ran.fails(3, &["shuffle 0-0.1 is not as the format requires"]);
    }
}

#[test]
fn no_name_in_a_job_reaches_a_host_s_compilers() {
    const MARK: &str = "zebra";
    let text = include_str!("../../../../examples/word_lengths.rs").replace("word", MARK);
    let mut job = compile(Source::new(MARK, &text), &[]).unwrap().job;
    for kernel in [&mut job.map, &mut job.reduce, &mut job.finalize] {
        kernel.names = kernel.values().map(|(value, _)| (value, MARK.to_owned())).collect();
    }
    let has_mark = |design: &Design| design.logic_sources().iter().any(|it| it.text.contains(MARK));
    let own = Design::new(&job, MARK, &Target { sealed: true, ..Target::default() }).unwrap();
    assert!(has_mark(&own));
    assert!(!Program::interpreted(&job).source().contains(MARK));

    let sealed = Blueprint { job, ..own.blueprint() }.encode();
    assert!(!String::from_utf8_lossy(&sealed).contains(MARK));
    assert!(!has_mark(&Design::from_blueprint(&Blueprint::decode(&sealed).unwrap()).unwrap()));
}
