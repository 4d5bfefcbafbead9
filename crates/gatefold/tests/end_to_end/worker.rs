//! The whole worker under stress, and its speed in simulated cycles.

use std::collections::BTreeMap;

use crate::support::{Folder, Ran};
use crate::{DIAMONDS, figure, naive_wordcount, prose};

#[test]
fn word_count_holds_with_jitter_tiny_tables_and_many_tasks() {
    let text = prose(3, 40_000) + &"a ".repeat(2000) + &"ab cd ".repeat(500);
    let (folder, expected) = (Folder::with(&[("in.txt", &text)]), naive_wordcount(&text));
    let designs = [
        "--bus-bits 64 --lanes 1 --banks 1 --bank-entries 2",
        "--bus-bits 128 --lanes 4 --banks 2 --bank-entries 4",
        "--bus-bits 256 --lanes 2 --banks 4 --bank-entries 16",
    ];
    for design in designs {
        let run = format!("wordcount in.txt --on sim {design}");
        let calm = folder.prints(&run, &expected);
        let distinct = expected.lines().count() as u64;
        assert!(figure(&calm, "pairs_out") > 2 * distinct, "tiny tables must evict: {calm}");
        assert!(figure(&calm, "records_bypassed") > 0, "long words must pass through: {calm}");
        for (seed, split) in [(1, 1 << 20), (2, 24_000), (3, 1000), (4, 100)] {
            let run = format!("{run} --jitter {seed} --split-size {split}");
            let shaken = folder.prints(&run, &expected);
            assert!(figure(&shaken, "cycles") > figure(&calm, "cycles"), "{run}");
            assert_eq!(figure(&shaken, "records"), figure(&calm, "records"), "{run}");
        }
    }
}

#[test]
fn rows_hold_with_jitter_tiny_tables_and_many_tasks() {
    let mut rng = fastrand::Rng::with_seed(4);
    let (mut table, mut prices) = ("cut,price\n".to_owned(), BTreeMap::<String, Vec<u64>>::new());
    for _ in 0..3001 {
        let kinds = rng.u8(1..40);
        let (cut, price) = (format!("cut number {}", rng.u8(..kinds)), rng.u32(..));
        table += &format!("{cut},{price}\n");
        prices.entry(cut).or_default().push(price.into());
    }
    let mut expected = "key\tcount\ttotal\thighest\n".to_owned();
    for (cut, all) in prices {
        let (total, highest) = (all.iter().sum::<u64>(), all.iter().max().unwrap());
        expected += &format!("{cut}\t{}\t{total}\t{highest}\n", all.len());
    }
    let folder = Folder::with(&[("diamonds.rs", DIAMONDS), ("in.csv", &table)]);
    for bus in [128, 256] {
        for (seed, split) in [(1, 1 << 20), (2, 700)] {
            let design = format!("--bus-bits {bus} --banks 2 --bank-entries 4");
            let stress = format!("--jitter {seed} --split-size {split}");
            folder.prints(&format!("diamonds.rs in.csv --on sim {design} {stress}"), &expected);
        }
    }
}

#[test]
fn a_reduce_of_several_stages_copes_with_equal_keys_close_together() {
    let mut rng = fastrand::Rng::with_seed(5);
    let (mut text, mut totals) = (String::new(), BTreeMap::<u8, (u64, u32)>::new());
    for kinds in (1..=12).flat_map(|kinds| [kinds; 400]) {
        let (letter, length) = (b'a' + rng.u8(..kinds), rng.usize(1..20));
        text += &(char::from(letter).to_string().repeat(length) + " ");
        let (product, count) = totals.entry(letter).or_insert((1, 0));
        (*product, *count) = (product.wrapping_mul(2 * length as u64 + 1), *count + 1);
    }
    let rows: String = totals.iter().map(|(key, (a, b))| format!("{key}\t{a}\t{b}\n")).collect();
    let expected = format!("key\tvalue_0\tvalue_1\n{rows}");
    let folder = Folder::with(&[("job.rs", include_str!("jobs/product.rs")), ("in.txt", &text)]);
    let design = "--clock 250 --banks 2 --bank-entries 4";
    assert!(folder.gatefold(&format!("check job.rs {design}")).ok().contains("stall"));
    for stress in ["", "--jitter 1", "--jitter 2 --split-size 2000"] {
        folder.prints(&format!("job.rs in.txt --on sim {design} {stress}"), &expected);
    }
}

#[test]
fn a_short_input_is_not_held_up_by_the_flush() {
    let text: String = prose(6, 9000).chars().filter(char::is_ascii).take(8000).collect();
    let folder = Folder::with(&[("in.txt", &text)]);
    let stats = folder.prints("wordcount in.txt --on sim", &naive_wordcount(&text));
    assert_eq!(figure(&stats, "input_bytes"), 8000);
    assert!((1000..=6000).contains(&figure(&stats, "cycles")), "{stats}");
}

