//! `gf_frame_opener`: what it opens, what it rejects, how fast, and what a reset leaves.

use crate::bench::Bench;
use crate::oracle::{FRAME_BYTES, MOST_FRAMES, SEALED_FRAME_BYTES, Stream, lengths};

const SIZES: [usize; 3] = [1, 7, 14];
const MALFORMED: u64 = 1;
const FORGED: u64 = 2;
const WRONG_END: u64 = 3;
/// Quiet cycles after an error: enough for a frame that was wrongly released to show.
const CYCLES_AFTER_ERROR: usize = 600;

fn opener(units: usize) -> Bench {
    Bench::new("opener_probe", "AES_UNITS", units)
}

fn stream(bench: &mut Bench, length: usize) -> Stream {
    let [key, name, plaintext] = [32, 8, length].map(|bytes| bench.noise(bytes));
    Stream { key, name, link: Vec::new(), plaintext }
}

#[derive(Debug, Default, PartialEq)]
struct Opened {
    plaintext: Vec<u8>,
    ended: bool,
    error: u64,
    bytes_left: usize,
}

impl Opened {
    fn whole(stream: &Stream) -> Opened {
        Opened { plaintext: stream.plaintext.clone(), ended: true, ..Opened::default() }
    }
}

fn start(bench: &mut Bench, key: &[u8], is_final: bool) {
    bench.wait_until_idle();
    bench.set_bytes("key_i", key);
    bench.set("final_i", is_final);
    bench.pulse("start_i");
}

/// Sends the host's input, and runs until the opener is idle or well past an error.
fn feed(bench: &mut Bench, mut input: &[u8]) -> Opened {
    let (mut opened, mut quiet) = (Opened::default(), 0);
    while !bench.is("idle_o") && quiet < CYCLES_AFTER_ERROR {
        bench.offer(&mut input, true);
        if bench.leaves() {
            let keep = bench.get("out_keep_o");
            let (kept, null) = bench.bytes("out_data_o").split_at(keep.trailing_ones() as usize);
            assert!(!opened.ended && keep >> kept.len() == 0 && null.iter().all(|&byte| byte == 0));
            opened.plaintext.extend(kept);
            opened.ended = bench.is("out_last_o");
        } else if !bench.is("out_valid_o") {
            assert!(!bench.is("out_data_o"));
            quiet += usize::from(bench.is("error_o"));
        }
        assert!(opened.error == 0 || opened.error == bench.get("error_o"));
        opened.error = bench.get("error_o");
        bench.tick();
    }
    Opened { bytes_left: input.len(), ..opened }
}

#[test]
fn streams_of_every_length_open_in_a_row() {
    for units in SIZES {
        let mut bench = opener(units);
        let streams: Vec<_> = lengths(units).iter().map(|&n| stream(&mut bench, n)).collect();
        let input: Vec<u8> = streams.iter().flat_map(|stream| stream.frames(0)).collect();
        let mut rest = &input[..];
        for stream in &streams {
            let (frames, after) = rest.split_at(stream.frames(0).len());
            start(&mut bench, &stream.key, after.is_empty());
            let expected = Opened { bytes_left: after.len(), ..Opened::whole(stream) };
            assert_eq!(feed(&mut bench, rest), expected, "{units} units");
            assert_eq!(bench.bytes("name_o"), stream.name);
            let last_frame = frames.chunks(SEALED_FRAME_BYTES).last().unwrap();
            assert_eq!(bench.bytes("tag_o"), &last_frame[16..32]);
            rest = after;
        }
    }
}

/// Checks that this input gives the error, and nothing past the stream's first `good` frames.
#[track_caller]
fn rejects(bench: &mut Bench, stream: &Stream, input: &[u8], error: u64, good: usize) {
    bench.pulse("rst_i");
    start(bench, &stream.key, true);
    assert_rejected(feed(bench, input), stream, error, good);
}

#[track_caller]
fn assert_rejected(opened: Opened, stream: &Stream, error: u64, good: usize) {
    assert_eq!((opened.error, opened.ended), (error, false));
    assert!(stream.plaintext[..good * FRAME_BYTES].starts_with(&opened.plaintext));
}

#[test]
fn a_changed_bit_anywhere_is_rejected() {
    let mut bench = opener(7);
    let stream = stream(&mut bench, FRAME_BYTES + 20);
    let frames = stream.frames(0);
    let in_first = (0..48).chain([2000, SEALED_FRAME_BYTES - 1]);
    for at in in_first.chain(SEALED_FRAME_BYTES..frames.len()) {
        let frame = at / SEALED_FRAME_BYTES;
        let (bit, error) = match (frame, at % SEALED_FRAME_BYTES) {
            // That is the nonce, which has a test of its own.
            (0, 0..8) => continue,
            (1, 12) => (1, FORGED),
            (_, 13 | 14) => (0x80, MALFORMED),
            (_, 0..16) | (1, 52..) => (1 << bench.random.u8(..8), MALFORMED),
            _ => (1 << bench.random.u8(..8), FORGED),
        };
        let mut input = frames.clone();
        input[at] ^= bit;
        rejects(&mut bench, &stream, &input, error, frame);
    }
}

#[test]
fn another_key_or_name_does_not_verify() {
    for units in SIZES {
        let mut bench = opener(units);
        let stream = stream(&mut bench, 100);
        let other = Stream { key: bench.noise(32), ..stream.clone() };
        rejects(&mut bench, &stream, &other.frames(0), FORGED, 0);
        for at in 0..8 {
            let mut input = stream.frames(0);
            input[at] ^= 1;
            rejects(&mut bench, &stream, &input, FORGED, 0);
        }
    }
}

