//! Random expressions and patterns. Each expression has a known type and can take a method call.

use crate::types::{INTS, Int, Ty, U8, U32, USIZE, list, text};
use crate::writer::Writer;

impl Writer {
    pub fn expr(&mut self, ty: &Ty, depth: u32) -> String {
        if depth == 0 || !self.afford(1) {
            return self.leaf(ty);
        }
        let below = depth - 1;
        match self.rng.u8(..24) {
            0 | 1 => {
                let test = self.expr(&Ty::Bool, below);
                let (then, otherwise) = (self.expr(ty, below), self.operand(ty, below));
                format!("(if {test} {{ {then} }} else {{ {otherwise} }})")
            }
            2 => {
                let (value, value_ty) = self.scrutinee(below);
                let arms = list(0..self.rng.u8(1..4), |_| {
                    self.scoped(|w| format!("{} => {}", w.arm(&value_ty), w.expr(ty, below)))
                });
                format!("(match {value} {{ {arms}, _ => {} }})", self.operand(ty, below))
            }
            // An `Option` of a float has no `min`, and rustc leaves open which zero is the lesser.
            3 | 4 if matches!(ty, Ty::Float(_)) => {
                let (a, method) = (self.expr(ty, below), self.word("min max"));
                format!("({a}.{method}({}) + 0.0)", self.operand(ty, below))
            }
            3 => {
                let option = self.expr(&Ty::Option(Box::new(ty.clone())), below);
                match self.risky() {
                    true => format!("{option}.unwrap()"),
                    false => format!("{option}.unwrap_or({})", self.operand(ty, below)),
                }
            }
            4 => {
                let (a, method) = (self.expr(ty, below), self.word("min max"));
                format!("{a}.{method}({})", self.operand(ty, below))
            }
            5 | 6 => self.call(ty, below).unwrap_or_else(|| self.built(ty, below)),
            7..=9 => match self.place(false, depth, |found| found == ty) {
                Some((place, _)) => place,
                None => self.built(ty, below),
            },
            _ => self.built(ty, below),
        }
    }

    /// An expression where the context gives the type, so a literal needs no suffix.
    pub fn operand(&mut self, ty: &Ty, depth: u32) -> String {
        match ty {
            Ty::Int(int) if self.one_in(4) => int.number(&mut self.rng, 0.4),
            Ty::Float(_) if self.one_in(4) => self.word("0.5 3.0 -1e-3 1e20").to_owned(),
            Ty::Option(_) if self.one_in(6) => "None".to_owned(),
            _ => self.expr(ty, depth),
        }
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        if !self.one_in(6)
            && let Some((place, _)) = self.place(false, 0, |found| found == ty)
        {
            return place;
        }
        let other = self.place(false, 0, |found| matches!(found, Ty::Int(_)));
        match (ty, other) {
            (Ty::Int(_), Some((other, _))) if !self.one_in(4) => format!("({other} as {ty})"),
            (Ty::Int(_), _) if self.one_in(4) => format!("{ty}::{}", self.word("MIN MAX")),
            (Ty::Int(int), _) => format!("({}{ty})", int.number(&mut self.rng, 0.4)),
            (Ty::Bool, Some((other, _))) => format!("({other} & {} == 0)", self.word("1 2 5")),
            (Ty::Bool, None) => self.rng.bool().to_string(),
            _ => self.built(ty, 0),
        }
    }

