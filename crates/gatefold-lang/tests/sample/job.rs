use gatefold_job::*;

type Count = u64;
const SLOTS: usize = 4;
const WEIGHTS: [i16; SLOTS] = [3, -1, 4, 1];
const NAME: &str = "the";

#[derive(Clone, Copy, Default)]
pub struct Tally { pub count: Count, pub best: Option<(i16, Text<3>)> }

struct Hash(u32);

impl Hash {
    const START: Self = Hash(5381);

    fn add(&mut self, byte: u8) -> bool {
        self.0 = self.0.rotate_left(5).wrapping_mul(33) ^ u32::from(byte);
        self.0 % 7 == 0
    }
}

fn score(bytes: &[u8; SLOTS], (low, high): (i16, i16)) -> Option<i16> {
    let mut total = 0;
    for (at, &byte) in bytes.iter().enumerate().rev() {
        total += match byte {
            0 => return None,
            b'a' | b'e' => WEIGHTS[at],
            n @ 100..=120 if n > 101 => -(n as i16) >> 2,
            _ => continue,
        };
    }
    total.clamp(low, high).checked_pow(2)
}

pub fn map(word: Word, out: &mut Emit<(Word, bool), Tally>) {
    let (mut bytes, mut hash) = ([0; SLOTS], Hash::START);
    'outer: for at in 0..word.len().min(SLOTS) {
        for step in (0..=4).step_by(2) {
            if hash.add(word.byte(at + step)) && word != NAME { break 'outer; }
        }
        bytes[at] = word.byte(at);
    }
    let Some(points) = score(&bytes, (-9, i16::MAX)) else { return };
    if let [first, .., 1..=255] = bytes && !word.starts_with("un") {
        let best = Some((points / 3, word.prefix::<3>()));
        out.emit((word, first.is_ascii()), Tally { best, ..Default::default() });
    } else {
        out.emit((word, false), Tally { count: 1, best: Some((0, Text::new("no"))) });
    }
}

pub fn reduce(a: Tally, b: Tally) -> Tally {
    Tally { count: a.count + b.count, best: a.best.max(b.best) }
}

fn share(total: Count, time: Timestamp) -> Option<Decimal<2>> {
    let (mut low, mut high) = (Decimal::<1>::new("0.5"), Decimal::ratio(total.isqrt(), 3));
    (low, high) = (high * time.floor_day().hour(), 2 * low / high);
    assert!((low..=high).contains(&Decimal::ZERO), "a message");
    Some((high + Decimal::from_units(time.seconds().checked_neg()?)).rescale())
}

pub fn finish(key: (Word, bool), tally: Tally) -> (Option<Decimal<2>>, Text<3>) {
    let text = tally.best.unwrap_or_default().1.to_ascii_uppercase();
    let time = match key.0.as_str() {
        "now" if text.ends_with("E") => Timestamp::new("2024-02-29"),
        _ if matches!(text.as_str(), "A" | "AN") => panic!(),
        _ => Timestamp::MAX,
    };
    (share(tally.count, time), text.after("T").before("E"))
}