#[test]
fn a_header_outside_the_format_is_rejected_though_its_tag_verifies() {
    let mut bench = opener(7);
    let stream = stream(&mut bench, FRAME_BYTES + 16);
    let with = |at: usize, value| {
        let mut header = stream.header(0, 16, true);
        header[at] = value;
        (header, 16)
    };
    for (header, length) in [
        (stream.header(1, 16, true), 16),
        (stream.header(MOST_FRAMES, 16, true), 16),
        (stream.header(0, 0, true), 0),
        (stream.header(0, 16, false), 16),
        (stream.header(0, FRAME_BYTES - 1, false), FRAME_BYTES - 1),
        (stream.header(0, FRAME_BYTES + 1, true), FRAME_BYTES + 1),
        (stream.header(0, 2 * FRAME_BYTES + 16, true), 16),
        with(14, 2),
        with(14, 3),
        with(15, 1),
    ] {
        let input = stream.frame(&header, &[], &stream.plaintext[..length]);
        rejects(&mut bench, &stream, &input, MALFORMED, 0);
    }
}

#[test]
fn frames_out_of_place_are_rejected() {
    for units in SIZES {
        let mut bench = opener(units);
        let stream = stream(&mut bench, 3 * FRAME_BYTES);
        let renamed = Stream { name: bench.noise(8), ..stream.clone() }.frames(0);
        let rekeyed = Stream { key: bench.noise(32), ..stream.clone() }.frames(0);
        let all = [stream.frames(0), renamed, rekeyed].concat();
        let frames: Vec<_> = all.chunks(SEALED_FRAME_BYTES).collect();
        for (order, error, good) in [
            (&[1, 2][..], MALFORMED, 0),
            (&[0, 2], MALFORMED, 1),
            (&[0, 0, 1, 2], MALFORMED, 1),
            (&[0, 2, 1], MALFORMED, 1),
            (&[0, 4, 2], MALFORMED, 1),
            (&[0, 7, 2], FORGED, 1),
            (&[0, 1], WRONG_END, 1),
            (&[0, 1, 2, 2], WRONG_END, 2),
        ] {
            let input: Vec<u8> = order.iter().flat_map(|&frame| frames[frame]).copied().collect();
            rejects(&mut bench, &stream, &input, error, good);
        }
    }
}

#[test]
fn input_that_ends_in_the_wrong_place_is_rejected() {
    let mut bench = opener(7);
    let stream = stream(&mut bench, FRAME_BYTES + 40);
    let frames = stream.frames(0);
    for blocks in [1, 2, 3, 257, 258, 259, 260, 261, 262] {
        rejects(&mut bench, &stream, &frames[..16 * blocks], WRONG_END, usize::from(blocks > 258));
    }
    rejects(&mut bench, &stream, &[&frames[..], &[0; 16]].concat(), WRONG_END, 1);

    bench.pulse("rst_i");
    start(&mut bench, &stream.key, false);
    assert_rejected(feed(&mut bench, &frames), &stream, WRONG_END, 1);
}

#[test]
fn a_stream_may_reach_the_cap_on_frames_but_not_pass_it() {
    let mut bench = opener(7);
    bench.set("first_index_i", MOST_FRAMES - 2);
    let fits = stream(&mut bench, 2 * FRAME_BYTES);
    start(&mut bench, &fits.key, true);
    assert_eq!(feed(&mut bench, &fits.frames(MOST_FRAMES - 2)), Opened::whole(&fits));

    let too_long = stream(&mut bench, 2 * FRAME_BYTES + 1);
    rejects(&mut bench, &too_long, &too_long.frames(MOST_FRAMES - 2), MALFORMED, 1);
}

#[test]
fn it_keeps_its_rate_whatever_the_key_and_data() {
    for (units, frames, least) in [(1, 8, 1.0), (7, 32, 7.3), (14, 100, 14.0)] {
        let mut bench = opener(units);
        bench.jitter = false;
        let cycles = [(); 2].map(|()| {
            let stream = stream(&mut bench, frames * FRAME_BYTES);
            start(&mut bench, &stream.key, true);
            bench.cycle = 0;
            assert_eq!(feed(&mut bench, &stream.frames(0)), Opened::whole(&stream));
            bench.cycle
        });
        assert_eq!(cycles[0], cycles[1]);
        let rate = (frames * FRAME_BYTES) as f64 / cycles[0] as f64;
        println!("{units} units open {frames} frames in {} cycles: {rate:.2} a cycle", cycles[0]);
        assert!(rate >= least);
    }
}

#[test]
fn a_reset_leaves_nothing() {
    let mut bench = opener(7);
    let stream = stream(&mut bench, 4 * FRAME_BYTES);
    let frames = stream.frames(0);
    let mut seen = 0;
    for cycles in [10, 25, 300, 301, 700, 1500] {
        start(&mut bench, &stream.key, true);
        let mut rest = &frames[..];
        bench.jitter = false;
        for _ in 0..cycles {
            bench.offer(&mut rest, true);
            bench.tick();
        }
        bench.set("look_i", true);
        bench.pulse("rst_i");
        seen |= bench.get("residue_o");
        bench.set("look_i", false);
        bench.wait_until_idle();
        assert_eq!(bench.residue(), 0);
    }
    assert_eq!(seen, bench.get("watched_o"), "the probe is blind to a register");

    start(&mut bench, &stream.key, true);
    assert_eq!(feed(&mut bench, &frames), Opened::whole(&stream));
}