    /// An operation that gives this type, with operands of this depth.
    pub fn built(&mut self, ty: &Ty, depth: u32) -> String {
        match ty {
            Ty::Int(int) if self.one_in(16) && self.afford(30) => {
                self.integer_of_float(*int, depth)
            }
            Ty::Int(int) if self.one_in(30) && self.afford(100) => {
                format!("({} as {})", self.of_prelude_types(depth), int.name)
            }
            Ty::Int(int) => self.integer(*int, depth),
            Ty::Float(bits) => self.float(*bits, depth),
            Ty::Bool if self.one_in(10) && self.afford(10) => self.truth_of_floats(depth),
            Ty::Bool => self.truth(depth),
            Ty::Enum(_) => format!("{ty}::{}", self.word("A B C default()")),
            Ty::Text(bytes) => match self.some_text(depth) {
                Some((whole, _)) if *bytes <= 16 && !self.one_in(4) => {
                    format!("{whole}.prefix::<{bytes}>()")
                }
                _ => format!("Text::<{bytes}>::new({:?})", text(&mut self.rng, *bytes)),
            },
            Ty::Array(element, length) if self.one_in(3) => {
                format!("[{}; {length}]", self.expr(element, depth))
            }
            Ty::Array(element, length) => {
                format!("[{}]", list(0..*length, |_| self.expr(element, depth.min(1))))
            }
            Ty::Tuple(parts) => format!("({})", list(parts, |part| self.expr(part, depth))),
            Ty::Struct(name, fields) => {
                // Fields are evaluated in the order written.
                let mut given: Vec<_> = fields.iter().enumerate().collect();
                self.rng.shuffle(&mut given);
                let rest = self.one_in(3) && given.pop().is_some();
                let given = list(given, |(at, ty)| format!("f{at}: {}", self.operand(ty, depth)));
                let rest = if rest { format!(", ..{name}::default()") } else { String::new() };
                format!("({name} {{ {given}{rest} }})")
            }
            Ty::Option(payload) => match (self.rng.u8(..8), &**payload) {
                (0, _) => format!("None::<{payload}>"),
                (1, _) if depth > 0 => {
                    format!("{}.or({})", self.expr(ty, depth), self.operand(ty, depth))
                }
                (2..=5, Ty::Int(int)) => self.method(*int, "checked_", depth),
                (2..=5, _) => {
                    let (test, value) = (self.expr(&Ty::Bool, depth), self.expr(payload, depth));
                    format!("(if {test} {{ Some({value}) }} else {{ None }})")
                }
                _ => format!("Option::<{payload}>::Some({})", self.operand(payload, depth)),
            },
        }
    }

    /// A `Text` or the `Word`, and how many of its bytes a job can see.
    fn some_text(&mut self, depth: u32) -> Option<(String, usize)> {
        match self.place(false, depth, |ty| matches!(ty, Ty::Text(_))) {
            Some((place, Ty::Text(bytes))) if self.rng.bool() || !self.has_word => {
                Some((place, bytes))
            }
            _ => self.has_word.then(|| ("word".to_owned(), 16)),
        }
    }

    fn call(&mut self, ty: &Ty, depth: u32) -> Option<String> {
        let callable = self.functions.iter().filter(|f| f.result == *ty && !f.mutates);
        let function = self.rng.choice(callable.cloned().collect::<Vec<_>>())?;
        self.afford(function.cost).then_some(())?;
        let first = self.expr(&function.parameters[0], depth);
        let rest = list(&function.parameters[1..], |ty| self.operand(ty, depth));
        Some(match function.is_method {
            true => format!("{first}.{}({rest})", function.name),
            false => format!("{}(&{first}, {rest})", function.name),
        })
    }

