//! Opens the stored jobs of format 1 with their keys, so that any file can be changed and sealed
//! again. Otherwise every change would be stopped by an authentication tag.

use std::fs;
use std::sync::LazyLock;

use gatefold_format::{Digest, StreamKind, StreamName, Tag, v1};
use gatefold_seal::{JobKey, Manifest, Opener, Purpose, Recipient, Sealer, Subkey, TaskId, sha256};
use tempfile::TempDir;

use super::{Files, files};

const FOLDER: &str = "crates/gatefold/tests/format1";
pub const EXEC: &str = "exec bundle --identity identity.key -o results --interpret --threads 1";
pub const OPEN: &str = "open results --key job.key --next-round bundle --threads 1 -o printed";

const NAMES: [&str; 4] = ["words", "operations", "kmeans", "separate"];
pub static JOBS: LazyLock<[Stored; 4]> = LazyLock::new(|| NAMES.map(Stored::new));

pub struct Stored {
    pub files: Files,
    /// The plaintext of each file that is a sealed stream.
    pub plain: Files,
    key: JobKey,
    pub manifest: Manifest,
}

pub fn named(name: &str) -> &'static Stored {
    &JOBS[NAMES.iter().position(|&known| known == name).unwrap()]
}

/// The job that an input's first byte selects.
pub fn chosen(byte: u8) -> &'static Stored {
    &JOBS[usize::from(byte) % JOBS.len()]
}

/// Writes these files to a new temporary folder.
pub fn folder(files: &Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

impl Stored {
    fn new(name: &str) -> Stored {
        let mut files = files(&format!("{FOLDER}/{name}"));
        files.extend(super::files(&format!("{FOLDER}/device")));
        let key = v1::key_file::KeyFile::parse(&files["job.key"]).unwrap().key.into();
        let manifest = serde_json::from_slice(&files["bundle/manifest.json"]).unwrap();
        let mut job = Stored { files, plain: Files::new(), key, manifest };
        let digests: serde_json::Value = serde_json::from_slice(&job.files["job.key"]).unwrap();
        let digest = |design: u32| {
            let text = digests["digests"][design as usize].as_str().unwrap();
            hex::decode(text).unwrap().try_into().unwrap()
        };
        let open = |(path, sealed): (&String, &Vec<u8>)| {
            let (key, name, link) = job.stream(path, digest)?;
            let (plain, _) = Opener::new(&sealed[..], &key, name, link).read(usize::MAX).unwrap();
            Some((path.clone(), plain.to_vec()))
        };
        job.plain = job.files.iter().filter_map(open).collect();
        job
    }

    /// The paths of the job's files that begin with `start`.
    pub fn paths(&self, start: &str) -> Vec<&str> {
        self.files.keys().map(String::as_str).filter(|path| path.starts_with(start)).collect()
    }

    /// Returns the job's files, with one stream sealed again around other contents. A changed
    /// design also gets a new wrapped key and new descriptors.
    pub fn with_stream(&self, changed: &str, contents: &[u8]) -> Files {
        let plain = |path: &str| if path == changed { contents } else { &self.plain[path] };
        let digest = |design| self.key.digest(plain(&format!("bundle/designs/{design}")));
        let mut files = self.files.clone();
        let design = changed.strip_prefix("bundle/designs/");
        if let Some(design) = design {
            let device = folder(&Files::from([("pub".into(), files["identity.pub"].clone())]));
            let to = Recipient::read(&device.path().join("pub")).unwrap();
            let wrapped = self.key.wrap(&digest(design.parse().unwrap()), &to).unwrap();
            files.insert(format!("bundle/keys/{}-{design}", to.fingerprint()), wrapped);
        }
        let tasks = self.paths("bundle/tasks").into_iter().filter(|_| design.is_some());
        for path in tasks.chain([changed]) {
            let (key, name, link) = self.stream(path, digest).unwrap();
            let mut sealer = Sealer::new(Vec::new(), &key, name, link);
            sealer.write(plain(path)).unwrap();
            let (mut sealed, _) = sealer.finish().unwrap();
            if let Some(link) = link {
                sealed.extend(sha256(&[&self.manifest.job[..], &link, &sealed].concat()));
            }
            files.insert(path.to_owned(), sealed);
        }
        files
    }

    /// The key, the name and the chain's first tag for a file that is a stream. `digest` gives a
    /// design's digest.
    fn stream(
        &self,
        path: &str,
        digest: impl Fn(u32) -> Digest,
    ) -> Option<(Subkey, StreamName, Option<Tag>)> {
        let (folder, file) = path.rsplit_once('/')?;
        let (task, part) = file.split_once('.').unwrap_or((file, "0"));
        let id = || task.parse::<TaskId>().unwrap();
        let key = |purpose: Purpose| self.key.subkey(purpose);
        Some(match folder {
            "bundle/designs" => {
                (key(Purpose::Design(&digest(file.parse().ok()?))), StreamName::DESIGN, None)
            }
            "bundle/splits" => (key(Purpose::Input), StreamName::split(file.parse().ok()?), None),
            "bundle/tables" => (key(Purpose::Input), id().name(StreamKind::Table), None),
            "bundle/tasks" => {
                let listed = self.manifest.tasks.iter().find(|task| task.id == id());
                let digest = digest(listed.map_or(0, |task| task.design));
                (key(Purpose::Task(&digest)), id().name(StreamKind::Task), None)
            }
            "results" => {
                let link = self.files[&format!("bundle/tasks/{task}")][16..32].try_into().ok();
                (
                    key(Purpose::Output),
                    StreamName { part: part.parse().ok()?, ..id().name(StreamKind::Result) },
                    link,
                )
            }
            _ => return None,
        })
    }
}

/// Makes seeds for each file whose path begins with `start`: one of the file itself and, if it is a
/// stream, one of its plaintext as `plain` converts it.
pub fn seeds(start: &str, plain: impl Fn(&str, &[u8]) -> Vec<u8>) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (number, job) in (0..).zip(&*JOBS) {
        for (file, path) in (0..).zip(job.paths(start)) {
            seeds.push([&[number, file, 0][..], &job.files[path]].concat());
            let opened = job.plain.get(path).map(|bytes| plain(path, bytes));
            seeds.extend(opened.map(|bytes| [&[number, file, 1][..], &bytes].concat()));
        }
    }
    seeds
}

/// A replacement for one file of a stored job.
pub struct Change<'a> {
    pub job: &'static Stored,
    pub path: &'static str,
    /// Whether the bytes are plaintext that is still to be sealed, as opposed to the file itself.
    pub is_plain: bool,
    pub bytes: &'a [u8],
}

impl<'a> Change<'a> {
    /// Reads an input as [`seeds`] writes it.
    pub fn of(start: &str, input: &'a [u8]) -> Option<Change<'a>> {
        let &[job, file, how, ref bytes @ ..] = input else { return None };
        let (job, paths) = (chosen(job), chosen(job).paths(start));
        let path = paths[usize::from(file) % paths.len()];
        let is_plain = how != 0 && job.plain.contains_key(path) && !bytes.is_empty();
        Some(Change { job, path, is_plain, bytes })
    }

    pub fn files(&self) -> Files {
        if self.is_plain {
            return self.job.with_stream(self.path, self.bytes);
        }
        let mut files = self.job.files.clone();
        files.insert(self.path.to_owned(), self.bytes.to_vec());
        files
    }
}
