//! Adds a partitioner behind a worker's core, or a barrier before it.

use gatefold_format::SourceFile;
use minijinja::{Value, context};

use crate::library::{Blocks, blocks, files, render};
use crate::shape::Partitioner;
use crate::{Prf, Role, Shape};

const CLEAR_TOP: &str = include_str!("../../templates/separate/gatefold_worker.sv");
const BARRIER: Blocks = blocks![in "rtl/separate": "gf_barrier", "gf_shuffle_reader"];
const PARTITIONER: Blocks =
    blocks![in "rtl/separate": "gf_frame_store", "gf_key_reader", "gf_partitioner"];
const CMAC: Blocks = blocks![in "rtl/separate": "gf_cmac"];
const AES: Blocks =
    blocks![in "rtl/cipher": "gf_aes_batch", "gf_aes_sbox", "gf_aes_schedule", "gf_aes_unit"];
const HMAC: Blocks = blocks![in "rtl/separate": "gf_hmac_lane", "gf_hmac_lanes"];
const SHA: Blocks = blocks![in "rtl/root": "gf_sha256"];

/// The blocks that a design has for its role.
pub(crate) fn blocks(shape: &Shape) -> Vec<Blocks> {
    match (shape.features.role, Partitioner::of(shape).and_then(|it| it.prf())) {
        (Role::Combined, _) => vec![],
        (Role::Reducer, _) => vec![BARRIER],
        (Role::Mapper(_), None) => vec![PARTITIONER],
        (Role::Mapper(_), Some(Prf::Cmac)) => vec![PARTITIONER, CMAC, AES],
        (Role::Mapper(_), Some(Prf::Hmac)) => vec![PARTITIONER, HMAC, SHA],
    }
}

/// The values that templates read under the name `role`.
pub(crate) fn values(shape: &Shape) -> Value {
    let mapper = Partitioner::of(shape).map(|partitioner| {
        let module = |prf| if prf == Prf::Cmac { "gf_cmac" } else { "gf_hmac_lanes" };
        context! {
            partitions => partitioner.mapping.partitions,
            prf => partitioner.prf().map(module),
            units => partitioner.mapping.prf_units.count(),
            key_bytes => partitioner.key_bytes,
            pair_beats => partitioner.pair_beats,
            queue_depth => partitioner.queue_depth(),
        }
    });
    let reducer = (shape.features.role == Role::Reducer)
        .then(|| context! { pair_beats => 8 * shape.lane_bytes() / shape.bus_bits as usize });
    context! { mapper, reducer, sealed => shape.features.sealed }
}

/// `gatefold_worker.sv` of a clear mapper or reducer, and what it uses besides the core.
pub(crate) fn clear_top(shape: &Shape) -> Vec<SourceFile> {
    if shape.features.role == Role::Combined {
        return Vec::new();
    }
    let values =
        context! { title => shape.title, bus_bits => shape.bus_bits, role => values(shape) };
    let top = render(CLEAR_TOP, values);
    files(&[&[("gatefold_worker.sv", top.as_str())], &blocks(shape).concat()[..]].concat())
}
