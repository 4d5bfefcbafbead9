//! Reads the chip that `--device` names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use gatefold_hls::Device;
use serde::Serialize;

const MAX_BYTES: u64 = 64 << 10;

/// A built-in chip's name, or the path of a TOML file.
#[derive(Clone, Debug, Serialize)]
pub struct DeviceName(String);

impl FromStr for DeviceName {
    type Err = String;

    fn from_str(text: &str) -> Result<DeviceName, String> {
        if Device::named(text).is_none() && !text.to_lowercase().ends_with(".toml") {
            return Err(format!("the devices are {}, or a .toml file", Device::NAMES.join(", ")));
        }
        Ok(DeviceName(text.to_owned()))
    }
}

impl DeviceName {
    /// The file that it names, unless it is a built-in chip.
    pub fn file(&self) -> Option<&Path> {
        Device::named(&self.0).is_none().then(|| Path::new(&self.0))
    }

    pub fn read(&self) -> Result<Device> {
        let from_file = || self.read_file().with_context(|| format!("the device file {}", self.0));
        Device::named(&self.0).map_or_else(from_file, Ok)
    }

    fn read_file(&self) -> Result<Device> {
        let (path, mut bytes) = (PathBuf::from(&self.0), Vec::new());
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(&path)?);
        decoded.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than 64 KiB");
        let text =
            String::from_utf8(bytes).ok().context("it is not UTF-8 text, as TOML must be")?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Device::from_toml(&text, &name).map_err(Error::msg)
    }
}
