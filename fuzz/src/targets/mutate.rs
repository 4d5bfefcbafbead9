//! Mutates a text by whole tokens, because nearly every change to a single byte would only be a
//! syntax error.

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 7 8 15 16 17 18 19 31 32 33 63 64 65 127 128 129 255 256 257 4096 \
    65535 65536 65537 2147483647 4294967295 4294967296 9223372036854775807 9223372036854775808 \
    18446744073709551615 170141183460469231731687303715884105728 \
    340282366920938463463374607431768211455 -1 0.5 1e9 1e308";
const WORDS: &str = "u8 i8 u16 i32 u32 u64 i64 u128 i128 usize bool true false null Word Text Kmer \
    Window Match Decimal Timestamp Pixel Origin Table Map Emit Option Some None Self self _ return break \
    continue mut const MAX MIN BITS default len min max pow abs rev step_by enumerate iter é";
const OPERATORS: &str = "+ - * / % & | ^ ! < > << >> == <= && || += -= *= /= <<= .. ..= ? () [] {}";

/// Returns the text with one token or phrase changed. Returns `None` for binary input and one time
/// in five, so that libFuzzer's own mutator is used instead.
pub fn mutated(bytes: &[u8], seed: u64) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed);
    let is_text = bytes.iter().filter(|byte| byte.is_ascii_graphic()).count() * 2 > bytes.len();
    if !is_text || random.u8(..5) == 0 {
        return None;
    }
    let tokens = Vec::from_iter(bytes.chunk_by(|&a, &b| {
        class(a) == class(b) && class(a) != Class::Punctuation || is_word(a) && is_word(b)
    }));
    let mut one_of = |wanted: Class| {
        let places = (0..tokens.len()).filter(|&at| class(tokens[at][0]) == wanted);
        let places = Vec::from_iter(places);
        Some([*random.choice(&places)?, *random.choice(&places)?])
    };
    let (chosen_class, list) = [
        (Class::Number, NUMBERS),
        (Class::Word, WORDS),
        (Class::Operator, OPERATORS),
        (Class::Punctuation, ""),
    ][(seed % 4) as usize];
    let [at, other] = one_of(chosen_class)?;
    let (end, new) = match (chosen_class, random.u8(..4)) {
        (Class::Punctuation, how) => {
            // Phrases that follow the same punctuation can often replace each other.
            let alike =
                (other..tokens.len()).chain(0..other).find(|&it| tokens[it] == tokens[at])?;
            let (end, taken) =
                (phrase_end(&tokens, at), &tokens[alike..phrase_end(&tokens, alike)]);
            match how {
                0 => (end, Vec::new()),
                1 => (at, taken.concat()),
                _ => (end, taken.concat()),
            }
        }
        (_, 0 | 1) => (at + 1, tokens[other].to_vec()),
        _ => (at + 1, random.choice(Vec::from_iter(list.split(' ')))?.into()),
    };
    Some([tokens[..at].concat(), new, tokens[end..].concat()].concat())
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Number,
    Word,
    Operator,
    /// A bracket, a comma or the like.
    Punctuation,
    Other,
}

fn class(byte: u8) -> Class {
    match byte {
        b'0'..=b'9' => Class::Number,
        _ if is_word(byte) => Class::Word,
        _ if b"+-*/%&|^!<>=?".contains(&byte) => Class::Operator,
        _ if b"([{}]),;:.".contains(&byte) => Class::Punctuation,
        _ => Class::Other,
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The next comma, semicolon or closing bracket that is not inside later brackets.
fn phrase_end(tokens: &[&[u8]], start: usize) -> usize {
    let mut depth = 0;
    let ends = |&at: &usize| {
        match tokens[at] {
            b"," | b";" | b")" | b"]" | b"}" if depth == 0 => return true,
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth -= 1,
            _ => {}
        }
        false
    };
    (start + 1..tokens.len()).find(ends).unwrap_or(tokens.len())
}
