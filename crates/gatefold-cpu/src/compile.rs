//! Builds generated source into a shared library, once.

use std::env::consts;
use std::fs;
use std::path::PathBuf;

use gatefold_tools::{BuildDir, Cancel, Error, Tool, VectorLevel};

const KIND: &str = "native";
const SOURCE: &str = "job.rs";

const FLAGS: &[&str] = &["--edition=2021", "--crate-type=cdylib", "-Copt-level=3", "-Cpanic=abort"];

/// All of rustc's flags.
fn flags() -> Vec<&'static str> {
    let processor = match VectorLevel::limit() {
        Some(VectorLevel::Avx2) => Some("-Ctarget-cpu=x86-64-v3"),
        // Only where the cache can tell processors apart, since machines may share a home folder.
        None if cfg!(target_arch = "x86_64") => Some("-Ctarget-cpu=native"),
        _ => None,
    };
    FLAGS.iter().copied().chain(processor).collect()
}

/// The path of the library. With a warm cache, rustc is not even looked for.
pub(crate) fn library(
    source: &str,
    build_dir: &BuildDir,
    cancel: &Cancel,
) -> Result<PathBuf, Error> {
    let name = format!("job{}", consts::DLL_SUFFIX);
    build_dir.cached(KIND, &[source, &target()], &name, |folder| {
        let mut rustc = build_dir.command(Tool::RUSTC, folder)?;
        fs::write(folder.join(SOURCE), source).map_err(Error::at(folder))?;
        cancel.run(rustc.args(flags()).args([SOURCE, "-o", &name]))
    })
}

/// Whether [`library`] would need no rustc.
pub(crate) fn is_cached(source: &str, build_dir: &BuildDir) -> Result<bool, Error> {
    build_dir.is_cached(KIND, &[source, &target()])
}

/// All that a library depends on besides its source.
fn target() -> String {
    [&flags().join(" "), consts::OS, consts::ARCH, &processor()].join("\n")
}

/// The processor's model and features, without the fields that differ between its cores.
#[cfg(target_arch = "x86_64")]
fn processor() -> String {
    use std::arch::x86_64::__cpuid_count as cpuid;

    let basic = cpuid(1, 0);
    let extended = cpuid(0x8000_0001, 0);
    let mut words = vec![basic.eax, basic.ecx, basic.edx, extended.ecx, extended.edx];
    for (leaf, part) in [(7, 0), (7, 1), (0xd, 0)] {
        if leaf <= cpuid(0, 0).eax {
            let found = cpuid(leaf, part);
            words.extend([found.eax, found.ebx, found.ecx, found.edx]);
        }
    }
    format!("{words:x?}")
}

#[cfg(not(target_arch = "x86_64"))]
fn processor() -> String {
    String::new()
}
