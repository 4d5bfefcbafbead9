//! Columns in the names of folders.

use std::fs;

use gatefold_input::{Options, Reader};

use super::{format, shown};

fn read(fields: &str, files: &[(&str, &str)]) -> String {
    let root = tempfile::tempdir().unwrap();
    for (folder, text) in files {
        fs::create_dir_all(root.path().join(folder)).unwrap();
        fs::write(root.path().join(folder).join("part-0"), text).unwrap();
    }
    let reader =
        Reader::new(&[root.path().to_owned()], format(fields), Options::default()).unwrap();
    shown(&reader.flat_map(|chunk| chunk.records().unwrap().bytes).collect::<Vec<_>>(), fields)
}

#[test]
fn a_row_of_empty_fields_is_treated_as_it_is_without_a_folder() {
    let files = [("year=2024", "units,price,note\n1,2,a\n,,\n3,4,b\n")];
    assert_eq!(read("units:u8 price:u8", &files), "1,2|3,4");
    assert_eq!(read("year:u16 units:u8 price:u8", &files), "2024,1,2|2024,3,4");
    assert_eq!(read("year:u16 units:u8?", &files), "2024,1|2024,None|2024,3");
}

#[test]
fn folders_give_the_columns_that_files_lack() {
    let files = [
        ("year=2023/city=New%20York", "Sales\n\nunits\n1\n5\n"),
        ("year=2024/city=NA", "{\"units\": 2}\n"),
        ("year=2024/city=__HIVE_DEFAULT_PARTITION__", "3\n"),
        ("year=2025/city=old", "city,units\nnew,4\n"),
    ];
    let expected = "2023,New York,1|2023,New York,5|2024,NA,2|2024,None,3|2025,new,4";
    assert_eq!(read("year:u16 city:Text8? units:u8", &files), expected);
    assert_eq!(read("year:u16", &files), "2023|2023|2024|2024|2025");
}
