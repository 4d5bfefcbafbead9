//! Builds the position automaton of some regular expressions.
//!
//! Each byte or class of bytes in an expression is a *position*, and has one bit of state. The bit is
//! set if the text so far ends with a match of the expression up to there. For `ab+`, with `x` the byte:
//!
//! ```text
//! a' = (x == 'a')        b' = (a | b) & (x == 'b')        matched' = matched | b
//! ```
//!
//! The logic grows only as the expression does, and any text takes the same time. This is Glushkov's
//! construction, computed on the expression's tree as Fischer, Huch and Wilke do (2010).

use gatefold_ir::text::{END, PADDING};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};
use regex_syntax::utf8::Utf8Sequences;

use super::circuit::{ByteSet, Circuit, Signal};

const NEVER: Signal = Signal::Constant(false);
const ALWAYS: Signal = Signal::Constant(true);
/// The bytes of UTF-8 that start a character beyond ASCII, and those that continue one.
const LEADING: std::ops::RangeInclusive<u8> = 0xc2..=0xf4;
const CONTINUING: std::ops::RangeInclusive<u8> = 0x80..=0xbf;

/// An expression over bytes.
enum Expression {
    Position(ByteSet),
    Look(Look),
    Sequence(Vec<Expression>),
    Either(Vec<Expression>),
    Repeat { body: Box<Expression>, min: u32, max: Option<u32> },
}

impl Expression {
    fn of(hir: &Hir, is_ascii: bool) -> Expression {
        let all = |parts: &[Hir]| parts.iter().map(|part| Expression::of(part, is_ascii)).collect();
        match hir.kind() {
            HirKind::Empty => Expression::Sequence(Vec::new()),
            HirKind::Literal(literal) => {
                Expression::Sequence(literal.0.iter().map(|&byte| position([byte])).collect())
            }
            HirKind::Class(Class::Bytes(class)) => {
                position(class.iter().flat_map(|range| range.start()..=range.end()))
            }
            HirKind::Class(Class::Unicode(class)) => Expression::of_class(class, is_ascii),
            &HirKind::Look(look) => Expression::Look(look),
            &HirKind::Repetition(Repetition { min, max, ref sub, .. }) => {
                Expression::Repeat { body: Box::new(Expression::of(sub, is_ascii)), min, max }
            }
            HirKind::Capture(group) => Expression::of(&group.sub, is_ascii),
            HirKind::Concat(parts) => Expression::Sequence(all(parts)),
            HirKind::Alternation(parts) => Expression::Either(all(parts)),
        }
    }

    fn of_class(class: &ClassUnicode, is_ascii: bool) -> Expression {
        let ascii = class.iter().flat_map(|range| range.start()..=range.end().min('\x7f'));
        let ascii = ascii.map(|letter| letter as u8);
        let all_others = ClassUnicode::new([ClassUnicodeRange::new('\u{80}', char::MAX)]);
        let mut others = class.clone();
        others.intersect(&all_others);
        if is_ascii {
            position(ascii)
        } else if others == all_others {
            // The text is valid UTF-8, so nothing else can go on from inside a character.
            let rest =
                Expression::Repeat { body: Box::new(position(CONTINUING)), min: 0, max: None };
            Expression::Sequence(vec![position(ascii.chain(LEADING)), rest])
        } else {
            let encodings = others.iter().flat_map(|it| Utf8Sequences::new(it.start(), it.end()));
            let encodings = encodings.map(|ranges| {
                Expression::Sequence(
                    ranges.into_iter().map(|it| position(it.start..=it.end)).collect(),
                )
            });
            Expression::Either(encodings.chain([position(ascii)]).collect())
        }
    }

    /// How many positions and assertions it has once its repetitions are written out.
    fn size(&self) -> u64 {
        match self {
            Expression::Position(_) | Expression::Look(_) => 1,
            Expression::Sequence(parts) | Expression::Either(parts) => {
                parts.iter().map(Expression::size).fold(0, u64::saturating_add)
            }
            Expression::Repeat { body, min, max } => {
                body.size().max(1).saturating_mul(max.unwrap_or(*min).max(1).into())
            }
        }
    }
}

