//! The test plays the host, and changes what passes through its hands.

use gatefold_seal::sha256;
use serde_json::Value;

use super::{DEVICES, OPEN, points};
use crate::{Folder, naive_wordcount, prose};

pub(super) const FRAME: usize = 32 + 4096;

/// A change to a stream of three frames or more, and what software says of it.
pub(super) type Damage = (&'static str, fn(&mut Vec<u8>), &'static str);

pub(super) const DAMAGES: [Damage; 11] = [
    ("a bit of ciphertext", |stream| stream[FRAME + 99] ^= 4, "does not verify at frame 1"),
    ("a bit of a tag", |stream| stream[20] ^= 1, "does not verify at frame 0"),
    ("the last-frame flag", |stream| stream[14] ^= 1, "does not verify at frame 0"),
    ("a fixed bit", |stream| stream[15] ^= 1, "malformed frame 0"),
    ("a dropped frame", |stream| drop(stream.drain(FRAME..2 * FRAME)), "where frame 1 belongs"),
    (
        "a repeated frame",
        |stream| drop(stream.splice(..0, stream[..FRAME].to_vec())),
        "frame 0 where",
    ),
    ("swapped frames", |stream| stream[..2 * FRAME].rotate_left(FRAME), "where frame 0 belongs"),
    ("a cut between frames", |stream| stream.truncate(2 * FRAME), "cut short"),
    ("a cut inside a frame", |stream| stream.truncate(FRAME + 1001), "cut short"),
    ("nothing at all", Vec::clear, "cut short"),
    ("the stream twice", |stream| stream.extend_from_within(..), "goes on after its last frame"),
];

/// A word count of three tasks in `bundle`, and the same sealed again in `other`.
fn two_jobs() -> (Folder, String) {
    let text = prose(5, 50_000);
    let folder = Folder::with_device(&[("text", &text)]);
    let job = "wordcount text --split-size 20K";
    folder.seal(job);
    folder.gatefold(&format!("seal {job} --to device/identity.pub --key other.key -o other")).ok();
    (folder, naive_wordcount(&text))
}

impl Folder {
    pub(super) fn change(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = self.bytes(name);
        change(&mut bytes);
        self.write(name, bytes);
    }

    pub(super) fn copy(&self, from: &str, to: &str) {
        self.write(to, self.bytes(from));
    }

    pub(super) fn change_manifest(&self, change: impl FnOnce(&mut Value)) {
        let mut manifest = self.json("bundle/manifest.json");
        change(&mut manifest);
        self.write("bundle/manifest.json", manifest.to_string());
    }

    /// A result without its checksum.
    pub(super) fn stream(&self, name: &str) -> Vec<u8> {
        let result = self.bytes(name);
        result[..result.len() - 32].to_vec()
    }

    /// Publishes a result or a shuffle with the checksum that any host can compute.
    pub(super) fn forge(&self, file: &str, stream: &[u8]) {
        let task = file.split('.').next().unwrap();
        let job = hex::decode(self.json("bundle/manifest.json")["job"].as_str().unwrap()).unwrap();
        let tag = &self.bytes(&format!("bundle/tasks/{task}"))[16..32];
        let checksum = sha256(&[&job, tag, stream].concat());
        self.write(&format!("results/{file}"), [stream, &checksum].concat());
    }

    fn wrapped_key(&self, bundle: &str) -> String {
        let device = &self.json("bundle/manifest.json")["recipients"][0];
        format!("{bundle}/keys/{}-0", device.as_str().unwrap())
    }
}

fn a_changed_bundle_is_refused(on: &str) {
    let (folder, expected) = two_jobs();
    let honest = folder.files("bundle");
    let refused = |what: &str, change: &dyn Fn(), said: &[&str]| {
        eprintln!("{on}: {what}");
        change();
        folder.exec(&format!("{on} --task 0-1")).fails(3, said);
        assert!(folder.files("results").is_empty(), "{what}");
        folder.restore("bundle", &honest);
    };
    for (what, damage, cause) in DAMAGES {
        // Hardware names the cause in fewer words.
        let cause =
            if on == "--on cpu" || cause == "cut short" { cause } else { "refused it: the split" };
        refused(what, &|| folder.change("bundle/splits/1", damage), &["task 0-1", cause]);
    }
    let in_split = ["task 0-1", "split"];
    refused("no split", &|| folder.remove("bundle/splits/1"), &["task 0-1", "split 1 is missing"]);
    refused(
        "another task's split",
        &|| folder.copy("bundle/splits/0", "bundle/splits/1"),
        &in_split,
    );
    refused("another job's split", &|| folder.copy("other/splits/1", "bundle/splits/1"), &in_split);
    refused(
        "a false hint",
        &|| folder.change_manifest(|all| all["tasks"][1]["split"] = 2.into()),
        &in_split,
    );

    let (task, in_task) = ("bundle/tasks/0-1", ["task 0-1", "descriptor"]);
    refused("a changed descriptor", &|| folder.change(task, |bytes| bytes[52] ^= 1), &in_task);
    refused("another job's descriptor", &|| folder.copy("other/tasks/0-1", task), &in_task);
    refused("another task's descriptor", &|| folder.copy("bundle/tasks/0-0", task), &["task 0-1"]);

    let (design, key) = ("bundle/designs/0", folder.wrapped_key("bundle"));
    let at_load = ["the device refused the job"];
    refused("a changed design", &|| folder.change(design, |bytes| bytes[4000] ^= 1), &at_load);
    refused("a cut design", &|| folder.change(design, |bytes| bytes.truncate(2001)), &at_load);
    refused("another job's design", &|| folder.copy("other/designs/0", design), &at_load);
    refused("a changed key", &|| folder.change(&key, |bytes| bytes[100] ^= 1), &at_load);
    refused("another job's key", &|| folder.copy(&folder.wrapped_key("other"), &key), &at_load);
    refused("a damaged manifest", &|| folder.write("bundle/manifest.json", "{"), &["damaged"]);

    let stranger = folder.gatefold("provision -o stranger --bits 2048").stderr;
    let exec = format!("exec bundle --identity stranger/identity.key -o results {on}");
    folder.gatefold(&exec).fails(3, &["not addressed to this device"]);
    folder.copy(&key, &format!("bundle/keys/{}-0", stranger.split_whitespace().last().unwrap()));
    folder.gatefold(&exec).fails(3, &at_load);

    folder.change_manifest(|all| drop(all["tasks"].as_array_mut().unwrap().remove(1)));
    folder.exec(on).ok();
    folder.gatefold(OPEN).fails(3, &["task 0-1 has no result"]);
    folder.restore("bundle", &honest);
    folder.exec(on).ok();
    assert_eq!(folder.gatefold(OPEN).ok(), expected);
}

