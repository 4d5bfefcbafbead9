//! Decodes arbitrary bytes as a worker's output stream and as a shuffle. The first three bytes give
//! the sizes of a beat, a key and an accumulator.

use gatefold_device::{Counters, Entry, Fault, OutputDecoder, StreamFormat};
use gatefold_format::FRAME_BYTES;
use gatefold_format::stream::PAIR_TAG;
use gatefold_hls::Blueprint;
use gatefold_ir::Layout;
use gatefold_seal::Unpadder;

use super::{Gatefold, stored};

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for job in &*stored::JOBS {
        let design = Blueprint::decode(&job.plain["bundle/designs/0"]).unwrap();
        let [key, accumulator] =
            [&design.job.key, &design.job.accumulator].map(|leaves| Layout::packed(leaves).bytes);
        let sizes = [design.bus_bytes().ilog2() as u8 - 3, key as u8, accumulator as u8];
        seeds.extend(
            job.paths("results/").iter().map(|&path| [&sizes, &job.plain[path][..]].concat()),
        );
    }
    seeds
}

pub fn run(bytes: &[u8], _: Gatefold) -> bool {
    let &[bus, key, accumulator, ref stream @ ..] = bytes else { return false };
    let format = StreamFormat {
        bus_bytes: 8 << (bus % 3),
        key_bytes: key.into(),
        accumulator_bytes: accumulator.into(),
        quiet_cycles: 0,
    };
    unpad(format, stream);
    let decoded = decode(format, stream, stream.len().max(1));
    assert_eq!(decoded, decode(format, stream, format.bus_bytes), "the cuts matter");
    let (mut again, Some(trailer)) = decoded.clone() else { return false };
    format.encode_trailer(&trailer, &mut again);
    assert_eq!(decoded, decode(format, &again, again.len()), "it does not read back");
    true
}

/// Decodes a stream `step` bytes at a time. Returns its entries encoded again, and its trailer if
/// the whole stream is valid.
fn decode(format: StreamFormat, stream: &[u8], step: usize) -> (Vec<u8>, Option<Counters>) {
    let (mut decoder, mut again) = (OutputDecoder::new(format), Vec::new());
    let mut each = |output: Entry| format.encode(output, &mut again);
    let taken = stream.chunks(step).try_for_each(|part| decoder.take(part, &mut each));
    let trailer = taken.and_then(|()| decoder.finish()).ok();
    drop(trailer.as_ref().map(Fault::of));
    (again, trailer)
}

/// Checks that whatever a reducer accepts from a shuffle consists of whole pair entries.
fn unpad(format: StreamFormat, stream: &[u8]) {
    let entry_bytes =
        (1 + format.key_bytes + format.accumulator_bytes).next_multiple_of(format.bus_bytes);
    let (mut unpadder, mut entries) = (Unpadder::new(format.bus_bytes, entry_bytes), Vec::new());
    let mut frames = stream.chunks(FRAME_BYTES).map(|frame| {
        let mut whole = frame.to_vec();
        whole.resize(FRAME_BYTES, 0);
        whole
    });
    if frames.all(|frame| unpadder.add(&frame, &mut entries)) && unpadder.is_between_entries() {
        assert!(
            entries
                .chunks(entry_bytes)
                .all(|entry| entry.len() == entry_bytes && entry[0] == PAIR_TAG)
        );
    }
}
