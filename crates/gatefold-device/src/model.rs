//! Simulates any design with Verilator, one cycle at a time.

use std::ffi::CString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gatefold_tools::BuildDir;

use crate::library::Instance;
use crate::{Design, Error, verilate};

/// A port of one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port(usize);

/// A simulated design. Its clock, if it has one, is `clk_i` or `aclk`, and its reset `rst_i`.
///
/// A cycle is: set the inputs, [`settle`](Model::settle), read the outputs, [`tick`](Model::tick).
pub struct Model {
    instance: Instance,
    clock: Option<Port>,
    trace: Option<PathBuf>,
}

impl Model {
    /// Builds the design, or finds it in the cache, and resets it. Every input is then 0, and state
    /// that has no reset is random. `trace` names a VCD file to write.
    pub fn new(design: &Design<'_>, trace: Option<&Path>) -> Result<Model, Error> {
        Model::build(design, trace, &BuildDir::Shared)
    }

    /// Like [`Model::new`], but builds in `build_dir`, which may be removed once this returns.
    pub(crate) fn build(
        design: &Design<'_>,
        trace: Option<&Path>,
        build_dir: &BuildDir,
    ) -> Result<Model, Error> {
        if let Some(path) = trace {
            // Verilator would silently ignore a trace file that it cannot create.
            File::create(path).map_err(gatefold_tools::Error::at(path))?;
        }
        let library = verilate::library(design, trace.is_some(), build_dir)?;
        let name = trace.and_then(|path| CString::new(path.as_os_str().as_bytes()).ok());
        let instance = Instance::open(&library, &name.unwrap_or_default()).map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::Load(cause.to_string())
        })?;

        let mut model = Model { instance, clock: None, trace: trace.map(Path::to_owned) };
        model.clock = model.port("clk_i").or_else(|_| model.port("aclk")).ok();
        model.reset();
        Ok(model)
    }

    /// Flushes the trace, and fails if any of it could not be written.
    pub(crate) fn flush_trace(&mut self) -> Result<(), Error> {
        let Some(path) = &self.trace else { return Ok(()) };
        Ok(self.instance.flush().map_err(gatefold_tools::Error::at(path))?)
    }

    /// Sets every input to 0, and runs a cycle of reset.
    pub fn reset(&mut self) {
        for index in 0..self.instance.signals().len() {
            if self.instance.signals()[index].input {
                self.set(Port(index), 0);
            }
        }
        if let Ok(reset) = self.port("rst_i") {
            self.set(reset, 1);
            self.settle();
            // The next tick reports any assertion that has failed.
            self.drive_clock(1);
            self.set(reset, 0);
        }
    }

    /// The port with this name.
    pub fn port(&self, name: &str) -> Result<Port, Error> {
        let index = self.instance.signals().iter().position(|signal| signal.name == name);
        index.map(Port).ok_or_else(|| Error::NoPort(name.to_owned()))
    }

    /// The names of the outputs.
    pub fn outputs(&self) -> impl Iterator<Item = &str> {
        self.instance.signals().iter().filter(|signal| !signal.input).map(|signal| &*signal.name)
    }

    /// Every register and RAM, as Verilator lays them out. A test can search and compare them.
    pub fn state(&self) -> &[u8] {
        self.instance.state()
    }

    /// A port's value, lowest byte first.
    pub fn bytes(&self, port: Port) -> &[u8] {
        self.instance.bytes(port.0)
    }

    /// The low 64 bits of a port's value.
    pub fn get(&self, port: Port) -> u64 {
        self.word(port, 0)
    }

    #[inline]
    pub(crate) fn bits(&self, port: Port) -> usize {
        self.instance.signals()[port.0].bits
    }

    /// Reads 64 bits of a port, from bit `64 * index` up. The common sizes have their own match
    /// arms, for speed.
    #[inline(always)]
    pub(crate) fn word(&self, port: Port, index: usize) -> u64 {
        match self.instance.bytes(port.0)[8 * index..] {
            [byte] => byte.into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            [a, b, c, d, e, f, g, h, ..] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            ref bytes => bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)),
        }
    }

    /// Writes 64 bits of an input, from bit `64 * index` up. The value must fit the port.
    #[inline(always)]
    pub(crate) fn set_word(&mut self, port: Port, index: usize, value: u64) {
        let (bytes, value) =
            (&mut self.instance.bytes_mut(port.0)[8 * index..], value.to_le_bytes());
        match bytes.len() {
            1 => bytes[0] = value[0],
            4 => bytes.copy_from_slice(&value[..4]),
            8.. => bytes[..8].copy_from_slice(&value),
            count => bytes.copy_from_slice(&value[..count]),
        }
    }

    /// Sets an input, lowest byte first. The value is cut, or padded with zeros, to fit.
    pub fn set_bytes(&mut self, port: Port, value: &[u8]) {
        let bits = self.instance.signals()[port.0].bits;
        let bytes = self.instance.bytes_mut(port.0);
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = value.get(index).copied().unwrap_or(0);
        }
        // Verilator relies on the bits above a port's width being zero.
        bytes[bytes.len() - 1] &= u8::MAX >> (8 * bytes.len() - bits);
    }

    /// Sets an input to a number.
    pub fn set(&mut self, port: Port, value: u64) {
        self.set_bytes(port, &value.to_le_bytes());
    }

    /// Lowers the clock, and lets the outputs follow the inputs.
    pub fn settle(&mut self) {
        self.drive_clock(0);
    }

    /// Raises the clock. The design must have settled since the last tick.
    ///
    /// Fails once an assertion in the design has, if the variable `GATEFOLD_ASSERTIONS` was 1 when
    /// the model was built.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Error> {
        if self.drive_clock(1) { Err(self.failed_assertions()) } else { Ok(()) }
    }

    #[cold]
    fn failed_assertions(&self) -> Error {
        let name = |line: &str| {
            let (_, rest) = line.split_once("Assertion failed in ")?;
            Some(rest.trim_start_matches("TOP.").split(": ").next()?.to_owned())
        };
        Error::Assertions(self.instance.printed().lines().filter_map(name).collect())
    }

    /// Returns whether an assertion has failed.
    fn drive_clock(&mut self, level: u64) -> bool {
        if let Some(clock) = self.clock {
            self.set_word(clock, 0, level);
        }
        self.instance.eval()
    }
}
