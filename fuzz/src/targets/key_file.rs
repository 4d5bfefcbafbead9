//! Runs `open` with an arbitrary job key file, after fixing its checksum.

use gatefold_format::v1;
use gatefold_seal::KeyFile;

use super::Gatefold;
use super::stored::{self, JOBS, OPEN};

pub fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(&*JOBS).map(|(number, job)| [&[number][..], &job.files["job.key"]].concat()).collect()
}

pub fn run(bytes: &[u8], gatefold: Gatefold) -> bool {
    let [job, json @ ..] = bytes else { return false };
    // A round's state may name a file for the labels of k-means. Paths are refused, so that nothing
    // is written outside the temporary folder.
    let text = String::from_utf8_lossy(json);
    let is_owner = |line: &&str| line.starts_with("  \"owner\": ") && !line.contains("\"state\"");
    if text.lines().filter(|line| !is_owner(line)).any(|line| line.contains(['/', '\\'])) {
        return false;
    }
    let mut files = stored::chosen(*job).files.clone();
    files.insert("job.key".to_owned(), json.to_vec());
    let folder = stored::folder(&files);
    if let Ok(stored) = serde_json::from_slice::<v1::key_file::KeyFile>(json) {
        KeyFile::from(stored).update(&folder.path().join("job.key")).unwrap();
    }
    gatefold(folder.path(), OPEN)
}
