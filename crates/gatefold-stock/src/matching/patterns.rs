//! The patterns of `match`, from the command line and from files.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use gatefold_input::Options;

use crate::{Request, Usage};

const LONGEST: usize = 256;
const MOST_FILE_BYTES: u64 = 256 << 20;

/// `-e` and `-f`, in the order given, which a derived parser would lose.
#[derive(Default)]
pub(crate) struct PatternArgs(Vec<Given>);

enum Given {
    Text(OsString),
    File(PathBuf),
}

impl PatternArgs {
    pub(crate) fn has_text(&self) -> bool {
        self.0.iter().any(|given| matches!(given, Given::Text(_)))
    }

    pub(crate) fn has_file(&self) -> bool {
        self.files().next().is_some()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|given| match given {
            Given::File(path) => Some(path.as_path()),
            Given::Text(_) => None,
        })
    }
}

impl Args for PatternArgs {
    fn augment_args(command: Command) -> Command {
        let repeated = |id, short| {
            Arg::new(id)
                .short(short)
                .action(ArgAction::Append)
                .value_parser(value_parser!(OsString))
        };
        let text = repeated("pattern", 'e').value_name("TEXT").allow_hyphen_values(true);
        let file = repeated("pattern_file", 'f').value_name("FILE");
        command
            .arg(text.help("match: a pattern; give it once for each"))
            .arg(file.help("match: a file with a pattern on each line"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for PatternArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let placed = |id| {
            let values = matches.get_many::<OsString>(id).into_iter().flatten().cloned();
            matches.indices_of(id).into_iter().flatten().zip(values)
        };
        let texts = placed("pattern").map(|(at, text)| (at, Given::Text(text)));
        let files = placed("pattern_file").map(|(at, path)| (at, Given::File(path.into())));
        let mut all: Vec<_> = texts.chain(files).collect();
        all.sort_by_key(|&(at, _)| at);
        Ok(PatternArgs(all.into_iter().map(|(_, given)| given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn checked(pattern: &[u8]) -> Result<Vec<u8>, String> {
    match pattern.len() {
        0 => Err("a pattern cannot be empty".to_owned()),
        1..=LONGEST => Ok(pattern.to_vec()),
        bytes => Err(format!("a pattern has at most {LONGEST} bytes, and this has {bytes}")),
    }
}

fn read_patterns(path: &Path, options: &Options) -> Result<Vec<Vec<u8>>> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = if path == "-" {
        io::stdin().take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|file| file.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes))
    };
    if read.with_context(|| format!("cannot read {name}"))? as u64 > MOST_FILE_BYTES {
        bail!("{name}: a file of patterns has at most {} MiB", MOST_FILE_BYTES >> 20);
    }
    if !options.is_raw() {
        bytes = gatefold_input::text(&name.to_string(), bytes, options.encoding)?.into_bytes();
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = text.split(|&byte| byte == end);
    let mut lines: Vec<&[u8]> =
        lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    if lines.is_empty() {
        bail!("{name}: there are no patterns in it");
    }
    let pattern = |(number, line)| {
        checked(line).map_err(|cause| anyhow::anyhow!("{name}, line {number}: {cause}"))
    };
    (1..).zip(lines).map(pattern).collect()
}

pub(super) fn patterns(request: &Request) -> Result<Vec<Vec<u8>>> {
    let mut patterns = Vec::new();
    for given in &request.args.patterns.0 {
        match given {
            Given::Text(text) => patterns.push(checked(text.as_encoded_bytes()).map_err(Usage)?),
            Given::File(path) => {
                request.beside_inputs(path)?;
                patterns.extend(read_patterns(path, &request.options)?);
            }
        }
    }
    Ok(patterns)
}
