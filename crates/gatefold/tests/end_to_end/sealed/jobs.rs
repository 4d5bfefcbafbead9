//! Sealed runs give what clear ones do.

use std::path::Path;
use std::process::Command;

use gatefold_tools::Tool;

use super::{DEVICES, OPEN, points};
use crate::{Folder, Ran, figure, naive_wordcount, prose};

const SEALED: &str = "--sealed --identity device/identity.key";

impl Folder {
    /// Returns the statistics of the last sealed run.
    #[track_caller]
    fn seals_alike(&self, job: &str, devices: &[&str]) -> serde_json::Value {
        let expected = self.gatefold(&format!("run {job}")).ok();
        assert!(expected.lines().count() > 1, "{job}");
        let sealed =
            devices.iter().map(|on| self.prints(&format!("{job} {SEALED} {on}"), &expected));
        sealed.collect::<Vec<_>>().pop().unwrap()
    }
}

/// Input for every stock job.
fn samples() -> Folder {
    let mut rng = fastrand::Rng::with_seed(4);
    let genome: String = (0..3000).map(|_| rng.choice(['A', 'C', 'G', 'T']).unwrap()).collect();
    let sample =
        format!(">one\n{}NN{}\n>two\n{}\n", &genome[..1500], &genome[1502..], &genome[..99]);
    let folder = Folder::with_device(&[
        ("text", &prose(4, 9000)),
        ("points", &points(4)),
        ("pair", "1,2,3\n4,5,-6.5\n"),
        ("sample.fa", &sample),
        ("mutant.fa", &format!(">one\n{}NN{}\n", &genome[..1500], &genome[1502..])),
        ("reference.fa", &format!(">one\n{}\n", genome.replace("ACGTA", "ACCTA"))),
    ]);
    let pixel = |x: u32, y: u32| image::Rgb([x as u8, y as u8, (x * y) as u8]);
    image::RgbImage::from_fn(40, 30, pixel).save(folder.path("picture.png")).unwrap();
    folder
}

const STOCK: [&str; 11] = [
    "wordcount text --ascii",
    "kmeans points -k 3 --bits 16 --labels labels",
    "kmers -k 9 sample.fa",
    "kmers -k 9 sample.fa --reference reference.fa",
    "dna sample.fa mutant.fa -k 11 --reference reference.fa",
    "dna mutant.fa -k 6 --block 8 --aligned --reference reference.fa",
    "histogram picture.png",
    "match text points -e a -e b -e c -e d -e e -e f -e g -e h -e 1812",
    "regress points --target y",
    "pca points",
    "matmul points pair",
];

#[test]
fn every_stock_job_on_the_cpu() {
    let folder = samples();
    STOCK
        .iter()
        .for_each(|job| drop(folder.seals_alike(&format!("{job} --split-size 1K"), &["--on cpu"])));
}

#[test]
fn every_stock_job_in_the_separate_scheme() {
    let folder = samples();
    for (job, flags) in
        STOCK.iter().zip(["--reducers 3", "--no-combiner --prf hmac"].iter().cycle())
    {
        let (job, expected) = (
            format!("{job} --split-size 1K --interpret {flags}"),
            folder.gatefold(&format!("run {job}")).ok(),
        );
        folder.prints(&job, &expected);
        folder.prints(&format!("{job} {SEALED}"), &expected);
    }
}

#[test]
#[ignore = "builds four simulators; scripts/long-tests runs it"]
fn keys_by_split_in_separate_hardware() {
    let (folder, job) = (samples(), "dna sample.fa -k 11 --reference reference.fa");
    let expected = folder.gatefold(&format!("run {job}")).ok();
    for sealed in ["", SEALED] {
        folder.prints(&format!("{job} --split-size 1K --reducers 2 --on sim {sealed}"), &expected);
    }
}

#[test]
fn with_local_keys_a_reducer_needs_only_its_own_mappers() {
    let (folder, job) = (samples(), "dna sample.fa -k 11 --reference reference.fa");
    folder.seal(&format!("{job} --split-size 700 --reducers 2"));
    let tasks = folder.json("bundle/manifest.json")["tasks"].as_array().unwrap().clone();
    let [mappers @ .., first, second] = &tasks[..] else { panic!("there are too few tasks") };
    let after = |task: &serde_json::Value| task["after"].as_array().unwrap().clone();
    let ids: Vec<_> = mappers.iter().map(|task| task["id"].clone()).collect();
    assert!(!after(first).is_empty() && [after(first), after(second)].concat() == ids);
    let exec = |id: &serde_json::Value| folder.exec(&format!("--task {}", id.as_str().unwrap()));
    after(first).iter().for_each(|mapper| drop(exec(mapper).ok()));
    exec(&first["id"]).ok();
    exec(&second["id"]).fails(3, &["barrier still waits"]);
    folder.exec("").ok();
    assert_eq!(folder.gatefold(OPEN).ok(), folder.gatefold(&format!("run {job}")).ok());
}