#[test]
fn the_cpu_refuses_a_changed_bundle() {
    a_changed_bundle_is_refused("--on cpu");
}

#[test]
fn the_hardware_refuses_a_changed_bundle() {
    a_changed_bundle_is_refused("--on sim");
}

#[test]
fn the_owner_refuses_changed_results() {
    let (folder, expected) = two_jobs();
    folder.gatefold("exec other --identity device/identity.key -o others").ok();
    let attempts = DEVICES.map(|on| {
        folder.remove("results");
        folder.exec(on).ok();
        folder.files("results")
    });
    for (honest, second) in [(&attempts[0], &attempts[1]), (&attempts[1], &attempts[0])] {
        folder.restore("results", honest);
        folder.restore("second", second);
        let stream = folder.stream("results/0-1");
        let refused = |change: &dyn Fn(), cause: &str| {
            change();
            folder.gatefold(&format!("{OPEN} --stats stats")).fails(3, &["task 0-1", cause]);
            assert!(!folder.path("stats").exists());
            folder.restore("results", honest);
        };
        for (_, damage, cause) in DAMAGES {
            let mut damaged = stream.clone();
            damage(&mut damaged);
            // After a cut, the checksum is read as a frame.
            let cause = if cause == "cut short" { "result 0-1" } else { cause };
            refused(&|| folder.forge("0-1", &damaged), cause);
        }
        refused(&|| folder.remove("results/0-1"), "has no result");
        refused(&|| folder.change("results/0-1", |all| *all.last_mut().unwrap() ^= 1), "checksum");
        refused(&|| folder.forge("0-1", &folder.stream("results/0-0")), "a frame of result 0-0");
        refused(&|| folder.forge("0-1", &folder.stream("others/0-1")), "does not verify");
        refused(&|| folder.forge("0-1", &folder.bytes("bundle/splits/1")), "a frame of split 1");
        let spliced = [&stream[..FRAME], &folder.stream("second/0-1")[FRAME..]].concat();
        refused(&|| folder.forge("0-1", &spliced), "does not verify at frame 1");
        folder.gatefold("open results --key other.key").fails(3, &["task 0-0", "another job"]);

        // A whole second attempt is as good as the first, even from another back end.
        folder.forge("0-1", &folder.stream("second/0-1"));
        assert_eq!(folder.gatefold(OPEN).ok(), expected);
    }

    // `exec` cannot tell a forgery with a checksum from a result, so the owner names it.
    folder.forge("0-1", b"forged");
    assert!(folder.exec("").stderr.contains("tasks run: 0"));
    folder.gatefold(OPEN).fails(3, &["task 0-1"]);
    folder.exec("--redo 0-1").ok();
    assert_eq!(folder.gatefold(OPEN).ok(), expected);
}

#[test]
fn nothing_of_an_earlier_round_is_accepted() {
    for on in DEVICES {
        let folder = Folder::with_device(&[("points", &points(1))]);
        folder.seal("kmeans points -k 3 --bits 16");
        folder.exec(on).ok();
        assert_eq!(folder.gatefold(&format!("{OPEN} --next-round bundle")).ok(), "");
        folder.gatefold(OPEN).fails(3, &["task 1-0 has no result"]);

        let honest = folder.files("bundle");
        folder.copy("bundle/tables/0-0", "bundle/tables/1-0");
        folder.exec(on).fails(3, &["task 1-0", "table"]);
        folder.restore("bundle", &honest);
        folder.change("bundle/tables/1-0", |table| table[40] ^= 1);
        folder.exec(on).fails(3, &["task 1-0", "table"]);
        folder.restore("bundle", &honest);

        folder.forge("1-0", &folder.stream("results/0-0"));
        let key = folder.bytes("job.key");
        folder
            .gatefold(&format!("{OPEN} --next-round bundle"))
            .fails(3, &["task 1-0", "result 0-0"]);
        assert!(folder.bytes("job.key") == key && folder.files("bundle") == honest);
    }
}