#[test]
fn one_word_repeated_takes_a_cycle_each() {
    let folder = Folder::with(&[("in.txt", &"the ".repeat(1_000_000))]);
    let stats = folder.prints("wordcount in.txt --on sim", "word\tcount\nthe\t1000000\n");
    assert!((500_000..=1_010_000).contains(&figure(&stats, "cycles")), "{stats}");
}

#[test]
fn generated_designs_pass_verilators_lint() {
    let product = include_str!("jobs/product.rs");
    let folder = Folder::with(&[("diamonds.rs", DIAMONDS), ("product.rs", product)]);
    for job in ["wordcount", "wordcount --ascii", "diamonds.rs", "product.rs --clock 250"] {
        for bus in [64, 128, 256] {
            folder.lint(&format!("{job} --bus-bits {bus} --device xc7z045"));
        }
        folder.lint(&format!("{job} --lanes 1 --banks 1 --bank-entries 2"));
    }
}

#[test]
fn narrow_operands_leave_no_constant_comparison() {
    for value in ["below.abs_diff(0)", "(below & 2 == 0).min(word.len() & 1 == 0) as u8"] {
        let job = include_str!("jobs/picky.rs").replace("below ^ above", value);
        Folder::with(&[("job.rs", &job)]).lint("job.rs");
    }
}

#[test]
fn synthesis_adds_its_area_to_the_report() {
    let folder = Folder::new();
    let build = "build wordcount -o out --lanes 1 --banks 1 --bank-entries 1024";
    folder.gatefold(build).ok();
    assert!(folder.json("out/report.json")["synthesis"].is_null());
    folder.gatefold(&format!("{build} --synth")).ok();
    let report = folder.json("out/report.json");
    assert_eq!(report["fits"], true);
    for area in [&report["estimate"], &report["synthesis"]] {
        assert!(figure(area, "lut") > 100 && figure(area, "ff") > 100, "{area}");
        assert!(area["bram36"].as_f64().unwrap() >= 1.0 && area["dsp"].is_number(), "{area}");
    }
    assert!(folder.read("out/report.html").contains("wordcount"));

    // Of this design's modules, the cache lacks only the top and the bank.
    folder.gatefold(&format!("{} --synth", build.replace("1024", "4096"))).ok();
    let (first, deeper) = (&report["synthesis"], folder.json("out/report.json"));
    assert_eq!(deeper["synthesis"]["bram36"], deeper["estimate"]["bram36"]);
    assert_ne!(deeper["synthesis"]["bram36"], first["bram36"]);
    assert!(figure(&deeper["synthesis"], "ff").abs_diff(figure(first, "ff")) < 50, "{deeper}");
}

#[test]
fn a_trace_is_a_waveform() {
    let folder = Folder::with(&[("in.txt", "a b a")]);
    let run = "wordcount in.txt --on sim --lanes 1 --banks 1 --bank-entries 2 --trace run.vcd";
    folder.prints(run, "word\tcount\na\t2\nb\t1\n");
    let trace = folder.read("run.vcd");
    assert!(trace.contains("$enddefinitions") && trace.contains("tvalid"));
    assert!(trace.lines().filter(|line| line.starts_with('#')).count() > 10);
}

#[test]
fn a_bus_error_costs_a_warning_and_no_count() {
    let text = prose(7, 20_000);
    let folder = Folder::with(&[("in.txt", &text)]);
    for scheme in ["", "--reducers 3 --no-combiner"] {
        let run = format!("run wordcount in.txt --on sim --split-size 8K --bus-error 90 {scheme}");
        let ran = folder.gatefold(&run);
        assert!(
            ran.stderr.contains("run again") && ran.stderr.contains("SLVERR"),
            "{}",
            ran.stderr
        );
        assert_eq!(ran.ok(), naive_wordcount(&text), "{run}");
    }

    // A file's pass starts again, where a pipe's task is repeated from the driver's copy.
    let run = |input: &str, faults: &str| {
        let line =
            format!("run wordcount {input} --on sim --split-size 8K --stats stats.json {faults}");
        let text_file = std::fs::File::open(folder.path("in.txt")).unwrap();
        assert_eq!(Ran::of(folder.command(&line).stdin(text_file)).ok(), naive_wordcount(&text));
        let stats = folder.json("stats.json");
        assert!(stats["host_seconds"].as_f64().is_some_and(|it| it > 0.0), "{stats}");
        ["records", "pairs_mapped", "tasks"].map(|name| figure(&stats, name))
    };
    let counts = run("in.txt", "");
    for input in ["in.txt", "-"] {
        assert_eq!(run(input, "--bus-error 10 --bus-error 100 --bus-error 270"), counts, "{input}");
    }
    let always = String::from_iter((0..200).map(|burst| format!(" --bus-error {burst}")));
    folder.gatefold(&format!("run wordcount in.txt --on sim{always}")).fails(1, &["SLVERR"]);
    folder.gatefold("run wordcount in.txt --bus-error 1").fails(2, &["--on sim"]);
}
