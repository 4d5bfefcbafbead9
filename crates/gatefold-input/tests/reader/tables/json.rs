//! JSON Lines.

use super::{read, refused};

#[test]
fn keys_come_in_any_order_and_numbers_keep_their_digits() {
    let file = "\u{feff}{\"n\": 18446744073709551615, \"Unit Price\": 0.10, \"tags\": [1]}\r\n\r\n\
        {\"unit_price\": \"$1,234.50\", \"\\u006e\": 1e2}\r\n";
    assert_eq!(read("n:u64", file, ""), "18446744073709551615|100");
    let file = "{\"a\": 92233720368547758.07}\n{\"a\": \"$1,234.50\"}\n{\"a\": 1.234e1}";
    assert_eq!(read("a:Decimal2", file, ""), "9223372036854775807|123450|1234");
}

#[test]
fn null_and_absent_keys_are_missing_but_strings_are_text() {
    let file = r#"{"a": 1, "t": "NA"}
        {"a": null, "t": ""}
        {"t": "\"\u00e9\n"}
        {"a": 2}"#;
    assert_eq!(read("a:u8? t:Text4?", file, ""), "1,NA|None,|None,\"é\n|2,None");
    assert_eq!(read("a:u8 t:Text4", file, "--missing skip"), "1,NA");
    assert_eq!(read("a:u8 rare:u8?", file, "--missing skip"), "1,None|2,None");
    refused(read("a:u8", file, ""), "line 2, column `a`: the value is missing");
    assert_eq!(read("t:Text8 a:u8?", r#"{"t": "\"NaN\\", "a": NaN}"#, ""), "\"NaN\\,None");
    refused(read("b:u8", file, ""), "there is no column `b`; the columns are `a`, `t`");
}

#[test]
fn nested_members_and_other_types_are_read() {
    let file = r#"{"user": {"id": 7, "on": true}, "at": "1970-01-02T00:00:00Z", "zip": 1234}"#;
    assert_eq!(
        read("user_id:u8 on:bool at:Timestamp zip:Text4", file, "--column on=user.on"),
        "7,1,86400,1234"
    );
    refused(read("user:u8", file, ""), "the value is an object");
}

#[test]
fn what_is_not_an_object_on_a_line_is_placed() {
    for (line, cause) in [
        ("{\"a\": 1", "line 2: the line is not one JSON object"),
        ("{\"a\": Infinity}", "at `Infinity}`"),
        ("[1]", "line 2: the line is not one JSON object"),
        ("{\"a\": 1, \"a\": 2}", "line 2, column `a`: the object has this key twice"),
        ("{\"a\": \"\\ud800\"}", "half a character"),
    ] {
        refused(read("a:Text4", format!("{{\"a\": 1}}\n{line}\n"), ""), cause);
    }
    refused(
        read("a:u8 b:u8", "// export\n{\"a\": 1, \"b\": 2}", ""),
        "line 1: the line is not one JSON",
    );
    refused(read("a:u8", "[1, 2]\n[3, 4]\n", ""), "this is a JSON array");
    refused(read("a:u8", "[\n  {\"a\": 1}\n]", ""), "this is a JSON array");
}
