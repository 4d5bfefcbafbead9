//! What the process that runs a served job can reach. A script in the place of rustc stands for a
//! job that has taken control of that process, as it inherits all of its rights.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use gatefold_sandbox::Sandbox;
use gatefold_seal::Identity;

use super::OPEN;
use super::server::{SERVE, Server, VIA};
use crate::tools::slow_job;
use crate::{Folder, Ran};

/// A folder with a sealed bundle, and a toolchain whose rustc runs the script `tools/job.sh`.
fn with_scripted_rustc() -> Folder {
    let folder = Folder::with_device(&[("text", "a rose is a rose")]);
    folder.seal("wordcount text --on cpu");
    let tools = folder.path("tools").display().to_string();
    let rustc = format!(
        "#!/bin/sh\n[ $1 = --print=sysroot ] && exec echo '{tools}'\nsh '{tools}/job.sh'\nexit 1"
    );
    folder.write("tools/bin/rustc", rustc);
    fs::set_permissions(folder.path("tools/bin/rustc"), Permissions::from_mode(0o755)).unwrap();
    folder
}

/// Runs a line of shell with that toolchain and a cache of its own. `$0` is the program.
fn shell(folder: &Folder, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line, env!("CARGO_BIN_EXE_gatefold")]).current_dir(folder.path(""));
    command.env("GATEFOLD_TOOLS", "tools/bin").env("GATEFOLD_CACHE", folder.path("cache"));
    command.env("GATEFOLD_COMPILE", "first");
    command
}

/// What the script wrote to this file in its own cache.
fn note(folder: &Folder, name: &str) -> Option<String> {
    let (_, text) = folder.files("cache").into_iter().find(|(path, _)| path.ends_with(name))?;
    String::from_utf8(text).ok()
}

/// The parent of a process that is still running.
fn parent(process: u32) -> Option<u32> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|&state| state != "Z").and(fields.next()?.parse().ok())
}

fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        match found() {
            Some(found) => return found,
            None => assert!(began.elapsed() < Duration::from_secs(30)),
        }
        sleep(Duration::from_millis(20));
    }
}

/// The server's session, the job's process, rustc and its script, once all of them run.
fn processes_of_a_job(server: &Server) -> [u32; 4] {
    eventually(|| {
        let ids = fs::read_dir("/proc").unwrap().flatten();
        let ids = Vec::from_iter(ids.filter_map(|it| it.file_name().to_str()?.parse().ok()));
        let child = |&of: &u32| ids.iter().copied().find(|&id| parent(id) == Some(of));
        let line = std::iter::successors(child(&server.id()), child);
        line.take(4).collect::<Vec<_>>().try_into().ok()
    })
}

#[test]
fn a_job_reaches_neither_the_key_nor_the_server_nor_other_jobs() {
    let folder = with_scripted_rustc();
    folder.write("scratch/other", "another job's code");
    let line = format!("PASSWORD=1 exec \"$0\" {SERVE} 7<device/identity.key");
    let server = Server::spawn(&folder, shell(&folder, &line));
    let (id, program) = (server.id(), env!("CARGO_BIN_EXE_gatefold"));
    let attempts = [
        "cat device/identity.key",
        "cat <&7",
        "ln device/identity.key $GATEFOLD_CACHE/link",
        "chmod 644 device/identity.key && [ $(stat -c %a device/identity.key) = 644 ]",
        "touch -c device/identity.key",
        "ls cache/sealed",
        "cat scratch/other",
        "echo >tools/bin/cc",
        "printenv PASSWORD",
        &format!("cat /proc/{id}/status"),
        &format!("kill -0 {id}"),
        &format!("prlimit --pid {id}"),
        &format!("{program} serve --socket socket --status"),
        "setsid true",
    ];
    let mut script = format!("cd '{}'\nexec >$GATEFOLD_CACHE/reached\n", folder.path("").display());
    for attempt in attempts.iter().chain(&["cat tools/job.sh"]) {
        script += &format!("({attempt}) >/dev/null && echo '{attempt}'\n");
    }
    folder.write("tools/job.sh", script);

    folder.gatefold(VIA).fails(1, &["its log has the cause"]);
    assert_eq!(note(&folder, "reached").unwrap(), "cat tools/job.sh\n");
    // Outside the sandbox, every attempt succeeds.
    Ran::of(&mut shell(&folder, "PASSWORD=1 sh tools/job.sh 7<device/identity.key")).ok();
    assert_eq!(folder.read("cache/reached"), attempts.join("\n") + "\ncat tools/job.sh\n");
}

