//! A whole random job, and its input.

use crate::long_text;
use crate::lookup::Lookup;
use crate::patterns::Patterns;
use crate::reads;
use crate::types::{INTS, Int, Ty, U8, USIZE, list, text};
use crate::writer::{Function, Pair, Writer};

const DERIVE: &str = "#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]";

pub struct Job {
    pub seed: u64,
    pub source: String,
    pub tables: Vec<Lookup>,
    /// The input's header row. A job of words or matches has none.
    pub heading: Option<String>,
    pub patterns: Option<Patterns>,
    pub has_long_texts: bool,
    pub records: Vec<String>,
    /// The result's header row.
    pub columns: String,
    pub enums: Vec<Ty>,
    /// The arguments of the oracle's `run` that come after the seed.
    pub glue: String,
}

/// How one field of the value is reduced.
struct Field {
    ty: Ty,
    narrow: Option<Int>,
    /// In terms of `A` and `B`.
    fold: &'static str,
}

/// Whether a seed's job is kept small enough to simulate.
pub fn is_small(seed: u64) -> bool {
    seed.is_multiple_of(3)
}

impl Job {
    pub fn new(seed: u64) -> Job {
        let mut w = Writer::new(seed);
        let budget = if is_small(seed) { 600 } else { 6000 };
        w.line("use gatefold_job::*;");
        (0..w.rng.u8(..3)).for_each(|_| w.constant());
        (0..w.rng.u8(..3)).for_each(|_| w.enumeration());
        (0..w.rng.u8(..3)).for_each(|_| w.structure());
        (0..w.rng.u8(..4)).for_each(|_| w.function(budget / 5));

        let patterns = (seed % 7 == 3).then(|| Patterns::new(&mut w.rng));
        w.has_long_texts = patterns.is_none() && long_text::has_long_texts(seed);
        let bases = reads::bases(seed).filter(|_| patterns.is_none() && !w.has_long_texts);
        let may_have_rows = patterns.is_none() && bases.is_none();
        let row: Option<Vec<Ty>> = (may_have_rows && !w.one_in(4)).then(|| w.row());
        w.has_word = row.is_none() && may_have_rows && !w.has_long_texts;
        let key =
            if (w.has_word || w.has_long_texts) && !w.one_in(3) { None } else { Some(w.key()) };
        let (fields, signed_sum) = w.fields(if is_small(seed) { 3 } else { 8 });
        let declared = list(fields.iter().enumerate(), |(at, f)| format!("pub r{at}: {}", f.ty));
        w.line("#[derive(Clone, Copy)]");
        w.line(format!("pub struct Value {{ {declared}, pub digest: u64 }}"));
        let types = fields.iter().map(|field| (field.ty.clone(), field.narrow)).collect();
        let pair = Pair {
            key: key.clone(),
            fields: types,
            has_long_texts: w.has_long_texts,
            is_row: seed % 11 < 2,
        };
        let tables = if patterns.is_none() { w.lookups() } else { Vec::new() };
        let map =
            format!("map(record, {}out)", String::from_iter(tables.iter().map(Lookup::argument)));
        w.map(row.as_deref(), patterns.as_ref(), bases, &tables, pair.clone(), budget);
        let (steps, key_name, prefix) = match pair.is_row {
            true => (format!("|record| emitted(|out| {map}), Ok"), "value_0", "value_1_"),
            false => (w.reducing(&map, &pair, &fields, signed_sum), "key", ""),
        };

        let mut columns = key.map_or(vec![key_name.to_owned()], |key| key.columns(key_name));
        let named = |(field, at): (&Field, u8)| field.ty.columns(&format!("{prefix}r{at}"));
        columns.extend(fields.iter().zip(0..).flat_map(named));
        let parse = row.as_ref().map_or("Word::new(c[0])".to_owned(), |row| {
            format!("Row {{ {} }}", list(0..row.len(), |at| format!("f{at}: read(c[{at}])")))
        });
        let parse = patterns.as_ref().map_or(parse, Patterns::parser);
        let heading =
            row.as_ref().map(|row| list(0..row.len(), |at| format!("f{at}")).replace(' ', ""));
        let (heading, parse) = match w.has_long_texts {
            true => long_text::heading_and_parser(row.as_ref().map(Vec::len)),
            false if bases.is_some() => (Some(reads::HEADING.to_owned()), reads::PARSER.to_owned()),
            false => (heading, parse),
        };
        let cells = list(0..fields.len(), |at| format!("v.r{at}.cells()"));
        let count = w.rng.usize(150..400);
        let record = |_| match &patterns {
            Some(patterns) => patterns.record(&mut w.rng),
            None if w.has_long_texts => {
                let cells = row.as_deref().map(|row| w.record(Some(row)));
                w.with_long_texts(cells)
            }
            None if let Some(bases) = bases => w.read(bases),
            None => w.record(row.as_deref()),
        };
        let records = (0..count).map(record).collect();
        Job {
            seed,
            source: w.source,
            enums: w.enums,
            tables,
            heading,
            has_long_texts: w.has_long_texts,
            patterns,
            records,
            columns: format!("{}\t{prefix}digest", columns.join("\t")),
            glue: format!("{steps}, |c| {parse}, |v| [{cells}, v.digest.cells()].concat()"),
        }
    }
}

