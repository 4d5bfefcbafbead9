//! Random statements, one a line, so that a fault's line tells which one failed.

use crate::float;
use crate::types::{Ty, U32, list};
use crate::writer::Writer;

impl Writer {
    pub fn statements(&mut self, count: usize, depth: u32) {
        (0..count).for_each(|_| self.statement(depth));
    }

    fn block(&mut self, depth: u32) {
        let count = self.rng.usize(1..4);
        self.scoped(|writer| writer.statements(count, depth - 1));
    }

    fn statement(&mut self, depth: u32) {
        let nests = depth > 0 && self.afford(4);
        match self.rng.u8(..if nests { 26 } else { 16 }) {
            0..=3 => self.binding(),
            4..=9 => self.assignment(),
            10 => self.side_effect(),
            11 => self.mutating_call(),
            12 | 13 if !self.labels.is_empty() || self.one_in(3) => self.early_exit(),
            14 if self.pair.is_some() && self.trips <= 5 && self.afford(20) => self.emit(),
            12..=15 => self.assignment(),
            16..=19 => self.branches(depth),
            20 | 21 => self.match_statement(depth),
            22 if self.trips == 1 && self.afford(300) => self.long_loop(),
            23 => self.while_loop(depth),
            _ => self.short_loop(depth),
        }
    }

    pub fn binding(&mut self) {
        let ty = if self.one_in(8) { self.float_ty() } else { self.ty(2) };
        let name = self.name("v");
        let value = self.expr(&ty, 3);
        let shadowed = self.place(true, 0, |_| true).map(|(place, _)| place);
        let shadowed = shadowed.filter(|place| place.chars().all(char::is_alphanumeric));
        let name = shadowed.filter(|_| self.one_in(10)).unwrap_or(name);
        match (self.rng.u8(..5), &ty) {
            (0, Ty::Int(int)) if !value.contains(&name) => {
                // The literal's type comes from the next line.
                let literal = int.number(&mut self.rng, 0.5);
                self.line(format!("let mut {name} = {literal};"));
                self.line(format!("{name} ^= {value};"));
            }
            (1 | 2, _) => self.line(format!("let mut {name} = {value};")),
            _ => self.line(format!("let mut {name}: {ty} = {value};")),
        }
        self.declare(&name, &ty, true);
    }

    fn assignment(&mut self) {
        let Some((place, ty)) = self.place(true, 2, |_| true) else { return self.binding() };
        let value = self.expr(&ty, 2);
        let line = match (&ty, self.rng.u8(..6)) {
            (Ty::Int(int), _) if self.risky() => {
                let wide = self.afford((int.bits * int.bits / 32) as usize);
                let op = if wide { self.word("+ - * / % << >>") } else { self.word("+ -") };
                format!("{place} {op}= {value};")
            }
            (Ty::Int(_), 0) => format!("{place} {}= {value} & 7;", self.word("<< >>")),
            (Ty::Float(_), 0..=3) if self.afford(64) => {
                format!("{place} {}= {value};", self.word("+ - *"))
            }
            (Ty::Int(_), 1) => format!("{place} = {place}.wrapping_add({value});"),
            (Ty::Int(_) | Ty::Bool, 2..=4) => format!("{place} {}= {value};", self.word("^ ^ | &")),
            _ => format!("{place} = {value};"),
        };
        self.line(line);
    }

    /// An operand that changes the other one, which shows the order of evaluation.
    fn side_effect(&mut self) {
        let Some((place, ty)) = self.place(true, 0, |ty| matches!(ty, Ty::Int(_))) else { return };
        let block = format!("{{ {place} = {}; {} }}", self.expr(&ty, 1), self.expr(&ty, 1));
        if self.rng.bool() {
            return self.line(format!("{place} ^= {block};"));
        }
        let name = self.name("v");
        self.line(format!("let {name} = {place} ^ {block};"));
        self.declare(&name, &ty, false);
    }

