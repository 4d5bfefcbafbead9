//! Puts a run's bottleneck into words, with what to try. Backquotes mark code.

use gatefold_format::Register;
use gatefold_hls::{Design, MAX_AES_UNITS, MAX_BANKS, MAX_LANES, MAX_PRF_UNITS, Partitioner, Role};
use serde::Serialize;

use super::run::{Limit, NOTABLE, Run};
use super::wording::{counted, grouped, percent};

#[derive(Serialize)]
pub(super) struct Verdict {
    pub limit: Limit,
    /// It ends the sentence "The bottleneck is".
    name: &'static str,
    evidence: String,
    /// Only what this design leaves open.
    remedies: Vec<&'static str>,
}

impl Verdict {
    pub fn new(design: &Design, run: &Run) -> Verdict {
        let shape = design.shape();
        let limit = run.bottleneck(design);
        let (name, mut evidence) = explain(design, run, limit);
        let flush = run.share(shape, Limit::Flush);
        if limit != Limit::Flush && flush >= NOTABLE {
            evidence += &format!(" The flush took {} of the cycles.", percent(flush));
        }
        Verdict { limit, name, evidence, remedies: remedies(design, run, limit) }
    }
}

fn explain(design: &Design, run: &Run, limit: Limit) -> (&'static str, String) {
    let (shape, sizing) = (design.shape(), design.sizing());
    let (features, count) = (&shape.features, |register| grouped(run.counters.get(register)));
    let share = format!("{} of the cycles", percent(run.share(shape, limit)));
    let aes = |units: u32| counted(units, "AES unit");
    match limit {
        Limit::Bus => (
            "the input bus",
            format!("No stage held up its {} bits a cycle for long.", shape.bus_bits),
        ),
        Limit::Table => (
            "loading the table",
            format!(
                "Each task opens with its {} bytes, which took {share}.",
                grouped(features.table.bytes as u64)
            ),
        ),
        Limit::Flush => (
            "the flush",
            format!(
                "Emptying the banks after each task's last beat took {share}, so this run is too short to show the worker's rate."
            ),
        ),
        Limit::Input if features.sealed => (
            "the opener",
            format!(
                "The core waited for plaintext from its {} in {share}.",
                aes(sizing.open_units)
            ),
        ),
        Limit::Input => {
            ("the sender", format!("The worker was ready and no input came in {share}."))
        }
        Limit::Split => (
            "the splitter",
            format!(
                "Input waited for it in {share}. It takes {} a cycle, and the bus brings {}.",
                counted(lane_bytes(design), "byte"),
                shape.bus_bits / 8
            ),
        ),
        Limit::Map if features.initiation_interval > 1 => (
            "`map`",
            format!(
                "Its initiation interval is {} cycles, and held up the lanes in {share}.",
                features.initiation_interval
            ),
        ),
        Limit::Map => (
            "`map`",
            format!("A record's pairs leave one a cycle, which held up the lanes in {share}."),
        ),
        Limit::Shuffle => (
            "the shuffle",
            format!("A lane's queue was full in {share}, as a bank takes only one pair a cycle."),
        ),
        Limit::Reduce => (
            "`reduce`",
            format!(
                "It has {}, and in {share} a pair waited for the result of another in the same slot.",
                counted(shape.reduce_latency + 1, "stage")
            ),
        ),
        Limit::Merge => (
            "the merge",
            format!(
                "A bank waited for its pairs to leave in {share}: {} pairs caused {} evictions.",
                count(Register::PairsMapped),
                count(Register::Evictions)
            ),
        ),
        Limit::Output => match features.role {
            Role::Mapper(_) if features.sealed => (
                "the partitioner or the sealer",
                format!(
                    "Pairs waited for the PRF or for the sealer's {} in {share}.",
                    aes(sizing.seal_units)
                ),
            ),
            Role::Mapper(_) => (
                "the partitioner",
                format!("Pairs waited for the PRF, for padding or for the receiver in {share}."),
            ),
            _ if features.sealed => (
                "the sealer",
                format!("Results waited for its {} in {share}.", aes(sizing.seal_units)),
            ),
            _ => ("the receiver", format!("Output was offered and not taken in {share}.")),
        },
    }
}

