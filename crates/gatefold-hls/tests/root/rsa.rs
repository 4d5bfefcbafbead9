//! RSA's private operation, with no padding.

use fastrand::Rng;
use gatefold_device::RsaNumbers;
use gatefold_seal::Identity;
use num_bigint::BigUint;

use crate::bench::Bench;
use crate::keys::{DEVICE, encrypt, from_openssl, to_bytes};

/// The cycles of a decryption, which are the same for every key and input. The limit at 3072 bits
/// is ten million.
fn cycles(bits: u32) -> u64 {
    if bits == 2048 { 1_612_902 } else { 5_051_054 }
}

/// The result, unless the input is out of range.
fn decrypt(key: &RsaNumbers, input: &[u8]) -> Option<Vec<u8>> {
    let mut bench = Bench::new("gf_rsa", &[]);
    bench.provision(key);
    bench.until("in_ready_o", true);
    let start = bench.cycle;
    input.chunks(4).for_each(|word| bench.send(word));
    let mut result = Vec::new();
    for _ in input {
        bench.until("out_valid_o", true);
        result.push(bench.get("out_data_o") as u8);
        bench.pulse("out_ready_i");
    }
    assert_eq!(bench.cycle - start, cycles(key.bits));
    bench.is("in_range_o").then_some(result)
}

fn assert_inverts(key: &RsaNumbers, message: &BigUint) {
    let message = to_bytes(message, key);
    assert_eq!(decrypt(key, &encrypt(&message, key)), Some(message));
}

/// With its primes in both orders, so that p is once below q.
fn assert_works(identity: &Identity, random: &mut Rng) {
    let key = identity.numbers();
    let [n, p, q] = [key.n, key.p, key.q].map(BigUint::from_bytes_be);
    let q_inverse = &p.modinv(&q).unwrap().to_bytes_be();
    let swapped = RsaNumbers { p: key.q, q: key.p, dp: key.dq, dq: key.dp, q_inverse, ..key };
    for key in [key, swapped] {
        let noise: Vec<u8> = key.n.iter().map(|_| random.u8(..)).collect();
        assert_inverts(&key, &(BigUint::from_bytes_be(&noise) % &n));
    }
}

#[test]
fn keys_of_both_sizes_and_makers_decrypt() {
    let mut random = Rng::with_seed(1);
    assert_works(&DEVICE, &mut random);
    assert_works(&from_openssl(2048), &mut random);
    assert_works(&from_openssl(3072), &mut random);
}

#[test]
fn extreme_numbers_decrypt() {
    let key = DEVICE.numbers();
    let [n, p, q] = [key.n, key.p, key.q].map(BigUint::from_bytes_be);
    // n - 1 has the greatest residues. Each prime has one residue of zero, and the greater prime
    // also exceeds the other modulus.
    for message in [BigUint::ZERO, 1u8.into(), n - 1u8, p, q] {
        assert_inverts(&key, &message);
    }
}

#[test]
fn numbers_from_n_up_are_out_of_range() {
    let large = Identity::generate(3072).unwrap();
    assert_eq!(decrypt(&large.numbers(), large.numbers().n), None);
    let key = DEVICE.numbers();
    let above = to_bytes(&(BigUint::from_bytes_be(key.n) + 1u8), &key);
    for input in [key.n, &above, &[0xff; 256]] {
        assert_eq!(decrypt(&key, input), None);
    }
}
