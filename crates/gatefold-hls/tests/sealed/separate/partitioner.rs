//! `gf_partitioner` alone, with entries larger than a frame. The test plays the PRF.

use std::collections::VecDeque;

use fastrand::Rng;
use gatefold_format::FRAME_BYTES;

use super::designs::block;

const BUS_BYTES: usize = 32;
const KEY_BYTES: usize = 64;
const PAIR_BEATS: usize = 150;
const PARTITIONS: usize = 5;

/// What a host would see in a cycle of a sealed mapper: both handshakes, and the part.
type Visible = [u64; 3];

/// Sends a pair for each partition given, and a trailer. Returns the parts, and what was visible.
fn deal(partitions: &[usize]) -> (Vec<Vec<u8>>, Vec<Visible>) {
    let files = [
        "rtl/separate/gf_partitioner.sv",
        "rtl/separate/gf_key_reader.sv",
        "rtl/separate/gf_frame_store.sv",
        "rtl/gf_fifo.sv",
        "rtl/gf_select.sv",
    ];
    let sizes = [
        ("BUS_BYTES", BUS_BYTES),
        ("KEY_BYTES", KEY_BYTES),
        ("PAIR_BEATS", PAIR_BEATS),
        ("PARTITIONS", PARTITIONS),
        ("QUEUE_DEPTH", 4),
    ];
    let mut model = block(&files, "gf_partitioner", &sizes.map(|(name, size)| (name, size as u32)));
    let port = |name| model.port(name).unwrap();
    let [valid, ready, data, last] =
        ["in_valid_i", "in_ready_o", "in_data_i", "in_last_i"].map(port);
    let [asks, listens, key] = ["key_valid_o", "key_ready_i", "key_o"].map(port);
    let [answers, heard, mac] = ["mac_valid_i", "mac_ready_o", "mac_i"].map(port);
    let [gives, takes, given, part, ends] =
        ["out_valid_o", "out_ready_i", "out_data_o", "out_part_o", "out_last_o"].map(port);

    let stream = [(0..partitions.len()).flat_map(entry).collect(), vec![3; BUS_BYTES]].concat();
    let mut beats: VecDeque<_> = stream.chunks(BUS_BYTES).collect();
    let (mut parts, mut visible) = (vec![Vec::new(); 1 + PARTITIONS], Vec::new());
    let (mut random, mut asked, mut answered) = (Rng::with_seed(1), 0, 0);
    while visible.len() < 100_000 {
        model.set(valid, (!beats.is_empty()).into());
        model.set_bytes(data, beats.front().unwrap_or(&&[][..]));
        model.set(last, (beats.len() == 1).into());
        model.set(listens, random.bool().into());
        model.set(answers, (answered < asked).into());
        // The least and the greatest MAC of the partition, in turn.
        let edge = partitions[answered % partitions.len()] + answered % 2;
        model.set(mac, ((edge * 65_536).div_ceil(PARTITIONS) - answered % 2) as u64);
        model.set(takes, random.bool().into());
        model.settle();
        visible.push([ready, gives, part].map(|port| model.get(port)));
        let both = |a, b| model.get(a) & model.get(b) == 1;
        if both(valid, ready) {
            beats.pop_front();
        }
        if both(asks, listens) {
            assert_eq!(model.bytes(key), &entry(asked)[1..][..KEY_BYTES]);
            asked += 1;
        }
        answered += usize::from(both(answers, heard));
        if both(gives, takes) {
            parts[model.get(part) as usize].extend(model.bytes(given));
            if model.get(ends) == 1 {
                return (parts, visible);
            }
        }
        model.tick().unwrap();
    }
    panic!("the partitioner hangs");
}

/// No byte of it is zero.
fn entry(number: usize) -> Vec<u8> {
    let mut random = Rng::with_seed(number as u64);
    (0..PAIR_BEATS * BUS_BYTES).map(|at| if at == 0 { 1 } else { random.u8(1..) }).collect()
}

#[test]
fn entries_larger_than_a_frame_arrive_whole() {
    let partitions = [0, 4, 4, 2, 1, 3, 3, 0, 1, 2, 2, 2];
    let (parts, _) = deal(&partitions);
    assert_eq!(parts[0], [3; BUS_BYTES]);
    for (partition, shuffle) in parts[1..].iter().enumerate() {
        assert_eq!(shuffle.len(), parts[1].len().next_multiple_of(FRAME_BYTES));
        let mut rest = &shuffle[..];
        for number in (0..partitions.len()).filter(|&number| partitions[number] == partition) {
            let padding = rest.iter().position(|&byte| byte != 0).unwrap();
            rest = rest[padding..].strip_prefix(&entry(number)[..]).unwrap();
        }
        assert!(rest.iter().all(|&byte| byte == 0));
    }
}

#[test]
fn which_buffer_fills_does_not_show_in_any_cycle() {
    let [one, other] =
        [[0, 0, 4, 1, 1, 1, 0], [3, 3, 0, 4, 4, 4, 3]].map(|partitions| deal(&partitions));
    assert!(one.0 != other.0 && one.1 == other.1);
}
