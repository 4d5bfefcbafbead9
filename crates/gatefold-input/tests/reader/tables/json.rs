//! JSON, and JSON Lines.

use gatefold_input::Selection;

use super::{read, refused, stock};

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
    refused(read("a:u8 rare:u8?", file, "--missing skip"), "there is no column `rare`");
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
    let several = format!("{file}\n{{\"user\": [{{\"id\": 8}}]}}");
    refused(
        read("user_id:u8?", several, ""),
        "line 2, column `user.id`: `user` is a list of objects",
    );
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
}

#[test]
fn a_key_may_be_spelled_in_several_ways() {
    let file = r#"{"unit_price": 1}
        {"unitPrice": 20}
        {"UNIT PRICE": 3}
        {"unit": {"price": 4}}"#;
    assert_eq!(read("unit_price:u8?", file, ""), "1|20|3|4");
    assert_eq!(read("unitprice:u8", file, ""), "1|20|3|4");
    let both = "{\"e\": 1, \"E\": 2}\n{\"E\": 3}";
    assert_eq!(read("e:u8?", both, ""), "1|None");
    let doubtful = "{\"id\": 1}\n{\"_id\": 2}";
    refused(
        read("id:u8?", doubtful, ""),
        "line 2, column `id`: the object lacks this key but has `_id`",
    );
    assert_eq!(read("id:u8? _id:u8?", doubtful, ""), "1,None|None,2");
}

/// The last row, which lies after the head.
fn after_the_head(fields: &str, last: &str, flags: &str) -> String {
    let row = format!("{{\"a\": 1, \"pad\": \"{}\"}}\n", "x".repeat(400_000));
    let file = row.repeat(3) + last;
    match crate::chunks(&[file.as_bytes()], &super::format(fields), super::with_flags(flags)) {
        Ok(parts) => super::shown(&parts.concat(), fields).rsplit('|').next().unwrap().to_owned(),
        Err(error) => format!("error: {error}"),
    }
}

#[test]
fn a_key_may_first_come_after_the_head() {
    assert_eq!(after_the_head("a:u8?", r#"{"A": 2}"#, ""), "2");
    assert_eq!(after_the_head("late_key:u8?", r#"{"LateKey": 2}"#, ""), "2");
    assert_eq!(after_the_head("b:u8", r#"{"b": 2}"#, "--missing skip"), "2");
    assert_eq!(after_the_head("v_0:u8? v_1:u8?", r#"{"v": [3, 4]}"#, ""), "3,4");
    refused(after_the_head("a:u8", r#"{"a": 2, "A": 3}"#, ""), "has this key twice");
    refused(
        after_the_head("b:u8?", r#"{"c": 2}"#, ""),
        "there is no column `b`; the columns are `a`, `pad`;",
    );
}

#[test]
fn rows_may_stand_in_an_array_or_span_lines() {
    for file in [
        r#"[{"a":1,"t":"]\"{"},{"t":"\\","a":NaN}]"#,
        "\u{feff}[\r\n {\r\n  \"a\": 1,\r\n  \"t\": \"]\\\"{\"\r\n },\r\n {\"t\": \"\\\\\"}\r\n]\r\n",
        "{\n  \"a\": 1,\n  \"t\": \"]\\\"{\"\n}\n{\n  \"t\": \"\\\\\"\n}\n",
    ] {
        assert_eq!(read("a:u8? t:Text4", file, ""), "1,]\"{|None,\\", "{file}");
    }
    assert_eq!(read("a:u8", "[ ]\n", ""), "");
    refused(read("a:u8", "// export\n[\n{\"a\": 1}]", ""), "line 1: the line is not one JSON");
    for (file, cause) in [
        (r#"[{"a": 1}, {"a": 2}"#, "row 2 (from 0): the JSON is truncated"),
        (r#"[{"a": 1}, {"a": "#, "row 1 (from 0): the JSON is truncated"),
        (r#"[{"a": 1} {"a": 2}]"#, "a comma or `]` follows each row"),
        (r#"[{"a": 1}, null]"#, "row 1 (from 0): each row is an object or an array"),
        (r#"[{"a": 1}] [{"a": 2}]"#, "nothing follows the array"),
        (r#"[{"a": 1}, {"a": 300}]"#, "row 1 (from 0), column `a`: `300`"),
    ] {
        refused(read("a:u8", file, ""), cause);
    }
}

#[test]
fn arrays_are_rows_without_a_header() {
    for file in ["[1, 2]\n[3, NaN]\n", "[[1, 2], [3, null]]", "[\n[1,\n2],\n[3, null]]"] {
        assert_eq!(read("a:u8 b:u8?", file, ""), "1,2|3,None", "{file}");
    }
    refused(read("a:u8 b:u8", "[1, 2]\n[3]", ""), "line 2: the row has length 1");
    let headed = r#"[["city"], ["Oslo"]]"#;
    refused(read("city:Text4", headed, ""), "arrays have no header");
    assert_eq!(read("city:Text4", headed, "--column city=0"), "city|Oslo");
}

#[test]
fn a_list_of_numbers_is_a_column_for_each_item() {
    let file = "{\"v\": null}\n{\"v\": [1, 2]}\n{\"v\": [3, null]}\n";
    assert_eq!(read("v_0:u8? v_1:u8?", file, ""), "None,None|1,2|3,None");
    refused(
        read("v_0:u8? v_1:u8?", format!("{file}{{\"v\": [5]}}"), ""),
        "line 4, column `v.0`: the list has length 1",
    );
    refused(read("v:u8?", file, ""), "the value is a list");
}

#[test]
fn a_whole_table_is_not_taken_for_one_row() {
    for file in [r#"{"x": {"0": 1.5, "1": 2.5}}"#, r#"{"x": [1, 2], "y": [3, 4]}"#, "[1, 2, 3]"] {
        refused(
            stock::read(&[file.as_bytes()], &Selection::default(), ""),
            "all the data is in one JSON value",
        );
    }
}
