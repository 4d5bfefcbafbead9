//! `gf_frame_sealer`: what it writes, how fast, and what a reset leaves.

use crate::bench::Bench;
use crate::oracle::{FRAME_BYTES, MOST_FRAMES, SEALED_FRAME_BYTES, Stream, lengths};

/// Quiet cycles after an error: enough for a frame that was wrongly begun to show.
const CYCLES_AFTER_ERROR: usize = 2000;

fn sealer(units: usize) -> Bench {
    Bench::new("sealer_probe", "AES_UNITS", units)
}

/// Starts a random stream.
fn start(bench: &mut Bench, length: usize) -> Stream {
    let [key, mut name, link, plaintext] = [32, 8, 16, length].map(|bytes| bench.noise(bytes));
    // This byte of the name is the stream's part.
    name[1] = 0;
    bench.wait_until_idle();
    bench.set_bytes("key_i", &key);
    bench.set_bytes("name_i", &name);
    bench.set_bytes("link_i", &link);
    bench.pulse("start_i");
    bench.set("name_i", 0u8);
    bench.set("link_i", 0u8);
    Stream { key, name, link, plaintext }
}

fn offer(bench: &mut Bench, rest: &mut &[u8]) {
    bench.set("in_keep_i", (1u32 << rest.len().min(16)) - 1);
    bench.offer(rest, true);
}

/// Sends the plaintext, and runs until the sealer is idle or well past an error.
fn feed(bench: &mut Bench, mut plaintext: &[u8]) -> Vec<u8> {
    let (mut frames, mut ended, mut quiet) = (Vec::new(), false, 0);
    while !bench.is("idle_o") && quiet < CYCLES_AFTER_ERROR {
        assert!(!plaintext.is_empty() || !bench.is("in_ready_o"));
        offer(bench, &mut plaintext);
        if bench.leaves() {
            assert!(!ended);
            frames.extend(bench.bytes("out_data_o"));
            ended = bench.is("out_last_o");
        } else if !bench.is("out_valid_o") {
            assert!(!bench.is("out_data_o"));
            quiet += usize::from(bench.is("error_o"));
        }
        bench.tick();
    }
    assert_ne!(ended, bench.is("error_o"));
    frames
}

#[test]
fn streams_of_every_length_are_sealed_in_a_row() {
    for units in [4, 9] {
        let mut bench = sealer(units);
        for jitter in [true, false] {
            bench.jitter = jitter;
            for length in lengths(units) {
                let stream = start(&mut bench, length);
                let frames = feed(&mut bench, &stream.plaintext);
                assert_eq!(frames, stream.frames(0), "{units} units, {length} bytes");
            }
        }
    }
}

#[test]
fn a_stream_may_reach_the_cap_on_frames_but_not_pass_it() {
    let mut bench = sealer(4);
    bench.set("first_index_i", MOST_FRAMES - 2);
    let fits = start(&mut bench, 2 * FRAME_BYTES);
    assert_eq!(feed(&mut bench, &fits.plaintext), fits.frames(MOST_FRAMES - 2));

    let too_long = start(&mut bench, 2 * FRAME_BYTES + 1);
    let frames = feed(&mut bench, &too_long.plaintext);
    assert_eq!(frames, too_long.frames(MOST_FRAMES - 2)[..SEALED_FRAME_BYTES]);
    assert!(bench.is("error_o"));
}

#[test]
fn it_keeps_its_rate_whatever_the_key_and_data() {
    const FRAMES: usize = 32;
    let mut bench = sealer(4);
    bench.jitter = false;
    let cycles = [(); 2].map(|()| {
        let stream = start(&mut bench, FRAMES * FRAME_BYTES);
        bench.cycle = 0;
        assert_eq!(feed(&mut bench, &stream.plaintext), stream.frames(0));
        bench.cycle
    });
    assert_eq!(cycles[0], cycles[1]);
    let rate = (FRAMES * FRAME_BYTES) as f64 / cycles[0] as f64;
    println!("4 units seal {FRAMES} frames in {} cycles: {rate:.2} a cycle", cycles[0]);
    assert!(rate >= 4.1);
}

#[test]
fn a_reset_leaves_nothing() {
    let mut bench = sealer(4);
    bench.jitter = false;
    let mut seen = 0;
    for cycles in [10, 25, 600].into_iter().chain(2500..2514) {
        let stream = start(&mut bench, 5 * FRAME_BYTES);
        let mut rest = &stream.plaintext[..];
        for _ in 0..cycles {
            offer(&mut bench, &mut rest);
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

    let stream = start(&mut bench, 100);
    assert_eq!(feed(&mut bench, &stream.plaintext), stream.frames(0));
}
