//! Writes a board's project. Files that hold a key or a sealed job are readable by their owner only.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use gatefold_eda::{Board, OpenBitstream, Project, bitstream, require_routable};
use gatefold_format::{Stored, WorkerId};
use gatefold_hls::Design;
use gatefold_seal::Identity;
use gatefold_store::Outputs;

use super::project::{Built, DESIGN, FOLDER, MANIFEST, Manifest, PUBLIC_KEY, Part};
use super::tell_digests;
use crate::events;
use crate::files;
use crate::job::Job;
use crate::scheme::Workers;

const IGNORE_ALL: &str = "# SECRET: files here hold a device's private key.\n*\n";

/// Holds what a project is made of.
pub struct ProjectWriter<'a> {
    pub job: &'a Rc<Job>,
    pub workers: &'a Workers,
    pub board: Board,
    pub identity: Option<Identity>,
    /// Whether the open tools are to make the bitstream too.
    pub with_bitstream: bool,
}

impl ProjectWriter<'_> {
    /// Adds the project of one design to the folder that has its sources.
    pub fn write(&self, design: &Design, folder: &Path, outputs: &mut Outputs) -> Result<()> {
        let (&ProjectWriter { job, workers, board, .. }, identity) = (self, self.identity.as_ref());
        let words = identity.map(|identity| identity.numbers().key_store_words());
        let words = words.as_deref().map(Vec::as_slice);
        let Project { files, stamp } = Project::new(design, job.sources(design), board, words);
        let (blueprint, to_board) = (design.blueprint(), folder.join(FOLDER));
        match identity {
            Some(_) => [FOLDER, Project::SECRET]
                .iter()
                .try_for_each(|it| hide(&folder.join(it), outputs))?,
            None => outputs.create_folder(&to_board)?,
        }
        let mut write = |path: &Path, bytes: &dyn AsRef<[u8]>, is_secret| match is_secret {
            true => outputs.write_private(path, bytes.as_ref()),
            false => outputs.write_bytes(path, bytes),
        };
        if self.with_bitstream {
            let OpenBitstream { file, fasm } =
                bitstream(design, &job.sources(design), board, stamp, words)?;
            write(&to_board.join("gatefold.bit"), &file, identity.is_some())?;
            write(&folder.join("gatefold.fasm"), &fasm, false)?;
        }
        for file in &files {
            write(&folder.join(&file.name), &file.text, file.name.starts_with(Project::SECRET))?;
        }

        let built = Built {
            job: job.clone(),
            blueprints: workers.designs().map(Design::blueprint).collect(),
            partitioning: workers.scheme.partitioning(),
        };
        write(
            &to_board.join(DESIGN),
            &serde_json::to_string(&built.to_stored())?,
            identity.is_some(),
        )?;
        if let Some(identity) = identity {
            write(&to_board.join(PUBLIC_KEY), &identity.recipient().pem(), false)?;
        }
        let manifest = Manifest {
            board,
            clock_khz: blueprint.sizing.context("the design has no sizes")?.clock_khz,
            stamp,
            worker: identity
                .map_or_else(|| WorkerId::Clear(design.identifier()), |_| WorkerId::Sealed),
            part: Part::of(blueprint.role),
        };
        Ok(outputs.write(&to_board.join(MANIFEST), files::json(&manifest.store()))?)
    }

    pub fn announce(&self) {
        if self.identity.is_some() {
            tell_digests(self.workers);
            events::warn(
                "the project's folder `secret`, and then its bitstream, hold the private key",
            );
        }
        let step = match self.with_bitstream {
            true => "on the board, run `gatefold load board/gatefold.bit`",
            false if require_routable(&self.board.device()).is_ok() => {
                "build again with `--bitstream`, or run `vivado -mode batch -source vivado.tcl`"
            }
            false => "run `vivado -mode batch -source vivado.tcl`",
        };
        events::status(format_args!("next      {step}; see the project's README.md"));
    }
}

/// Makes a folder that other users cannot read and that git ignores.
fn hide(folder: &Path, outputs: &mut Outputs) -> Result<()> {
    outputs.create_folder(folder)?;
    fs::set_permissions(folder, Permissions::from_mode(0o700))
        .with_context(|| format!("cannot make {} private", folder.display()))?;
    Ok(outputs.write_bytes(&folder.join(".gitignore"), IGNORE_ALL)?)
}