    fn mutating_call(&mut self) {
        let callable: Vec<_> = self.functions.iter().filter(|f| f.mutates).cloned().collect();
        let Some(function) = self.rng.choice(callable).filter(|f| self.afford(f.cost)) else {
            return self.assignment();
        };
        // The other arguments come first, since they may read what is then borrowed.
        let rest = list(&function.parameters[1..], |ty| {
            let (name, value) = (self.name("v"), self.operand(ty, 1));
            self.line(format!("let {name}: {ty} = {value};"));
            name
        });
        let ty = &function.parameters[0];
        let place = self.place(true, 1, |found| found == ty).map(|(place, _)| place);
        let place = place.unwrap_or_else(|| {
            let (name, value) = (self.name("v"), self.expr(ty, 1));
            self.line(format!("let mut {name} = {value};"));
            self.declare(&name, ty, true);
            name
        });
        let name = self.name("v");
        self.line(match function.is_method {
            true => format!("let {name} = {place}.{}({rest});", function.name),
            false => format!("let {name} = {}(&mut {place}, {rest});", function.name),
        });
        self.declare(&name, &function.result, false);
    }

    fn exit(&mut self) -> String {
        match self.rng.choice(self.labels.clone()) {
            Some(_) if self.one_in(3) => self.word("break continue").to_owned(),
            Some(label) if !self.one_in(5) => format!("{} {label}", self.word("break continue")),
            _ => match self.result.clone() {
                Some(ty) => format!("return {}", self.operand(&ty, 1)),
                None => "return".to_owned(),
            },
        }
    }

    fn early_exit(&mut self) {
        let exit = self.exit();
        // Many random conditions always hold, which would leave a job with nothing to emit.
        if exit == "return" {
            let test = self.expr(&Ty::Bool, 2);
            return self.line(format!("if {test} && sometimes {{ return; }}"));
        }
        if self.one_in(3) {
            let (payload, name) = (self.ty(0), self.name("v"));
            let value = self.expr(&Ty::Option(Box::new(payload.clone())), 1);
            let uses_else = self.rng.bool();
            self.line(match uses_else {
                true => format!("let Some({name}) = {value} else {{ {exit}; }};"),
                false => format!("let {name} = match {value} {{ Some(x) => x, None => {exit} }};"),
            });
            return self.declare(&name, &payload, false);
        }
        let [a, b] = [2, 0].map(|depth| self.expr(&Ty::Bool, depth));
        self.line(format!("if {a} && {b} {{ {exit}; }}"));
    }

    pub fn emit(&mut self) {
        let pair = self.pair.clone().unwrap();
        let key = pair.key.map_or("word".to_owned(), |ty| self.expr(&ty, 1));
        let fields = list(pair.fields.iter().enumerate(), |(at, (ty, narrow))| match narrow {
            // These terms lie in two windows, and rustc's sum of them rounds nothing.
            Some(int) if *ty == Ty::Float(64) => {
                format!("r{at}: {} as f64 * 1024.0", self.expr(&Ty::Int(*int), 1))
            }
            Some(int) => format!("r{at}: {} as {ty}", self.expr(&Ty::Int(*int), 1)),
            None => format!("r{at}: {}", self.expr(ty, 1)),
        });
        let digest = self.digest();
        let both = format!("{key}, Value {{ {fields}, digest: {digest} }}");
        self.line(format!("out.emit({});", if pair.is_row { format!("({both})") } else { both }));
    }

    /// Mixes the latest variables into a `u64`, or a wrong one would seldom reach the result.
    fn digest(&mut self) -> String {
        let mut terms = Vec::new();
        for variable in self.variables.iter().rev() {
            digest_terms(variable.name.clone(), &variable.ty, &mut terms);
        }
        let terms = terms.iter().take(self.budget / 40).zip(0..);
        terms.fold("1".to_owned(), |all, (term, at)| format!("{all} ^ {term}.rotate_left({at})"))
    }

    fn branches(&mut self, depth: u32) {
        for branch in 0..self.rng.u8(1..3) {
            self.scoped(|writer| {
                let test = match writer.rng.u8(..4) {
                    0 => {
                        let (value, ty) = writer.scrutinee(2);
                        let test = format!("let {} = {value}", writer.pattern(&ty, true));
                        let chained = writer.one_in(3).then(|| writer.expr(&Ty::Bool, 1));
                        chained.map_or(test.clone(), |more| format!("{test} && {more}"))
                    }
                    _ => writer.expr(&Ty::Bool, 2),
                };
                writer.line(format!("{}if {test} {{", if branch == 0 { "" } else { "} else " }));
                writer.block(depth);
            });
        }
        if self.rng.bool() {
            self.line("} else {");
            self.block(depth);
        }
        self.line("}");
    }

