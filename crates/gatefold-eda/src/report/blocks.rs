//! The blocks of a worker, in the order that data passes through them.

use super::run::Limit;
use super::wording::{counted, grouped};

#[derive(Default)]
pub(super) struct Block {
    /// Its class in the style sheet.
    pub kind: &'static str,
    pub title: String,
    pub parts: Vec<Part>,
    /// How many streams leave it for the next block, and the width of each.
    pub streams: (u32, u32),
    /// What it answers for in a run.
    pub limits: Vec<Limit>,
    /// The side path that it is on.
    pub rail: Option<Rail>,
}

pub(super) enum Part {
    Text(String),
    /// So many like units side by side.
    Units(u32),
    /// A RAM for every two of so many lanes.
    Rams(u32),
    /// Wires from each of so many streams to each of so many.
    Fan(u32, u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rail {
    Keys,
    LongWords,
}

use Part::{Fan, Rams, Text, Units};
use gatefold_hls::{Design, Partitioner, Prf, Role, Shape};

impl Block {
    fn new(kind: &'static str, title: impl Into<String>, parts: Vec<Part>) -> Block {
        Block { kind, title: title.into(), parts, ..Block::default() }
    }

    fn gives(self, streams: u32, bits: u32) -> Block {
        Block { streams: (streams, bits), ..self }
    }

    fn answers_for(self, limits: &[Limit]) -> Block {
        Block { limits: limits.to_vec(), ..self }
    }

    fn on(self, rail: Option<Rail>) -> Block {
        Block { rail, ..self }
    }
}

pub(super) fn blocks(design: &Design) -> Vec<Block> {
    let (shape, sizing) = (design.shape(), design.sizing());
    let (sealed, role, bus) = (shape.features.sealed, shape.features.role, shape.bus_bits);
    let keys = sealed.then_some(Rail::Keys);
    let cipher = |title: &str, units: u32| {
        let parts =
            vec![Text(format!("AES-256-GCM-SIV, {}", counted(units, "AES unit"))), Units(units)];
        Block::new("crypto", title, parts).gives(1, bus).on(keys)
    };
    let mut head = vec![Block::new("port", "s_axis", vec![]).gives(1, bus)];
    head.extend(sealed.then(|| cipher("Opener", sizing.open_units)));
    head.last_mut().into_iter().for_each(|block| block.limits.push(Limit::Input));
    head[0].limits.push(Limit::Bus);
    if role == Role::Reducer {
        let text = Text("counts each mapper’s input once".into());
        head.push(Block::new("fixed", "Barrier", vec![text]).gives(1, bus));
    }
    if sealed {
        let text = Text("unwraps the job key, checks the design".into());
        head.insert(0, Block::new("crypto", "Root of trust", vec![text]).on(keys));
    }
    let mut tail = Vec::new();
    tail.extend(Partitioner::of(shape).map(|it| partitioner(&it).gives(1, bus).on(keys)));
    tail.extend(sealed.then(|| cipher("Sealer", sizing.seal_units)));
    tail.push(Block::new("port", "m_axis", vec![]));
    tail[0].limits.push(Limit::Output);
    [head, splitting(shape), mapping(design), reducing(shape), tail].into_iter().flatten().collect()
}

fn partitioner(it: &Partitioner) -> Block {
    let (partitions, prf_units) = (it.mapping.partitions, it.mapping.prf_units.count());
    let units = it.prf().map(|prf| match prf {
        Prf::Cmac => format!("AES-256-CMAC, {}", counted(prf_units, "AES unit")),
        Prf::Hmac => format!("HMAC-SHA256, {}", counted(prf_units, "core")),
    });
    let mut parts = units.map_or_else(Vec::new, |units| vec![Text(units), Units(prf_units)]);
    parts.push(Text(format!("deals pairs to {}", counted(partitions, "reducer"))));
    Block::new("crypto", "Partitioner", parts)
}

fn long_words(shape: &Shape) -> Option<Rail> {
    shape.records.has_text_port().then_some(Rail::LongWords)
}

fn splitting(shape: &Shape) -> Vec<Block> {
    let (mut blocks, table) = (Vec::new(), shape.features.table.bytes as u64);
    if table > 0 || shape.features.header {
        let (text, limits): (_, &[Limit]) = match table {
            0 => ("takes the task’s header".to_owned(), &[]),
            _ => (format!("loads a table of {} bytes", grouped(table)), &[Limit::Table]),
        };
        let setup = Block::new("fixed", "Setup", vec![Text(text)]);
        blocks.push(setup.gives(1, shape.bus_bits).answers_for(limits));
    }
    if shape.needs_gearbox() {
        let bits = 8 * shape.lanes * shape.lane_bytes() as u32;
        blocks.push(Block::new("fixed", "Gearbox", vec![]).gives(1, bits));
    }
    let parts = vec![Text(shape.records.to_string()), Fan(1, shape.lanes)];
    let splitter = Block::new("fixed", "Splitter", parts).gives(shape.lanes, shape.record_bits());
    blocks.push(splitter.answers_for(&[Limit::Split]).on(long_words(shape)));
    blocks
}

fn mapping(design: &Design) -> Vec<Block> {
    let shape = design.shape();
    let (lanes, features) = (shape.lanes, &shape.features);
    let mut text = counted(design.map().stages.len() as u64, "stage");
    if features.initiation_interval > 1 {
        text += &format!(", an initiation interval of {}", features.initiation_interval);
    }
    if shape.emits > 1 {
        text += &format!(", {} emits", grouped(shape.emits.into()));
    }
    let mut parts = vec![Text(text), Units(lanes)];
    if !features.table.reads.is_empty() {
        let rams = counted(features.table.reads.len() as u64, "table RAM");
        parts.extend([Rams(lanes), Text(format!("{rams} for every two lanes"))]);
    }
    if !features.table.held.is_empty() {
        let bits = grouped(features.table.held_bits().into());
        parts.push(Text(format!("{bits} bits of table in registers")));
    }
    let pair_bits = shape.key_bits() + shape.value_bits;
    let map = Block::new("kernel", format!("map, {}", counted(lanes, "lane")), parts);
    let map = map.answers_for(&[Limit::Map]);
    if features.private_banks {
        return vec![map.gives(shape.banks, pair_bits)];
    }
    let parts = vec![Text("by the key’s hash".into()), Fan(lanes, shape.banks)];
    let shuffle = Block::new("fixed", "Shuffle", parts).answers_for(&[Limit::Shuffle]);
    vec![map.gives(lanes, pair_bits), shuffle.gives(shape.banks, pair_bits)]
}

fn reducing(shape: &Shape) -> Vec<Block> {
    let banks =
        counted(shape.banks, if shape.features.private_banks { "private bank" } else { "bank" });
    let (entries, stages) =
        (grouped(shape.bank_depth.into()), counted(shape.reduce_latency + 1, "stage"));
    let (key, accumulator) = (shape.key_bits(), shape.accumulator_bits());
    let parts = vec![
        Text(format!("{stages}, {entries} entries a bank")),
        Units(shape.banks),
        Text(format!("{key}-bit key, {accumulator}-bit accumulator")),
    ];
    let reduce = Block::new("kernel", format!("reduce, {banks}"), parts);
    let merge = Block::new("fixed", "Merge and pack", vec![Fan(shape.banks, 1)]);
    vec![
        reduce.gives(shape.banks, key + accumulator).answers_for(&[Limit::Reduce, Limit::Flush]),
        merge.gives(1, shape.bus_bits).answers_for(&[Limit::Merge]).on(long_words(shape)),
    ]
}
