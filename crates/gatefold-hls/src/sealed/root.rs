//! The root of trust, which is the same for every job.

use gatefold_format::SourceFile;

use super::cipher::OPENER;
use crate::library::{ASSERTION_MACROS, Blocks, blocks, files};

const BLOCKS: Blocks = blocks![in "rtl/root":
    "gf_accumulator", "gf_design_check", "gf_hmac", "gf_key_store", "gf_loader", "gf_montgomery",
    "gf_oaep", "gf_root", "gf_rsa", "gf_rsa_program", "gf_sha256", "gf_subkeys", "gf_word_inverse",
    "gf_word_multiplier"
];

/// `gf_root`, and all that it uses.
pub fn root_sources() -> Vec<SourceFile> {
    files(&[BLOCKS, OPENER, ASSERTION_MACROS].concat())
}
