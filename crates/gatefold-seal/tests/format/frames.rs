//! Streams of frames.

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, Nonce, UnboundKey};
use gatefold_format::{StreamName, Tag};
use gatefold_seal::{Cause, Error, JobKey, Opener, Purpose, Sealer, Subkey};

const WHOLE_FRAME: usize = 32 + 4096;

fn name() -> StreamName {
    StreamName::table(3, 7)
}

fn key() -> Subkey {
    JobKey::generate().unwrap().subkey(Purpose::Input)
}

fn seal(key: &Subkey, link: Option<Tag>, text: &[u8]) -> Vec<u8> {
    let mut sealer = Sealer::new(Vec::new(), key, name(), link);
    text.chunks(1000).for_each(|part| sealer.write(part).unwrap());
    sealer.finish().unwrap().0
}

fn cause_of(outcome: Result<(), Error>) -> Option<Cause> {
    outcome.err().map(|error| match error {
        Error::Stream(_, cause) => cause,
        other => panic!("{other}"),
    })
}

/// The plaintext that an opener released, and the error that stopped it, if any. Opening in batches
/// must give the same error, and release no more.
fn open(key: &Subkey, link: Option<Tag>, stream: &[u8]) -> (Vec<u8>, Option<Cause>) {
    let (mut opener, mut text) = (Opener::new(stream, key, name(), link), Vec::new());
    let mut read = || {
        while opener.next_frame(&mut text)? {}
        opener.require_end()
    };
    let cause = cause_of(read());
    for frames in (1..=3).filter(|_| link.is_none()) {
        let (batched, batched_cause) = open_in_batches(key, stream, frames);
        assert_eq!(batched_cause, cause, "batches of {frames}");
        assert!(text.starts_with(&batched) && (cause.is_some() || batched == text));
    }
    (text, cause)
}

fn open_in_batches(key: &Subkey, stream: &[u8], frames: usize) -> (Vec<u8>, Option<Cause>) {
    let (mut opener, mut text) = (Opener::new(stream, key, name(), None), Vec::new());
    let mut batches = opener.in_batches();
    let mut read = || loop {
        let batch = batches.read(frames)?;
        let is_last = batch.is_last();
        batch.open()?.append_to(&mut text);
        if is_last {
            return Ok(());
        }
    };
    let cause = cause_of(read());
    (text, cause)
}

/// One frame as the specification gives it, with any header.
fn frame(key: &Subkey, index: u32, flags: [u8; 2], text: &[u8]) -> Vec<u8> {
    let name = [3, 0, 3, 0, 7, 0, 0, 0];
    let header =
        [&name[..], &index.to_le_bytes(), &(text.len() as u16).to_le_bytes(), &flags].concat();
    let nonce = Nonce::try_assume_unique_for_key(&[&name[..], &[0; 4]].concat()).unwrap();
    let cipher = LessSafeKey::new(UnboundKey::new(&AES_256_GCM_SIV, key.bytes()).unwrap());
    let mut text = text.to_vec();
    let tag = cipher.seal_in_place_separate_tag(nonce, Aad::from(&header), &mut text).unwrap();
    text.resize(text.len().next_multiple_of(16), 0);
    [&header, tag.as_ref(), &text].concat()
}

#[test]
fn every_length_comes_back() {
    let (key, mut random) = (key(), fastrand::Rng::with_seed(1));
    for length in [1, 15, 16, 17, 4095, 4096, 4097, 8192, 20_001] {
        let text: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        for link in [None, Some([9; 16])] {
            assert_eq!(open(&key, link, &seal(&key, link, &text)), (text.clone(), None));
        }
    }
}

#[test]
fn frames_are_as_specified() {
    let key = key();
    let expected = [frame(&key, 0, [0, 0], &[5; 4096]), frame(&key, 1, [1, 0], &[5; 3])].concat();
    assert_eq!(seal(&key, None, &[5; 4099]), expected);
}

