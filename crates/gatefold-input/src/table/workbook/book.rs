//! A workbook of any kind, as `calamine` reads it.

use std::io::Read;
use std::ops::ControlFlow;

use calamine::{
    Data, Dimensions, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, Xlsx, XlsxError,
};

use super::COMPOUND_MAGIC;
use crate::table::seekable::Seekable;

/// How much of a workbook's list of sheets and settings is searched.
const MAX_SETTINGS_BYTES: u64 = 16 << 20;

pub(super) struct Book {
    file: Seekable,
    sheets: Sheets<Seekable>,
}

/// A cell as its workbook stores it.
pub(super) struct StoredCell {
    /// Both count from 0.
    pub(super) row: u32,
    pub(super) column: u32,
    /// A formula's value is the one that was saved with it.
    pub(super) value: Data,
    /// Only `.xlsx` files tell.
    pub(super) is_formula: bool,
}

impl Book {
    pub(super) fn open(file: &Seekable) -> Result<Book, String> {
        let sheets = file.decode(|| calamine::open_workbook_auto_from_rs(file.at(0)));
        Ok(Book { sheets: sheets.map_err(|_| why_unreadable(file))?, file: file.clone() })
    }

    /// The names of the sheets that have cells and not only a chart, and whether each is visible.
    pub(super) fn sheets(&self) -> Vec<(String, bool)> {
        let all = self.sheets.sheets_metadata().iter();
        all.filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible))
            .collect()
    }

    /// Goes through a sheet's cells row by row, until `each` breaks off.
    pub(super) fn for_each_cell<B>(
        &mut self,
        sheet: &str,
        mut each: impl FnMut(StoredCell) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, String> {
        self.file.decode(|| -> Result<_, calamine::Error> {
            if let Sheets::Xlsx(book) = &mut self.sheets {
                let mut cells = book.worksheet_cells_reader(sheet)?;
                while let Some(cell) = cells.next_cell_with_formula_metadata()? {
                    let ((row, column), is_formula) = (cell.pos, cell.formula.is_some());
                    let flow =
                        each(StoredCell { row, column, value: cell.value.into(), is_formula });
                    if flow.is_break() {
                        return Ok(flow);
                    }
                }
                return Ok(ControlFlow::Continue(()));
            }
            let range = self.sheets.worksheet_range(sheet)?;
            let (top, left) = range.start().unwrap_or_default();
            Ok(range.used_cells().try_for_each(|(row, column, value)| {
                let (row, column) = (top + row as u32, left + column as u32);
                each(StoredCell { row, column, value: value.clone(), is_formula: false })
            }))
        })
    }

    /// A sheet's ranges of merged cells. Only `.xlsx` and `.xls` files tell.
    pub(super) fn merged_ranges(&mut self, sheet: &str) -> Result<Vec<Dimensions>, String> {
        self.file.decode(|| -> Result<_, calamine::Error> {
            Ok(match &mut self.sheets {
                Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet)?,
                Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet)?,
                Sheets::Xlsb(_) | Sheets::Ods(_) => Vec::new(),
            })
        })
    }

    /// Whether its writer asks for all formulas to be calculated on opening, as libraries do that
    /// cannot calculate them.
    pub(super) fn awaits_calculation(&self) -> Result<bool, String> {
        let settings = self.file.decode(|| -> zip::result::ZipResult<_> {
            let (mut archive, mut text) = (zip::ZipArchive::new(self.file.at(0))?, Vec::new());
            if let Ok(member) = archive.by_name("xl/workbook.xml") {
                member.take(MAX_SETTINGS_BYTES).read_to_end(&mut text)?;
            }
            Ok(text)
        })?;
        let requests = [r#"fullCalcOnLoad="1""#, r#"fullCalcOnLoad="true""#];
        Ok(requests.iter().any(|it| memchr::memmem::find(&settings, it.as_bytes()).is_some()))
    }
}

/// Trying every kind of workbook gives no cause, so this tries the likeliest kind again.
fn why_unreadable(file: &Seekable) -> String {
    let is_compound = file.bytes(0, COMPOUND_MAGIC.len()).is_ok_and(|it| it == COMPOUND_MAGIC);
    let is_encrypted = file.decode(|| match Xlsx::new(file.at(0)).err() {
        Some(XlsxError::Password) => Ok(()),
        _ if is_compound => match Xls::new(file.at(0)).err() {
            Some(XlsError::Password) => Ok(()),
            other => Err(other.map(|cause| cause.to_string()).unwrap_or_default()),
        },
        other => Err(other.map(|cause| cause.to_string()).unwrap_or_default()),
    });
    is_encrypted.err().unwrap_or("this workbook is encrypted; save it without a password".into())
}
