//! Routing, on modules that are far smaller than any worker, as that takes a minute.

use gatefold_format::SourceFile;
use gatefold_hls::{Design, Device, Target};
use gatefold_lang::{Source, compile};
use serde_json::Value;

use crate::{Error, Report, Routing, route};

const JOB: &str = "use gatefold_job::*;
pub fn map(word: Word, out: &mut Emit<Word, u8>) { out.emit(word, 1); }
pub fn reduce(a: u8, b: u8) -> u8 { a | b }";

fn design() -> Design {
    let device = Device::named("ecp5-85k").unwrap();
    let job = compile(Source::new("job.rs", JOB), &[]).unwrap_or_else(|it| panic!("{it}")).job;
    Design::new(&job, "job", &Target { device, clock_mhz: 400.0, ..Target::default() }).unwrap()
}

fn routed(design: &Design, body: &str) -> Result<Routing, Error> {
    let ports = "input logic clk_i, input logic [35:0] data_i, output logic [35:0] data_o";
    let text = format!("module gatefold_worker ({ports});\n{body}\nendmodule");
    route(design, &[SourceFile { name: "gatefold_worker.sv".into(), text }])
}

#[test]
fn a_report_names_the_clock_the_critical_path_and_the_cells() {
    let body = "logic [17:0] prices[1024], price_q;
        logic [35:0] total_q;
        always_ff @(posedge clk_i) begin
          if (data_i[35]) prices[data_i[9:0]] <= data_i[27:10];
          price_q <= prices[data_i[9:0]];
          total_q <= total_q + price_q * data_i[17:0];
          data_o <= total_q;
        end";
    let design = design();
    let report = Report::routed(&design, None, Some(routed(&design, body).unwrap()));
    let json = serde_json::to_value(&report).unwrap();
    let (fmax, path) = (json["fmax_mhz"].as_f64().unwrap(), &json["critical_path"]);
    let [logic, routing] = ["logic_ns", "routing_ns"].map(|part| path[part].as_f64().unwrap());
    assert!((logic + routing - 1000.0 / fmax).abs() < 0.1, "{fmax} MHz and {path}");
    assert_eq!([&path["from"], &path["to"]], ["prices", "total_q"]);
    assert_eq!(json["slowest_endpoints"][0]["name"], "total_q");
    // The harness keeps all 72 registers of the module, and adds three for each bit of data.
    let used = Vec::from_iter((1..4).map(|kind| json["cells"][kind]["used"].clone()));
    assert_eq!(used, [180, 1, 1].map(Value::from));
    for shown in [report.to_string(), report.html(&design, None)] {
        for part in ["total_q", &format!("{fmax:.1} MHz"), "misses its clock"] {
            assert!(shown.contains(part), "`{part}` is not in:\n{shown}");
        }
    }
}

#[test]
fn a_design_that_does_not_fit_is_told_what_it_lacks() {
    let body = "logic [8:0] ram[209 * 2048];
        always_ff @(posedge clk_i) begin
          if (data_i[35]) ram[data_i[18:0]] <= data_i[27:19];
          data_o <= ram[data_i[18:0]];
        end";
    let complaint = routed(&design(), body).err().unwrap().to_string();
    assert!(complaint.contains("209 BRAM18 of 208; lower `--bank-entries`"), "{complaint}");
}
