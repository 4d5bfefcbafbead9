//! Bytes that wait in pages: in memory while there is room, and otherwise in one temporary file.
//!
//! Free pages are used again. So a merge writes where its runs were, and needs no more memory or disk
//! than they did.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Debug)]
pub(super) struct Store {
    pub(super) page_bytes: usize,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// How many more pages may be held in memory, among them those in `free_in_memory`.
    room: usize,
    /// The allocator would keep a free page for the thread that made it, so they are kept here for all.
    free_in_memory: Vec<Vec<u8>>,
    /// It is made when first needed. It has no name, so it goes when the process does.
    file: Option<Arc<File>>,
    /// Pages on disk are known by where they start.
    free_on_disk: Vec<u64>,
    end: u64,
}

/// Some bytes in a store, whose pages are free once this is dropped.
#[derive(Debug)]
pub(super) struct Stored {
    store: Arc<Store>,
    pages: Pages,
    bytes: usize,
}

#[derive(Debug)]
enum Pages {
    InMemory(Vec<Vec<u8>>),
    OnDisk(Arc<File>, Vec<u64>),
}

impl Store {
    pub(super) fn new(page_bytes: usize, memory_bytes: usize) -> Arc<Store> {
        let state = State { room: memory_bytes / page_bytes, ..State::default() };
        Arc::new(Store { page_bytes, state: Mutex::new(state) })
    }

    pub(super) fn write(self: &Arc<Store>, bytes: &[u8]) -> io::Result<Stored> {
        let pages = self.reserve(bytes.len().div_ceil(self.page_bytes)).map_err(explain)?;
        let mut stored = Stored { store: self.clone(), pages, bytes: bytes.len() };
        match &mut stored.pages {
            Pages::InMemory(pages) => {
                for (page, part) in pages.iter_mut().zip(bytes.chunks(self.page_bytes)) {
                    page.clear();
                    page.reserve_exact(self.page_bytes);
                    page.extend_from_slice(part);
                }
            }
            Pages::OnDisk(file, pages) => {
                for (start, part) in self.extents(pages, bytes.len()) {
                    file.write_all_at(&bytes[part], start).map_err(explain)?;
                }
            }
        }
        Ok(stored)
    }

    fn reserve(&self, count: usize) -> io::Result<Pages> {
        let State { room, free_in_memory, file, free_on_disk, end } = &mut *self.state();
        if count <= *room {
            *room -= count;
            let page = |_| free_in_memory.pop().unwrap_or_default();
            return Ok(Pages::InMemory((0..count).map(page).collect()));
        }
        let made = file.clone().map_or_else(|| tempfile::tempfile().map(Arc::new), Ok)?;
        let mut pages = free_on_disk.split_off(free_on_disk.len().saturating_sub(count));
        while pages.len() < count {
            pages.push(*end);
            *end += self.page_bytes as u64;
        }
        Ok(Pages::OnDisk(file.insert(made).clone(), pages))
    }

    /// Where each row of neighbouring pages starts in the file, and which of so many bytes it holds.
    fn extents(&self, pages: &[u64], bytes: usize) -> impl Iterator<Item = (u64, Range<usize>)> {
        let mut end = 0;
        pages.chunk_by(|&a, &b| a + self.page_bytes as u64 == b).map(move |row| {
            let start = end;
            end = bytes.min(start + row.len() * self.page_bytes);
            (row[0], start..end)
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stored {
    /// Appends its bytes.
    pub(super) fn read(&self, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.reserve(self.bytes);
        match &self.pages {
            Pages::InMemory(pages) => pages.iter().for_each(|page| bytes.extend_from_slice(page)),
            Pages::OnDisk(file, pages) => {
                let first = bytes.len();
                bytes.resize(first + self.bytes, 0);
                for (start, part) in self.store.extents(pages, self.bytes) {
                    file.read_exact_at(&mut bytes[first..][part], start).map_err(explain)?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Stored {
    fn drop(&mut self) {
        let mut state = self.store.state();
        match &mut self.pages {
            Pages::InMemory(pages) => {
                state.room += pages.len();
                state.free_in_memory.append(pages);
            }
            Pages::OnDisk(_, pages) => state.free_on_disk.append(pages),
        }
    }
}

fn explain(cause: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!(
        "the keys that `--memory` does not hold cannot be kept in {}: {cause}; \
         raise `--memory`, or set TMPDIR to a folder with room",
        folder.display()
    ))
}

#[test]
fn freed_pages_are_used_again_and_others_keep_their_bytes() {
    let (store, mut random) = (Store::new(16, 100), fastrand::Rng::with_seed(1));
    let mut kept = Vec::new();
    for _ in 0..500 {
        let bytes = Vec::from_iter((0..random.usize(..=64)).map(|_| random.u8(..)));
        kept.push((store.write(&bytes).unwrap(), bytes));
        if kept.len() == 10 {
            let ((stored, bytes), mut found) = (kept.swap_remove(random.usize(..10)), vec![7]);
            stored.read(&mut found).unwrap();
            assert_eq!(found, [vec![7], bytes].concat());
        }
    }
    drop(kept);
    let state = store.state();
    assert_eq!(state.free_in_memory.len(), 100 / 16);
    assert!(state.file.as_ref().unwrap().metadata().unwrap().len() <= 10 * 64);
}
