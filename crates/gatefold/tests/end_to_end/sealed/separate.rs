//! Mappers and reducers under a hostile host.

use super::hostile::{DAMAGES, FRAME};
use super::{DEVICES, OPEN};
use crate::{Folder, naive_wordcount, prose};

const MAPPERS: [&str; 3] = ["0-0", "0-1", "0-2"];

/// One bundle serves all of the steps, so that its two simulators are built once.
#[test]
fn reducers_count_each_mapper_exactly_once() {
    let long_words = format!(" {} {} ", "long".repeat(1500), "ü".repeat(9));
    let text = prose(7, 30_000) + &long_words + &prose(8, 14_000) + &long_words;
    let (folder, expected) = (Folder::with_device(&[("text", &text)]), naive_wordcount(&text));
    let job = "wordcount text --split-size 20K --reducers 2 --bank-entries 64";
    folder.seal(job);
    folder.gatefold(&format!("seal {job} --to device/identity.pub --key other.key -o other")).ok();
    folder.gatefold("exec other --identity device/identity.key -o others").ok();
    assert_eq!(
        folder.json("bundle/manifest.json")["tasks"][4]["after"],
        serde_json::json!(MAPPERS)
    );

    let attempts = DEVICES.map(|on| {
        folder.remove("results");
        folder.exec(on).ok();
        assert!(folder.gatefold(OPEN).ok() == expected, "{on}");
        for mapper in MAPPERS {
            let [one, two] =
                [1, 2].map(|part| folder.stream(&format!("results/{mapper}.{part}")).len());
            assert!(one == two && one % FRAME == 0, "{on}: the shuffles are not padded alike");
        }
        folder.files("results")
    });
    folder.restore("cpu", &attempts[0]);
    folder.restore("sim", &attempts[1]);
    assert!(folder.bytes("cpu/0-1.1") != folder.bytes("sim/0-1.1"));

    for (on, own, other) in [("--on cpu", "cpu", "sim"), ("--on sim", "sim", "cpu")] {
        // Each reducer gets another attempt of one mapper, and the owner that of the second.
        folder.restore("results", &folder.files(own));
        ["0-1.2", "0-1"]
            .iter()
            .for_each(|file| folder.copy(&format!("{other}/{file}"), &format!("results/{file}")));
        ["0-3", "0-4"].iter().for_each(|reducer| folder.remove(&format!("results/{reducer}")));
        assert!(folder.exec(on).stderr.contains("tasks run: 2;"));
        assert!(folder.gatefold(OPEN).ok() == expected, "{on}");
        a_reducer_refuses_all_but_its_inputs(&folder, on, &expected);
    }

    let bundle = folder.files("bundle");
    folder.change_manifest(|all| all["tasks"][0]["partitions"] = 1.into());
    folder.exec("--redo 0-0").fails(3, &["task 0-0", "partitions"]);
    folder.restore("bundle", &bundle);
    folder.remove("results/0-4");
    folder.gatefold(OPEN).fails(3, &["task 0-4 has no result"]);
    folder.forge("0-4", &folder.stream("results/0-3"));
    folder.gatefold(OPEN).fails(3, &["task 0-4", "result 0-3"]);
    assert!(folder.exec("--redo 0-1").stderr.contains("tasks run: 3\n"));
    assert!(folder.gatefold(OPEN).ok() == expected);
}

fn a_reducer_refuses_all_but_its_inputs(folder: &Folder, on: &str, expected: &str) {
    // From the hardware, whose small banks evict, it has many frames.
    let shuffle = folder.stream("sim/0-1.1");
    folder.remove("results/0-3");
    let (bundle, results) = (folder.files("bundle"), folder.files("results"));
    let feed =
        |order: &[&str]| folder.change_manifest(|all| all["tasks"][3]["after"] = order.into());
    let reduce = || folder.exec(&format!("{on} --task 0-3"));
    let refused = |what: &str, change: &dyn Fn(), cause: &str| {
        eprintln!("{on}: {what}");
        change();
        reduce().fails(3, &["task 0-3", cause]);
        assert!(!folder.path("results/0-3").exists());
        folder.restore("bundle", &bundle);
        folder.restore("results", &results);
    };
    for (what, damage, _) in DAMAGES {
        let mut damaged = shuffle.clone();
        damage(&mut damaged);
        refused(what, &|| folder.forge("0-1.1", &damaged), "");
    }
    let instead = |file: &str| folder.forge("0-1.1", &folder.stream(file));
    refused("another partition", &|| instead("results/0-1.2"), "input");
    refused("the mapper's result", &|| instead("results/0-1"), "input");
    refused("another mapper's shuffle", &|| instead("results/0-0.1"), "does not verify");
    refused("another job's shuffle", &|| instead("others/0-1.1"), "does not verify");
    let spliced = [&shuffle[..FRAME], &folder.stream("cpu/0-1.1")[FRAME..]].concat();
    refused("two attempts", &|| folder.forge("0-1.1", &spliced), "does not verify");
    refused("no shuffle", &|| folder.remove("results/0-1.1"), "still waits for 1 of");
    refused("a repeat in its place", &|| feed(&["0-0", "0-0", "0-2"]), "still waits for 1 of");

    feed(&["0-2", "0-2", "0-0", "0-2", "0-1"]);
    reduce().ok();
    assert!(folder.gatefold(OPEN).ok() == expected);
    folder.restore("bundle", &bundle);
}
