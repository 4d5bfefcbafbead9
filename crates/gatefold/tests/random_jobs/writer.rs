//! What is in scope while a job is being written, and how much it has cost so far.

use fastrand::Rng;

use crate::types::{INTS, Int, Ty, USIZE};

#[derive(Clone)]
pub struct Variable {
    /// How it is written as a place, such as `v1` or `(*self)`.
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub is_method: bool,
    /// Whether the first parameter is a `&mut`.
    pub mutates: bool,
    pub parameters: Vec<Ty>,
    pub result: Ty,
    pub cost: usize,
}

/// The types of what `map` emits. A key of `None` is the variable `word`, a `Word` or a `Str`.
#[derive(Clone)]
pub struct Pair {
    pub key: Option<Ty>,
    /// Each field's type, and the narrower type that is cast to it, if any.
    pub fields: Vec<(Ty, Option<Int>)>,
    /// Whether the two are emitted as one row, by a job without `reduce`.
    pub is_row: bool,
    pub has_long_texts: bool,
}

impl Pair {
    pub fn key_type(&self) -> String {
        self.key
            .as_ref()
            .map_or(if self.has_long_texts { "Str" } else { "Word" }.to_owned(), Ty::to_string)
    }
}

pub struct Writer {
    pub rng: Rng,
    pub source: String,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub structs: Vec<Ty>,
    pub enums: Vec<Ty>,
    pub labels: Vec<String>,
    /// The result of the open function; `None` in `map`.
    pub result: Option<Ty>,
    pub pair: Option<Pair>,
    pub has_word: bool,
    pub has_long_texts: bool,
    /// The chance that a checked operation gets operands that can make it fail.
    pub risk: f32,
    /// How often the code being written runs for one record.
    pub trips: usize,
    /// Roughly, operations for one record. Past `budget`, only the plainest code is written.
    pub cost: usize,
    pub budget: usize,
    names: usize,
    indent: usize,
}

impl Writer {
    pub fn new(seed: u64) -> Writer {
        let mut rng = Rng::with_seed(seed);
        Writer {
            risk: [0.0, 0.03, 0.1, 0.25][rng.usize(..4)],
            rng,
            source: String::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            structs: Vec::new(),
            enums: Vec::new(),
            labels: Vec::new(),
            result: None,
            pair: None,
            has_word: false,
            has_long_texts: false,
            trips: 1,
            cost: 0,
            budget: 0,
            names: 0,
            indent: 0,
        }
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        let text = text.as_ref();
        self.indent -= usize::from(text.starts_with('}'));
        self.source += &format!("{}{text}\n", "    ".repeat(self.indent));
        self.indent += usize::from(text.ends_with('{'));
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// One of the words of `choices`.
    pub fn word(&mut self, choices: &'static str) -> &'static str {
        self.pick(&choices.split(' ').collect::<Vec<_>>())
    }

    pub fn risky(&mut self) -> bool {
        self.rng.f32() < self.risk
    }

    /// Spends this much on each trip, if the budget allows.
    pub fn afford(&mut self, cost: usize) -> bool {
        let fits = self.cost + cost * self.trips <= self.budget;
        self.cost += if fits { cost * self.trips } else { 0 };
        fits
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn declare(&mut self, name: &str, ty: &Ty, mutable: bool) {
        self.variables.retain(|shadowed| shadowed.name != name);
        self.variables.push(Variable { name: name.to_owned(), ty: ty.clone(), mutable });
    }

    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.variables.clone();
        let written = write(self);
        self.variables = outside;
        written
    }

    pub fn int(&mut self) -> Int {
        self.pick(&INTS)
    }

    pub fn ty(&mut self, depth: u32) -> Ty {
        match self.rng.u8(..if depth == 0 { 9 } else { 16 }) {
            0 => Ty::Bool,
            1 if !self.enums.is_empty() => self.pick(&self.enums.clone()),
            9 | 10 => Ty::Array(Box::new(self.ty(depth - 1)), self.rng.usize(1..6)),
            11 => Ty::Tuple((0..self.rng.u8(2..4)).map(|_| self.ty(depth - 1)).collect()),
            12 | 13 => Ty::Option(Box::new(self.ty(depth - 1))),
            14 if !self.structs.is_empty() => self.pick(&self.structs.clone()),
            15 => Ty::Text(self.pick(&[1, 3, 8, 16])),
            _ => Ty::Int(self.int()),
        }
    }

    /// A variable, or a field or element of one, whose type is `wanted`.
    pub fn place(
        &mut self,
        mutable: bool,
        depth: u32,
        wanted: impl Fn(&Ty) -> bool,
    ) -> Option<(String, Ty)> {
        let mut found = Vec::new();
        for variable in self.variables.iter().filter(|variable| variable.mutable || !mutable) {
            places(variable.name.clone(), &variable.ty, &mut found);
        }
        found.retain(|(_, ty)| wanted(ty));
        // Later variables are favoured, so that computations feed one another.
        let first = if self.rng.bool() { found.len() / 2 } else { 0 };
        let (template, ty) = self.rng.choice(&found[first..])?.clone();
        let piece = |(at, piece): (usize, &str)| match at % 2 {
            0 => piece.to_owned(),
            _ => self.index(piece.parse().unwrap(), depth),
        };
        Some((template.split('#').enumerate().map(piece).collect(), ty))
    }

    pub fn index(&mut self, length: usize, depth: u32) -> String {
        if depth == 0 || self.one_in(3) {
            return self.rng.usize(..length).to_string();
        }
        let position = self.expr(&Ty::Int(USIZE), depth - 1);
        match self.rng.u8(..3) {
            _ if self.risky() => format!("{position} & {}", length.next_power_of_two() * 2 - 1),
            0 => format!("({position} & 255) % {length}"),
            1 => format!("{position} & {}", length - 1),
            _ => format!("{position}.min({})", length - 1),
        }
    }
}

/// Lists a place and its parts. `#N#` stands for an index into `N` elements.
fn places(name: String, ty: &Ty, found: &mut Vec<(String, Ty)>) {
    match ty {
        Ty::Array(element, length) => places(format!("{name}[#{length}#]"), element, found),
        Ty::Tuple(parts) | Ty::Struct(_, parts) => {
            let prefix = if matches!(ty, Ty::Tuple(_)) { "" } else { "f" };
            for (at, part) in parts.iter().enumerate() {
                places(format!("{name}.{prefix}{at}"), part, found);
            }
        }
        _ => {}
    }
    found.push((name, ty.clone()));
}