/// Whether these bytes are in the writable memory of a process, in either order.
fn is_in_memory(process: u32, bytes: &[u8]) -> bool {
    let memory = File::open(format!("/proc/{process}/mem")).unwrap();
    let maps = fs::read_to_string(format!("/proc/{process}/maps")).unwrap();
    maps.lines().filter(|line| line.contains(" rw")).any(|line| {
        let mut ends = line.split(['-', ' ']).map(|it| u64::from_str_radix(it, 16).unwrap());
        let (start, end) = (ends.next().unwrap(), ends.next().unwrap());
        let mut region = vec![0; (end - start) as usize];
        memory.read_exact_at(&mut region, start).unwrap();
        region.windows(bytes.len()).any(|it| it == bytes || it.iter().rev().eq(bytes))
    })
}

#[test]
fn a_jobs_process_has_no_key_in_memory_and_ends_with_its_killed_server() {
    let folder = with_scripted_rustc();
    folder.write(
        "tools/job.sh",
        "trap '' TERM; (sleep 60 & echo $! >$GATEFOLD_CACHE/orphan); exec sleep 60",
    );
    let server = Server::spawn(&folder, shell(&folder, &format!("exec \"$0\" {SERVE}")));
    std::thread::scope(|scope| {
        scope.spawn(|| folder.gatefold(VIA).fails(1, &["the server stopped answering"]));
        let processes @ [session, job, ..] = processes_of_a_job(&server);
        // Only root can read these processes' memory.
        if rustix::process::geteuid().is_root() {
            let identity = Identity::read(&folder.path("device/identity.key")).unwrap();
            for prime in [identity.numbers().p, identity.numbers().q] {
                assert!(
                    is_in_memory(session, &prime[32..64]) && !is_in_memory(job, &prime[32..64])
                );
            }
        }
        let orphan: u32 = eventually(|| note(&folder, "orphan")?.trim().parse().ok());
        assert!(parent(orphan).is_some());
        drop(server);
        let has_ended = |&id: &u32| parent(id).is_none();
        eventually(|| processes.iter().chain([&orphan]).all(has_ended).then_some(()));
    });
    assert!(folder.files("scratch").iter().all(|(path, _)| !path.ends_with("job.rs")));
}

#[test]
fn a_job_runs_without_waiting_for_rustc_and_is_compiled_when_it_comes_again() {
    let folder = with_scripted_rustc();
    let (clear, expected) = slow_job();
    ["bundle", "job.key"].iter().for_each(|name| folder.remove(name));
    let [job, input] = ["job.rs", "many.bin"].map(|name| clear.path(name).display().to_string());
    folder.seal(&format!("{job} {input} --on cpu"));
    let line = format!("unset GATEFOLD_COMPILE; exec \"$0\" {SERVE}");
    let _server = Server::spawn(&folder, shell(&folder, &line));
    let run = |script: &str| {
        folder.write("tools/job.sh", script);
        folder.remove("results");
        folder.gatefold(VIA).ok();
        assert_eq!(folder.gatefold(OPEN).ok(), expected);
    };
    run("exec sleep 3600");
    // The source is still there after the load, and after the last task.
    run("sleep 0.3; cp job.rs $GATEFOLD_CACHE/seen");
    eventually(|| note(&folder, "seen").filter(|source| source.contains("gatefold_map")));
}

#[test]
fn a_server_does_not_start_unless_it_can_hide_its_key() {
    let folder = with_scripted_rustc();
    let serve = |line: &str| Ran::of(&mut shell(&folder, line));
    serve("cp -p device/identity.key tools; \"$0\" serve --socket s --identity tools/identity.key")
        .fails(1, &["jobs can read", "move the server's key"]);
    serve(&format!("GATEFOLD_CACHE=tools/cache \"$0\" {SERVE}")).fails(1, &["server's cache"]);

    // To a process in a sandbox, the kernel seems to have no Landlock.
    let mut command = folder.command(&format!("{SERVE} --interpret"));
    let sandbox = Sandbox::default().reading([command.get_program()]).writing([folder.path("")]);
    sandbox.confine(&mut command).unwrap();
    Ran::of(command.env("GATEFOLD_CACHE", "cache")).fails(1, &["cannot confine", "Landlock"]);
    assert!(!folder.path("socket").exists());
}