    fn integer(&mut self, int: Int, depth: u32) -> String {
        let (ty, other) = (&Ty::Int(int), self.int());
        match self.rng.u8(..22) {
            0..=6 => self.operator(int, depth),
            7..=9 => {
                let prefix = self.pick(&["wrapping_", "wrapping_", "saturating_", ""]);
                self.method(int, prefix, depth)
            }
            10 | 11 => {
                let (a, op) = (self.expr(ty, depth), self.word("& | ^ ^"));
                format!("({a} {op} {})", self.operand(ty, depth))
            }
            12 => {
                let from = self.rng.choice(self.enums.clone()).filter(|_| self.rng.bool());
                format!("({} as {ty})", self.expr(&from.unwrap_or(Ty::Int(other)), depth))
            }
            13 if other.bits < int.bits.min(64) && int.bits != 64 && !other.signed => {
                format!("{ty}::from({})", self.expr(&Ty::Int(other), depth))
            }
            13 => format!("({} as {ty})", self.expr(&Ty::Bool, depth)),
            14 => {
                let (a, kind) = (self.expr(&Ty::Int(other), depth), self.word("ones zeros"));
                format!("({a}.{}_{kind}() as {ty})", self.word("count leading trailing"))
            }
            15 => {
                let (a, way) = (self.expr(ty, depth), self.word("left right"));
                format!("{a}.rotate_{way}({})", self.operand(&Ty::Int(U32), depth))
            }
            16 => match (self.expr(ty, depth), self.rng.u8(..4)) {
                (a, 0) => format!("{a}.{}()", self.word("swap_bytes reverse_bits")),
                (a, 1) if int.signed => format!("{a}.signum()"),
                (a, _) => format!("(!{a})"),
            },
            17 if int.signed => {
                let a = self.expr(ty, depth);
                format!("({ty}::abs_diff({a}, {}) as {ty})", self.operand(ty, depth))
            }
            17 if self.rng.bool() => {
                format!("{}.unsigned_abs()", self.expr(&Ty::Int(int.twin()), depth))
            }
            17 => format!("{}.abs_diff({})", self.expr(ty, depth), self.operand(ty, depth)),
            18 => {
                let (a, (low, high)) = (self.expr(ty, depth), int.ordered_pair(&mut self.rng));
                let low = if self.risky() { self.expr(ty, depth) } else { low };
                format!("{a}.clamp({low}, {high})")
            }
            // Nothing constrains these literals, so they are `i32`.
            19 => format!("((1 << ({} & 31)) as {ty})", self.expr(&Ty::Int(other), depth)),
            _ => match self.some_text(depth) {
                Some((text, _)) if self.rng.bool() => format!("({text}.len() as {ty})"),
                Some((text, bytes)) => {
                    format!("({text}.byte({}) as {ty})", self.index(bytes, depth))
                }
                None => self.operator(int, depth),
            },
        }
    }

    /// Whether there is room for a multiplication or division, whose hardware grows fast.
    fn afford_wide(&mut self, int: Int, units: usize) -> bool {
        self.afford(units * (int.bits * int.bits / 64) as usize)
    }

    /// A checked operator. Most get operands that only just cannot fail, to try range analysis.
    fn operator(&mut self, int: Int, depth: u32) -> String {
        let ty = &Ty::Int(int);
        let op = match self.word("+ + - - * * / % << >> neg") {
            "*" if !self.afford_wide(int, 1) => "+",
            "/" | "%" if !self.afford_wide(int, 2) => "-",
            "neg" if !int.signed => ">>",
            op => op,
        };
        let right = if op.len() == 2 { self.int() } else { int };
        let (a, b) = (self.expr(ty, depth), self.expr(&Ty::Int(right), depth));
        let (half, risky) = (int.bits / 2, self.risky());
        match (op, self.rng.bool()) {
            ("neg", _) if risky => format!("(-{a})"),
            ("neg", _) => format!("(-({a} | 1))"),
            (_, true) if risky => format!("({a} {op} {b})"),
            ("+" | "-", _) if risky => format!("({a} {op} ({b} & 1))"),
            ("*", _) if risky => format!("(({a} >> {}) * ({b} >> {half}))", half - 1),
            (_, _) if risky => format!("({a} {op} ({b} >> {}))", right.bits - 8),
            ("+", true) => format!("(({a} >> 1) + ({b} >> 1))"),
            ("+", false) => format!("({a}.min({ty}::MAX - 7) + ({b} & 7))"),
            ("-", true) if int.signed => format!("(({a} >> 1) - ({b} >> 1))"),
            ("-", _) => format!("({a}.max({ty}::MIN + 63) - ({b} & 63))"),
            ("*", true) => format!("(({a} >> {half}) * ({b} >> {half}))"),
            ("*", false) => format!("(({a} >> 4) * {})", self.rng.u8(..=16)),
            ("/" | "%", true) => format!("({a} {op} {})", self.divisor(int, b)),
            ("/" | "%", false) => format!("({a} {op} {})", self.word("1 2 3 7 8 10 64 100 127")),
            (_, true) => format!("({a} {op} ({b} & {}))", int.bits - 1),
            (_, false) => format!("({a} {op} {})", self.rng.u32(..int.bits)),
        }
    }