/// No text holds the bytes that follow one on the stream.
fn position(bytes: impl IntoIterator<Item = u8>) -> Expression {
    Expression::Position(ByteSet::of(
        bytes.into_iter().filter(|byte| ![END, PADDING].contains(byte)),
    ))
}

/// A part of an expression, with its signals at the boundary before the current byte.
struct Part {
    /// Whether it matches nothing at all here.
    is_skippable: Signal,
    /// Whether a match of it that took at least one byte ends here.
    ends: Signal,
    kind: Kind,
}

enum Kind {
    /// A class and its bit of the state.
    Position(Signal, usize),
    Sequence(Vec<Part>),
    Either(Vec<Part>),
    /// Any number of these from the first on, or none.
    Optional(Vec<Part>),
    /// This, once or more.
    Loop(Box<Part>),
}

/// The automaton for all the tests of one text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Automaton {
    pub circuit: Circuit,
    /// For each test, the bit of the state that has its result after the text's first byte of padding.
    pub results: Vec<usize>,
}

impl Automaton {
    /// About how many bits of state it would have. That is known without building it.
    pub fn size_of(tests: &[Hir], is_ascii: bool) -> u64 {
        tests.iter().map(|test| Expression::of(test, is_ascii).size()).fold(0, u64::saturating_add)
    }

    /// Builds it for texts of UTF-8, or of ASCII alone. Only ASCII has word boundaries here.
    pub fn new(tests: &[Hir], is_ascii: bool) -> Automaton {
        let mut own = Automaton::default();
        let padding = own.class([END, PADDING]);
        let is_past_end = own.circuit.earlier(padding);
        let is_inside = own.class(CONTINUING);
        let is_no_boundary = own.circuit.or(is_past_end, is_inside);
        for test in tests {
            let whole = own.part(&Expression::of(test, is_ascii));
            own.enter(&whole, ALWAYS);
            let circuit = &mut own.circuit;
            let (found, result) = (circuit.or(whole.ends, whole.is_skippable), circuit.add_state());
            let found = circuit.and_not(found, is_no_boundary);
            circuit.next[result] = circuit.or(Signal::State(result), found);
            own.results.push(result);
        }
        own
    }

    fn class(&mut self, bytes: impl IntoIterator<Item = u8>) -> Signal {
        self.circuit.class(ByteSet::of(bytes))
    }

    /// Gives the positions their bits, and finds the signals that flow up the tree.
    fn part(&mut self, expression: &Expression) -> Part {
        match *expression {
            Expression::Position(bytes) => {
                let (class, bit) = (self.circuit.class(bytes), self.circuit.add_state());
                Part {
                    is_skippable: NEVER,
                    ends: Signal::State(bit),
                    kind: Kind::Position(class, bit),
                }
            }
            Expression::Look(look) => Part {
                is_skippable: self.holds(look),
                ends: NEVER,
                kind: Kind::Sequence(Vec::new()),
            },
            Expression::Sequence(ref items) => {
                let parts = items.iter().map(|item| self.part(item)).collect();
                self.sequence(parts)
            }
            Expression::Either(ref items) => {
                let parts = Vec::from_iter(items.iter().map(|item| self.part(item)));
                let is_skippable = self.any(parts.iter().map(|part| part.is_skippable));
                let ends = self.any(parts.iter().map(|part| part.ends));
                Part { is_skippable, ends, kind: Kind::Either(parts) }
            }
            Expression::Repeat { ref body, min, max } => {
                let mut parts =
                    Vec::from_iter((0..max.unwrap_or(min.max(1))).map(|_| self.part(body)));
                if max.is_none()
                    && let Some(last) = parts.pop()
                {
                    let Part { is_skippable, ends, .. } = last;
                    parts.push(Part { is_skippable, ends, kind: Kind::Loop(Box::new(last)) });
                }
                let optional = parts.split_off(min as usize);
                let ends = self.any(optional.iter().map(|part| part.ends));
                parts.push(Part { is_skippable: ALWAYS, ends, kind: Kind::Optional(optional) });
                self.sequence(parts)
            }
        }
    }

