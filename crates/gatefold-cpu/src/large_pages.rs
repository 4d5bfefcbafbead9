//! Memory for tables that are read or written anywhere, in large pages where the system has them.
//!
//! A large page is mapped in a small part of the time that its small ones take, and is faster to look up.

use std::io;

use memmap2::MmapMut;

/// Its size on the usual processors.
const LARGE_PAGE_BYTES: usize = 2 << 20;

/// At least `bytes` zeros. It maps more only if that is faster, and takes no more than `most_bytes`.
pub(crate) fn zeros(bytes: usize, most_bytes: usize) -> io::Result<MmapMut> {
    // Linux aligns a mapping to large pages only if it is a whole number of them.
    let whole = bytes.checked_next_multiple_of(LARGE_PAGE_BYTES);
    let whole = whole.filter(|&whole| bytes > LARGE_PAGE_BYTES && whole <= most_bytes);
    let memory = MmapMut::map_anon(whole.unwrap_or(bytes))?;
    // A refusal costs only speed.
    #[cfg(target_os = "linux")]
    drop(memory.advise(memmap2::Advice::HugePage));
    Ok(memory)
}
