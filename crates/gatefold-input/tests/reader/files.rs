//! Listing inputs, noticing that they change, and progress.

use std::fs;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use gatefold_input::{Chunk, Format, Inputs, Options, Reader, Words, list};
use tempfile::TempDir;

use crate::folder_of;

pub(crate) fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

/// A folder in which each of these files holds its own name.
fn tree(names: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names.split_whitespace() {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), name).unwrap();
    }
    folder
}

/// What some paths within a folder stand for.
fn listed(folder: &TempDir, names: &str) -> Result<String, String> {
    let root = format!("{}/", folder.path().display());
    let paths: Vec<_> = names.split(' ').map(|name| folder.path().join(name)).collect();
    let files = list(&paths).map_err(|error| error.to_string().replace(&root, ""))?;
    let names: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    Ok(names.join(" ").replace(&root, ""))
}

fn open(paths: &[&Path]) -> Result<Reader, String> {
    let paths: Vec<_> = paths.iter().map(|&path| path.to_owned()).collect();
    let reader = Reader::new(&paths, Format::Words(Words::default()), Options::default());
    reader.map_err(|error| error.to_string())
}

fn words_of(inputs: &Inputs) -> Reader {
    let options = Options { chunk_bytes: 64, ..Options::default() };
    Reader::over(inputs.clone(), Format::Words(Words::default()), options).unwrap()
}

#[test]
fn folders_are_read_in_order_without_hidden_files() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for name in ["c", "b/y", "b/x", "a", ".hidden", ".git/z", "b/.swap"] {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), name).unwrap();
    }
    symlink(".git/z", root.join("d")).unwrap();
    symlink("nowhere", root.join(".#lock")).unwrap();
    let reader = open(&[root, &root.join(".hidden")]).unwrap();
    let text: Vec<u8> = reader.flat_map(|chunk| chunk.records().unwrap().bytes).collect();
    assert_eq!(text, b"a\nb/x\nb/y\nc\n.git/z\n.hidden\n");

    symlink(root, root.join("e")).unwrap();
    assert!(open(&[root]).err().unwrap().ends_with("e: this link leads to a folder that holds it"));
    assert!(open(&[&root.join("absent")]).err().unwrap().contains("absent: No such file"));
}

