//! Identities and their files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use gatefold_seal::{Error, Identity, Recipient};

fn openssl(folder: &Path, arguments: &str) {
    let ran = Command::new("openssl").args(arguments.split(' ')).current_dir(folder).output();
    assert!(ran.expect("these tests need openssl").status.success(), "openssl {arguments}");
}

fn complaint<T>(outcome: Result<T, Error>) -> String {
    outcome.err().expect("it is refused").to_string()
}

#[test]
fn a_saved_identity_is_private_and_is_never_overwritten() {
    let (folder, identity) = (tempfile::tempdir().unwrap(), Identity::generate(2048).unwrap());
    let [private, public] = ["identity.key", "identity.pub"].map(|name| folder.path().join(name));
    identity.save(folder.path()).unwrap();
    assert_eq!(private.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(matches!(Identity::generate(2048).unwrap().save(folder.path()), Err(Error::Exists(_))));
    let fingerprint = identity.recipient().fingerprint();
    assert_eq!(Identity::read(&private).unwrap().recipient().fingerprint(), fingerprint);
    assert_eq!(Recipient::read(&public).unwrap().fingerprint(), fingerprint);
    openssl(folder.path(), "pkey -in identity.key -check -noout");

    assert!(complaint(Recipient::read(&private)).contains("give its public half"));
    assert!(complaint(Identity::read(&public)).contains("give its private half"));
    let pasted = fs::read_to_string(&public).unwrap().replace('\n', " \r\n");
    fs::write(&public, format!("\u{feff}The key of board 2:\r\n\r\n{pasted}\r\n")).unwrap();
    assert_eq!(Recipient::read(&public).unwrap().fingerprint(), fingerprint);
}

#[test]
fn keys_from_openssl_work_or_say_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let (run, path) = (|line: &str| openssl(folder.path(), line), |name| folder.path().join(name));
    run("genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:2048 -out good");
    run("pkey -in good -pubout -out public");
    let identity = Identity::read(&path("good")).unwrap();
    let recipient = Recipient::read(&path("public")).unwrap();
    assert_eq!(identity.recipient().fingerprint(), recipient.fingerprint());
    assert_eq!((identity.numbers().bits, identity.numbers().p.len()), (2048, 128));

    run("pkey -in good -traditional -out old");
    assert!(complaint(Identity::read(&path("old"))).contains("openssl pkey"));
    for kind in ["RSA -pkeyopt rsa_keygen_bits:1024", "RSA -pkeyopt rsa_keygen_primes:3", "ED25519"]
    {
        run(&format!("genpkey -algorithm {kind} -out unfit"));
        assert!(complaint(Identity::read(&path("unfit"))).contains("2048 or 3072"), "{kind}");
    }
}
