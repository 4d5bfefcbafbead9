//! The gearbox and the splitters.

use fastrand::Rng;
use gatefold_ir::WordRule;

use crate::bench::{Bench, ByteSource};

/// About `bytes` of text, whose words repeat and often have 15 to 18 bytes.
pub fn text(random: &mut Rng, bytes: usize) -> Vec<u8> {
    let mut text = Vec::new();
    while text.len() < bytes {
        let length = match random.u8(..16) {
            0 => random.usize(19..80),
            1..4 => random.usize(15..=18),
            _ => random.usize(..4),
        };
        text.extend((0..length).map(|_| b"azAZ"[random.usize(..4)]));
        text.push(if random.bool() { b' ' } else { random.u8(..) });
    }
    text.truncate(bytes);
    text
}

/// Each word in the rule's case, with the offset of the byte after it.
pub fn words(text: &[u8], rule: WordRule) -> Vec<(Vec<u8>, u64)> {
    let (mut words, mut start) = (Vec::new(), 0);
    for word in text.split(|&byte| !rule.is_letter(byte)) {
        let end = start + word.len() as u64;
        words.push((word.iter().map(|&byte| rule.fold_case(byte)).collect::<Vec<_>>(), end));
        start = end + 1;
    }
    words.retain(|(word, _)| !word.is_empty());
    words
}

fn through_gearbox(bench: &mut Bench, bytes: &[u8], from: usize, to: usize) {
    let mut source = ByteSource::new(bytes, from, &mut bench.random);
    let (mut received, mut ended) = (Vec::new(), false);
    while !ended {
        bench.push_back("out");
        source.drive(bench);
        if bench.leaves("out") {
            ended = bench.is("out_last_o");
            let kept = bench.get("out_keep_o").trailing_ones() as usize;
            assert!(kept == to || ended);
            assert_eq!(bench.get("out_keep_o") >> kept, 0);
            let (data, nulls) = bench.bytes("out_data_o").split_at(kept);
            assert!(nulls.iter().all(|&byte| byte == 0));
            received.extend_from_slice(data);
        }
        bench.tick();
    }
    assert_eq!(received, bytes);
    assert!(source.is_empty() && !bench.is("busy_o"));
}

#[test]
fn gearbox_changes_width_at_full_rate() {
    for (from, to) in [(8, 3), (8, 20), (16, 2)] {
        let parameters = [("IN_BYTES", from as u32), ("OUT_BYTES", to as u32)];
        let mut bench = Bench::new("gf_gearbox", &parameters);
        let bytes: Vec<u8> = (0..6000).map(|_| bench.random.u8(..)).collect();
        for length in (0..90).chain([6000]) {
            through_gearbox(&mut bench, &bytes[..length], from, to);
        }
        (bench.jitter, bench.cycle) = (false, 0);
        through_gearbox(&mut bench, &bytes, from, to);
        assert!(bench.cycle as usize <= 6000 / from.min(to) + 3, "{from} to {to} is slow");
    }
}

fn through_word_splitter(bench: &mut Bench, text: &[u8], lanes: usize) {
    // The block's default: ASCII letters, in lower case.
    let mut expected = words(text, WordRule { ascii: true, extra: 0 });
    expected.iter_mut().for_each(|(word, _)| word.make_ascii_lowercase());
    let (long, short): (Vec<_>, Vec<_>) = expected.into_iter().partition(|word| word.0.len() > 16);

    let mut source = ByteSource::new(text, 2 * lanes, &mut bench.random);
    let (mut records, mut bypassed, mut slot) = (Vec::new(), Vec::new(), 0);
    let mut long_text = vec![0; text.len()];
    while !source.is_empty() || bench.is("busy_o") {
        bench.push_back("out");
        bench.push_back("text");
        source.drive(bench);
        for lane in (0..lanes).filter(|_| bench.leaves("out")) {
            if bench.bits("out_lanes_o", lane, 1) == 1 {
                let head = bench.bits("out_records_o", 133 * lane, 128).to_le_bytes();
                let length = bench.bits("out_records_o", 133 * lane + 128, 5) as usize;
                assert!(head[length..].iter().all(|&byte| byte == 0));
                records.push((head[..length].to_vec(), slot));
            }
            bypassed.extend((bench.bits("out_bypassed_o", lane, 1) == 1).then_some(slot));
            slot += 1;
        }
        if bench.leaves("text") {
            let offsets = (0..bench.get("text_end_o") as usize).rev();
            for (&byte, offset) in bench.bytes("text_data_o").iter().rev().zip(offsets) {
                if byte != 0 {
                    long_text[offset] = byte;
                }
            }
        }
        bench.tick();
    }
    assert_eq!(records, short.into_iter().map(|(word, end)| (word, end / 2)).collect::<Vec<_>>());
    assert_eq!(bypassed, long.iter().map(|(_, end)| end / 2).collect::<Vec<_>>());
    assert_eq!(words(&long_text, WordRule::default()), long);
    bench.pulse("rst_i");
}

#[test]
fn word_splitter_finds_short_and_long_words() {
    for lanes in [1, 16] {
        let mut bench = Bench::new("gf_word_splitter", &[("LANES", lanes as u32)]);
        for length in (0..70).chain([30_000]) {
            through_word_splitter(&mut bench, &vec![b'W'; length], lanes);
            let text = text(&mut bench.random, length);
            through_word_splitter(&mut bench, &text, lanes);
        }
    }
}

#[test]
fn row_splitter_sees_whole_and_cut_rows() {
    let mut bench = Bench::new("gf_row_splitter", &[("LANES", 3), ("ROW_BYTES", 4)]);
    for (kept, valid) in (0..=12).flat_map(|kept| [(kept, false), (kept, true)]) {
        bench.set("keep_i", (1u64 << kept) - 1);
        bench.set("valid_i", valid);
        bench.settle();
        assert_eq!(bench.get("lanes_o"), (1 << (kept / 4)) - 1);
        bench.tick();
        assert_eq!(bench.is("cut_o"), valid && kept % 4 != 0);
        bench.pulse("rst_i");
    }
}