    /// Makes a value neither 0 nor -1.
    fn divisor(&mut self, int: Int, value: String) -> String {
        match self.rng.u8(..3) {
            0 => format!("{value}.max(1)"),
            1 if int.signed => format!("{value}.min(-2)"),
            _ => format!("(({value} | 2) & !1)"),
        }
    }

    /// A method of the family that starts with `prefix`.
    fn method(&mut self, int: Int, prefix: &str, depth: u32) -> String {
        let ty = &Ty::Int(int);
        let stem = loop {
            let stem = match prefix {
                "" => self.word("pow abs div_euclid rem_euclid div_ceil"),
                "saturating_" => self.word("add add sub sub mul div neg abs pow"),
                _ => self.word("add add sub mul div rem neg abs shl shr pow div_euclid rem_euclid"),
            };
            match stem {
                "abs" if !int.signed => {}
                "neg" if !int.signed && prefix == "saturating_" => {}
                "div_ceil" if int.signed => {}
                _ => break stem,
            }
        };
        let units = match stem {
            "add" | "sub" | "neg" | "abs" | "shl" | "shr" => 0,
            "pow" => 5,
            _ => 2,
        };
        let a = self.expr(ty, depth);
        if !self.afford_wide(int, units) {
            let prefix = if prefix.is_empty() { "wrapping_" } else { prefix };
            return format!("{a}.{prefix}sub({})", self.operand(ty, depth));
        }
        let free = prefix == "checked_" || self.risky();
        let argument = match stem {
            "abs" if prefix.is_empty() && !free => return format!("({a} | 1).abs()"),
            "pow" if prefix.is_empty() && !free => return format!("({a} & 3).pow(4)"),
            "neg" | "abs" => String::new(),
            "pow" if self.rng.bool() => self.rng.u8(..9).to_string(),
            "pow" => format!("{} & 7", self.expr(&Ty::Int(U32), depth)),
            "shl" | "shr" => self.operand(&Ty::Int(U32), depth),
            _ if free || matches!(stem, "add" | "sub" | "mul") => self.operand(ty, depth),
            _ => {
                let b = self.expr(ty, depth);
                if prefix.is_empty() { self.divisor(int, b) } else { format!("{b} | 1") }
            }
        };
        format!("{a}.{prefix}{stem}({argument})")
    }

    fn truth(&mut self, depth: u32) -> String {
        let ty = if self.one_in(4) { self.ty(1) } else { Ty::Int(self.int()) };
        match (self.rng.u8(..12), &ty) {
            (0..=2, _) => {
                let (a, op) = (self.expr(&Ty::Bool, depth), self.word("&& && || || & | ^"));
                format!("({a} {op} {})", self.expr(&Ty::Bool, depth))
            }
            (3, _) => format!("(!{})", self.expr(&Ty::Bool, depth)),
            (4, _) => {
                let option = self.expr(&Ty::Option(Box::new(ty)), depth);
                format!("{option}.{}()", self.word("is_some is_none"))
            }
            (5, Ty::Int(int)) => match self.expr(&ty, depth) {
                a if int.signed => format!("{a}.{}()", self.word("is_positive is_negative")),
                a if int.bits <= 16 => format!("{a}.is_multiple_of({})", self.operand(&ty, depth)),
                a => format!("{a}.is_power_of_two()"),
            },
            (6, _) => {
                let class = self.pick(&["", "_digit", "_lowercase", "_uppercase", "_alphabetic"]);
                format!("{}.is_ascii{class}()", self.expr(&Ty::Int(U8), depth))
            }
            (choice, _) => match self.some_text(depth) {
                Some((whole, bytes)) if choice == 7 => {
                    format!("({whole} {} {:?})", self.word("== !="), text(&mut self.rng, bytes))
                }
                Some((whole, bytes)) if choice == 8 => {
                    format!("{whole}.starts_with({:?})", text(&mut self.rng, bytes))
                }
                _ => {
                    let (a, op) = (self.expr(&ty, depth), self.word("== != < <= > >="));
                    format!("({a} {op} {})", self.operand(&ty, depth))
                }
            },
        }
    }

    pub fn scrutinee(&mut self, depth: u32) -> (String, Ty) {
        let ty = if self.rng.bool() { self.ty(2) } else { Ty::Int(self.pick(&INTS[..4])) };
        (self.expr(&ty, depth), ty)
    }

