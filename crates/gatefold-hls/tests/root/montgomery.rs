//! The arithmetic core, on a RAM that the test keeps.

use std::collections::HashMap;
use std::mem::replace;

use fastrand::Rng;
use num_bigint::BigUint;

use crate::bench::Bench;

const A: usize = 1;
const B: usize = 2;
const MODULUS: usize = 3;
const D: usize = 4;

struct Core {
    bench: Bench,
    ram: Vec<u64>,
    words: usize,
    cycles: HashMap<&'static str, u64>,
}

impl Core {
    fn new(words: usize) -> Core {
        let mut bench = Bench::new("gf_montgomery", &[]);
        bench.set("large_i", words == 24);
        for (port, slot) in [("a_i", A), ("b_i", B), ("modulus_i", MODULUS), ("d_i", D)] {
            bench.set(port, slot as u64);
        }
        bench.until("idle_o", true);
        Core { bench, ram: vec![u64::MAX; 2048], words, cycles: HashMap::new() }
    }

    fn store(&mut self, slot: usize, number: &BigUint) {
        let mut digits = number.to_u64_digits();
        digits.resize(self.words, 0);
        self.ram[32 * slot..][..self.words].copy_from_slice(&digits);
    }

    fn number(&self, slot: usize) -> BigUint {
        self.ram[32 * slot..][..self.words].iter().rfold(BigUint::ZERO, |high, &x| (high << 64) + x)
    }

    /// Returns d, and checks that the operation takes as long as it did before.
    fn run(&mut self, operation: &'static str, a: &BigUint, b: &BigUint) -> BigUint {
        self.store(A, a);
        self.store(B, b);
        let Core { bench, ram, .. } = self;
        bench.set(operation, true);
        bench.pulse("start_i");
        let (start, mut asked) = (bench.cycle, 0);
        while !bench.is("idle_o") {
            let read = replace(&mut asked, ram[bench.get("read_address_o") as usize]);
            if bench.is("write_o") {
                ram[bench.get("write_address_o") as usize] = bench.get("write_data_o");
            }
            bench.step();
            bench.set("read_data_i", read);
            assert!(bench.cycle < start + 2000, "{operation} hangs");
        }
        bench.set(operation, false);
        let cycles = bench.cycle - start;
        assert_eq!(cycles, *self.cycles.entry(operation).or_insert(cycles), "{operation}");
        self.number(D)
    }
}

/// A random number with many of the words that make carries propagate.
fn awkward(random: &mut Rng, words: usize) -> BigUint {
    (0..words).fold(BigUint::ZERO, |high, _| {
        (high << 64) + [0, u64::MAX, random.u64(..), random.u64(..)][random.usize(..4)]
    })
}

#[test]
fn every_operation_is_exact_and_takes_a_fixed_time() {
    let mut random = Rng::with_seed(1);
    let one = BigUint::from(1u8);
    for words in [16, 24] {
        let mut core = Core::new(words);
        let r = &one << (64 * words);
        let (least, most) = ((&r >> 1u8) + 1u8, &r - 1u8);
        let others = [(); 3].map(|()| awkward(&mut random, words) | &least);
        for n in others.iter().chain([&least, &most]) {
            core.store(MODULUS, n);
            core.run("prepare_i", &one, &one);
            let r_inverse = r.modinv(n).unwrap();
            let mut values = vec![BigUint::ZERO, one.clone(), n - 1u8, most.clone()];
            values.extend([(); 2].map(|()| awkward(&mut random, words)));
            for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                let (x, y) = (&(a % n), &(b % n));
                assert_eq!(core.run("multiply_i", a, y), a * y * &r_inverse % n);
                assert_eq!(core.run("multiply_i", x, b), x * b * &r_inverse % n);
                assert_eq!(core.run("add_i", x, y), (x + y) % n);
                assert_eq!(core.run("subtract_i", x, y), (x + n - y) % n);
                core.store(D, a);
                let low = core.run("expand_i", a, b);
                assert_eq!(core.number(D + 1) * &r + low, a * b + a);
            }
        }
    }
}
