//! The lookup tables that `map` takes.
//!
//! A table's value in a job is its number among them, so it can be passed to a function or chosen
//! by an `if`. A capacity that the job leaves open is filled in by compiling it again, once the
//! table's file has been read.

use gatefold_ir::{Column, TableShape, Value};

use crate::diagnostic::{Result, error};
use crate::hir::{Function, Parameter, Pattern};
use crate::ty::Ty;
use crate::{columns, limits};

/// The capacity of a table whose file has not been read. It is small, so that a loop over the
/// table exceeds no limit, and large enough for the rows of a witness against `reduce`.
const PROVISIONAL_CAPACITY: usize = 4;

/// A parameter of `map` that is a `Table` or a `Map`.
#[derive(Clone, Debug)]
pub struct TableParameter {
    /// Its name, by which `--table` and `--column` refer to it.
    pub name: String,
    /// The columns of a `Table`'s row, or of a `Map`'s key and value. Their leaves count through a
    /// row as [`TableShape::fill`] takes it.
    pub columns: Vec<Column>,
    /// Whether the job leaves the capacity to the file, and [`crate::Compiled::with_capacities`] has
    /// yet to give it.
    pub awaits_capacity: bool,
}

/// What the compiler knows of such a parameter.
#[derive(Clone)]
pub(crate) struct LookupTable {
    pub parameter: TableParameter,
    pub ty: Ty,
    pub shape: TableShape,
    /// The number of its first memory among those of all the job's tables.
    pub first_memory: usize,
    /// If set, the rows that replace it in the kernel that is being lowered, so that the kernel has
    /// no loads.
    pub sample: Option<Vec<Vec<Value>>>,
}

/// Lists the tables in the order of their parameters. `capacities` has one for each, or is empty.
pub(crate) fn tables(map: &Function, capacities: &[usize]) -> Result<Vec<LookupTable>> {
    let (mut tables, mut first_memory) = (Vec::<LookupTable>::new(), 0);
    let parameters = Vec::from_iter(map.parameters.iter().filter(|it| it.ty.table_row().is_some()));
    if let Some(extra) = parameters.get(limits::TABLES) {
        return Err(error(extra.span, format!("`map` takes at most {} tables", limits::TABLES)));
    }
    for (number, parameter) in parameters.iter().enumerate() {
        let Ty::Table(key, row, stated) = &parameter.ty else { continue };
        let name = match name(map, parameter) {
            Some(name) => name,
            None if parameters.len() == 1 => "table",
            None => {
                return Err(error(parameter.span, "each of several tables needs a name")
                    .help("name the parameter, so that `--table NAME=FILE` can fill it"));
            }
        };
        if tables.iter().any(|earlier| earlier.parameter.name == name) {
            return Err(error(parameter.span, format!("two tables are named `{name}`")));
        }
        let capacity = stated.or(capacities.get(number).copied());
        let shape = TableShape {
            key: key.as_deref().map(Ty::leaves).unwrap_or_default(),
            value: row.leaves(),
            capacity: capacity.unwrap_or(PROVISIONAL_CAPACITY),
        };
        let (ty, memories) = (parameter.ty.clone(), shape.memories().len());
        let parameter = TableParameter {
            name: name.to_owned(),
            columns: columns::table_columns(&ty),
            awaits_capacity: capacity.is_none(),
        };
        tables.push(LookupTable { parameter, ty, shape, first_memory, sample: None });
        first_memory += memories;
    }
    Ok(tables)
}

fn name<'a>(map: &'a Function, parameter: &Parameter) -> Option<&'a str> {
    let Pattern::Bind(local, _) = parameter.pattern else { return None };
    Some(&map.local_names[local])
}
