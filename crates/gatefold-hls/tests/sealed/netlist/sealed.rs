//! A sealed worker's logic as a netlist. The root stays RTL: gate by gate, an unwrap would take far too long.

use fastrand::Rng;
use gatefold_device::{Error, Logic, SealedWorker, Simulation, SourceFile};
use gatefold_hls::{root_sources, shell_sources};
use gatefold_ir::Origin;
use gatefold_seal::Identity;
use gatefold_tools::BuildDir;

use super::{jitter, synthesised};
use crate::jobs::{WORDS, count_words, design, small, text};
use crate::owner::Owner;

#[test]
#[ignore = "a netlist's simulator takes minutes to build"]
fn the_logic_opens_counts_seals_and_rejects() {
    let (design, root) = (design(WORDS, &small(64)), root_sources());
    let (identity, owner) = (Identity::generate(2048).unwrap(), Owner::new(&design));
    let (wrapped, sealed_design) = owner.address(&identity);
    let text = text(&mut Rng::with_seed(1), 4200);
    let task = owner.task(Origin::default(), &[], &text);
    let input = task.bytes();
    let mut forged = input.clone();
    forged[input.len() / 2] ^= 1;

    let run = |logic: &[SourceFile]| {
        let device = Simulation::sealed(&shell_sources(), &root, &identity.numbers(), &jitter());
        let mut worker = SealedWorker::new(Box::new(device.unwrap())).unwrap();
        let mut build = |_: &[u8]| Ok(Logic { sources: logic.to_vec(), format: design.format() });
        let load = worker.load(&wrapped, &mut &sealed_design[..]).unwrap();
        worker.configure(&mut build, &BuildDir::Shared).unwrap();
        let mut result = Vec::new();
        let cycles = worker.task(&mut &input[..], &mut result).unwrap();
        let refused = worker.task(&mut &forged[..], &mut Vec::new());
        assert!(matches!(refused, Err(Error::TaskRejected(_))), "{refused:?}");
        (load, cycles, result)
    };
    let rtl = design.logic_sources();
    let expected = run(&rtl);
    let (load, cycles, result) = run(&synthesised(&rtl, "gatefold_logic", &["RAMB"]));
    assert_eq!(owner.reduce(&task, &result).0, count_words(&text));
    assert_eq!((load, cycles), (expected.0, expected.1));
    assert!(result == expected.2, "the netlist's result differs from the RTL's");
}
