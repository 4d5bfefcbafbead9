//! The packer, the counter and the control block.

use crate::bench::{Bench, Source};

#[test]
fn packer_writes_whole_entries() {
    let mut bench = Bench::new("gf_packer", &[("PAIR_BYTES", 17), ("TEXT_BYTES", 2)]);
    let streams = ["pair", "text", "register"];
    let mut sources = streams.map(|_| Source::new(1..=250u8));
    let (mut bytes, mut lasts) = (Vec::new(), Vec::new());
    while !sources.iter().all(Source::is_empty) || bench.is("busy_o") {
        let [pair, text, register] = [0, 1, 2].map(|kind| {
            let (valid, number) = sources[kind].offer(&mut bench);
            bench.set(&format!("{}_valid_i", streams[kind]), valid);
            number
        });
        bench.set_bytes("pair_data_i", &[pair; 17]);
        bench.set_bytes("text_data_i", &[text; 2]);
        bench.set_bytes("text_end_i", &[!text; 6]);
        bench.set("register_index_i", register);
        bench.set_bytes("register_value_i", &[!register; 6]);
        bench.set("register_last_i", register == 250);
        bench.push_back("out");
        bench.settle();
        for (source, stream) in sources.iter_mut().zip(streams) {
            source.answer(bench.is(&format!("{stream}_ready_o")));
        }
        if bench.leaves("out") {
            bytes.extend_from_slice(bench.bytes("out_data_o"));
            lasts.extend(bench.is("out_last_o").then(|| bench.bytes("out_data_o")[..2].to_vec()));
        }
        bench.tick();
    }

    let (mut rest, mut seen) = (&bytes[..], [0u8; 4]);
    while let Some(&tag) = rest.first() {
        seen[usize::from(tag)] += 1;
        let n = seen[usize::from(tag)];
        let entry = match tag {
            1 => [&[1][..], &[n; 17], &[0; 6]].concat(),
            2 => [&[2, 2][..], &[!n; 6], &[n; 2], &[0; 6]].concat(),
            _ => [&[3, n][..], &[!n; 6]].concat(),
        };
        rest = rest.strip_prefix(&entry[..]).expect("the entry differs");
    }
    assert_eq!(seen, [0, 250, 250, 250]);
    assert_eq!(lasts, [[3, 250]]);
}

#[test]
fn counter_counts_every_event() {
    let mut bench = Bench::new("gf_counter", &[("EVENTS", 4)]);
    let mut total = 0;
    for _ in 0..1000 {
        let events = bench.random.u64(..16);
        bench.set("events_i", events);
        bench.settle();
        bench.tick();
        assert_eq!(bench.get("count_o"), total);
        total += u64::from(events.count_ones());
    }
}

#[test]
fn control_orders_a_task_and_sees_gaps() {
    let mut bench = Bench::new("gf_control", &[("BUS_BYTES", 4), ("REGISTERS", 3)]);
    bench.set_bytes(
        "registers_i",
        &[[10, 0, 0, 0, 0, 0], [11, 0, 0, 0, 0, 0], [12, 0, 0, 0, 0, 0]].concat(),
    );
    for (first_keep, last_keep, gap) in
        [(15u8, 0u8, false), (7, 15, true), (15, 3, false), (15, 5, true), (15, 15, false)]
    {
        while !bench.is("open_o") {
            bench.settle();
            bench.tick();
        }
        for (keep, last) in [(first_keep, false), (last_keep, true)] {
            bench.set("keep_i", keep);
            bench.set("last_i", last);
            bench.pulse("beat_i");
        }
        assert_eq!(bench.is("gap_o"), gap);

        let (mut work, mut flushes, mut trailer) = (bench.random.u8(1..20), 0, Vec::new());
        while !bench.is("restart_o") {
            bench.set("busy_i", work > 0);
            bench.push_back("register");
            bench.settle();
            assert!(!bench.is("open_o"));
            assert!(work == 0 || !(bench.is("flush_o") || bench.is("register_valid_o")));
            work = work.saturating_sub(1);
            if bench.is("flush_o") {
                (work, flushes) = (bench.random.u8(1..20), flushes + 1);
            }
            if bench.leaves("register") {
                trailer.push((bench.get("register_value_o"), bench.is("register_last_o")));
            }
            bench.tick();
        }
        assert_eq!((flushes, trailer), (1, vec![(10, false), (11, false), (12, true)]));
    }

    for (index, value) in [(0u8, 10), (2, 12), (3, 0), (129, 0)] {
        bench.set("read_index_i", index);
        bench.settle();
        bench.tick();
        assert_eq!(bench.get("read_value_o"), value);
    }
}
