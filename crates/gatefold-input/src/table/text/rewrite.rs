//! Changes a text as it is read, so that what cuts and splits it knows only one dialect. Every line
//! keeps its number.

use std::io::{self, Cursor, Read};

use crate::LineNumbers;
use crate::source::Source;
use crate::table::scan::is_line_end;

const STEP: u64 = 64 << 10;

/// Empties the lines with these numbers.
pub(super) fn without_lines(source: Source, dropped: LineNumbers) -> Source {
    let (mut line, mut is_dropped) = (1, dropped.contains(1));
    let (mut last_read, mut last_kept) = (0, 0);
    rewritten(source, move |byte, out| {
        let ends_line = is_line_end(byte) && [last_read, byte] != *b"\r\n";
        // Emptying the line between a CR and an LF must not make one line end of the two.
        if ends_line && [last_kept, byte] == *b"\r\n" {
            out.push(b'\r');
        }
        if is_line_end(byte) || !is_dropped {
            out.push(byte);
            last_kept = byte;
        }
        if ends_line {
            line += 1;
            is_dropped = dropped.contains(line);
        }
        last_read = byte;
    })
}

/// Turns `\"` and `\\` between quotes, which Spark writes, into `""` and `\`.
pub(super) fn without_backslashes(source: Source) -> Source {
    let (mut is_quoted, mut is_escaped) = (false, false);
    rewritten(source, move |byte, out| {
        match (std::mem::take(&mut is_escaped), byte) {
            (true, b'"') => out.extend(b"\"\""),
            (true, b'\\') => out.push(byte),
            (true, _) => out.extend([b'\\', byte]),
            (false, b'\\') if is_quoted => is_escaped = true,
            (false, _) => {
                is_quoted ^= byte == b'"';
                out.push(byte);
            }
        };
    })
}

fn rewritten(source: Source, rule: impl FnMut(u8, &mut Vec<u8>) + Send + 'static) -> Source {
    let name = source.name.clone();
    Source::new(name, Rewritten { stream: source.into_stream(), rule, ready: Cursor::default() })
}

struct Rewritten<R, F> {
    stream: R,
    /// Appends what stands for the next byte.
    rule: F,
    ready: Cursor<Vec<u8>>,
}

impl<R: Read, F: FnMut(u8, &mut Vec<u8>)> Read for Rewritten<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.position() == self.ready.get_ref().len() as u64 {
            let mut read = Vec::new();
            if self.stream.by_ref().take(STEP).read_to_end(&mut read)? == 0 {
                break;
            }
            let mut ready = Vec::with_capacity(read.len());
            read.into_iter().for_each(|byte| (self.rule)(byte, &mut ready));
            self.ready = Cursor::new(ready);
        }
        self.ready.read(buffer)
    }
}
