//! Small files under the names that the manual's commands use.

use std::io::Write;

use fastrand::Rng;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::page::{Page, text_of};
use crate::prose;
use crate::support::Folder;

/// Writes the files that a script names, unless an earlier block has made them.
pub fn provide(folder: &Folder, script: &str) {
    for name in script.split_whitespace().filter(|name| !folder.path(name).exists()) {
        match name {
            "book.txt" | "README.md" => folder.write(name, prose(1, 5000)),
            "books" => folder.write("books/one.txt", prose(1, 5000)),
            "more-patterns.txt" => folder.write(name, "the\nrabbit\n"),
            "genome.fa" => folder.write(name, format!(">genome\n{}\n", bases(400))),
            "sample.fa" => folder.write(name, format!(">sample\n{}\n", bases(500))),
            "reads.fastq.gz" => folder.write(name, reads()),
            "photos/" => {
                std::fs::create_dir(folder.path(name)).unwrap();
                image::RgbImage::new(4, 3).save(folder.path("photos/black.png")).unwrap();
            }
            "iris.csv" | "points.csv" | "table.csv" => folder.write(name, table("a,b,c,d", 30)),
            "diamonds.csv" => folder.write(name, table("cut,carat,depth,table,price", 30)),
            "sales.csv" => folder.write(name, "city,units\nOslo,3\nLima,4\nOslo,5\n"),
            "a.npy" => folder.write(name, matrix_of_two_by_two()),
            "b.csv" => folder.write(name, "1,2\n3,4\n"),
            "sales.rs" | "job.rs" => folder.write(name, job_of_the_readme()),
            "a.pub" | "b.pub" => {
                folder.gatefold(&format!("provision --bits 2048 -o {name}.device")).ok();
                folder.write(name, folder.read(&format!("{name}.device/identity.pub")));
            }
            "LICENSE-APACHE" => folder.write(name, text_of(name)),
            _ if name.starts_with("examples/") => folder.write(name, text_of(name)),
            _ => {}
        }
    }
}

fn job_of_the_readme() -> String {
    let mut blocks = Page::read("README.md").blocks.into_iter();
    blocks.find(|block| block.text.contains("pub fn map(")).unwrap().text
}

/// A longer sequence starts with every shorter one.
fn bases(count: usize) -> String {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| rng.choice(['A', 'C', 'G', 'T']).unwrap()).collect()
}

fn reads() -> Vec<u8> {
    let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
    for length in [40, 50] {
        write!(zipped, "@read\n{}\n+\n{}\n", bases(length), "I".repeat(length)).unwrap();
    }
    zipped.finish().unwrap()
}

fn table(header: &str, rows: usize) -> String {
    let mut rng = Rng::with_seed(1);
    let mut row = |_| Vec::from_iter(header.split(',').map(|_| rng.u32(..2000).to_string()));
    (0..rows).fold(format!("{header}\n"), |text, at| text + &row(at).join(",") + "\n")
}

fn matrix_of_two_by_two() -> Vec<u8> {
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2), }\n";
    [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header.as_bytes(), &[1, 2, 3, 4]].concat()
}
