//! Reads and writes shuffles as docs/reference/format.md has them.

use fastrand::Rng;
use gatefold_device::{Entry, StreamFormat};
use gatefold_format::{FRAME_BYTES, StreamKind, StreamName, Tag};
use gatefold_seal::{Descriptor, Opener, Prf, Purpose, Sealer};

use crate::jobs::Sums;
use crate::owner::{Owner, ROUND, TASK, Task, add};

pub const SEALED_FRAME_BYTES: usize = FRAME_BYTES + 32;
/// A reducer's first input. Counting on from it carries into the number's high bytes.
pub const FIRST: StreamName =
    StreamName { kind: StreamKind::Result, part: 2, round: ROUND, number: 0x0001_fffe };

/// Checks that each pair is in its partition, adds it up, and returns how many there are.
pub fn reduce(shuffles: &[Vec<u8>], format: StreamFormat, prf: &Prf, sums: &mut Sums) -> usize {
    let (key_end, mut pairs) = (1 + format.key_bytes, 0);
    let end = key_end + format.accumulator_bytes;
    for (partition, shuffle) in shuffles.iter().enumerate() {
        assert_eq!(shuffle.len(), shuffles[0].len().next_multiple_of(FRAME_BYTES));
        let mut rest = &shuffle[..];
        while let Some(&tag) = rest.first() {
            let used = if tag == 0 { 0 } else { end };
            if tag != 0 {
                let (key, accumulator) = (&rest[1..key_end], &rest[key_end..end]);
                assert_eq!((tag, prf.partition(key, shuffles.len())), (1, partition));
                add(sums, Entry::Pair { key, accumulator });
                pairs += 1;
            }
            let next = used.max(1).next_multiple_of(format.bus_bytes);
            assert!(rest[used..next].iter().all(|&byte| byte == 0));
            rest = &rest[next..];
        }
    }
    pairs
}

/// Sorts a sealed mapper's frames. Returns its sealed result, and its shuffles' plaintexts.
pub fn sort(owner: &Owner, task: &Task, frames: &[u8]) -> (Vec<u8>, Vec<Vec<u8>>) {
    let partitions = owner.partitions.unwrap();
    let (mut streams, mut due) = (vec![Vec::new(); 1 + usize::from(partitions)], 0);
    for frame in frames.chunks(SEALED_FRAME_BYTES) {
        let part = frame[1];
        assert!(part == due + 1 || (part, due) == (0, 0), "a round is out of order");
        due = part % partitions;
        streams[usize::from(part)].extend(frame);
    }
    let (key, link) = (owner.key.subkey(Purpose::Output), task.descriptor[16..32].try_into().ok());
    let open = |part| {
        let name = StreamName { kind: StreamKind::Result, part, ..TASK };
        let mut opener = Opener::new(&streams[usize::from(part)][..], &key, name, link);
        let plaintext = opener.read(usize::MAX).unwrap().0.to_vec();
        opener.require_end().unwrap();
        plaintext
    };
    (streams[0].clone(), (1..=partitions).map(open).collect())
}

/// Pairs on 200 keys, with beats of zeros within and between them. They are added to `sums`.
pub fn random(format: StreamFormat, random: &mut Rng, pairs: usize, sums: &mut Sums) -> Vec<u8> {
    let mut shuffle = Vec::new();
    for _ in 0..pairs {
        let (mut key, mut accumulator) =
            (vec![0; format.key_bytes], vec![0; format.accumulator_bytes]);
        key[..7].fill(random.u8(..200));
        accumulator[..4].fill(random.u8(..));
        let pair = Entry::Pair { key: &key, accumulator: &accumulator };
        add(sums, pair);
        format.encode(pair, &mut shuffle);
        shuffle.resize(shuffle.len() + random.usize(..4) / 2 * format.bus_bytes, 0);
    }
    shuffle.resize(shuffle.len().max(1).next_multiple_of(FRAME_BYTES), 0);
    shuffle
}

pub fn input_name(number: u32) -> StreamName {
    StreamName { number: FIRST.number.wrapping_add(number), ..FIRST }
}

/// A reducer's sealed input: a link, and the shuffle that is chained from it.
pub fn seal(owner: &Owner, name: StreamName, shuffle: &[u8]) -> Vec<u8> {
    let link: Tag = Rng::with_seed(name.number.into()).u128(..).to_le_bytes();
    let mut sealer =
        Sealer::new(link.to_vec(), &owner.key.subkey(Purpose::Output), name, Some(link));
    sealer.write(shuffle).unwrap();
    sealer.finish().unwrap().0
}

pub fn reducer_task(owner: &Owner, inputs: u32) -> Task {
    let descriptor =
        owner.seal_descriptor(TASK, &Descriptor::Reduce { first: FIRST, inputs }.bytes());
    Task { descriptor, table: Vec::new(), split: Vec::new() }
}
