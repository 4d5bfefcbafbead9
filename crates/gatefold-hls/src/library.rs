//! The built-in files: the blocks in `rtl/`, and the templates in `templates/`.

use gatefold_format::SourceFile;
use minijinja::{Environment, UndefinedBehavior, Value};

/// The names and texts of SystemVerilog files: library blocks, unless another folder is named.
macro_rules! blocks {
    (in $folder:literal: $($name:literal),*) => {
        &[$((concat!($name, ".sv"), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "/", $name, ".sv")))),*]
    };
    ($($name:literal),*) => { blocks![in "rtl": $($name),*] };
}

pub(crate) use blocks;

pub(crate) type Blocks = &'static [(&'static str, &'static str)];

const WORKER_PARTS: Blocks =
    blocks![in "templates/worker": "input", "split", "table", "map", "reduce", "output", "control"];
const SEALED_PARTS: Blocks = blocks![in "templates/sealed": "ports"];
const SEPARATE_PARTS: Blocks = blocks![in "templates/separate": "barrier", "partitioner"];
const SHELL_PARTS: Blocks = blocks![in "templates/shell": "supervision", "engine"];

/// The macros that every block's assertions include.
pub(crate) const ASSERTION_MACROS: Blocks =
    &[("gf_assert.svh", include_str!("../rtl/gf_assert.svh"))];

pub(crate) fn files(blocks: &[(&str, &str)]) -> Vec<SourceFile> {
    blocks.iter().map(|&(name, text)| SourceFile { name: name.into(), text: text.into() }).collect()
}

/// Adds the files that are not there yet. Several parts of a design use the same blocks.
pub(crate) fn add(sources: &mut Vec<SourceFile>, more: Vec<SourceFile>) {
    for file in more {
        if !sources.contains(&file) {
            sources.push(file);
        }
    }
}

/// Fills in a template that is built into Gatefold. It may include the worker's and the shell's parts.
pub fn render(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    for (name, text) in [WORKER_PARTS, SEALED_PARTS, SEPARATE_PARTS, SHELL_PARTS].concat() {
        environment.add_template(name, text).expect("the built-in template is sound");
    }
    environment.render_str(template, values).expect("the built-in template is sound")
}
