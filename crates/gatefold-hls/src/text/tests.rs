use fastrand::Rng;
use gatefold_ir::text::PADDING;

use super::*;

/// Runs the gates over a text and its padding.
fn run(Automaton { circuit, results }: &Automaton, text: &str) -> Vec<bool> {
    let mut state = vec![false; circuit.next.len()];
    for byte in text.bytes().chain(vec![PADDING; WORD_BYTES - text.len() % WORD_BYTES]) {
        let value = |signal, gates: &[bool]| match signal {
            Signal::Constant(value) => value,
            Signal::Class(at) => {
                circuit.classes[at].0[usize::from(byte / 128)] >> (byte % 128) & 1 == 1
            }
            Signal::State(at) => state[at],
            Signal::Gate(at) => gates[at],
        };
        let mut gates = Vec::new();
        for &gate in &circuit.gates {
            gates.push(match gate {
                Gate::Not(a) => !value(a, &gates),
                Gate::And(a, b) => value(a, &gates) && value(b, &gates),
                Gate::Or(a, b) => value(a, &gates) || value(b, &gates),
            });
        }
        state = circuit.next.iter().map(|&signal| value(signal, &gates)).collect();
    }
    results.iter().map(|&bit| state[bit]).collect()
}

fn pattern(rng: &mut Rng, depth: u32) -> String {
    const ATOMS: &str = r"a a b k é 語 . (?s:.) [ab] [^a] [^é] [à-ï] (?i:k) \n \r \x00 (?:) ^ $ (?m:^) (?m:$)
        (?mR:^) (?mR:$) (?-u:\b) (?-u:\B) (?-u:\w) (?-u:\b{start}) (?-u:\b{end-half}) [a&&b]";
    const UNICODE_ATOMS: &str = r"\b \B \d \s \< \> \b{start-half}";
    let choose = |rng: &mut Rng, all: &'static str| {
        rng.choice(Vec::from_iter(all.split_whitespace())).unwrap()
    };
    match if depth == 0 { 0 } else { rng.u8(..7) } {
        0 if rng.u8(..12) == 0 => choose(rng, UNICODE_ATOMS).to_owned(),
        0 => choose(rng, ATOMS).to_owned(),
        1 => format!("({}|{})", pattern(rng, depth - 1), pattern(rng, depth - 1)),
        2 | 3 => format!(
            "(?:{}){}",
            pattern(rng, depth - 1),
            choose(rng, "* + ? +? {2} {0,2} {2,3} {2,}")
        ),
        _ => pattern(rng, depth - 1) + &pattern(rng, depth - 1),
    }
}

#[test]
fn automata_agree_with_the_regex_crate() {
    let (mut rng, mut outcomes) = (Rng::with_seed(1), [0; 2]);
    let letters = ["a", "a", "b", "K", " ", "\n", "\r", "7", "é", "\u{212a}", "語", "😀"];
    for _ in 0..1000 {
        let (inner, anchored) = (pattern(&mut rng, 3), format!("^(?:{})$", pattern(&mut rng, 3)));
        let tests = [Test::Matches(inner), Test::Matches(anchored), Test::EndsWith("a".into())];
        let is_ascii = tests.iter().any(Test::needs_ascii);
        let automaton = Automaton::new(&tests.each_ref().map(Test::expression), is_ascii);
        let probers = tests.clone().map(|test| Probe::Test(test).compile());
        let letters = &letters[..if is_ascii { 8 } else { letters.len() }];
        for _ in 0..40 {
            let length = rng.usize(..12).min(rng.usize(..12));
            let text = String::from_iter((0..length).map(|_| *rng.choice(letters).unwrap()));
            let expected = probers.each_ref().map(|it| it.apply(text.as_bytes()) == [1]);
            assert_eq!(run(&automaton, &text), expected, "{tests:?} on {text:?}");
            outcomes[usize::from(expected[0])] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10_000), "{outcomes:?}");
}
