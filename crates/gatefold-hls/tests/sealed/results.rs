//! Valid tasks give the right result, one after another.

use fastrand::Rng;
use gatefold_device::{Fault, Register};
use gatefold_hls::Target;
use gatefold_ir::Origin;

use crate::jobs::{Rows, WORDS, count_words, design, sealed, text, weighted_rows, word_count};
use crate::owner::Owner;
use crate::rig::Rig;

#[test]
fn words_are_counted_whatever_the_last_frame_holds() {
    let ((mut rig, owner), mut random) = (Rig::logic(&word_count()), Rng::with_seed(1));
    for bytes in [1, 7, 8, 9, 16, 17, 24, 4095, 4096, 4097, 60_000] {
        let text = text(&mut random, bytes);
        let task = owner.task(Origin::default(), &[], &text);
        let (sums, trailer) = owner.reduce(&task, &rig.run(&task.bytes()));
        assert_eq!(
            (sums, Fault::of(&trailer).unwrap()),
            (count_words(&text), None),
            "{bytes} bytes"
        );
    }
}

#[test]
fn rows_meet_their_tasks_table_and_origin() {
    let ((mut rig, owner), mut random) = (Rig::logic(&weighted_rows()), Rng::with_seed(2));
    for count in [1, 3, 5, 6, 16, 2048, 3000] {
        let (rows, row) = (Rows::new(&mut random, count), random.u64(..1 << 47));
        let task = owner.task(Origin { row, ..Origin::default() }, &rows.table(), &rows.split());
        let (sums, trailer) = owner.reduce(&task, &rig.run(&task.bytes()));
        assert_eq!((sums, Fault::of(&trailer).unwrap()), (rows.sums(row), None), "{count} rows");
    }
}

#[test]
fn a_jobs_fault_shows_only_in_the_sealed_trailer() {
    let (mut rig, owner) = Rig::logic(&weighted_rows());
    let mut rows = Rows::new(&mut Rng::with_seed(3), 50);
    rows.rows[41][2] = 300;
    let task = owner.task(Origin::default(), &rows.table(), &rows.split());
    let (_, trailer) = owner.reduce(&task, &rig.run(&task.bytes()));
    assert_eq!(Fault::of(&trailer).unwrap().unwrap().position, 41);

    let task = owner.task(Origin::default(), &rows.table(), &rows.split()[..7]);
    let (_, trailer) = owner.reduce(&task, &rig.run(&task.bytes()));
    assert!(matches!(Fault::of(&trailer), Err(gatefold_device::Error::TruncatedRow)));
}

#[test]
fn the_seed_decides_which_keys_collide_but_dense_ones_never_do() {
    let design = design(WORDS, &Target { banks: Some(4), ..sealed() });
    let (mut rig, _) = Rig::logic(&design);
    rig.jitter = None;
    let mut run_as_new_job = |text: &[u8]| {
        let owner = Owner::new(&design);
        rig.load(Some(&owner));
        let task = owner.task(Origin::default(), &[], text);
        let result = rig.run(&task.bytes());
        let pairs = owner.open(&task, &result).unwrap()[..2400].to_vec();
        (pairs, owner.reduce(&task, &result).1.get(Register::Evictions))
    };
    let varied = text(&mut Rng::with_seed(4), 20_000);
    assert_ne!(run_as_new_job(&varied).0, run_as_new_job(&varied).0);

    // The banks have 8,192 slots, and these words differ only in their low 13 bits.
    let word = |n: u16| [0x80 | n as u8, 0x80 | (n >> 7) as u8, b' '];
    let dense: Vec<u8> = (0..4096).flat_map(word).collect();
    assert_eq!(run_as_new_job(&dense.repeat(2)).1, 0);
}

#[test]
fn english_is_counted_at_six_and_a_half_bytes_a_cycle() {
    let Some(data) = std::env::var_os("GATEFOLD_DATA") else {
        return eprintln!("skipped: GATEFOLD_DATA is not set");
    };
    let folder = std::fs::read_dir(std::path::Path::new(&data).join("text")).unwrap();
    let mut books: Vec<_> = folder.map(|file| file.unwrap()).collect();
    books.retain(|file| file.file_name().to_string_lossy().starts_with("en_"));
    books.sort_by_key(|file| file.file_name());
    let text: Vec<u8> = books.iter().flat_map(|file| std::fs::read(file.path()).unwrap()).collect();

    let (mut rig, owner) = Rig::logic(&word_count());
    let task = owner.task(Origin::default(), &[], &text);
    rig.jitter = None;
    rig.await_idle();
    let start = rig.cycles;
    let (sums, trailer) = owner.reduce(&task, &rig.run(&task.bytes()));
    let rate = text.len() as f64 / (rig.cycles - start) as f64;
    eprintln!("{} bytes at {rate:.3} a cycle; {trailer}", text.len());
    assert!(sums == count_words(&text) && rate >= 6.5);
}
