//! `serve`, and `exec --via`.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::process::{Child, ChildStderr, Command, Stdio};

use gatefold_format::socket::{self, Hello, Reply, Request};
use gatefold_seal::{Bundle, Recipient};
use gatefold_tools::Tool;

use super::OPEN;
use crate::{Folder, naive_wordcount, prose};

pub(super) const SERVE: &str = "serve --socket socket --identity device/identity.key";
pub(super) const VIA: &str = "exec bundle --via socket -o results";

/// A running server, which is killed when this is dropped.
pub(super) struct Server(
    Child,
    #[expect(dead_code, reason = "it keeps the log open")] BufReader<ChildStderr>,
);

impl Server {
    fn start(folder: &Folder, flags: &str) -> Server {
        Server::spawn(folder, folder.command(&format!("{SERVE} {flags}")))
    }

    pub(super) fn id(&self) -> u32 {
        self.0.id()
    }

    pub(super) fn spawn(folder: &Folder, mut command: Command) -> Server {
        fs::create_dir_all(folder.path("scratch")).unwrap();
        command.env("TMPDIR", folder.path("scratch")).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut log, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        log.read_line(&mut line).unwrap();
        let server = Server(child, log);
        assert!(line.starts_with("serving"), "{line}");
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

/// Joins the queue. A socket's path has at most 108 bytes, so this goes through the open folder.
fn join(folder: &Folder) -> UnixStream {
    let opened = fs::File::open(folder.path("")).unwrap();
    let path = format!("/proc/self/fd/{}/socket", std::os::fd::AsRawFd::as_raw_fd(&opened));
    let stream = UnixStream::connect(path).unwrap();
    let _: Hello = socket::receive(&stream, &mut Vec::new()).unwrap();
    socket::send(&stream, &Request::Queue, &[]).unwrap();
    stream
}

/// Everything that the server says to a load of this key and this design, but that it is working.
fn replies_to_load(folder: &Folder, key: &[u8], mut design: &[u8]) -> Vec<String> {
    let (stream, mut replies) = (join(folder), Vec::new());
    socket::send(&stream, &Request::Load, key).unwrap();
    loop {
        let reply: Reply = socket::receive(&stream, &mut Vec::new()).unwrap();
        match reply {
            Reply::Working => continue,
            Reply::Read => {
                socket::send(&stream, &Request::Bytes, std::mem::take(&mut design)).unwrap()
            }
            _ => {}
        }
        replies.push(serde_json::to_string(&reply).unwrap());
        if let Reply::Done(_) | Reply::Failed(_) = reply {
            return replies;
        }
    }
}

#[test]
fn a_server_runs_both_schemes_for_a_host_without_a_key() {
    let text = prose(3, 700_000);
    let folder = Folder::with_device(&[("text", &text)]);
    let _server = Server::start(&folder, "");
    let status: serde_json::Value =
        serde_json::from_str(&folder.gatefold("serve --socket socket --status").ok()).unwrap();
    assert_eq!(
        status["fingerprint"],
        folder.gatefold("fingerprint device/identity.pub").ok().trim()
    );
    for scheme in ["", "--reducers 2 --split-size 100K"] {
        ["bundle", "job.key", "results"].iter().for_each(|name| folder.remove(name));
        folder.seal(&format!("wordcount text --on cpu {scheme}"));
        folder.gatefold(VIA).ok();
        assert!(folder.gatefold(OPEN).ok() == naive_wordcount(&text), "{scheme}");
    }

    // A reducer's barrier holds, and the server goes on after each refusal.
    folder.remove("results/0-0.1");
    let last = folder.json("bundle/manifest.json")["tasks"].as_array().unwrap().len() - 2;
    folder.gatefold(&format!("{VIA} --redo 0-{last}")).fails(3, &["still waits"]);
    let (path, mut bytes) =
        folder.files("bundle").into_iter().max_by_key(|(_, bytes)| bytes.len()).unwrap();
    bytes[5000] ^= 1;
    folder.write(&format!("bundle/{}", path.display()), bytes);
    folder.remove("results");
    folder.gatefold(VIA).fails(3, &["does not verify at frame"]);
    folder.gatefold(&format!("{VIA} --on sim")).fails(2, &["cannot be used with"]);
}

#[test]
fn a_client_learns_nothing_from_a_refusal_and_cannot_stop_the_server() {
    let folder = Folder::with_device(&[("text", "a rose is a rose")]);
    folder.seal("wordcount text --on cpu");
    let _server = Server::start(&folder, "--interpret");
    let recipient = Recipient::read(&folder.path("device/identity.pub")).unwrap();
    let (bundle, mut design) = (Bundle::open(&folder.path("bundle")).unwrap(), Vec::new());
    let key = bundle.wrapped_key(recipient.fingerprint(), 0).unwrap();
    bundle.design(0).unwrap().read_to_end(&mut design).unwrap();
    assert_eq!(replies_to_load(&folder, &key, &design).last().unwrap(), r#"{"Done":null}"#);

    let mut changed = design.clone();
    changed[40] ^= 1;
    let refusal = replies_to_load(&folder, &key, &changed);
    assert!(refusal.last().unwrap().contains("the device refused the job"), "{refusal:?}");
    let well_padded = recipient.encrypt(&[7; 64]).unwrap();
    for forged in [&well_padded[..], &[1; 256], &[], &[0; 1000]] {
        assert_eq!(replies_to_load(&folder, forged, &design), refusal);
    }

    let mut early_task = Vec::new();
    let task = Request::Task { id: "0-0".parse().unwrap(), is_reducer: false };
    socket::send(&mut early_task, &task, &[]).unwrap();
    for garbage in [&early_task[..], &[0xff; 64], b"\x02\0\0\0\0\0\0\0{}"] {
        let (mut stream, mut said) = (join(&folder), Vec::new());
        stream.write_all(garbage).unwrap();
        drop(stream.read_to_end(&mut said));
        assert!(said.len() < 200, "{}", String::from_utf8_lossy(&said));
    }
    folder.gatefold(VIA).ok();
    assert_eq!(folder.gatefold(OPEN).ok(), naive_wordcount("a rose is a rose"));
}

#[test]
fn a_job_is_ended_at_its_limits_and_leaves_no_file() {
    let folder = Folder::with_device(&[("text", &prose(4, 100_000).repeat(300))]);
    folder.seal("wordcount text --on cpu");
    for (limit, complaint) in
        [("--time-limit 0.001", "`--time-limit`"), ("--memory-limit 5M", "`--memory-limit`")]
    {
        // It also takes the place of the socket that the killed server before it left.
        let _server = Server::start(&folder, &format!("--interpret {limit}"));
        // The second run starts only when the server has cleaned up after the first.
        for _ in 0..2 {
            folder.gatefold(VIA).fails(1, &[complaint]);
        }
        assert!(fs::read_dir(folder.path("scratch")).unwrap().count() <= 1, "{limit}");
        folder.gatefold(OPEN).fails(3, &["no result"]);
        folder.remove("scratch");
    }
}

#[test]
fn a_server_refuses_an_exposed_key_and_a_path_that_is_taken() {
    let folder = Folder::with_device(&[("taken", "precious")]);
    folder.gatefold("serve --socket socket").fails(2, &["--identity"]);
    folder.gatefold(&format!("{SERVE} --on sim --trace wave")).fails(2, &["--trace"]);
    folder.gatefold("serve --socket taken --identity device/identity.key").fails(1, &["taken"]);
    assert_eq!(folder.read("taken"), "precious");
    folder.gatefold("serve --socket socket --status").fails(1, &["cannot reach"]);
    let server = Server::start(&folder, "");
    folder.gatefold(SERVE).fails(1, &["cannot listen"]);
    drop(server);
    fs::set_permissions(folder.path("device/identity.key"), Permissions::from_mode(0o644)).unwrap();
    folder.gatefold(SERVE).fails(1, &["other users can read"]);
}

#[test]
#[ignore = "builds a root with its job; scripts/long-tests runs it"]
fn a_server_builds_its_projects_simulator_once() {
    let folder = Folder::with_device(&[("text", "a rose is a rose")]);
    let sealed = "--sealed --identity device/identity.key --board pynq-z2 --lanes 1";
    folder.gatefold(&format!("build wordcount {sealed} -o out")).ok();
    folder.seal("wordcount text --project out");
    let mut command = folder.command("serve --socket socket --on sim --project out");
    let path = Tool::VERILATOR.find().unwrap().with_file_name("");
    let path = format!("{}:{}", path.display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("GATEFOLD_TOOLS", "tools");
    let _server = Server::spawn(&folder, command);
    folder.gatefold(VIA).ok();

    // Another build would now fail.
    fs::create_dir(folder.path("tools")).unwrap();
    symlink("/bin/false", folder.path("tools/make")).unwrap();
    folder.remove("results");
    folder.gatefold(VIA).ok();
    assert_eq!(folder.gatefold(OPEN).ok(), naive_wordcount("a rose is a rose"));
}
