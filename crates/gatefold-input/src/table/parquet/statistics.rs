//! Reads a column chunk's statistics.
//!
//! Only the bounds of integers are used, which include dates, times and most decimals. Writers have
//! ordered text, wide decimals and NaN wrongly, and have cut text short.

use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;

use crate::table::array::Primitive;
use crate::table::arrow::Column;
use crate::table::summary::Summary;

/// The column must not be a list.
pub(super) fn summary(column: &Column, chunk: &ColumnChunkMetaData) -> Summary<'static> {
    let statistics = chunk.statistics();
    let may_have_nulls = chunk.column_descr().max_def_level() > 0
        && statistics.and_then(Statistics::null_count_opt) != Some(0);
    Summary::Varying { bounds: statistics.and_then(|own| bounds(column, own)), may_have_nulls }
}

fn bounds(column: &Column, statistics: &Statistics) -> Option<(Primitive, [i64; 2])> {
    let stored @ Primitive::Integer(ty, _) = column.stored_number()? else { return None };
    let bounds = match statistics {
        Statistics::Int32(own) => [*own.min_opt()?, *own.max_opt()?]
            .map(|bound| if ty.signed { bound.into() } else { bound.cast_unsigned().into() }),
        Statistics::Int64(own) => [*own.min_opt()?, *own.max_opt()?],
        _ => return None,
    };
    // Unsigned numbers that a writer ordered as signed ones fail here, as do those beyond an `i64`.
    let [least, greatest] = bounds;
    (ty.lowest() <= i128::from(least) && least <= greatest && ty.highest() >= i128::from(greatest))
        .then_some((stored, bounds))
}