impl Writer {
    fn constant(&mut self) {
        let (name, int) = (self.name("C"), self.int());
        let (length, ty) = (self.rng.usize(1..9), Ty::Int(int));
        let (ty, value) = match self.rng.bool() {
            true => (ty, format!("!({}) >> 1", int.number(&mut self.rng, 0.5))),
            false => (
                Ty::Array(Box::new(ty), length),
                format!("[{}]", list(0..length, |_| int.number(&mut self.rng, 0.5))),
            ),
        };
        self.line(format!("const {name}: {ty} = {value};"));
        self.declare(&name, &ty, false);
    }

    fn enumeration(&mut self) {
        let (name, default) = (self.name("E"), self.rng.usize(..3));
        let numbers =
            self.pick(&[["", "", ""], [" = 7", " = -3", ""], ["", " = 1 << 40", " = 200"]]);
        let variants =
            list(["A", "B", "C"].iter().zip(numbers).enumerate(), |(at, (name, number))| {
                format!("{}{name}{number}", if at == default { "#[default] " } else { "" })
            });
        self.line(DERIVE);
        self.line(format!("pub enum {name} {{ {variants} }}"));
        self.enums.push(Ty::Enum(name));
    }

    fn declare_struct(&mut self, name: &str, fields: &[Ty]) -> Ty {
        let declared = list(fields.iter().enumerate(), |(at, ty)| format!("pub f{at}: {ty}"));
        self.line(DERIVE);
        self.line(format!("pub struct {name} {{ {declared} }}"));
        Ty::Struct(name.to_owned(), fields.to_vec())
    }

    fn structure(&mut self) {
        let fields: Vec<Ty> = (0..self.rng.u8(2..4)).map(|_| self.ty(1)).collect();
        let name = self.name("S");
        let ty = self.declare_struct(&name, &fields);
        self.structs.push(ty);
    }

    fn function(&mut self, budget: usize) {
        let mut parameters: Vec<Ty> = (0..self.rng.u8(1..4)).map(|_| self.ty(1)).collect();
        let owner = self.rng.choice(self.structs.clone()).filter(|_| self.rng.bool());
        let (name, mutates, result) = (self.name("helper"), self.rng.bool(), self.ty(1));
        let borrow = if mutates { "&mut " } else { "&" };
        (self.cost, self.budget, self.result) = (0, budget, Some(result.clone()));
        self.scoped(|w| {
            let first = match &owner {
                Some(owner) => {
                    w.line(format!("impl {owner} {{"));
                    parameters[0] = owner.clone();
                    w.declare("(*self)", owner, mutates);
                    format!("{borrow}self")
                }
                None => {
                    w.declare("(*first)", &parameters[0], mutates);
                    format!("first: {borrow}{}", parameters[0])
                }
            };
            let rest = list(&parameters[1..], |ty| {
                let name = w.name("p");
                w.declare(&name, ty, true);
                format!("mut {name}: {ty}")
            });
            w.line(format!("fn {name}({first}, {rest}) -> {result} {{"));
            w.statements(3, 2);
            let value = w.expr(&result, 2);
            w.line(value);
            (0..1 + usize::from(owner.is_some())).for_each(|_| w.line("}"));
        });
        let (is_method, cost) = (owner.is_some(), self.cost);
        self.functions.push(Function { name, is_method, mutates, parameters, result, cost });
    }

