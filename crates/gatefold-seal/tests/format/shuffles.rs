//! Partitions and their padding.

use gatefold_seal::{Partitioner, Partitioning, Prf, Unpadder};

#[test]
fn shuffles_are_equally_long_and_lose_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    for (entry_bytes, distinct_keys) in [(8, 200), (24, 200), (24, 1), (9000, 5)] {
        let (mut shuffles, mut expected) = (vec![Vec::new(); 3], vec![Vec::<u8>::new(); 3]);
        let mut send = |partition: usize, frame: &mut [u8], _| {
            shuffles[partition].push(frame.to_vec());
            Ok::<(), ()>(())
        };
        let mut partitioner = Partitioner::new(Prf::cmac(&[7; 32]), 3);
        for _ in 0..100_000 / entry_bytes {
            // The zeros inside an entry are not padding.
            let key = [random.u8(..distinct_keys)];
            let entry = [&[1][..], &key, &vec![0; entry_bytes - 2]].concat();
            expected[Prf::cmac(&[7; 32]).partition(&key, 3)].extend(&entry);
            partitioner.add(&key, &entry, &mut send).unwrap();
        }
        partitioner.finish(send).unwrap();
        for (frames, expected) in shuffles.iter().zip(expected) {
            assert!(
                frames.len() == shuffles[0].len() && frames.iter().all(|one| one.len() == 4096)
            );
            let (mut unpadder, mut entries) = (Unpadder::new(8, entry_bytes), Vec::<u8>::new());
            assert!(frames.iter().all(|frame| unpadder.add(frame, &mut entries)));
            assert!(unpadder.is_between_entries());
            assert!(entries == expected, "{entry_bytes} bytes");
        }
    }
}

#[test]
fn a_partition_comes_from_the_first_two_bytes_of_the_tag() {
    // NIST SP 800-38B, AES-256, the empty message: the tag begins 02 89.
    let key = hex::decode("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4");
    assert_eq!(Prf::cmac(&key.unwrap().try_into().unwrap()).partition(b"", 65_536), 0x8902);
    // RFC 4231, case 1, whose key HMAC pads with zeros: the tag begins b0 34.
    let key = std::array::from_fn(|at| if at < 20 { 0x0b } else { 0 });
    assert_eq!(Prf::hmac(&key).partition(b"Hi There", 16), 3);
}

#[test]
fn by_split_each_mapper_feeds_one_reducer() {
    let inputs =
        |by_split, splits| Vec::from_iter(Partitioning { count: 3, by_split }.inputs(splits));
    assert_eq!(inputs(false, 2), [(0, 0..2), (1, 0..2), (2, 0..2)]);
    assert_eq!(inputs(true, 7), [(0, 0..2), (0, 2..4), (0, 4..7)]);
    assert_eq!(inputs(true, 2), [(0, 0..1), (0, 1..2)]);
    assert_eq!(inputs(false, 0), []);
}
