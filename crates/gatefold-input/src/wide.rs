//! Recognises UTF-32, and UTF-16 that has no byte-order mark.

/// The order of bytes in which a file that starts so is UTF-32, if there is one.
pub(crate) fn utf32_order(start: &[u8]) -> Option<&'static str> {
    let (units, rest) = start.as_chunks();
    let reads = |order: fn([u8; 4]) -> u32| {
        units.iter().all(|&unit| char::from_u32(order(unit)).is_some_and(is_printable))
    };
    let orders = [("LE", u32::from_le_bytes as fn(_) -> _), ("BE", u32::from_be_bytes)];
    let found = orders.into_iter().find(|&(_, order)| reads(order));
    found.filter(|_| units.len() > 1 && rest.is_empty()).map(|(name, _)| name)
}

/// The label of the UTF-16 that a file's start is most like, if it is like either. Nearly any bytes
/// are valid UTF-16, so they must also be suspect as they are: have controls, or be undecodable.
pub(crate) fn utf16_label(
    start: &[u8],
    has_controls: bool,
    is_undecodable: bool,
) -> Option<&'static str> {
    if start.starts_with("\u{feff}".as_bytes()) {
        return None;
    }
    let likeness = |order: fn([u8; 2]) -> u16| {
        let units = Units(start.as_chunks().0.iter().map(|&unit| order(unit)).collect());
        let is_like =
            has_controls && units.are_alphabetic() || units.are_east_asian(is_undecodable);
        (is_like && units.are_printable()).then(|| (units.count(is_break), units.count(is_common)))
    };
    let (little, big) = (likeness(u16::from_le_bytes), likeness(u16::from_be_bytes));
    little.or(big).map(|_| if little >= big { "utf-16le" } else { "utf-16be" })
}

struct Units(Vec<u16>);

impl Units {
    fn count(&self, test: impl Fn(u16) -> bool) -> usize {
        self.0.iter().filter(|&&unit| test(unit)).count()
    }

    /// A long sample may end within a pair of surrogates, or have a stray control character.
    fn are_printable(&self) -> bool {
        let characters = char::decode_utf16(self.0.iter().copied());
        characters.filter(|found| !found.clone().is_ok_and(is_printable)).count()
            <= self.0.len() / 100
    }

    /// Whether most are Latin or of one other alphabet, whose letters share their high byte.
    fn are_alphabetic(&self) -> bool {
        let in_block = |high: u16| self.count(|unit| unit >> 8 == high);
        // One letter makes no alphabet.
        let other = (0x01..0x20).map(in_block).filter(|&letters| letters > 1).max().unwrap_or(0);
        self.0.len() > 1 && 3 * (in_block(0) + other) >= 2 * self.0.len()
    }

    /// Whether they are Chinese, Japanese or Korean, perhaps among Latin.
    fn are_east_asian(&self, is_undecodable: bool) -> bool {
        // Any two small ASCII letters make an ideograph. But they make no kana and no low byte
        // beyond ASCII, and the spaces between their words make units that are not blanks.
        let telling = self.count(|unit| unit >> 8 == 0x30 || unit & 0x80 != 0);
        let strays = self.count(|unit| !is_common(unit) || unit > 0xff && unit & 0xff == 0x20);
        let all = self.0.len();
        strays <= all / 10
            && (all > 1 && self.count(is_break) > 0
                || is_undecodable && all > 3 && 4 * telling > all)
    }
}

fn is_printable(character: char) -> bool {
    !character.is_control() || character.is_whitespace()
}

/// Whether it is a blank, or an ideographic comma or full stop. Each has a control among its bytes.
fn is_break(unit: u16) -> bool {
    matches!(unit, 0x09 | 0x0a | 0x20 | 0x3001 | 0x3002 | 0xff0c)
}

/// Whether East Asian text is full of its like: Latin, punctuation, kana, ideographs, Hangul, and
/// the halves of an emoji.
fn is_common(unit: u16) -> bool {
    matches!(
        unit,
        0..=0xff | 0x2010..=0x2026 | 0x3000..=0x30ff | 0x4e00..=0x9fff | 0xac00..=0xdfff | 0xff01..=0xffef
    )
}
