//! `build --route`.

use serde_json::Value;

use crate::support::Folder;

/// Its one slow operation is the division, which a 1 MHz clock leaves in one stage.
const JOB: &str = "use gatefold_job::*;
#[derive(Clone, Copy)]
pub struct Row { pub amount: u8, pub parts: u8 }
pub fn map(row: Row, out: &mut Emit<bool, u8>) {
    let share = row.amount / (row.parts | 1);
    out.emit(true, share);
}
pub fn reduce(a: u8, b: u8) -> u8 { a | b }
";

#[test]
#[ignore = "routes for a minute; scripts/long-tests runs it"]
fn routing_names_the_clock_the_critical_path_and_the_cells() {
    let folder = Folder::with(&[("job.rs", JOB)]);
    let sizes = "--clock 1 --lanes 1 --bank-entries 2";
    let ran = folder.gatefold(&format!("build job.rs -o out --device ecp5-85k --route {sizes}"));
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    let report: Value = serde_json::from_str(&folder.read("out/report.json")).unwrap();
    let (fmax, path) = (report["fmax_mhz"].as_f64().unwrap(), &report["critical_path"]);
    let [logic, routing] = ["logic_ns", "routing_ns"].map(|part| path[part].as_f64().unwrap());
    assert!((logic + routing - 1000.0 / fmax).abs() < 0.1, "{fmax} MHz and {path}");
    let end = "g_lane[0].u_map.share_s1";
    assert_eq!(path["to"], end);
    assert_eq!(report["slowest_endpoints"][0]["name"], end);
    // The counters alone have this many flip-flops.
    let flip_flops = &report["cells"][1];
    assert!(flip_flops["kind"] == "FF" && flip_flops["used"].as_u64() > Some(500), "{flip_flops}");
    for shown in [&ran.stderr, &folder.read("out/report.html")] {
        assert!(shown.contains(end) && shown.contains(&format!("{fmax:.1} MHz")), "{shown}");
    }
}

#[test]
fn a_chip_that_the_open_tools_lack_cannot_be_routed() {
    let refused = Folder::new().gatefold("build wordcount -o out --route --device xc7z045");
    refused.fails(2, &["ecp5-85k", "xc7z020"]);
}