fn remedies(design: &Design, run: &Run, limit: Limit) -> Vec<&'static str> {
    use Limit::{Bus, Flush, Input, Map, Merge, Output, Reduce, Shuffle, Split, Table};
    let (shape, sizing) = (design.shape(), design.sizing());
    let (sealed, initiation_interval) = (shape.features.sealed, shape.features.initiation_interval);
    let happened = |register| run.counters.get(register) > 0;
    let is_narrow = lane_bytes(design) < u64::from(shape.bus_bits / 8);
    let has_room = shape.lanes < MAX_LANES && shape.features.probes.is_none();
    let partitioner = Partitioner::of(shape);
    let combines = partitioner.as_ref().is_none_or(|it| it.mapping.combiner);
    let can_hash_faster = partitioner
        .is_some_and(|it| it.prf().is_some() && it.mapping.prf_units.count() < MAX_PRF_UNITS);
    let all: [(&[Limit], bool, &str); 20] = [
        (
            &[Flush, Table],
            true,
            "Give each task more input: a larger file, or a larger `--split-size`.",
        ),
        (&[Flush], shape.bank_depth > 2, "Lower `--bank-entries`, as the flush visits every slot."),
        (&[Table], true, "Lower the table's capacity, as its empty rows are loaded too."),
        (&[Input], sealed && sizing.open_units < MAX_AES_UNITS, "Raise `--open-units`."),
        (&[Output], sealed && sizing.seal_units < MAX_AES_UNITS, "Raise `--seal-units`."),
        (&[Output], can_hash_faster, "Raise `--prf-units`."),
        (&[Merge, Output], !combines, "Leave out `--no-combiner`, so that fewer pairs leave."),
        (
            &[Input, Output],
            !sealed,
            "Leave out `--jitter`, which idles both streams. On a board, look at the DMA engine.",
        ),
        (&[Map], initiation_interval > 1, "Lower `--fold`, if the chip has DSPs to spare."),
        (
            &[Map],
            shape.emits > 1,
            "Emit fewer pairs for a record, by joining their values under one key.",
        ),
        (&[Map], has_room, "Raise `--lanes`."),
        (&[Split], has_room && is_narrow, "Raise `--lanes`, until they are as wide as the bus."),
        (
            &[Split],
            happened(Register::RecordsBypassed),
            "Look for words over 16 bytes, or rows with long keys, which queue for the output.",
        ),
        (&[Shuffle], shape.banks < MAX_BANKS, "Raise `--banks`, unless most pairs have one key."),
        (&[Shuffle, Reduce], true, "Spread a common key over several, and add them up afterwards."),
        (&[Reduce], true, "Lower `--clock` or simplify `reduce`, until it fits one stage."),
        (
            &[Merge, Output],
            combines && happened(Register::Evictions),
            "Raise `--bank-entries`, so that fewer pairs are evicted.",
        ),
        (&[Bus, Merge], shape.bus_bits < 256, "Raise `--bus-bits`."),
        (&[Bus, Split], true, "Raise `--clock`, or share the splits among several devices."),
        (
            &[Input],
            sealed && sizing.open_units == MAX_AES_UNITS,
            "Share the splits among several devices, as the opener is at its largest.",
        ),
    ];
    let apt = all.into_iter().filter(|(limits, helps, _)| *helps && limits.contains(&limit));
    apt.map(|(.., remedy)| remedy).collect()
}

/// What all lanes take in a cycle.
fn lane_bytes(design: &Design) -> u64 {
    let shape = design.shape();
    u64::from(shape.lanes) * shape.lane_bytes() as u64
}
