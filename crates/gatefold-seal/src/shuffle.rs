//! Partitions a mapper's pairs into shuffles by a keyed function, and pads all shuffles to the same
//! length.

use aws_lc_rs::{cmac, hmac};
use gatefold_format::FRAME_BYTES;
use gatefold_format::stream::PAIR_TAG;

/// The pseudorandom function that assigns each pair to a partition.
pub struct Prf(Keyed);

enum Keyed {
    Cmac(Box<cmac::Key>),
    Hmac(Box<hmac::Key>),
}

impl Prf {
    /// AES-256-CMAC.
    pub fn cmac(key: &[u8; 32]) -> Prf {
        Prf(Keyed::Cmac(Box::new(cmac::Key::new(cmac::AES_256, key).expect("it has 256 bits"))))
    }

    /// HMAC-SHA256.
    pub fn hmac(key: &[u8; 32]) -> Prf {
        Prf(Keyed::Hmac(Box::new(hmac::Key::new(hmac::HMAC_SHA256, key))))
    }

    /// The partition of a packed key.
    pub fn partition(&self, key: &[u8], partitions: usize) -> usize {
        let scale =
            |tag: &[u8]| usize::from(u16::from_le_bytes([tag[0], tag[1]])) * partitions / 65_536;
        match &self.0 {
            _ if partitions == 1 => 0,
            Keyed::Cmac(secret) => {
                scale(cmac::sign(secret, key).expect("any length will do").as_ref())
            }
            Keyed::Hmac(secret) => scale(hmac::sign(secret, key).as_ref()),
        }
    }
}

/// Fills a frame for each partition. When any frame is full, all are padded and sent, so that their
/// sizes reveal nothing about the keys. `send` gets a partition, its frame, and whether that is the
/// last.
pub struct Partitioner {
    prf: Prf,
    frames: Vec<Vec<u8>>,
}

impl Partitioner {
    /// Starts with empty frames.
    pub fn new(prf: Prf, partitions: u8) -> Partitioner {
        Partitioner { prf, frames: vec![Vec::new(); partitions.into()] }
    }

    /// Adds the entry of a pair with this packed key.
    pub fn add<E>(
        &mut self,
        key: &[u8],
        mut entry: &[u8],
        mut send: impl FnMut(usize, &mut [u8], bool) -> Result<(), E>,
    ) -> Result<(), E> {
        let partition = self.prf.partition(key, self.frames.len());
        while !entry.is_empty() {
            let frame = &mut self.frames[partition];
            let (now, later) = entry.split_at(entry.len().min(FRAME_BYTES - frame.len()));
            frame.extend_from_slice(now);
            entry = later;
            if frame.len() == FRAME_BYTES {
                self.send_all(false, &mut send)?;
            }
        }
        Ok(())
    }

    /// Sends the last frames.
    pub fn finish<E>(
        mut self,
        send: impl FnMut(usize, &mut [u8], bool) -> Result<(), E>,
    ) -> Result<(), E> {
        self.send_all(true, send)
    }

    fn send_all<E>(
        &mut self,
        last: bool,
        mut send: impl FnMut(usize, &mut [u8], bool) -> Result<(), E>,
    ) -> Result<(), E> {
        for (partition, frame) in self.frames.iter_mut().enumerate() {
            frame.resize(FRAME_BYTES, 0);
            send(partition, frame, last)?;
            frame.clear();
        }
        Ok(())
    }
}

/// Drops the padding between a shuffle's entries. `gf_shuffle_reader` is the same in hardware.
pub struct Unpadder {
    beat_bytes: usize,
    entry_bytes: usize,
    /// How many bytes of the current entry have arrived.
    entry_offset: usize,
}

impl Unpadder {
    /// Creates an unpadder for entries of `entry_bytes`, which must be whole beats.
    pub fn new(beat_bytes: usize, entry_bytes: usize) -> Unpadder {
        Unpadder { beat_bytes, entry_bytes, entry_offset: 0 }
    }

    /// Appends a frame's entries, or parts of them, to `entries`. Returns false if no mapper could
    /// have written the frame.
    #[must_use]
    pub fn add(&mut self, frame: &[u8], entries: &mut Vec<u8>) -> bool {
        frame.len() == FRAME_BYTES
            && frame.chunks(self.beat_bytes).all(|beat| {
                let is_entry = self.entry_offset > 0 || beat[0] == PAIR_TAG;
                if is_entry {
                    entries.extend_from_slice(beat);
                    self.entry_offset = (self.entry_offset + beat.len()) % self.entry_bytes;
                }
                is_entry || beat.iter().all(|&byte| byte == 0)
            })
    }

    /// Whether a shuffle may end here.
    pub fn is_between_entries(&self) -> bool {
        self.entry_offset == 0
    }
}
