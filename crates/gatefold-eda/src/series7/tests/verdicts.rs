//! What a design that misses its timing is told.

use gatefold_hls::{Design, Device, Family, Target};
use gatefold_lang::{Source, compile};

use super::*;

const SUM: &str = "a + b";
/// It takes more than a cycle.
const PRODUCT: &str = "a.wrapping_mul(b)";

fn worker(reduce: &str, clock_mhz: f64, lanes: u32) -> Design {
    let text = format!(
        "use gatefold_job::*;
        pub fn map(row: [u8; 2], out: &mut Emit<u8, u64>) {{ out.emit(row[0], row[1] as u64); }}
        pub fn reduce(a: u64, b: u64) -> u64 {{ {reduce} }}"
    );
    let job = compile(Source::new("job.rs", &text), &[]).unwrap_or_else(|it| panic!("{it}")).job;
    let device = Device { family: Family::Series7Open, ..Device::default() };
    let (lanes, banks) = (Some(lanes), Some(1));
    Design::new(&job, "job", &Target { device, clock_mhz, lanes, banks, ..Target::default() })
        .unwrap()
}

/// The timing of the made-up design, which has one hold violation.
fn routing() -> Routing {
    let (netlist, (_folder, database)) = (design(), chip());
    let timing = Timing::new(&netlist, &Interconnect::read(&database).unwrap()).unwrap();
    Fabric::new(&netlist, &timing, "", &database).unwrap().routing
}

fn verdict(routing: &Routing, worker: &Design) -> Result<(), String> {
    verdict::require_timing(routing, worker).map_err(|error| error.to_string())
}

#[test]
fn a_bitstream_needs_its_margin_and_no_hold_violation() {
    let (mut routing, worker) = (routing(), worker(SUM, 100.0, 1));
    let error = verdict(&routing, &worker).unwrap_err();
    assert!(error.contains("hold violations are left after every repair: 1"), "{error}");
    (routing.hold_violations, routing.fmax_mhz) = (Some(0), 105.3);
    assert_eq!(verdict(&routing, &worker), Ok(()));
    routing.fmax_mhz = 105.2;
    assert!(verdict(&routing, &worker).unwrap_err().contains("give `--clock 94`"));
}

#[test]
fn a_failure_names_only_the_remedies_that_work() {
    let (map, reduce) = ("g_lane[0].u_map.sum_s2", "g_bank[0].u_reduce.product_s1");
    for (worker, fmax_mhz, end, advice) in [
        (worker(SUM, 100.0, 1), 90.0, map, "\ngive `--clock 81`, or build it with Vivado"),
        (worker(SUM, 100.0, 2), 90.0, reduce, "\ngive `--clock 81`, or lower `--lanes`, or build"),
        (worker(SUM, 150.0, 1), 140.0, "u_map_control.valid_q", "\ngive `--clock 126`, or build"),
        (worker(SUM, 150.0, 1), 140.0, map, "none below that: give `--clock 100`, or narrow"),
        (worker(PRODUCT, 100.0, 1), 90.0, reduce, "a lower one may miss too: simplify `reduce`"),
    ] {
        let mut routing = Routing { hold_violations: Some(0), fmax_mhz, ..routing() };
        routing.critical_path.to = end.to_owned();
        let error = verdict(&routing, &worker).unwrap_err();
        assert!(error.contains(advice), "{error}");
    }
}
