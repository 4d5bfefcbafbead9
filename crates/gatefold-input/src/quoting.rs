//! The rules for text in TSV and CSV that the reader shares with whatever writes for it.

/// A spreadsheet takes a cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// What is missing in an `Option<Text>`. Other spellings, such as `None` and `Nan`, are also names.
const MISSING_TEXT: [&[u8]; 8] =
    [b"NA", b"N/A", b"#N/A", b"<NA>", b"NaN", b"NULL", b"null", b"\\N"];

/// Whether a spreadsheet might compute a text, so that CSV guards it with an apostrophe.
pub fn is_formula(text: &[u8]) -> bool {
    let text = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    // Spreadsheets may trim spaces. Passing over `'` keeps `'=a` apart from `=a`.
    let bare = text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\'');
    bare.starts_with(FORMULA_STARTS) || text.trim_start_matches('\'').starts_with(['\t', '\r'])
}

/// Whether a text is read as it is only if it stands in quotes.
pub fn needs_quotes(text: &[u8], delimiter: u8) -> bool {
    // Readers of TSV take a quote inside a field for text, and tools such as `cut` want it so.
    let has_quote = if delimiter == b'\t' { text.starts_with(b"\"") } else { text.contains(&b'"') };
    has_quote
        || text.iter().any(|&byte| [delimiter, b'\n', b'\r'].contains(&byte))
        || text.trim_ascii().len() < text.len()
}

/// Whether a text without quotes is `None` to an `Option<Text>`.
#[inline(always)]
pub fn is_missing_text(text: &[u8]) -> bool {
    MISSING_TEXT.contains(&text)
}
