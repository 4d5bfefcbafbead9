//! Writes rows as TSV and CSV. In both, text from users' files stays text.

use super::{Cell, decode};

/// A spreadsheet takes a CSV cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[inline]
pub fn tsv_row<'c>(row: impl Iterator<Item = Cell<'c>>, page: &mut Vec<u8>) {
    let start = page.len();
    row.for_each(
        #[inline(always)]
        |cell| {
            cell.write(page, tsv_text);
            page.push(b'\t');
        },
    );
    if let Some(last) = page[start..].last_mut() {
        *last = b'\n';
    }
}

fn tsv_text(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.iter().all(u8::is_ascii_alphanumeric) {
        return out.extend_from_slice(bytes);
    }
    out.extend_from_slice(decode(bytes, &['\\', '\t', '\n', '\r']).as_bytes());
}

pub fn csv_rows<'c>(
    rows: impl Iterator<Item = impl Iterator<Item = Cell<'c>>>,
    page: &mut Vec<u8>,
) {
    let (mut writer, mut field) = (csv::Writer::from_writer(page), Vec::new());
    let write = || {
        for row in rows {
            for cell in row {
                field.clear();
                cell.write(&mut field, csv_text);
                writer.write_field(&field)?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        csv::Result::Ok(writer.flush()?)
    };
    write().expect("rows are of one length, and go to a vector");
}

/// Appends text that is still to be quoted.
fn csv_text(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.iter().all(u8::is_ascii_alphanumeric) {
        return out.extend_from_slice(bytes);
    }
    let text = decode(bytes, &[]);
    // Spreadsheets may trim spaces. Passing over `'` keeps `'=a` apart from `=a`.
    let bare = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\'');
    if bare.starts_with(FORMULA_STARTS) || text.starts_with(['\t', '\r']) {
        out.push(b'\'');
    }
    out.extend_from_slice(text.as_bytes());
}
