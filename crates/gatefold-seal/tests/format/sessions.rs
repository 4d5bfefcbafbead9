//! What a device in software accepts.

use gatefold_format::{Digest, StreamKind, StreamName};
use gatefold_seal::{Descriptor, Error, Identity, JobKey, Purpose, Sealer, Session, TaskId};

fn seal(key: &JobKey, purpose: Purpose, name: StreamName, text: &[u8]) -> Vec<u8> {
    let mut sealer = Sealer::new(Vec::new(), &key.subkey(purpose), name, None);
    sealer.write(text).unwrap();
    sealer.finish().unwrap().0
}

#[test]
fn a_key_serves_one_design_and_a_descriptor_too() {
    let (identity, key) = (Identity::generate(2048).unwrap(), JobKey::generate().unwrap());
    let [ours, other] = [[1; 4096], [2; 4096]];
    let [digest, other_digest] = [ours, other].map(|design| key.digest(&design));
    let wrapped = key.wrap(&digest, identity.recipient()).unwrap();
    let load = |digest: &Digest, design: &[u8]| {
        Session::load(
            &identity,
            &wrapped,
            &seal(&key, Purpose::Design(digest), StreamName::DESIGN, design)[..],
        )
    };
    assert!(matches!(load(&other_digest, &other), Err(Error::Refused)));
    assert!(matches!(load(&digest, &other), Err(Error::Refused)));
    let (session, design) = load(&digest, &ours).unwrap();
    assert_eq!(design[..], ours);

    let id = TaskId { round: 0, number: 4 };
    let opens = |digest: &Digest, descriptor: &[u8], table_bytes| {
        let task = seal(&key, Purpose::Task(digest), id.name(StreamKind::Task), descriptor);
        let input = [task, seal(&key, Purpose::Input, StreamName::table(0, 0), &[0; 64])].concat();
        session.open(id, table_bytes, None, &input[..], Vec::new()).is_ok()
    };
    let table = Some(StreamName::table(0, 0));
    let descriptor =
        Descriptor::Map { partitions: None, table, split: StreamName::split(0), header: [0; 32] }
            .bytes();
    assert!(opens(&digest, &descriptor, 64));
    assert!(!opens(&other_digest, &descriptor, 64));
    assert!([0, 32, 96].iter().all(|&table_bytes| !opens(&digest, &descriptor, table_bytes)));
    for fixed in [0, 1, 7, 8, 9, 10, 16, 17, 18, 24, 31, 48, 63] {
        let mut changed = descriptor.clone();
        changed[fixed] ^= 2;
        assert!(!opens(&digest, &changed, 64), "byte {fixed}");
    }
}
