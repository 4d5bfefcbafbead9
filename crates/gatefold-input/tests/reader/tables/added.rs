//! Columns that only some of a data set's files have.

use super::{format, refused, shown, with_flags};
use crate::{at_every_size, chunks};

fn read(fields: &str, files: &[&str]) -> String {
    let files: Vec<&[u8]> = files.iter().map(|file| file.as_bytes()).collect();
    at_every_size(&with_flags(""), |options| match chunks(&files, &format(fields), options) {
        Ok(parts) => shown(&parts.concat(), fields),
        Err(error) => format!("error: {error}"),
    })
}

const OLD: &str = "id,size\n1,5\n";
const NEW: &str = "id,units,size\n2,7,6\n";

#[test]
fn an_option_is_none_in_the_files_without_its_column() {
    assert_eq!(read("units:u8? id:u8", &[OLD, NEW, OLD]), "None,1|7,2|None,1");
    assert_eq!(read("units:u8?", &[NEW, OLD, ""]), "7|None");
    refused(read("units:u8 id:u8", &[NEW, OLD]), "1, line 1: there is no column `units`");
}

#[test]
fn a_column_that_no_file_has_is_an_error() {
    for files in [&[NEW][..], &[OLD, NEW], &[OLD, NEW, ""]] {
        refused(read("id:u8 unit:u8?", files), "0, line 1: there is no column `unit`");
    }
}
