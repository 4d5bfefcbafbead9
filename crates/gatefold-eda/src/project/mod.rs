//! The Vivado project that puts a worker, in its shell, into a Zynq. docs/guides/boards.md
//! describes it.

mod board;

use gatefold_device::{RsaNumbers, linux};
use gatefold_format::SourceFile;
use gatefold_hls::{Design, Role, axi, render};
use minijinja::{Value, context};
use sha2::{Digest, Sha256};

pub use board::Board;

const WRAPPER: &str = include_str!("../../templates/project/gatefold_zynq.v");
const IDENTITY: &str = include_str!("../../templates/project/gatefold_identity.sv");
const FABRIC: [(&str, &str); 3] = [
    ("gatefold_ps7.sv", include_str!("../../templates/fabric/gatefold_ps7.sv")),
    ("gf_axi3_to_lite.sv", include_str!("../../templates/fabric/gf_axi3_to_lite.sv")),
    ("gf_axi3_burst.sv", include_str!("../../templates/fabric/gf_axi3_burst.sv")),
];
const TEMPLATES: [(&str, &str); 3] = [
    ("vivado.tcl", include_str!("../../templates/project/vivado.tcl")),
    ("gatefold.xdc", include_str!("../../templates/project/gatefold.xdc")),
    ("README.md", include_str!("../../templates/project/README.md")),
];
/// HP0 and HP1 share one port of the memory controller, and HP2 and HP3 another.
const HP_PORTS: [u32; 4] = [0, 2, 1, 3];
/// The jitter of the processor's clocks for the fabric, as a share of their period.
const JITTER: f64 = 0.03;

/// What a project adds to the worker's files, and to the shell's in the folder `shell`.
pub struct Project {
    /// Their names are paths within the project.
    pub files: Vec<SourceFile>,
    /// Tells this project's bitstream from any other, as its user ID.
    pub stamp: u32,
}

impl Project {
    /// The top module, which Vivado's block design refers to.
    pub const TOP: &str = "gatefold_zynq";
    /// The file that lists its sources, one path a line.
    pub const SOURCES: &str = "sources.txt";
    /// The folder for all that holds the identity.
    pub const SECRET: &str = "secret";

    /// `worker` is the design's sources. A sealed design needs the words that fill its key store.
    pub fn new(
        design: &Design,
        worker: Vec<SourceFile>,
        board: Board,
        identity: Option<&[u32]>,
    ) -> Project {
        let (shape, in_top_folder) = (design.shape(), worker.len());
        assert_eq!(shape.features.sealed, identity.is_some());
        let values = context! {
            board => board.name(),
            part => board.part(),
            crystal_mhz => board.crystal_mhz(),
            clock_mhz => design.sizing().clock_mhz(),
            period_ns => format!("{:.3}", (1e6 / design.sizing().clock_mhz()).floor() / 1e3),
            jitter_ns => format!("{:.3}", (JITTER * 1e6 / design.sizing().clock_mhz()).ceil() / 1e3),
            registers => format!("{:#x}", linux::REGISTERS),
            alone => shape.features.role == Role::Combined,
            ..ports(design)
        };
        let mut files = vec![wrapper(design)];
        if let Some(words) = identity {
            let SourceFile { name, text } = identity_rom(words);
            files.push(file(&format!("{}/{name}", Project::SECRET), text));
        }

        let mut sources = design.board_sources(worker);
        sources[in_top_folder..].iter_mut().for_each(|file| file.name.insert_str(0, "shell/"));
        let (mut list, mut digest) = (String::new(), Sha256::new());
        for SourceFile { name, text } in sources.iter().chain(&files) {
            list += &format!("{name}\n");
            digest.update(text);
        }
        digest.update(format!("{} {}", board.stamped_name(), design.sizing().clock_khz));
        let stamp = u32::from_be_bytes(digest.finalize().as_chunks().0[0]);

        let values = context! { stamp => format!("{stamp:08x}"), ..values };
        files.extend(TEMPLATES.map(|(name, text)| file(name, render(text, values.clone()))));
        files.extend([file(Project::SOURCES, list), file("gatefold.dts", linux::overlay(false))]);
        Project { files, stamp }
    }
}

/// The sources of `gatefold_ps7`, which is the whole fabric as the open tools build it. It has the
/// project's own top module inside, and a blank RAM in place of any identity.
pub(crate) fn fabric_sources(design: &Design, worker: &[SourceFile]) -> Vec<SourceFile> {
    let mut sources = design.board_sources(worker.to_vec());
    sources.push(wrapper(design));
    sources.extend(design.shape().features.sealed.then(|| identity_rom(&[])));
    sources.extend(FABRIC.map(|(name, text)| file(name, render(text, ports(design)))));
    sources
}

/// What the templates need to know of the design's ports.
fn ports(design: &Design) -> Value {
    context! {
        hp_ports => HP_PORTS[..design.shape().bus_bits as usize / 64],
        sealed => design.shape().features.sealed,
        lite => axi::lite(),
        master => axi::master(),
    }
}

fn wrapper(design: &Design) -> SourceFile {
    file("gatefold_zynq.v", render(WRAPPER, ports(design)))
}

/// The module that fills the key store with these words, or without any from a block RAM.
fn identity_rom(words: &[u32]) -> SourceFile {
    let words: Vec<_> = words.iter().map(|word| format!("{word:08x}")).collect();
    let values = context! { words, word_count => RsaNumbers::KEY_STORE_WORDS };
    file("gatefold_identity.sv", render(IDENTITY, values))
}

fn file(name: &str, text: String) -> SourceFile {
    SourceFile { name: name.to_owned(), text }
}
