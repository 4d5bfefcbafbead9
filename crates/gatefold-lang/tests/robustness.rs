//! No file makes the compiler panic. The command's tests have the jobs that are past a limit.

use fastrand::Rng;
use gatefold_lang::{Source, compile};

const SAMPLE: &str = include_str!("sample/job.rs");
const STRANGERS: &str = "0 1 -1 255 65536 340282366920938463463374607431768211455 u8 i128 usize \
    bool Word Text Decimal Timestamp ? Option Self self None Some _ .. ..= () [] {} ! - & * mut return break continue \
    \"\" \"é\" 'a' 1.5 true as , ; . :: < > | @ = default len emit min prefix map reduce é";

/// The diagnostic, if the job is refused.
fn refusal(text: &str) -> Option<String> {
    let compiled = std::panic::catch_unwind(|| compile(Source::new("job.rs", text), &[]).err());
    let report = compiled.unwrap_or_else(|_| panic!("the compiler panicked on:\n{text}"));
    report.map(|report| report.to_string())
}

/// Names, numbers and single other characters. Joined, they are the text again.
fn pieces(text: &str) -> Vec<&str> {
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let chunks = text.as_bytes().chunk_by(|&a, &b| in_name(a) && in_name(b) || a <= 32 && b <= 32);
    chunks.map(|chunk| std::str::from_utf8(chunk).unwrap()).collect()
}

#[test]
fn mutated_jobs_compile_or_get_a_diagnostic() {
    assert_eq!(refusal(SAMPLE), None);
    let (original, strangers) = (pieces(SAMPLE), STRANGERS.split(' ').collect::<Vec<_>>());
    let class = |piece: &str| piece.chars().next().map(|c| (c.is_alphabetic(), c.is_numeric()));
    let solid: Vec<usize> = (0..original.len()).filter(|&at| original[at].trim() != "").collect();
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..3000 {
        let (mut rng, mut mutant) = (Rng::with_seed(seed), original.clone());
        for _ in 0..rng.u8(1..3) {
            let at = *rng.choice(&solid).unwrap();
            // Replacing a token by one of its kind mostly still parses, and so tests later passes.
            let alike =
                solid.iter().filter(|&&other| class(original[other]) == class(original[at]));
            mutant[at] = match rng.u8(..6) {
                0 => "",
                1 | 2 => rng.choice(&strangers).unwrap(),
                _ => original[*rng.choice(alike.collect::<Vec<_>>()).unwrap()],
            };
        }
        let text = mutant.concat();
        match refusal(&text) {
            None => accepted += 1,
            Some(said) => {
                assert!(said.starts_with("error") && !said.contains("a bug"), "{said}\n{text}");
                refused += 1;
            }
        }
    }
    assert!(accepted > 30 && refused > 1000, "{accepted} accepted, {refused} refused");
}