#[test]
fn a_read_error_is_the_last_chunk() {
    let folder = tempfile::tempdir().unwrap();
    ["a", "b", "c"].into_iter().for_each(|name| fs::write(folder.path().join(name), name).unwrap());
    let reader = open(&[folder.path()]).unwrap();
    fs::remove_file(folder.path().join("b")).unwrap();
    assert_eq!(reader.map(|chunk| chunk.records().is_ok()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn progress_counts_stored_and_decompressed_bytes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let stored = gzip(&[&b"\xff\xfe"[..], &b"a\0 \0".repeat(1000)].concat());
    fs::write(&file, &stored).unwrap();
    let reader = open(&[file.path()]).unwrap();
    let (progress, size) = (reader.progress(), stored.len() as u64);
    assert_eq!((progress.total(), progress.done()), (Some(size), 0));
    assert_eq!(reader.map(|chunk| chunk.source_bytes()).sum::<usize>(), 2000);
    assert_eq!((progress.done(), progress.input_bytes()), (size, 4002));
    assert_eq!(open(&[file.path(), Path::new("-")]).unwrap().progress().total(), None);
}

#[test]
fn a_spooled_pipe_can_be_read_twice() {
    let folder = folder_of(&[b"b", b"c"]);
    let (pipe, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&gzip(b"a")).unwrap();
    drop(writer);
    let paths = [format!("/dev/fd/{}", pipe.as_raw_fd()).into(), folder.path().to_owned()];
    let spooled = Inputs::list(&paths).unwrap().spooled().unwrap();
    let copy = spooled.paths()[0].clone();
    for _ in 0..2 {
        let records = words_of(&spooled).map(|one| one.records().unwrap());
        let found: Vec<_> = records.map(|part| (part.start.input, part.bytes[0])).collect();
        assert_eq!(found, [(0, b'a'), (1, b'b'), (2, b'c')]);
    }
    drop(spooled);
    assert!(!copy.exists());
    let listed = list(&["-".into(), folder.path().to_owned()]).unwrap();
    assert_eq!(listed, ["-".into(), folder.path().join("0"), folder.path().join("1")]);
}

#[test]
fn no_file_is_reached_twice() {
    let folder = tree("d/a d/b soft/c hard/c");
    symlink("c", folder.path().join("soft/latest")).unwrap();
    symlink("d", folder.path().join("alias")).unwrap();
    fs::hard_link(folder.path().join("hard/c"), folder.path().join("hard/e")).unwrap();
    for (names, second, first) in [
        ("d/a d/a", "d/a", "d/a"),
        ("d d/../d/b", "d/../d/b", "d/b"),
        ("d alias", "alias/a", "d/a"),
        ("soft", "soft/latest", "soft/c"),
        ("hard", "hard/e", "hard/c"),
    ] {
        let error = listed(&folder, names).unwrap_err();
        assert!(
            error.starts_with(&format!("{second}: this is the same file as {first},")),
            "{error}"
        );
    }
    assert!(list(&["-".into(), "-".into()]).unwrap_err().to_string().contains("named twice"));
    let (pipe, _writer) = std::io::pipe().unwrap();
    let pipe = PathBuf::from(format!("/dev/fd/{}", pipe.as_raw_fd()));
    assert!(list(&[pipe.clone(), pipe]).unwrap_err().to_string().contains("same file"));
}

#[test]
fn side_files_are_left_out_and_a_users_own_are_not() {
    let never = "_SUCCESS _metadata _common_metadata _temporary/0/part-00001 _started_7 _committed_7 \
                 a.crc k=1_$folder$ b._COPYING_ Thumbs.db";
    let own = "_index.md _logs/a _started_late.txt part-1.txt";
    assert_eq!(listed(&tree(&format!("{never} {own}")), "").unwrap(), own);
    for part in ["part-00000-a.csv", "part-r-00000", "000000_0", "part.0.parquet", "_k=1/a"] {
        let folder = tree(&format!("{never} _logs/history/a _tmp.part-00002 {part}"));
        assert_eq!(listed(&folder, "").unwrap(), part);
        assert_eq!(listed(&folder, "_metadata").unwrap(), "_metadata");
    }
    assert_eq!(
        listed(&tree("d/_SUCCESS d/.a"), "d").unwrap_err(),
        "d: this folder has no data files"
    );
}

#[test]
fn parts_that_were_replaced_or_never_committed_are_left_out() {
    let folder =
        tree("_started_2 _started_3 part-00000-tid-1-a part-00000-tid-2-a part-00000-tid-3-a");
    let commit = r#"{"added":["part-00000-tid-2-a"],"removed":["part-00000-tid-1-a"]}"#;
    fs::write(folder.path().join("_committed_2"), commit).unwrap();
    assert_eq!(listed(&folder, "").unwrap(), "part-00000-tid-2-a");

    let folder = tree("_spark_metadata/.0.crc part-00000-a part-00000-b");
    let batch = "v1\n{\"path\":\"s3://moved/part-00000-b\",\"action\":\"add\"}\n";
    fs::write(folder.path().join("_spark_metadata/9.compact"), batch).unwrap();
    assert_eq!(listed(&folder, "").unwrap(), "part-00000-b");
}

#[test]
fn a_table_with_a_log_is_refused_from_above_and_from_within() {
    for (log, kind) in [
        ("_delta_log/0.json", "a Delta Lake table"),
        (".hoodie/hoodie.properties", "a Hudi table"),
        ("metadata/v1.metadata.json", "an Iceberg table"),
        ("metadata/00001-ab.gz.metadata.json", "an Iceberg table"),
    ] {
        let folder = tree(&format!("lake/t/{log} lake/t/data/k=1/a.parquet"));
        for name in
            ["lake", "lake/t", "lake/t/data", "lake/t/data/k=1", "lake/t/data/k=1/a.parquet"]
        {
            assert!(listed(&folder, name).unwrap_err().contains(kind), "{name} with {log}");
        }
    }
    assert!(listed(&tree("delta_0000002_0000002_0000/a"), "").unwrap_err().contains("Hive"));
    let plain = "delta_2024_01/a.parquet metadata/book.metadata.json";
    assert_eq!(listed(&tree(plain), "").unwrap(), plain);
}

#[test]
fn a_url_is_no_local_path() {
    for url in ["s3://bucket/a.csv", "https://example.org/a", "file:///a"] {
        let error = list(&[url.into()]).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{url}: this is a URL")), "{error}");
    }
    assert!(listed(&tree("s3:/a"), "s3://a").is_ok());
}

#[test]
fn a_file_that_changes_during_or_between_passes_is_an_error() {
    let changes: [fn(&Path); 4] = [
        |path| fs::File::options().append(true).open(path).unwrap().write_all(b"c ").unwrap(),
        |path| fs::File::options().write(true).open(path).unwrap().set_len(9000).unwrap(),
        |path| fs::File::options().write(true).open(path).unwrap().write_all(b"c").unwrap(),
        |path| {
            fs::copy(path, path.with_extension("new")).unwrap();
            fs::rename(path.with_extension("new"), path).unwrap();
        },
    ];
    for change in changes {
        let folder = folder_of(&[&b"a b ".repeat(5000)]);
        let path = folder.path().join("0");
        // The clock of a file system may not tick between two writes.
        fs::File::open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let inputs = Inputs::list(std::slice::from_ref(&path)).unwrap();
        let mut first = words_of(&inputs);
        assert!(first.next().unwrap().records().is_ok());
        change(&path);
        for pass in [first, words_of(&inputs)] {
            let error = pass.map(Chunk::records).find_map(Result::err).unwrap().to_string();
            assert!(error.contains("0: the file changed while it was being read"), "{error}");
        }
    }
}
