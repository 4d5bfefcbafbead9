//! Compiles an arbitrary job file, and runs it if it compiles. Lines that begin with `//-D ` are
//! its overrides.

use gatefold_hls::{Blueprint, Role};
use gatefold_lang::{Override, Source, compile};

use super::{Gatefold, files, ir};

pub fn seeds() -> Vec<Vec<u8>> {
    let folders = [
        "examples",
        "crates/gatefold-stock/jobs",
        "crates/gatefold/tests/end_to_end/jobs",
        "crates/gatefold-lang/tests/sample",
        "crates/gatefold-lang/tests/errors",
    ];
    let texts = folders.into_iter().flat_map(files).filter(|(name, _)| name.ends_with(".rs"));
    let prepare = |(_, text): (_, Vec<u8>)| {
        let text = String::from_utf8(text).unwrap();
        // Comments are removed, because mutating them would be wasted effort.
        let code = Vec::from_iter(text.lines().filter_map(|line| line.split("//").next()));
        let constant = code.iter().find_map(|line| {
            let (name, rest) = line.split_once("const ")?.1.split_once(':')?;
            Some(format!("//-D {name}={}\n", rest.split_once("= ")?.1.trim().strip_suffix(';')?))
        });
        (constant.unwrap_or_default() + &code.join("\n")).into_bytes()
    };
    texts.map(prepare).collect()
}

pub fn run(bytes: &[u8], _: Gatefold) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let flags = text.lines().filter_map(|line| line.strip_prefix("//-D ")?.parse().ok());
    let overrides: Vec<Override> = flags.collect();
    match compile(Source::new("job.rs", text), &overrides) {
        Ok(compiled) => {
            assert!(compiled.is_valid());
            ir::exercise(&Blueprint::for_cpu(compiled.job, Role::Combined), bytes);
            true
        }
        Err(report) => {
            assert!(!report.to_string().starts_with("error: a bug"), "{report}");
            false
        }
    }
}
