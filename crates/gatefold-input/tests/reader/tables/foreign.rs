//! Formats that are not read.

use super::{read, refused};

#[test]
fn a_known_format_is_refused_by_name() {
    for (start, name) in [
        (&b"ORC\x0a\x06\0\0"[..], "an ORC file"),
        (b"Obj\x01\x04\x14avro.codec", "an Avro file"),
        (b"SQLite format 3\0\x10\0", "an SQLite database"),
        (b"\x89HDF\r\n\x1a\n\0\0", "an HDF5 file"),
        (b"PK\x03\x04\x14\0\0\0arr_0.npy", "an .npz archive"),
        (b"FEA1\0\0\0\0", "a Feather file of version 1"),
        (b"<?xml version=\"1.0\"?>\n<a/>", "XML"),
    ] {
        refused(read("a:u8", start, ""), &format!("this is {name}"));
    }
}

#[test]
fn a_heading_may_start_as_a_signature_does() {
    for heading in ["ORCID", "PAR1", "ARROW1", "PARENT", "CDF", "[1]", "[id]"] {
        assert_eq!(read("a:u8", format!("{heading},a\nx,7\n"), ""), "7", "{heading}");
    }
}