    fn row(&mut self) -> Vec<Ty> {
        let mut fields: Vec<Ty> = (0..self.rng.u8(2..7)).map(|_| self.ty(0)).collect();
        if self.rng.bool() {
            let at = self.rng.usize(..fields.len());
            fields.insert(at, Ty::Text(self.pick(&[1, 5, 16, 17, 40])));
        }
        fields
    }

    fn key(&mut self) -> Ty {
        let int = Ty::Int(self.int());
        match self.rng.u8(..8) {
            0 => Ty::Tuple(vec![self.ty(0), int]),
            1 => Ty::Option(Box::new(int)),
            2 => Ty::Text(self.pick(&[2, 16])),
            3 => Ty::Array(Box::new(int), 2),
            4 => Ty::Bool,
            5 => self.rng.choice(self.enums.clone()).unwrap_or(int),
            _ => int,
        }
    }

    /// The fields of the value, and which of them is a signed sum that may overflow. At most one
    /// sum may, because it is not specified which of two such faults is reported.
    fn fields(&mut self, most: usize) -> (Vec<Field>, Option<usize>) {
        const OPTION_SUM: &str =
            "match (A, B) { (Some(x), Some(y)) => Some(x + y), (x, None) => x, (None, y) => y }";
        const ARGMAX: &str = "if A.0 > B.0 || (A.0 == B.0 && A.1 < B.1) { A } else { B }";
        let field = |ty, fold| Field { ty, narrow: None, fold };
        let mut fields = Vec::new();
        for _ in 0..self.rng.usize(most / 2..=most) {
            let int = Ty::Int(self.int());
            fields.push(match self.rng.u8(..15) {
                0 | 1 => {
                    let (wide, narrow) = (self.pick(&INTS[4..]), self.pick(&INTS[..4]));
                    let narrow = if narrow.signed && !wide.signed { narrow.twin() } else { narrow };
                    let narrow = if wide.bits == 32 { U8 } else { narrow };
                    Field { ty: Ty::Int(wide), narrow: Some(narrow), fold: "A + B" }
                }
                2 => field(int, self.pick(&["A.min(B)", "A.max(B)", "A | B", "A & B"])),
                3 => field(Ty::Tuple(vec![int, self.ty(0)]), ARGMAX),
                4 => field(Ty::Bool, self.pick(&["A ^ B", "A && B", "A || B"])),
                5 => field(Ty::Option(Box::new(int)), "A.max(B)"),
                6 => field(Ty::Array(Box::new(int), 2), "[A[0] ^ B[0], A[1].min(B[1])]"),
                7 => match self.rng.choice(self.enums.clone()).filter(|_| self.rng.bool()) {
                    Some(ty) => field(ty, "A.max(B)"),
                    None => field(int, "A ^ B"),
                },
                8 => field(Ty::Text(self.pick(&[3, 16, 20])), self.pick(&["A.min(B)", "A.max(B)"])),
                // The accumulator must be wider than what is emitted.
                9 => {
                    let fold = self.pick(&["A.saturating_add(B)", "(A | 1).wrapping_mul(B | 1)"]);
                    Field { ty: Ty::Int(INTS[2]), narrow: Some(U8), fold }
                }
                10 => Field { ty: Ty::Float(64), narrow: Some(INTS[5]), fold: "A + B" },
                11 => Field {
                    ty: Ty::Float(32),
                    narrow: Some(INTS[1]),
                    fold: self.pick(&["A + B", "A.min(B)", "A.max(B)"]),
                },
                _ => field(int, "A.wrapping_add(B)"),
            });
        }
        if self.rng.bool() {
            return (fields, None);
        }
        let (int, at) = (self.int(), self.rng.usize(..=fields.len()));
        let sum = match self.one_in(3) {
            true => field(Ty::Option(Box::new(Ty::Int(int))), OPTION_SUM),
            false => field(Ty::Int(int), "A + B"),
        };
        fields.insert(at, sum);
        (fields, int.signed.then_some(at))
    }

