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

#[test]
fn each_side_of_a_join_has_its_own_header_below_any_titles() {
    let (orders, cities) =
        ("Orders of 2024\n\nid;size\n1;5\n", "City\n\nid,city\nx1,Oslo\nx2,Lima\n");
    let found = read("id:Text2 size:u8? city:Text4?", &[orders, cities]);
    assert_eq!(found, "1,5,None|x1,None,Oslo|x2,None,Lima");
}

#[test]
fn a_field_that_one_of_several_inputs_lacks_could_be_an_option() {
    refused(read("units:u8 id:u8", &[NEW, OLD]), "or make the field an `Option` if only some");
    assert!(!read("units:u8 id:u8", &[OLD]).contains("Option"));
    assert!(!read("unit:u8? id:u8", &[NEW, OLD]).contains("Option"));
}

#[test]
fn a_column_that_may_be_headed_differently_is_not_taken_for_absent() {
    let renamed = "id,Units (kg),size\n3,8,6\n";
    for files in [[NEW, renamed], [renamed, NEW]] {
        refused(read("id:u8 units:u8?", &files), "but has `Units (kg)`");
    }
    assert_eq!(read("id:u8 units:u8? units_kg:u8?", &[NEW, renamed]), "2,7,None|3,None,8");
}
