//! Recognises a stream by the headers of its frames, which need no key.

use gatefold_format::{BLOCK_BYTES, FRAME_BYTES, StreamName};
use gatefold_store::Object;

/// A frame's header and its tag.
const OVERHEAD: usize = 2 * BLOCK_BYTES;

struct Header {
    name: StreamName,
    index: u32,
    length: usize,
    is_last: bool,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Header> {
        let block: &[u8; BLOCK_BYTES] = bytes.first_chunk()?;
        let whole = u128::from_le_bytes(*block);
        let (index, length, flags) = ((whole >> 64) as u32, (whole >> 96) as u16, whole >> 112);
        let (name, length) = (StreamName::parse(*block.first_chunk()?)?, usize::from(length));
        (length <= FRAME_BYTES && flags <= 1).then_some(Header {
            name,
            index,
            length,
            is_last: flags == 1,
        })
    }
}

/// Whether a file that begins with these bytes is a stream, such as a split or a result.
pub fn begins_stream(bytes: &[u8]) -> bool {
    Header::parse(bytes).is_some_and(|header| header.index == 0)
}

/// Whether the file's first `size` bytes end with the last frame of the stream called `name`.
pub(crate) fn ends_stream(file: &dyn Object, size: u64, name: StreamName) -> bool {
    let stride = (OVERHEAD + FRAME_BYTES) as u64;
    let (index, mut block) = (size.saturating_sub(1) / stride, [0; BLOCK_BYTES]);
    let last =
        file.read_range(&mut block, index * stride).ok().and_then(|()| Header::parse(&block));
    last.is_some_and(|last| {
        let end = index * stride + (OVERHEAD + last.length.next_multiple_of(BLOCK_BYTES)) as u64;
        (last.name, u64::from(last.index), last.is_last, end) == (name, index, true, size)
    })
}
