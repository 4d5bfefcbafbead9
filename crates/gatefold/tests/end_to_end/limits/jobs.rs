//! Job files and device files.

use super::chain;
use crate::Folder;

/// A job with these items, whose `map` has this body. It starts with `n`, and emits it.
fn job(items: &str, body: &str) -> Folder {
    let job = format!(
        "{items}\nfn map(word: Word, out: &mut Emit<u64, u64>) {{
            let mut n = word.len() as u64;
            {body}
            out.emit(n, 1);
        }}
        fn reduce(a: u64, b: u64) -> u64 {{ a + b }}"
    );
    Folder::with(&[("job.rs", &job), ("text", "a bb")])
}

#[track_caller]
fn refused(items: &str, body: &str, said: &str) {
    job(items, body).capped("run job.rs text").fails(1, &[said]);
}

/// Functions `f1` and on, each with a body made of its call of the one before.
fn calls(count: usize, body: impl Fn(&str) -> String) -> String {
    let function = |n| format!("fn f{n}(x: u64) -> u64 {{ {} }}\n", body(&format!("f{}", n - 1)));
    "fn f0(x: u64) -> u64 { x.rotate_left(1) ^ 5 }\n".to_owned() + &chain(count, function)
}

#[test]
fn a_huge_file() {
    let folder = Folder::new();
    folder.write_huge("job.rs", "fn map");
    folder.capped("check job.rs").fails(1, &["at most 1048576 bytes"]);
    folder.write_huge("chip.toml", "lut = 1");
    folder.capped("plan wordcount --device chip.toml").fails(1, &["larger than 64 KiB"]);
    folder.write("chip.toml", format!("lut = {}", "[".repeat(60_000)));
    folder.capped("plan wordcount --device chip.toml").fails(1, &["chip.toml", "line 1"]);
}

#[test]
fn nesting() {
    refused("", &format!("n = {}1{};", "(".repeat(129), ")".repeat(129)), "too deeply");
    refused("", &format!("n = {}1;", "!".repeat(100_000)), "too deeply");
    refused("", &format!("n = 1{};", " ^ n".repeat(100_000)), "too deeply");
    refused("", &format!("let x: {}u8;", "Option<".repeat(50_000)), "too deeply");
    refused(&calls(100, |f| format!("{f}(x)")), "n = f100(n);", "more than 64 deep");
}

#[test]
fn nesting_that_adds_up_through_calls_and_definitions() {
    let negated = calls(60, |f| format!("{}{f}(x)", "!".repeat(8000)));
    refused(&negated, "n = f60(n);", "too deeply");
    let looped = calls(9, |f| {
        let loops = "for _ in 0..1 { ".repeat(30);
        format!("let mut y = x; {loops} y = {f}(y); {} y", "}".repeat(30))
    });
    refused(&looped, "n = f9(n);", "loops nest more than 256 deep");
    let wrapped = chain(30_000, |n| format!("let t{n} = (t{},);", n - 1));
    refused("", &format!("let t0 = n; {wrapped}"), "nested too deeply");
    let arms = chain(60_000, |n| format!("{n} => {},", n % 7));
    refused("", &format!("n = match n {{ {arms} _ => 0 }};"), "too deeply");
}

#[test]
fn values_and_types() {
    refused("", "let x = [0u8; 1 << 40];", "at most 65536 integers");
    refused("const A: [[u8; 1 << 16]; 1 << 16] = [[0; 1 << 16]; 1 << 16];", "A;", "at most 65536");
    let paired = chain(40, |n| format!("let t{n} = (t{0}, t{0});", n - 1));
    refused("", &format!("let t0 = n; {paired}"), "at most 65536");
    // Each type is small when it is first seen, and the first ends with 2^60 parts.
    let unknown = chain(61, |n| format!("let mut t{n} = None;"));
    let doubled = chain(60, |n| format!("t{n} = Some((t{0}, t{0}));", n + 1));
    refused("", &format!("{unknown} {doubled} t61 = Some(n);"), "too large");
}

#[test]
fn unrolled_nodes() {
    refused("", "for i in 0..u128::MAX { n ^= i as u64; }", "more than 65536 times");
    let nested = "for i in 0..60000 { for j in 0..60000 { n = n * i + j; } }";
    refused("", nested, "more than 16777216 operations");
    refused(&calls(40, |f| format!("{f}({f}(x))")), "n = f40(n);", "too large");
    let dividing = calls(40, |f| format!("{f}({f}(x)).isqrt() + x"));
    refused(&dividing, "n = f40(n);", "too large");
    let variables = chain(30_000, |n| format!("let v{n} = n;"));
    refused("", &(variables + &"if n > 1 { return; }".repeat(20_000)), "too large");
    let long = job("", "for i in 0..1000 { for j in 0..1000 { n = n.rotate_left(1) ^ i ^ j; } }");
    long.capped("build job.rs -o worker").fails(1, &["too large for hardware"]);
}

#[test]
fn signatures() {
    let with = |map: &str, value: &str, said| {
        let job = format!("fn map({map}\nfn reduce(a: {value}, b: {value}) -> {value} {{ a }}");
        Folder::with(&[("job.rs", &job)]).capped("check job.rs").fails(1, &[said]);
    };
    with("w: Word, out: &mut Emit<[u8; 16385], u8>) {}", "u8", "at most 16384 bytes");
    with("w: [u64; 2049], out: &mut Emit<u8, u8>) {}", "u8", "at most 16384 bytes");
    with("w: Word, out: &mut Emit<Text<257>, u8>) {}", "u8", "256");
    with("w: Word, t: &Table<u8, 2147483649>, out: &mut Emit<u8, u8>) {}", "u8", "2147483648");
    with("w: Word, t: &Map<Text<17>, u8, 9>, out: &mut Emit<u8, u8>) {}", "u8", "128");
    let emits = |key: &str, times| {
        format!(
            "w: Word, out: &mut Emit<[u128; {key}], ()>) {{ for _ in 0..{times} {{ \
                 for i in 0..256 {{ out.emit([i; {key}], ()); }} }} }}"
        )
    };
    with(&emits("1", 257), "()", "more than 65536 pairs a record");
    with(&emits("65", 256), "()", "more than 64 MiB a record");
}
