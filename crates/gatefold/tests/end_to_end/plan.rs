//! `plan`, `--planner` and `--device`, and predictions against simulation.

use serde_json::Value;

use crate::support::Folder;
use crate::{assert_predicted, figure, naive_wordcount, prose};

const SMALL: &str = "lut = 4_000\nff = 8000\nbram36 = 12.5\ndsp = 0\n";
const KMEANS: &str = "kmeans -k 48 --bits 16 --columns a,b,c,d,e,f,g,h";

fn plan(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.gatefold(&format!("plan {arguments} --format json")).ok()).unwrap()
}

#[test]
fn a_plan_says_its_sizes_and_why() {
    let text = Folder::new().gatefold(&format!("plan {KMEANS}")).ok();
    for part in [
        "lanes = 1, initiation interval = 2",
        "192 DSP",
        "0.50 records",
        "would take 384 of the chip's 220",
    ] {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[test]
fn a_plan_in_json_is_the_report_of_a_build() {
    let folder = Folder::new();
    for job in ["wordcount", "wordcount --sealed --planner published"] {
        folder.gatefold(&format!("build {job} -o out")).ok();
        let planned = plan(&folder, job);
        assert_eq!(planned, folder.json("out/report.json"));
        assert!(planned["records_per_cycle"].as_f64().unwrap() >= 1.0);
        assert_eq!(planned["published"]["i"].is_u64(), job.contains("published"));
    }
}

#[test]
fn stock_jobs_are_planned_for_their_rates() {
    let jobs =
        [("histogram", 2.6), ("kmers -k 6", 8.0), ("dna", 4.0), ("match -e a", 8.0), (KMEANS, 0.5)];
    for (job, rate) in jobs {
        let planned = plan(&Folder::new(), job);
        assert!(planned["records_per_cycle"].as_f64().unwrap() >= rate, "{job}: {planned}");
    }
    let sealed = plan(&Folder::new(), "wordcount --sealed");
    assert!(sealed["prediction"]["bytes_per_cycle"].as_f64().unwrap() >= 7.0, "{sealed}");
    assert!(figure(&sealed["estimate"], "lut") <= 42_560, "{sealed}");
}

#[test]
fn the_largest_published_k_means_fits_sealed_in_every_role() {
    for flags in ["--scheme combined", "--prf hmac", "--prf hmac --no-combiner"] {
        let planned =
            plan(&Folder::new(), &format!("{KMEANS} --sealed --planner published {flags}"));
        assert_eq!((figure(&planned, "fold"), &planned["shuffle"]), (2, &false.into()));
    }
}

#[test]
fn predicted_cycles_are_within_a_tenth_of_simulation() {
    for bytes in [100, 20_000, 400_000] {
        let text = prose(8, bytes);
        let folder = Folder::with(&[("in.txt", &text)]);
        for sizes in ["", "--lanes 1 --banks 1 --bank-entries 2"] {
            let run = format!("wordcount in.txt --on sim {sizes}");
            assert_predicted(&folder.prints(&run, &naive_wordcount(&text)));
        }
    }
}

#[test]
fn a_plan_for_the_open_tools_leaves_them_more_room() {
    let luts = |flag: &str| {
        let report = plan(&Folder::new(), &format!("wordcount --sealed --board pynq-z2 {flag}"));
        figure(&report["estimate"], "lut")
    };
    assert!(luts("--bitstream") < luts(""));
}

#[test]
fn a_forecast_follows_the_keys_of_the_input() {
    let (mut rng, folder) = (fastrand::Rng::with_seed(1), Folder::new());
    folder.write("sum.rs", include_str!("../../../../bench/jobs/sum_by_key.rs"));
    for (keys, least, most) in [(100, 0.0, 0.01), (4_000, 0.1, 0.7), (u32::MAX, 0.9, 1.0)] {
        let rows = (0..100_000).flat_map(|_| [rng.u32(..keys), 1]).flat_map(u32::to_le_bytes);
        folder.write("in.bin", Vec::from_iter(rows));
        let forecast = &plan(&folder, "sum.rs in.bin")["end_to_end"];
        let share = forecast["pairs_out_share"].as_f64().unwrap();
        assert!((least..=most).contains(&share), "{keys}: {forecast}");

        folder.gatefold("run sum.rs in.bin --on sim --stats stats.json").ok();
        let stats = folder.json("stats.json");
        let left = figure(&stats, "pairs_out") as f64 / figure(&stats, "pairs_mapped") as f64;
        let cycles = figure(forecast, "cycles") as f64 / figure(&stats, "cycles") as f64;
        assert!(
            (share - left).abs() < 0.05 && (0.85..1.15).contains(&cycles),
            "{forecast} {stats}"
        );
    }
    // No computer is as slow as a worker at 1 MHz.
    let text = folder.gatefold("plan sum.rs in.bin --clock 1").ok();
    assert!(text.contains("`--on cpu` would be faster"), "{text}");
}

#[test]
fn a_forecast_counts_the_tasks_that_files_start() {
    let job = include_str!("../../../../bench/jobs/sum_by_key.rs")
        .replace("Row, out", "Row, origin: Origin, out")
        .replace(" as u64", " as u64 + origin.row");
    let folder = Folder::with(&[("sum.rs", &job)]);
    for file in 0..40 {
        let rows = (0..200).flat_map(|row| [row % 100, 1]).flat_map(u32::to_le_bytes);
        folder.write(&format!("in/{file}.bin"), Vec::from_iter(rows));
    }
    let forecast = &plan(&folder, "sum.rs in")["end_to_end"];
    folder.gatefold("run sum.rs in --on sim --stats stats.json").ok();
    let stats = folder.json("stats.json");
    let cycles = figure(forecast, "cycles") as f64 / figure(&stats, "cycles") as f64;
    let share = forecast["pairs_out_share"].as_f64().unwrap();
    assert!((0.85..1.15).contains(&cycles) && (share - 0.5).abs() < 0.01, "{forecast} {stats}");
}

#[test]
fn a_forecast_scales_a_sample_to_the_whole_input() {
    let folder = Folder::with(&[("in.txt", &prose(1, 100_000).repeat(200))]);
    let (forecast, bytes) =
        (&plan(&folder, "wordcount in.txt")["end_to_end"], folder.read("in.txt").len());
    assert!(figure(forecast, "sampled_bytes") < bytes as u64 / 2, "{forecast}");
    assert!(
        figure(forecast, "input_bytes").abs_diff(bytes as u64) < bytes as u64 / 20,
        "{forecast}"
    );
}

#[test]
fn a_plan_counts_passes_and_refuses_a_clock_that_cannot_be_met() {
    let patterns = String::from_iter((0..1 << 16).map(|number| format!("p{number}\n")));
    let folder = Folder::with(&[("patterns", &patterns), ("in.txt", &prose(1, 100_000))]);
    folder.write("slice", String::from_iter(patterns.split_inclusive('\n').take(1 << 14)));
    let text = folder.gatefold("plan match -f patterns").ok();
    assert!(text.contains("passes    4") && text.contains("0.50 bytes a cycle"), "{text}");
    let [one, all] = ["-f slice", "-f patterns"].map(|flags| {
        figure(&plan(&folder, &format!("match in.txt {flags}"))["end_to_end"], "cycles")
    });
    assert_eq!(all, 4 * one);
    folder.gatefold("plan wordcount --clock 900").fails(1, &["900 MHz", "at most"]);
}

#[test]
fn a_bounded_key_gets_a_slot_for_each_value() {
    let folder =
        Folder::with(&[("sketch.rs", include_str!("../../../../bench/jobs/hyperloglog.rs"))]);
    let planned = plan(&folder, "sketch.rs -D P=14");
    assert_eq!(figure(&planned, "banks") * figure(&planned, "bank_entries"), 1 << 14, "{planned}");
}

#[test]
fn what_cannot_fit_is_refused_unless_its_sizes_are_given() {
    let folder = Folder::with(&[("tiny.toml", &SMALL.replace("4_000", "500")), ("in.txt", "a")]);
    let job = "wordcount --device tiny.toml";
    for command in ["plan", "plan --lanes 2", "build -o out"] {
        folder
            .gatefold(&format!("{command} {job}"))
            .fails(1, &["does not fit tiny", "LUT", "has 500"]);
    }
    assert!(!folder.path("out").exists());
    assert!(folder.gatefold(&format!("check {job}")).ok().contains("does not fit"));
    let sizes = "--lanes 1 --banks 1 --bank-entries 2";
    folder.gatefold(&format!("build {job} -o out {sizes}")).ok();
    assert_eq!(folder.json("out/report.json")["fits"], false);
    let ran = folder.gatefold(&format!("run {job} in.txt --on sim {sizes}"));
    assert!(ran.stderr.contains("warning: by its estimate"), "{}", ran.stderr);
    assert_eq!(ran.ok(), "word\tcount\na\t1\n");
}

#[test]
fn a_smaller_chip_gets_a_smaller_worker() {
    let folder = Folder::with(&[("small.toml", SMALL)]);
    let (small, usual) =
        (plan(&folder, "wordcount --device small.toml"), plan(&folder, "wordcount"));
    assert_eq!((&small["device"], &small["capacity"]["bram36"]), (&"small".into(), &12.5.into()));
    assert!(
        figure(&small["estimate"], "lut") <= 4000
            && figure(&small, "banks") < figure(&usual, "banks")
    );
    let ecp5 = plan(&folder, "wordcount --device ECP5-85K");
    assert!((20_000..53_200).contains(&figure(&ecp5["capacity"], "lut")), "{ecp5}");
}

#[test]
fn a_device_file_is_read_as_editors_save_it() {
    let text = format!("\u{feff}# Mine\nname = 'é'\n{SMALL}").replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let folder = Folder::new();
        folder.write("chip.TOML", bytes);
        let planned = plan(&folder, "wordcount --device chip.TOML");
        assert_eq!((&planned["device"], figure(&planned["capacity"], "lut")), (&"é".into(), 4000));
    }
}

#[test]
fn a_bad_device_file_is_refused_with_the_cause() {
    let cases = [
        (SMALL.replace("dsp = 0\n", ""), "missing field `dsp`"),
        (SMALL.replace("lut", "luts"), "unknown field `luts`"),
        (SMALL.replace("4_000", "4,000"), "line 1"),
        (SMALL.replace("4_000", "53.200"), "`lut` is 53.2, and must be a whole number"),
        (SMALL.replace("4_000", "0"), "`lut` is 0"),
        (SMALL.replace("12.5", "nan"), "`bram36` is NaN"),
        (SMALL.replace("dsp = 0", "dsp = -1"), "`dsp` is -1"),
        ("#".repeat(70_000), "larger than 64 KiB"),
    ];
    for (text, cause) in cases {
        let folder = Folder::with(&[("chip.toml", &text)]);
        folder.gatefold("plan wordcount --device chip.toml").fails(1, &["chip.toml", cause]);
    }
    Folder::new().gatefold("plan wordcount --device none.toml").fails(1, &["none.toml"]);
    Folder::new().gatefold("plan wordcount --device xc9").fails(2, &["ecp5-85k", ".toml"]);
}