#[test]
fn deferred_frames_make_the_same_stream_in_whatever_order_they_are_sealed() {
    let (key, mut random) = (key(), fastrand::Rng::with_seed(2));
    for _ in 0..200 {
        let mut sealer = Sealer::new(Vec::new(), &key, name(), None);
        let (mut text, mut deferred) = (vec![1], Vec::new());
        sealer.write(&text).unwrap();
        for _ in 0..random.usize(..6) {
            let length = (4096 * random.usize(..4) + random.usize(..3)).saturating_sub(1);
            let skipped = random.usize(..3);
            let bytes: Vec<u8> = (0..skipped + length).map(|_| random.u8(..)).collect();
            text.extend(&bytes[skipped..]);
            deferred.push(sealer.defer(bytes, skipped).unwrap());
        }
        let mut parts = vec![sealer.finish().unwrap().0];
        parts.extend(deferred.into_iter().rev().map(|frames| frames.seal().unwrap()));
        parts.reverse();
        assert!(parts.concat() == seal(&key, None, &text));
    }
}

#[test]
fn a_stream_cannot_be_cut_or_extended() {
    let key = key();
    let stream = seal(&key, None, &[1; 2 * 4096]);
    for length in [1, 31, 32, WHOLE_FRAME - 1, WHOLE_FRAME, WHOLE_FRAME + 1, stream.len() - 1] {
        assert_eq!(open(&key, None, &stream[..length]).1, Some(Cause::Cut), "{length}");
    }
    assert_eq!(open(&key, None, &[&stream[..], &[0]].concat()).1, Some(Cause::Extended));
}

#[test]
fn no_bit_can_change_and_no_byte_of_a_bad_frame_is_released() {
    let key = key();
    let stream = seal(&key, None, &[1; 4096 + 5]);
    for bit in (0..8 * 48).chain(8 * (WHOLE_FRAME - 16)..8 * stream.len()) {
        let mut changed = stream.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        let (text, cause) = open(&key, None, &changed);
        assert!(cause.is_some(), "bit {bit}");
        assert_eq!(text.len(), bit / 8 / WHOLE_FRAME * 4096);
    }
}

#[test]
fn frames_cannot_be_moved() {
    let key = key();
    let stream = seal(&key, None, &[1; 3 * 4096]);
    let frames: Vec<&[u8]> = stream.chunks(WHOLE_FRAME).collect();
    let cause = |order: &[usize]| {
        open(&key, None, &order.iter().flat_map(|&at| frames[at].to_vec()).collect::<Vec<_>>()).1
    };
    assert_eq!(cause(&[]), Some(Cause::Cut));
    assert_eq!(cause(&[0, 1]), Some(Cause::Cut));
    assert_eq!(cause(&[0, 2]), Some(Cause::OutOfOrder { expected: 1, found: 2 }));
    assert_eq!(cause(&[0, 0, 1, 2]), Some(Cause::OutOfOrder { expected: 1, found: 0 }));
    assert_eq!(cause(&[1, 0, 2]), Some(Cause::OutOfOrder { expected: 0, found: 1 }));
    assert_eq!(cause(&[0, 1, 2, 2]), Some(Cause::Extended));
    assert_eq!(open(&self::key(), None, &stream).1, Some(Cause::Forged(0)));

    let mut other = Sealer::new(Vec::new(), &key, StreamName::split(7), None);
    other.write(b"x").unwrap();
    assert_eq!(
        open(&key, None, &other.finish().unwrap().0).1,
        Some(Cause::Foreign(StreamName::split(7)))
    );
}

#[test]
fn two_attempts_cannot_be_spliced() {
    let (key, link) = (key(), Some([4; 16]));
    let [first, second] = [1, 2].map(|byte| seal(&key, link, &[byte; 5000]));
    let spliced = [&first[..WHOLE_FRAME], &second[WHOLE_FRAME..]].concat();
    assert_eq!(open(&key, link, &spliced).1, Some(Cause::Forged(1)));
    assert_eq!(open(&key, Some([5; 16]), &first).1, Some(Cause::Forged(0)));
}

#[test]
fn an_authentic_frame_must_still_keep_the_format() {
    let key = key();
    for (flags, length) in
        [([1, 0], 0), ([1, 0], 4097), ([0, 0], 4095), ([2, 0], 4096), ([1, 1], 9)]
    {
        let stream = frame(&key, 0, flags, &vec![0; length]);
        assert_eq!(open(&key, None, &stream).1, Some(Cause::Malformed(0)), "{flags:?} {length}");
    }
}
