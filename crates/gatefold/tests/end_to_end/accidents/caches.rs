//! The cache is private, is shared by concurrent runs, and mends itself.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gatefold_tools::Tool;

use super::after;
use crate::sealed::EXEC;
use crate::{Folder, Ran};

const RUN: &str = "run wordcount text";
const COUNTS: &str = "word\tcount\na\t2\nb\t1\n";

impl Folder {
    /// Has rustc log its runs in `builds`, and give its first library again to save time.
    fn count_builds(&self) {
        let (rustc, log, kept) =
            (Tool::RUSTC.find().unwrap(), self.path("builds"), self.path("kept"));
        let build = format!("{rustc:?} \"$@\" && cp job.so {kept:?}");
        self.stand_in("rustc", &format!("echo >>{log:?}; cp {kept:?} job.so || {{ {build}; }}"));
    }

    fn builds(&self) -> usize {
        self.read("builds").len()
    }

    fn only_entry(&self, shelf: &str) -> PathBuf {
        let [name] = &self.names(shelf)[..] else { panic!("{:?}", self.names(shelf)) };
        self.path(shelf).join(name)
    }
}

fn change(path: &Path, change: fn(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

fn replace_with_file(folder: &Path) {
    fs::remove_dir_all(folder).and_then(|()| fs::write(folder, "")).unwrap();
}

#[test]
fn a_damaged_library_is_built_again_once_by_concurrent_runs() {
    let folder = Folder::with(&[("text", "a b a")]);
    folder.count_builds();
    let run_together = || {
        let start = |_| folder.apart(RUN).stdout(Stdio::piped()).spawn().unwrap();
        for run in Vec::from_iter((0..4).map(start)) {
            assert_eq!(run.wait_with_output().unwrap().stdout, COUNTS.as_bytes());
        }
    };
    run_together();
    let entry = folder.only_entry("cache/native");
    let library = entry.join("job.so");
    let damages: [&dyn Fn(); 10] = [
        &|| change(&library, |bytes| bytes.truncate(bytes.len() / 2)),
        &|| change(&library, Vec::clear),
        &|| change(&library, |bytes| bytes[1000..2000].iter_mut().for_each(|byte| *byte ^= 1)),
        &|| fs::remove_file(&library).unwrap(),
        &|| fs::set_permissions(&library, PermissionsExt::from_mode(0o666)).unwrap(),
        &|| {
            fs::remove_file(&library).unwrap();
            Ran::of(Command::new("mkfifo").arg(&library)).ok();
        },
        &|| change(&entry.join("inventory"), Vec::clear),
        &|| fs::remove_dir_all(&entry).and_then(|()| fs::create_dir(&entry)).unwrap(),
        &|| replace_with_file(&entry),
        &|| replace_with_file(&folder.path("cache/native")),
    ];
    for (before, damage) in (1..).zip(damages) {
        assert_eq!(folder.builds(), before);
        damage();
        run_together();
        assert_eq!(
            (folder.builds(), folder.only_entry("cache/native")),
            (before + 1, entry.clone())
        );
    }
}

#[test]
fn the_cache_is_private_whatever_the_umask() {
    let folder = Folder::with_device(&[("text", "a b a")]);
    folder.count_builds();
    folder.seal("wordcount text");
    let is_private = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o077 == 0;
    for line in [RUN, EXEC] {
        Ran::of(&mut after("umask 0", &folder.apart(line))).ok();
    }
    assert_eq!(folder.names("cache"), ["native", "sealed"]);
    assert!(is_private(&folder.path("cache")) && folder.tree("cache").iter().all(is_private));

    folder.set_mode("cache/native", 0o777);
    assert_eq!(Ran::of(&mut folder.apart(RUN)).ok(), COUNTS);
    assert!(is_private(&folder.path("cache/native")));
}

#[test]
fn a_cache_that_others_can_write_is_refused() {
    let folder = Folder::with(&[("text", "a b a")]);
    fs::create_dir(folder.path("cache")).unwrap();
    for mode in [0o777, 0o1777, 0o702] {
        folder.set_mode("cache", mode);
        for flags in ["", "--on sim", "--cluster local"] {
            Ran::of(&mut folder.apart(&format!("{RUN} {flags}")))
                .fails(1, &["other users can write to it", "GATEFOLD_CACHE"]);
        }
    }
    assert!(Ran::of(&mut folder.apart("doctor")).ok().contains("is not trusted"));
    assert!(folder.names("cache").is_empty());
}

#[test]
fn without_a_home_folder_the_cache_is_in_tmpdir() {
    let folder = Folder::with(&[("text", "a b a")]);
    folder.count_builds();
    let run = || {
        let mut command = folder.apart(RUN);
        // Not even root can make a folder within a file.
        command.env_remove("GATEFOLD_CACHE").env("XDG_CACHE_HOME", folder.path("text"));
        Ran::of(&mut command)
    };
    assert_eq!([run().ok(), run().ok()], [COUNTS; 2]);
    assert_eq!(folder.builds(), 1);

    let cache = folder.only_entry("tmp");
    fs::rename(&cache, folder.path("moved")).unwrap();
    std::os::unix::fs::symlink(folder.path("moved"), cache).unwrap();
    run().fails(1, &["it is a link", "GATEFOLD_CACHE"]);
}

#[test]
fn what_yosys_cuts_short_is_not_kept() {
    let folder = Folder::new();
    folder.stand_in("yosys", "[ \"$1\" = --version ] || printf 'module \\\\top\\n  wire' >output");
    Ran::of(&mut folder.apart("build wordcount --synth -o out")).fails(1, &["cut short"]);
    assert!(folder.files("cache").is_empty() && !folder.path("out").exists());
}
