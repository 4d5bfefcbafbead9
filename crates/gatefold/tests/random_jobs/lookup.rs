//! The lookup tables of a random job.

use std::collections::BTreeSet;

use crate::types::{Int, Ty, USIZE, list};
use crate::writer::Writer;

/// Look-ups ask for keys and indices below this, of which a table has some.
const SMALL: usize = 16;

#[derive(Clone)]
pub struct Lookup {
    pub name: String,
    /// A `Table` has none.
    key: Option<Int>,
    value: [Int; 2],
    /// The last argument of its type, which is empty if the capacity is left to the file.
    capacity: String,
    /// Each row's key, which a `Table` ignores, and its value.
    rows: Vec<(String, [String; 2])>,
}

impl Lookup {
    fn value_type(&self) -> Ty {
        Ty::Tuple(self.value.map(Ty::Int).to_vec())
    }

    /// Its parameter in `map`, with a comma.
    pub fn parameter(&self) -> String {
        let (Lookup { name, capacity, .. }, value) = (self, self.value_type());
        match self.key {
            Some(key) => format!("{name}: &Map<{}, {value}{capacity}>, ", key.name),
            None => format!("{name}: &Table<{value}{capacity}>, "),
        }
    }

    /// The oracle's argument for that parameter, with a comma.
    pub fn argument(&self) -> String {
        match self.key {
            Some(_) => {
                let rows = list(&self.rows, |(key, [a, b])| format!("({key}, ({a}, {b}))"));
                format!("&Map::new(&[{rows}]), ")
            }
            None => {
                format!(
                    "&Table::new(&[{}]), ",
                    list(&self.rows, |(_, [a, b])| format!("({a}, {b})"))
                )
            }
        }
    }

    pub fn csv(&self) -> String {
        let rows = self.rows.iter().map(|(key, [a, b])| format!("{b},{key},{a}\n"));
        format!("value_1,key,value_0\n{}", String::from_iter(rows))
    }
}

impl Writer {
    /// No tables for most jobs, and otherwise up to three, of which two may have one type.
    pub fn lookups(&mut self) -> Vec<Lookup> {
        let mut tables = Vec::<Lookup>::new();
        for _ in 0..self.pick(&[0, 0, 0, 1, 2, 3]) {
            let (key, value, capacity) = match tables.last().filter(|_| self.rng.bool()) {
                Some(twin) => (twin.key, twin.value, twin.capacity.clone()),
                None => {
                    let key = (!self.one_in(3)).then(|| self.int());
                    (key, [self.int(), self.int()], self.pick(&["", "", ", 20", ", 50"]).to_owned())
                }
            };
            let count = self.rng.usize(..=20);
            let keys = BTreeSet::from_iter((0..count).map(|at| match key {
                Some(key) => key.number(&mut self.rng, 0.3),
                None => at.to_string(),
            }));
            let row = |key| (key, value.map(|int| int.number(&mut self.rng, 0.5)));
            let rows = keys.into_iter().map(row).collect();
            tables.push(Lookup { name: self.name("t"), key, value, capacity, rows });
        }
        tables
    }

    /// Binds something from each table to a variable, for the rest of `map` to use.
    pub fn look_up(&mut self, tables: &[Lookup]) {
        for table in tables {
            let is_twin = |it: &&Lookup| {
                (it.key, it.value, &it.capacity) == (table.key, table.value, &table.capacity)
            };
            let twin =
                &self.rng.choice(Vec::from_iter(tables.iter().filter(is_twin))).unwrap().name;
            let from = format!("(if sometimes {{ {} }} else {{ {twin} }})", table.name);
            let key = self.expr(&Ty::Int(table.key.unwrap_or(USIZE)), 1);
            let key = format!("({key}) % {SMALL}");
            let (ty, read) = match (table.key, self.rng.u8(..4)) {
                (Some(_), 0) => (Ty::Bool, format!("{from}.contains({key})")),
                (None, 0) => (Ty::Int(USIZE), format!("{from}.len()")),
                (None, _) if self.risky() => (table.value_type(), format!("{from}[{key}]")),
                _ => (table.value_type(), format!("{from}.get({key}).unwrap_or((1, 2))")),
            };
            let name = self.name("found");
            self.line(format!("let mut {name}: {ty} = {read};"));
            self.declare(&name, &ty, true);
        }
    }
}
