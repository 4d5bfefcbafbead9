//! The words with which rows of totals are labelled.

/// A label that starts or ends with one of these words calls its row a total.
const TOTALS: &str = "total totals subtotal subtotals grandtotal sum sums totale totali totaal \
    totalt totaux totales totais somme somma soma suma sumă summa summe sumár gesamt gesamtsumme \
    gesamtergebnis zwischensumme insgesamt ergebnis ialt yhteensä kokku viso kopā razem ogółem \
    celkem součet spolu összesen ukupno skupaj toplam jumlah tổng σύνολο итого итог всего сумма \
    усього разом общо укупно المجموع الإجمالي مجموع סהכ";

/// The words for a total in scripts that have no spaces between their words.
const UNSPACED_TOTALS: [&str; 14] = [
    "合計",
    "合计",
    "総計",
    "总计",
    "總計",
    "小計",
    "小计",
    "総数",
    "총계",
    "합계",
    "소계",
    "รวม",
    "कुल",
    "Σ",
];

/// These label totals too, but often mean something else.
const WHOLES: &str = "all overall combined both world everything alle tous toutes todos tutti все";

const MEANS: &str = "average mean avg mittelwert durchschnitt moyenne promedio среднее 平均";

/// A longer text is a description, and no label.
const MAX_WORDS: usize = 5;

/// What a row's labels call it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Called {
    Nothing,
    Whole,
    Mean,
    Total,
}

/// The strongest of what these cells call their row.
pub(super) fn called<'a>(cells: impl Iterator<Item = &'a str>) -> Called {
    cells.map(called_by).max().unwrap_or(Called::Nothing)
}

fn called_by(cell: &str) -> Called {
    // Most cells are numbers, which are passed over without being split.
    if !cell.bytes().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()) {
        return Called::Nothing;
    }
    let words = cell.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    let (Some(first), Some(last)) = (words.clone().next(), words.clone().next_back()) else {
        return Called::Nothing;
    };
    if words.count() > MAX_WORDS {
        return Called::Nothing;
    }
    let ends = [first, last].map(str::to_lowercase);
    let is_in = |list: &str| {
        ends.iter().any(|end| list.contains(end) && list.split(' ').any(|word| word == end))
    };
    if is_in(TOTALS) || (!cell.is_ascii() && UNSPACED_TOTALS.iter().any(|own| cell.contains(own))) {
        Called::Total
    } else if is_in(MEANS) {
        Called::Mean
    } else if is_in(WHOLES) {
        Called::Whole
    } else {
        Called::Nothing
    }
}
