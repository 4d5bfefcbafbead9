//! MapReduce jobs in plain Rust, run as native code or as streaming FPGA workers, in the clear or
//! sealed. This library takes the same steps as the `gatefold` command, on the same files.
//!
//! # Running a job
//!
//! A [`Source`] compiles to a [`Job`], which a [`Machine`] runs to give [`Rows`].
//!
//! ```
//! use gatefold::{Machine, Source, Value};
//!
//! const SALES: &str = "
//!     use gatefold_job::*;
//!
//!     pub const LEAST: u32 = 0;
//!
//!     #[derive(Clone, Copy)]
//!     pub struct Sale { pub city: Text<16>, pub units: u32 }
//!
//!     pub fn map(sale: Sale, out: &mut Emit<Text<16>, u64>) {
//!         if sale.units >= LEAST {
//!             out.emit(sale.city, sale.units as u64);
//!         }
//!     }
//!
//!     pub fn reduce(a: u64, b: u64) -> u64 { a + b }
//! ";
//! # let folder = tempfile::tempdir()?;
//! # let input = folder.path().join("sales.csv");
//! std::fs::write(&input, "city,units\nOslo,3\nLima,5\nOslo,4\nLima,1\n")?;
//!
//! let job = Source::text("sales", SALES).define("LEAST", 2).compile()?;
//! let rows = Machine::cpu().run(&job, [&input])?;
//!
//! assert_eq!(rows.columns(), ["key", "value"]);
//! assert_eq!(
//!     rows.collect::<Result<Vec<_>, _>>()?,
//!     [
//!         [Value::Text("Lima".into()), Value::Int(5)],
//!         [Value::Text("Oslo".into()), Value::Int(7)],
//!     ]
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Sealing and opening
//!
//! An [`Owner`] seals a job and its input to devices that [`provision`] gave an identity. A host
//! runs the bundle with [`Machine::exec`], and the owner verifies what comes back.
//!
//! ```
//! use gatefold::{ErrorKind, Machine, Owner, Source, Value};
//!
//! # let folder = tempfile::tempdir()?;
//! # let at = |name: &str| folder.path().join(name);
//! std::fs::write(at("poem.txt"), "A rose is a rose is a rose")?;
//! gatefold::provision(at("device"))?;
//!
//! let owner = Owner::new(at("job.key"));
//! let job = Source::stock("wordcount").compile()?;
//! owner.seal(&job, [at("poem.txt")], [at("device/identity.pub")], at("bundle"))?;
//!
//! // Results that lack a task do not verify.
//! std::fs::create_dir(at("results"))?;
//! assert_eq!(owner.open(at("results")).unwrap_err().kind(), ErrorKind::Verification);
//!
//! Machine::cpu().exec(at("bundle"), at("device/identity.key"), at("results"))?;
//!
//! let commonest = owner.open(at("results"))?.next().unwrap()?;
//! assert_eq!(commonest, [Value::Text("a".into()), Value::Int(3)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # In your process
//!
//! - Calls block until they are done, and any number of threads may make them.
//! - Nothing is printed. The command's warnings and notes, such as that rows were skipped, go to
//!   the `log` crate, as warnings and as information, under the target `gatefold`.
//! - The libraries for Parquet, Arrow and `.npy` can panic on a damaged file, which becomes an error. So
//!   reading such a file wraps the panic hook, once, to keep those panics from it. All others still
//!   reach it. With `panic = "abort"`, a damaged file can end the process.
//! - No other setting of the process is changed. The command turns core dumps off before it holds a
//!   key, and a program that seals, executes or opens should do so too.
//! - rustc and Verilator are looked for in the folder `GATEFOLD_TOOLS` and then on the `PATH`. What
//!   they build is kept in `GATEFOLD_CACHE`, or else in the user's cache folder, and is loaded into
//!   the process.

// `api` is the library and `cli` is the command line. Both fill in a plan and call the runtime, and
// both `arrange` its outcome as a table, which the command line then `show`s.
mod api;
mod arrange;
mod cli;
mod error;
mod output_options;
mod show;

pub use api::{Job, Machine, Owner, Rows, Source, Value, provision};
#[doc(hidden)]
pub use cli::command_line;
pub use error::{Error, ErrorKind};

/// The README's examples must compile.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
