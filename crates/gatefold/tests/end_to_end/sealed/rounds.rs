//! K-means, round by round.

use super::{OPEN, points};
use crate::Folder;

#[test]
fn kmeans_seals_its_points_once_and_repeats_itself_exactly() {
    let folder = Folder::with_device(&[("points", &points(2))]);
    let job = "kmeans points -k 3 --tolerance 0 --split-size 1K";
    let expected = folder.gatefold(&format!("run {job} --labels expected --stats clear.json")).ok();
    folder.seal(&format!("{job} --labels labels"));
    folder.remove("points");
    let (splits, next) = (folder.files("bundle/splits"), format!("{OPEN} --next-round bundle"));
    folder.exec("").ok();
    folder.gatefold(OPEN).fails(2, &["--next-round"]);
    let mut rounds = 1;
    loop {
        let (old_bundle, old_key) = (folder.files("bundle"), folder.bytes("job.key"));
        if !folder.gatefold(&next).ok().is_empty() {
            break;
        }
        // Once more: after it ended, and after a crash on either side of the key file's update.
        let issued = (folder.files("bundle"), folder.bytes("job.key"));
        for (bundle, key) in
            [(&issued.0, &issued.1), (&issued.0, &old_key), (&old_bundle, &issued.1)]
        {
            folder.restore("bundle", bundle);
            folder.write("job.key", key);
            // Once the key file has the round, its lack of results is no progress.
            match *key == old_key {
                true => assert_eq!(folder.gatefold(&next).ok(), ""),
                false => folder.gatefold(&next).fails(3, &["none of it has come back"]),
            }
            assert!((folder.files("bundle"), folder.bytes("job.key")) == issued);
        }
        folder.exec("--interpret").ok();
        rounds += 1;
    }
    assert!(rounds > 3 && folder.files("bundle/splits") == splits);
    assert_eq!(folder.gatefold(&format!("{OPEN} --labels moved --stats open.json")).ok(), expected);
    assert!(folder.read("labels") == folder.read("expected"));
    assert!(folder.read("moved") == folder.read("expected"));
    for name in ["input_bytes", "records", "pairs_mapped", "inertia", "iterations"] {
        assert_eq!(folder.json("open.json")[name], folder.json("clear.json")[name], "{name}");
    }
}
