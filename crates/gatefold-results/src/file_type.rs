//! The format and the compression of a file of results, as `--format` and the file's ending say.

use std::io::{self, Write};
use std::path::Path;

use gatefold_tools::choices;

choices! {
    /// A format for results.
    pub enum Format {
        Tsv = "tsv",
        Csv = "csv",
        Json = "json",
        Jsonl = "jsonl",
        Parquet = "parquet",
        Arrow = "arrow",
        Npy = "npy",
    }
}

/// How a file of results is encoded.
#[derive(Clone, Copy)]
pub struct FileType {
    /// Its format, under any compression.
    pub format: Format,
    compression: Option<Compression>,
}

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl FileType {
    /// `path` is none for standard output.
    pub fn of(asked: Option<Format>, path: Option<&Path>) -> FileType {
        let path = path.unwrap_or(Path::new(""));
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut endings = Vec::from_iter(name.split('.').skip(1));
        let compression = endings.last().and_then(|&ending| match ending {
            "gz" => Some(Compression::Gzip),
            "zst" => Some(Compression::Zstd),
            "bz2" => Some(Compression::Bzip2),
            "xz" => Some(Compression::Xz),
            _ => None,
        });
        endings.pop_if(|_| compression.is_some());
        let format = match (asked, endings.pop().unwrap_or_default()) {
            (Some(format), _) => format,
            (_, "csv") => Format::Csv,
            (_, "json") => Format::Json,
            (_, "jsonl" | "ndjson") => Format::Jsonl,
            (_, "parquet") => Format::Parquet,
            (_, "arrow" | "feather") => Format::Arrow,
            (_, "npy") => Format::Npy,
            _ => Format::Tsv,
        };
        FileType { format, compression }
    }

    /// Whether it would garble a terminal.
    pub fn is_binary(self) -> bool {
        self.compression.is_some()
            || matches!(self.format, Format::Parquet | Format::Arrow | Format::Npy)
    }

    /// Passes what `fill` writes through the compressor, if there is one.
    pub fn compressed(
        self,
        out: &mut (dyn Write + Send),
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<()> {
        match self.compression {
            None => fill(out),
            Some(Compression::Gzip) => {
                let mut encoder = flate2::write::GzEncoder::new(out, Default::default());
                fill(&mut encoder).and_then(|()| encoder.finish().map(drop))
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                fill(&mut encoder).and_then(|()| encoder.finish().map(drop))
            }
            Some(Compression::Bzip2) => {
                let mut encoder = bzip2::write::BzEncoder::new(out, Default::default());
                fill(&mut encoder).and_then(|()| encoder.finish().map(drop))
            }
            Some(Compression::Xz) => {
                let mut encoder = liblzma::write::XzEncoder::new(out, 6);
                fill(&mut encoder).and_then(|()| encoder.finish().map(drop))
            }
        }
    }
}