    /// A pattern and perhaps a guard.
    pub fn arm(&mut self, ty: &Ty) -> String {
        let pattern = self.pattern(ty, true);
        match self.one_in(3) {
            true => format!("{pattern} if {}", self.expr(&Ty::Bool, 1)),
            false => pattern,
        }
    }

    /// A pattern. With `binds`, it may declare variables.
    pub fn pattern(&mut self, ty: &Ty, binds: bool) -> String {
        match self.rng.u8(..10) {
            0 => return format!("({} | {})", self.pattern(ty, false), self.pattern(ty, false)),
            1 | 2 if binds => {
                let (inner, name) = (self.pattern(ty, false), self.name("v"));
                self.declare(&name, ty, false);
                return format!("{name} @ ({inner})");
            }
            _ => {}
        }
        let part = |writer: &mut Writer, ty: &Ty| match writer.rng.u8(..3) {
            0 => writer.pattern(ty, binds),
            _ if binds => {
                let name = writer.name("v");
                writer.declare(&name, ty, false);
                name
            }
            _ => "_".to_owned(),
        };
        match ty {
            Ty::Int(int) => match (int.ordered_pair(&mut self.rng), self.rng.u8(..6)) {
                ((low, high), 0) => format!("({low}..{high})"),
                ((low, _), 1) => format!("(..={low})"),
                ((_, high), 2) => format!("({high}..)"),
                ((low, high), 3) => format!("({low}..={high})"),
                _ => int.number(&mut self.rng, 0.2),
            },
            Ty::Bool => self.rng.bool().to_string(),
            Ty::Float(_) | Ty::Text(_) => "_".to_owned(),
            Ty::Enum(_) => format!("{ty}::{}", self.word("A B C")),
            Ty::Option(_) if self.one_in(4) => "None".to_owned(),
            Ty::Option(payload) => format!("Some({})", part(self, payload)),
            Ty::Array(element, _) if self.rng.bool() => format!("[{}, ..]", part(self, element)),
            Ty::Array(element, _) => format!("[.., {}]", part(self, element)),
            Ty::Tuple(parts) => format!("({})", list(parts, |ty| part(self, ty))),
            Ty::Struct(name, fields) => {
                let at = self.rng.usize(..fields.len());
                format!("{name} {{ f{at}: {}, .. }}", part(self, &fields[at]))
            }
        }
    }

    /// The header of a short loop, its number of trips, and its variables declared.
    pub fn sequence(&mut self) -> (String, usize) {
        let (name, int, trips) = (self.name("i"), self.int(), self.rng.usize(1..6));
        let (ty, start) = (Ty::Int(int), self.rng.usize(..4));
        let array = self.place(false, 0, |ty| matches!(ty, Ty::Array(..)));
        let (mut over, item, trips) = match (self.rng.u8(..7), array) {
            (0 | 1, Some((array, Ty::Array(element, length)))) => {
                (format!("{array}.into_iter()"), *element, length)
            }
            (2, _) => {
                let (from, to) = (self.expr(&ty, 1), self.expr(&ty, 1));
                let (limits, order) = (self.word(".. ..="), self.pick(&["", ".rev()"]));
                self.declare(&name, &ty, false);
                return (format!("{name} in (({from} & 1){limits}({to} & 3)){order}"), 4);
            }
            (3, _) => (format!("({ty}::MAX - {}..={ty}::MAX)", trips - 1), ty, trips),
            (4, _) if int.signed => (format!("(-2{ty}..{})", trips as i32 - 2), ty, trips),
            _ => (format!("({start}{ty}..{})", start + trips), ty, trips),
        };
        over += self.pick(&["", "", ".rev()", ".step_by(2)", ".rev().step_by(3)"]);
        self.declare(&name, &item, false);
        if !self.one_in(4) {
            return (format!("{name} in {over}"), trips);
        }
        let position = self.name("i");
        self.declare(&position, &Ty::Int(USIZE), false);
        (format!("({position}, {name}) in {over}.enumerate()"), trips)
    }
}