    /// Writes `reduce`, and sometimes a `finish` that emits. Returns how the oracle calls them, given
    /// how it calls `map`.
    fn reducing(
        &mut self,
        map: &str,
        pair: &Pair,
        fields: &[Field],
        signed_sum: Option<usize>,
    ) -> String {
        self.line("pub fn reduce(a: Value, b: Value) -> Value {");
        self.line("Value {");
        for (at, field) in fields.iter().enumerate() {
            let fold = field.fold.replace('A', &format!("a.r{at}"));
            self.line(format!("r{at}: {},", fold.replace('B', &format!("b.r{at}"))));
        }
        self.line("digest: a.digest.wrapping_add(b.digest),");
        self.line("}");
        self.line("}");
        let mut finish = "vec![total]";
        if self.one_in(4) {
            let (key, most) = (pair.key_type(), self.rng.u8(2..5));
            self.line(format!("pub fn finish(_: {key}, total: Value, out: &mut Rows<Value>) {{"));
            self.line(format!("for digest in (0..total.digest % {most}).rev() {{"));
            self.line("out.emit(Value { digest, ..total });");
            self.line("}");
            self.line("if total.digest.count_ones() % 2 == 0 { out.emit(total); }");
            self.line("}");
            finish = "emitted(|out| finish(key, total, out))";
        }
        let order = signed_sum.map_or("()".into(), |at| format!("balance(all, |v| &mut v.r{at})"));
        format!("pairs(|record, out| {map}), grouped(reduce, |all| {order}, |key, total| {finish})")
    }

    fn map(
        &mut self,
        row: Option<&[Ty]>,
        patterns: Option<&Patterns>,
        read_bases: Option<usize>,
        tables: &[Lookup],
        pair: Pair,
        budget: usize,
    ) {
        let parameters = String::from_iter(tables.iter().map(Lookup::parameter));
        let out = match pair.is_row {
            true => format!("Rows<({}, Value)>", pair.key_type()),
            false => format!("Emit<{}, Value>", pair.key_type()),
        };
        if self.has_long_texts {
            self.open_long_text_map(row, &format!("{parameters}out: &mut {out}"));
        } else if let Some(fields) = row {
            let ty = self.declare_struct("Row", fields);
            self.line(format!("pub fn map(row: Row, {parameters}out: &mut {out}) {{"));
            self.line(match fields[0] {
                Ty::Text(_) => "let sometimes = row.f0.byte(0) == b't';",
                _ => "let sometimes = row.f0 as u8 % 2 == 1;",
            });
            self.declare("row", &ty, false);
        } else if let Some(bases) = read_bases {
            self.open_read_map(bases, &format!("{parameters}out: &mut {out}"));
        } else if let Some(patterns) = patterns {
            patterns.open_map(self, &out);
        } else {
            self.line(format!("pub fn map(word: Word, {parameters}out: &mut {out}) {{"));
            self.line("let sometimes = word.byte(0) == b't';");
            self.line("let mut length = word.len();");
            self.line("let mut bytes = [word.byte(0), word.byte(2), word.byte(15)];");
            self.declare("length", &Ty::Int(USIZE), true);
            self.declare("bytes", &Ty::Array(Box::new(Ty::Int(U8)), 3), true);
        }
        (self.cost, self.budget, self.result) = (0, budget, None);
        self.pair = Some(pair);
        (0..3).for_each(|_| self.binding());
        self.look_up(tables);
        let count = self.rng.usize(3..12);
        self.statements(count, 3);
        self.budget += 30;
        self.emit();
        self.line("}");
    }

    fn record(&mut self, row: Option<&[Ty]>) -> String {
        let Some(fields) = row else { return text(&mut self.rng, usize::MAX) };
        let wild = self.pick(&[0.0, 0.3, 0.7, 1.0]);
        let cells = fields.iter().map(|ty| match ty {
            Ty::Int(int) => int.number(&mut self.rng, wild),
            Ty::Text(bytes) => text(&mut self.rng, *bytes),
            Ty::Enum(_) => self.word("A B C").to_owned(),
            _ => self.rng.bool().to_string(),
        });
        cells.collect::<Vec<_>>().join(",")
    }
}
