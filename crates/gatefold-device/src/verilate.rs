//! Compiles a design into a shared library, with Verilator and `shim.cpp`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use gatefold_format::SourceFile;
use gatefold_tools::{BuildDir, Error, Tool, cached, run};

const SHIM: &str = include_str!("shim.cpp");
const SHIM_HEADER: &str = include_str!("shim.h");
const LIBRARY: &str = "libmodel.so";

const VERILATOR_FLAGS: &[&str] = &[
    "--cc",
    "--exe",
    "--prefix",
    "Vtop",
    "--Mdir",
    ".",
    "-O3",
    // A C++ compiler's time grows faster than a function's length.
    "--output-split-cfuncs",
    "500",
    "-Wno-fatal",
    "--timescale",
    "1ns/1ns",
    "--x-initial",
    "unique",
    "-CFLAGS",
    "-fPIC -fvisibility=hidden -include shim.h",
    // The compiler's libstdc++ may be newer than the system's, so the library brings its own. It
    // is never unmapped, because Verilator's runtime leaves thread-local objects behind.
    "-LDFLAGS",
    "-shared -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL,--as-needed,-z,nodelete",
    // That libstdc++ may come with 9 MB of debugging information, five times a small model's size.
    "-LDFLAGS",
    "-Wl,--strip-debug",
    "-o",
    LIBRARY,
];

const ASSERTION_FLAGS: &[&str] = &["--assert", "-DGATEFOLD_ASSERTIONS"];

/// The shim includes the whole model, and is its only object. One translation unit
/// reads Verilator's headers once, which is most of a small design's build.
const MAKE_FLAGS: &[&str] = &[
    "-f",
    "Vtop.mk",
    "--eval=shim.o: Vtop__ALL.cpp",
    "VM_PARALLEL_BUILDS=0",
    "VK_OBJS=shim.o",
    "OPT_FAST=-O1",
    LIBRARY,
];

/// A module to simulate.
#[derive(Clone, Copy, Debug)]
pub struct Design<'a> {
    /// The module and all that it uses.
    pub sources: &'a [SourceFile],
    /// The module's name.
    pub top: &'a str,
    /// Parameters that differ from their defaults.
    pub parameters: &'a [(&'a str, u32)],
}

/// The library that simulates the design, from the build folder if it is there.
pub(crate) fn library(
    design: &Design<'_>,
    trace: bool,
    build_dir: &BuildDir,
) -> Result<PathBuf, Error> {
    let toolchain = format!(
        "{} {} {VERILATOR_FLAGS:?} {MAKE_FLAGS:?} {SHIM_HEADER} {trace}",
        Tool::VERILATOR.find()?.display(),
        Tool::VERILATOR.version()?,
    );
    let choice = format!("{} {:?} {:?}", design.top, design.parameters, assertion_flags());
    let mut contents = vec![&toolchain, SHIM, &choice];
    contents.extend(design.sources.iter().flat_map(|file| [&*file.name, &*file.text]));

    build_dir.cached("sim", &contents, LIBRARY, |entry| {
        // Verilator's makefile refuses a folder with a space in its path, as the cache's may have.
        let scratch = build_dir.scratch()?;
        let folder = scratch.path();
        translate(design, trace, folder, build_dir)?;
        // Nothing of the design is in these objects, so even a private build folder shares them.
        let runtime = cached("sim-runtime", &[&toolchain], |entry| {
            make(folder, &[], build_dir)?;
            copy_runtime(folder, entry).map(drop)
        })?;
        let objects = copy_runtime(&runtime, folder)?;
        let finished: Vec<_> = objects.iter().map(|name| format!("--old-file={name}")).collect();
        make(folder, &finished, build_dir)?;
        copy(LIBRARY, folder, entry)
    })
}

/// The RTL's assertions slow a simulator down, so it has them only on request. The tests ask for
/// them in `.cargo/config.toml`.
fn assertion_flags() -> &'static [&'static str] {
    let wanted = env::var_os("GATEFOLD_ASSERTIONS").is_some_and(|value| value == "1");
    if wanted { ASSERTION_FLAGS } else { &[] }
}

/// Fills the folder with C++ and a makefile.
fn translate(
    design: &Design<'_>,
    trace: bool,
    folder: &Path,
    build_dir: &BuildDir,
) -> Result<(), Error> {
    let write = |name: &str, text: &str| {
        fs::write(folder.join(name), text).map_err(Error::at(folder.join(name)))
    };
    write("shim.cpp", SHIM)?;
    write("shim.h", SHIM_HEADER)?;
    design.sources.iter().try_for_each(|file| write(&file.name, &file.text))?;
    run(build_dir
        .command(Tool::VERILATOR, folder)?
        .args(VERILATOR_FLAGS)
        .args(assertion_flags())
        .args(trace.then_some("--trace"))
        .args(["--top-module", design.top])
        .args(design.parameters.iter().map(|(name, value)| format!("-G{name}={value}")))
        .args(design.sources.iter().map(|file| &file.name))
        .arg("shim.cpp"))?;
    let header = folder.join("Vtop.h");
    let header = fs::read_to_string(&header).map_err(Error::at(&header))?;
    write("ports.inc", &header.lines().filter_map(port).collect::<String>())
}

/// The shim's line for a port that Verilator declared as, say, `VL_IN8(&clk_i,0,0);`.
fn port(declaration: &str) -> Option<String> {
    let (kind, arguments) = declaration.trim().strip_prefix("VL_")?.split_once("(&")?;
    let mut arguments = arguments.split([',', ')']);
    let (name, high, low) = (arguments.next()?, arguments.next()?, arguments.next()?);
    Some(format!("PORT({name}, {high} - {low} + 1, {})\n", kind.starts_with("IN")))
}

fn make(folder: &Path, arguments: &[String], build_dir: &BuildDir) -> Result<(), Error> {
    let mut make = build_dir.command(Tool::MAKE, folder)?;
    run(make.env_remove("MAKEFLAGS").arg("-j2").args(MAKE_FLAGS).args(arguments)).map(drop)
}

/// Copies the objects of Verilator's runtime, which every design shares, and returns their names.
fn copy_runtime(from: &Path, to: &Path) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    for file in fs::read_dir(from).map_err(Error::at(from))? {
        let name = file.map_err(Error::at(from))?.file_name().to_string_lossy().into_owned();
        if name.starts_with("verilated") && name.ends_with(".o") {
            copy(&name, from, to)?;
            names.push(name);
        }
    }
    Ok(names)
}

fn copy(name: &str, from: &Path, to: &Path) -> Result<(), Error> {
    fs::copy(from.join(name), to.join(name)).map(drop).map_err(Error::at(to.join(name)))
}
