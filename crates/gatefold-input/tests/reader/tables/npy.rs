//! NumPy's arrays.

use npyz::{DType, Order, Serialize, WriteOptions, WriterBuilder};

use super::{read, refused};
use crate::files::gzip;

pub(super) fn array<T: Serialize>(
    dtype: &str,
    shape: &[u64],
    order: Order,
    values: &[T],
) -> Vec<u8> {
    let mut file = Vec::new();
    let options = WriteOptions::new().dtype(DType::parse(dtype).unwrap()).shape(shape).order(order);
    let mut writer = options.writer(&mut file).begin_nd().unwrap();
    values.iter().for_each(|value| writer.push(value).unwrap());
    writer.finish().unwrap();
    file
}

fn vector<T: Serialize>(dtype: &str, values: &[T]) -> Vec<u8> {
    array(&format!("'{dtype}'"), &[values.len() as u64], Order::C, values)
}

/// A row that is already packed.
struct Packed(Vec<u8>);

impl Serialize for Packed {
    type TypeWriter = Packer;

    fn writer(_: &DType) -> Result<Packer, npyz::DTypeError> {
        Ok(Packer)
    }
}

struct Packer;

impl npyz::TypeWrite for Packer {
    type Value = Packed;

    fn write_one<W: std::io::Write>(&self, mut out: W, row: &Packed) -> std::io::Result<()> {
        out.write_all(&row.0)
    }
}

#[test]
fn a_matrix_is_the_same_in_any_order_and_endianness() {
    for file in [
        array("'<i2'", &[3, 2], Order::C, &[1i16, -2, 3, 4, 5, 300]),
        array("'>i8'", &[3, 2], Order::Fortran, &[1i64, 3, 5, -2, 4, 300]),
        gzip(&array("'>f4'", &[3, 2], Order::Fortran, &[1f32, 3., 5., -2., 4., 300.])),
    ] {
        assert_eq!(read("a:u8 b:i16", &file, ""), "1,-2|3,4|5,300");
        assert_eq!(read("b:i16", &file, "--column b=1"), "-2|4|300");
        refused(read("a:u8 b:i8", &file, ""), "row 2 (from 0), column `1`: `300");
    }
}

#[test]
fn a_float_counts_as_its_shortest_decimal() {
    assert_eq!(
        read("x:Decimal2?", vector("<f8", &[0.1, -19.99, f64::NAN, 1e15]), ""),
        "10|-1999|None|100000000000000000"
    );
    assert_eq!(read("x:Decimal2", vector("<f4", &[0.1f32, 19.99]), ""), "10|1999");
    assert_eq!(read("x:Decimal2", vector("<f2", &[Packed(vec![0x66, 0x2e])]), ""), "10");
    refused(read("x:Decimal2", vector("<f8", &[0.1 + 0.2]), ""), "make the field `Decimal<17>`");
    refused(read("x:i64?", vector("<f8", &[f64::INFINITY]), ""), "is not a finite number");
}

#[test]
fn times_of_any_unit_are_seconds() {
    for (unit, count, seconds) in
        [("Y", 1, 31_536_000), ("M", -1, -2_678_400), ("D", 2, 172_800), ("ns", -1i64, -1)]
    {
        assert_eq!(
            read("x:Timestamp?", vector(&format!("<M8[{unit}]"), &[count, i64::MIN]), ""),
            format!("{seconds}|None")
        );
    }
    refused(read("x:Timestamp", vector("<M8[D]", &[1i64 << 60]), ""), "not in the years 0 to 9999");
}

#[test]
fn records_are_read_by_name() {
    let dtype = "[('On', '|b1'), ('', '|V1'), ('n', '>u2'), ('tag', '|S3'), ('name', '<U2'), ('at', '|i1', (2,))]";
    let file = array(
        dtype,
        &[1],
        Order::C,
        &[Packed(b"\x01?\x01\x02ab\0\xe9\0\0\0\0\0\0\0\x07\xff".to_vec())],
    );
    assert_eq!(read("name:Text4 n:u16 at_1:i8 tag:Text2 on:bool", &file, ""), "é,258,-1,ab,1");
    refused(read("x:u8", file, ""), "the columns are `On`, `n`, `tag`, `name`, `at.0`, `at.1`");
}

#[test]
fn what_is_no_table_is_refused() {
    for order in [Order::C, Order::Fortran] {
        let file = array("'|u1'", &[2, 2], order, &[1u8, 2, 3, 4]);
        for length in [10, 40, file.len() - 1] {
            refused(read("a:u8 b:u8", &file[..length], ""), "the array is truncated");
        }
        refused(read("a:u8 b:u8", file.repeat(2), ""), "more follows the array");
    }
    refused(read("a:u8", array("'|u1'", &[1, 1, 1], Order::C, &[1u8]), ""), "has shape [1, 1, 1]");
    refused(read("a:u8", vector("<c8", &[Packed(vec![0; 8])]), ""), "a complex number");
    refused(read("a:u8", "a\n1\n2\n3\n4\n5\n", "--input-format npy"), "cannot be read as .npy");
}

#[test]
fn a_whole_float_keeps_its_value() {
    let singles = vector("<f4", &[2_147_483_648f32, 123_456_792.0, 1e20]);
    assert_eq!(read("x:u128", &singles, ""), "2147483648|123456792|100000002004087734272");
    assert!(read("x:Text32", &singles, "").starts_with("2147483648.0|123456792.0|"));
    assert_eq!(read("x:i64", vector("<f8", &[-(2f64.powi(62))]), ""), "-4611686018427387904");
    assert_eq!(read("x:u16", vector("<f2", &[Packed(vec![0xff, 0x7b])]), ""), "65504");
}

#[test]
fn a_time_as_text_keeps_its_fraction() {
    for (unit, count, text) in [
        ("D", 1i64, "1970-01-02"),
        ("s", 1, "1970-01-01T00:00:01Z"),
        ("ms", -750, "1969-12-31T23:59:59.25Z"),
        ("ps", 1, "1970-01-01T00:00:00.000000000001Z"),
    ] {
        assert_eq!(read("x:Text40", vector(&format!("<M8[{unit}]"), &[count]), ""), text);
    }
    refused(read("x:Text40", vector("<M8[D]", &[1i64 << 60]), ""), "not in the years 0 to 9999");
}

#[test]
fn names_are_latin_1_before_the_third_version() {
    for (version, name) in [(2, &b"gr\xf6\xdfe"[..]), (3, "größe".as_bytes())] {
        let header =
            [b"{'descr': [('", name, b"', '|u1')], 'fortran_order': False, 'shape': (1,)}\n"]
                .concat();
        let length = (header.len() as u32).to_le_bytes();
        let file = [&b"\x93NUMPY"[..], &[version, 0], &length, &header, &[7]].concat();
        assert_eq!(read("größe:u8", file, ""), "7");
    }
    let surrogate = vector("<U1", &[Packed(vec![0, 0xd8, 0, 0])]);
    refused(read("x:Text4", surrogate, ""), "U+D800 is not a character");
}