#[test]
#[ignore = "builds a dozen simulators; scripts/long-tests runs it"]
fn every_stock_job_in_hardware() {
    let folder = samples();
    STOCK
        .iter()
        .for_each(|job| drop(folder.seals_alike(&format!("{job} --split-size 1K"), &["--on sim"])));
}

#[test]
#[ignore = "builds a sealed simulator; scripts/long-tests runs it"]
fn origins_and_a_table_in_hardware_on_a_wide_bus() {
    let job = "dna sample.fa reference.fa -k 11 --reference reference.fa --bus-bits 128 --lanes 2";
    let stats = samples().seals_alike(&format!("{job} --split-size 1K"), &["--on sim --jitter 1"]);
    assert!(figure(&stats, "setup_cycles") > figure(&stats, "cycles"));
}

#[test]
#[ignore = "builds sealed simulators; scripts/long-tests runs it"]
fn the_earliest_fault_is_sealed_for_the_owner() {
    let folder = Folder::with_device(&[("picky.rs", include_str!("../jobs/picky.rs"))]);
    let (short, long) = ("a", "z".repeat(30));
    let filler = "bb ccc dddddddddddddddddddd ".repeat(1000);
    folder.write("first", format!("{filler}{short} {long} {filler}"));
    folder.write("second", format!("{filler}{long} {short} {filler}"));
    let clear =
        ["first", "second"].map(|text| folder.gatefold(&format!("run picky.rs {text}")).stderr);
    assert_ne!(clear[0], clear[1]);
    for (text, complaint) in ["first", "second"].iter().zip(&clear) {
        ["bundle", "job.key"].iter().for_each(|name| folder.remove(name));
        folder.seal(&format!("picky.rs {text}"));
        for on in DEVICES {
            folder.remove("results");
            assert_eq!(folder.exec(on).stderr, "tasks run: 1\n");
            folder.gatefold(OPEN).fails(1, &[complaint]);
        }
    }
}

#[test]
fn devices_share_a_bundle_and_python_opens_its_results() {
    let text = prose(6, 300_000) + &"z".repeat(9000);
    let folder = Folder::with_device(&[("text", &text)]);
    for line in [
        "genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:3072 -out second",
        "pkey -in second -pubout -out second.pub",
    ] {
        Ran::of(Command::new("openssl").args(line.split(' ')).current_dir(folder.path(""))).ok();
    }
    let to = "--to device/identity.pub second.pub";
    let sealed = folder
        .gatefold(&format!("seal wordcount text --split-size 100K {to} --key job.key -o bundle"));
    let graph: serde_json::Value =
        serde_json::from_str(&folder.gatefold("tasks bundle").ok()).unwrap();
    let recipients = graph["recipients"].as_array().unwrap();
    assert!(
        recipients.len() == 2
            && recipients.iter().all(|to| sealed.stderr.contains(to.as_str().unwrap()))
    );
    let size = |name| folder.files(name).values().map(Vec::len).sum::<usize>();
    assert!(size("bundle") - size("bundle/designs") < text.len() * 102 / 100);

    folder
        .gatefold("exec bundle --identity second -o results --on sim --task 0-1 --stats host.json")
        .ok();
    assert!(figure(&folder.json("host.json"), "setup_cycles") < 10_000_000);
    assert_eq!(folder.files("results").len(), 1);
    folder.exec("--task 0-9").fails(2, &["no task 0-9"]);
    folder.exec("").ok();
    let expected = naive_wordcount(&text);
    assert!(folder.gatefold(OPEN).ok() == expected);

    let python =
        Tool { name: "python", purpose: "this test", install: "run scripts/install-tools" };
    let reader =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/end_to_end/sealed/open_words.py");
    let mut command = python.command().unwrap();
    command.arg(reader).args(["results", "job.key"]).current_dir(folder.path(""));
    assert!(Ran::of(&mut command).ok() == expected);
}

#[test]
fn no_input_needs_no_task_and_a_cpu_bundle_says_so() {
    let folder = Folder::with_device(&[("empty", ""), ("text", "a")]);
    folder.prints(&format!("wordcount empty {SEALED}"), "word\tcount\n");
    folder.seal("wordcount text --on cpu");
    folder.exec("--on sim").fails(1, &["only `--on cpu`"]);
}