    fn match_statement(&mut self, depth: u32) {
        let (value, ty) = self.scrutinee(2);
        self.line(format!("match {value} {{"));
        for left in (0..self.rng.u8(2..4)).rev() {
            self.scoped(|writer| {
                let arm = if left == 0 { "_".to_owned() } else { writer.arm(&ty) };
                writer.line(format!("{arm} => {{"));
                writer.block(depth);
                writer.line("}");
            });
        }
        self.line("}");
    }

    fn short_loop(&mut self, depth: u32) {
        self.scoped(|writer| {
            let ((header, trips), label) = (writer.sequence(), writer.name("'l"));
            writer.line(format!("{label}: for {header} {{"));
            writer.loop_body(label, trips, depth);
        });
    }

    /// A `while` or a `loop` of up to three trips. Its body cannot assign the variable that bounds it.
    fn while_loop(&mut self, depth: u32) {
        let (left, label, ty) = (self.name("v"), self.name("'l"), Ty::Int(U32));
        let (first, test) = (self.expr(&ty, 1), self.expr(&Ty::Bool, 1));
        let (mask, step) = self.pick(&[(3, "-= 1"), (7, ">>= 1"), (511, "/= 10")]);
        self.line(format!("let mut {left} = {first} & {mask};"));
        match self.rng.u8(..3) {
            0 => self.line(format!("{label}: while {left} > 0 {{")),
            1 => self.line(format!("{label}: while {test} && {left} != 0 {{")),
            _ => {
                self.line(format!("{label}: loop {{"));
                self.line(format!("if {left} == 0 {{ break; }}"));
            }
        }
        self.line(format!("{left} {step};"));
        self.declare(&left, &ty, false);
        self.loop_body(label, 3, depth);
    }

    fn loop_body(&mut self, label: String, trips: usize, depth: u32) {
        self.labels.push(label);
        self.trips *= trips;
        self.block(depth);
        self.trips /= trips;
        self.labels.pop();
        self.line("}");
    }

    /// Too many trips for the CPU back end to unroll.
    fn long_loop(&mut self) {
        let (total, counter, trips) = (self.name("v"), self.name("i"), self.rng.u32(300..340));
        let ty = Ty::Int(U32);
        let [first, limit] = [1, 1].map(|depth| self.expr(&ty, depth));
        self.line(format!("let mut {total} = {first};"));
        self.line(format!("let {total}_limit = {limit} & 511;"));
        self.line(format!("for {counter} in 0..{trips}u32 {{"));
        if self.rng.bool() {
            let exit = if self.one_in(4) && self.result.is_none() { "return" } else { "break" };
            let exit = if self.one_in(4) { "continue" } else { exit };
            self.line(format!("if {counter} == {total}_limit {{ {exit}; }}"));
        }
        let body = match self.rng.u8(..3) {
            _ if self.risky() => format!("{total} += {counter} << 15;"),
            0 => format!("{total} = {total}.rotate_left(1) ^ {counter};"),
            1 => format!("{total} = ({total} >> 1) + {counter};"),
            _ => format!("{total} = {total}.wrapping_add({counter});"),
        };
        self.line(body);
        self.line("}");
        self.declare(&total, &ty, true);
    }
}

fn digest_terms(place: String, ty: &Ty, terms: &mut Vec<String>) {
    match ty {
        Ty::Int(int) if int.bits == 128 => {
            terms.extend([format!("({place} as u64)"), format!("(({place} >> 64) as u64)")]);
        }
        Ty::Int(_) | Ty::Bool | Ty::Enum(_) => terms.push(format!("({place} as u64)")),
        Ty::Float(_) => terms.push(float::bits(&place)),
        Ty::Text(bytes) => terms.push(format!("({place}.byte({}) as u64)", bytes - 1)),
        Ty::Option(payload) => {
            terms.push(format!("({place}.is_some() as u64)"));
            digest_terms(format!("{place}.unwrap_or(Default::default())"), payload, terms);
        }
        Ty::Array(element, length) => {
            (0..*length).for_each(|at| digest_terms(format!("{place}[{at}]"), element, terms));
        }
        Ty::Tuple(parts) | Ty::Struct(_, parts) => {
            let prefix = if matches!(ty, Ty::Tuple(_)) { "" } else { "f" };
            for (at, part) in parts.iter().enumerate() {
                digest_terms(format!("{place}.{prefix}{at}"), part, terms);
            }
        }
    }
}
