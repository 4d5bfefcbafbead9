//! The `Str`s of a random job, and what it asks about them.

use crate::types::{Ty, U8, USIZE, list, text};
use crate::writer::Writer;

const PATTERNS: [&str; 8] =
    ["^the", "z{9}$", "[a-e]{3}f|é.", r"^\w{7,9}$", "(?i)(THE)+T?$", r"\bab", "^(..)*$", "[^a-z]"];

/// Whether a seed's job has `Str`s, unless it searches for patterns.
pub fn has_long_texts(seed: u64) -> bool {
    seed % 9 == 6 || seed % 9 == 1
}

impl Writer {
    /// Opens a `map` on lines, or on rows with these fields, which follow a `Str`, and then another.
    /// `parameters` are those after the record.
    pub fn open_long_text_map(&mut self, row: Option<&[Ty]>, parameters: &str) {
        if let Some(fields) = row {
            let declared = list(fields.iter().enumerate(), |(at, ty)| format!("pub f{at}: {ty}"));
            self.line(format!("pub struct Row {{ pub s0: Str, {declared}, pub s1: Option<Str> }}"));
            self.line(format!("pub fn map(row: Row, {parameters}) {{"));
            self.line("let (s0, s1) = (row.s0, row.s1.unwrap_or(Str::new(\"the\")));");
            for (at, ty) in fields.iter().enumerate() {
                self.line(format!("let field{at} = row.f{at};"));
                self.declare(&format!("field{at}"), ty, false);
            }
        } else {
            self.line(format!("pub fn map(s0: Line, {parameters}) {{"));
            self.line("let s1 = Str::new(\"zzz\");");
        }
        self.line("let sometimes = s0.starts_with(\"t\");");
        self.line("let mut texts = [s0, s1, Str::default()];");
        let (trips, pattern) = (self.pick(&["2", "s0.len().min(5)"]), self.pick(&PATTERNS));
        self.line(format!("for _ in 0..{trips} {{"));
        self.line("texts = [texts[1], texts[2], texts[0]];");
        self.line("}");
        self.line(format!("let word = if s1.matches({pattern:?}) {{ s1 }} else {{ texts[1] }};"));
        (0..self.rng.u8(3..8)).for_each(|_| self.ask_about_text());
    }

    fn ask_about_text(&mut self) {
        let (name, subject) = (self.name("asked"), self.word("s0 s0 s1 word texts[0]"));
        let (string, bytes) = (text(&mut self.rng, 40), self.pick(&[1, 5, 16, 17, 40]));
        let (ty, question) = match self.rng.u8(..10) {
            0 => (Ty::Int(USIZE), "len()".to_owned()),
            1 => (Ty::Int(U8), format!("prefix::<{bytes}>().byte({})", bytes - 1)),
            2 => (Ty::Bool, "is_empty()".to_owned()),
            3 => (Ty::Bool, format!("clone() {} {string:?}", self.word("== !="))),
            4 => (Ty::Bool, format!("clone() == {}", self.word("s1 word"))),
            5 | 6 => {
                (Ty::Bool, format!("{}({string:?})", self.word("starts_with ends_with contains")))
            }
            _ => (Ty::Bool, format!("matches({:?})", self.pick(&PATTERNS))),
        };
        self.line(format!("let {name} = {subject}.{question};"));
        self.declare(&name, &ty, false);
    }

    /// Adds the texts to a row's other cells, or makes a line.
    pub fn with_long_texts(&mut self, cells: Option<String>) -> String {
        let [first, last] = [(); 2].map(|()| {
            text(&mut self.rng, usize::MAX) + self.pick(&["", "", "", "", "é", "éa", " ab"])
        });
        let last = if self.one_in(5) { "" } else { &last };
        cells.map_or(first.clone(), |cells| format!("{first},{cells},{last}"))
    }
}

/// The header row for this many other fields, and the oracle's code that parses a record.
pub fn heading_and_parser(fields: Option<usize>) -> (Option<String>, String) {
    let Some(count) = fields else { return (None, "Line::new(c[0])".to_owned()) };
    let heading = format!("s0, {}, s1", list(0..count, |at| format!("f{at}"))).replace(' ', "");
    let own = list(0..count, |at| format!("f{at}: read(c[{}])", at + 1));
    let last = format!("Some(Str::new(c[{}])).filter(|it| !it.is_empty())", count + 1);
    (Some(heading), format!("Row {{ s0: Str::new(c[0]), {own}, s1: {last} }}"))
}