    fn sequence(&mut self, parts: Vec<Part>) -> Part {
        let (mut is_skippable, mut ends) = (ALWAYS, NEVER);
        for part in &parts {
            is_skippable = self.circuit.and(is_skippable, part.is_skippable);
            ends = self.after(part, ends);
        }
        Part { is_skippable, ends, kind: Kind::Sequence(parts) }
    }

    /// Whether a match has reached the end of a part, if `before` is whether one has reached its start.
    fn after(&mut self, part: &Part, before: Signal) -> Signal {
        let skipped = self.circuit.and(before, part.is_skippable);
        self.circuit.or(skipped, part.ends)
    }

    fn any(&mut self, signals: impl Iterator<Item = Signal>) -> Signal {
        signals.fold(NEVER, |a, b| self.circuit.or(a, b))
    }

    /// Sets the next state of a part's positions, given whether a match has reached its start.
    fn enter(&mut self, part: &Part, mut reached: Signal) {
        match &part.kind {
            &Kind::Position(class, bit) => {
                self.circuit.next[bit] = self.circuit.and(reached, class)
            }
            Kind::Sequence(parts) => {
                for part in parts {
                    self.enter(part, reached);
                    reached = self.after(part, reached);
                }
            }
            Kind::Either(parts) => parts.iter().for_each(|part| self.enter(part, reached)),
            // The parts are copies, so a match gains nothing by skipping one.
            Kind::Optional(parts) => {
                for part in parts {
                    self.enter(part, reached);
                    reached = part.ends;
                }
            }
            Kind::Loop(body) => {
                let reached = self.circuit.or(reached, body.ends);
                self.enter(body, reached);
            }
        }
    }

    /// Whether an assertion holds between the last byte and the current one.
    fn holds(&mut self, look: Look) -> Signal {
        let mut sides = |bytes: &[u8]| {
            let class = self.class(bytes.iter().copied());
            (self.circuit.earlier(class), class)
        };
        match look {
            Look::Start => {
                let has_begun = self.circuit.earlier(ALWAYS);
                self.circuit.not(has_begun)
            }
            Look::End => self.class([END, PADDING]),
            Look::StartLF => {
                let signals = [sides(b"\n").0, self.holds(Look::Start)];
                self.any(signals.into_iter())
            }
            Look::EndLF => self.class([END, PADDING, b'\n']),
            Look::StartCRLF => {
                let (after_return, before_feed) = (sides(b"\r").0, sides(b"\n").1);
                let signals =
                    [self.circuit.and_not(after_return, before_feed), self.holds(Look::StartLF)];
                self.any(signals.into_iter())
            }
            Look::EndCRLF => {
                let (after_return, before_feed) = (sides(b"\r").0, sides(b"\n").1);
                let signals = [
                    self.circuit.and_not(before_feed, after_return),
                    self.class([END, PADDING, b'\r']),
                ];
                self.any(signals.into_iter())
            }
            _ => {
                let letters =
                    Vec::from_iter((0..128).filter(|&byte| regex_syntax::is_word_byte(byte)));
                let (before, after) = sides(&letters);
                self.holds_of_words(look, before, after)
            }
        }
    }

    /// Whether an assertion on words holds, given whether the bytes on its two sides are of a word.
    fn holds_of_words(&mut self, look: Look, before: Signal, after: Signal) -> Signal {
        let circuit = &mut self.circuit;
        match look {
            Look::WordStartAscii | Look::WordStartUnicode => circuit.and_not(after, before),
            Look::WordEndAscii | Look::WordEndUnicode => circuit.and_not(before, after),
            Look::WordStartHalfAscii | Look::WordStartHalfUnicode => circuit.not(before),
            Look::WordEndHalfAscii | Look::WordEndHalfUnicode => circuit.not(after),
            _ => {
                let [start, end] = [circuit.and_not(after, before), circuit.and_not(before, after)];
                let is_boundary = circuit.or(start, end);
                let is_negated = matches!(look, Look::WordAsciiNegate | Look::WordUnicodeNegate);
                if is_negated { circuit.not(is_boundary) } else { is_boundary }
            }
        }
    }
}
