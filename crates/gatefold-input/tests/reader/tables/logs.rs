//! Servers' logs, and the tables below directives.

use super::{read, refused};

const REST: &str = r#"[10/Oct/2000:13:55:36 -0700] "GET / HTTP/1.0" 200 7 "-" "A (b, c; d)""#;

fn log(clients: &[&str]) -> String {
    clients.iter().map(|client| format!("{client} {REST}\n")).collect()
}

#[test]
fn an_access_log_has_names_and_numbers() {
    let log = r#"10.0.0.1 - ann [10/Oct/2000:13:55:36 -0700] "GET /a?q=\"x,y\" HTTP/1.0" 200 2326 "-" "A (b, c; d)"
::1 - - [10/Oct/2000:13:55:37 -0700] "" 400 - "-" "A (b, c; d)"
::1 - - [10/Oct/2000:13:55:38 -0700] "\x16\\" 404 5
"#;
    let expected = r#"971211336,GET /a?q="x,y" HTTP/1.0,200,2326|971211337,None,400,None|971211338,\x16\,404,5"#;
    assert_eq!(read("time:Timestamp request:Text32? status:u16 bytes:u32?", log, ""), expected);
    let flags = "--column a=3 --column b=4 --column c=5 --column d=6";
    assert_eq!(read("a:Timestamp b:Text32? c:u16 d:u32?", log, flags), expected);
}

#[test]
fn users_with_spaces_and_lists_of_hosts_move_no_column() {
    let log = log(&["1.1.1.1 - -", "1.1.1.1, 2.2.2.2 - ann lee", "1.1.1.1,::1 - ann"]);
    let expected = "1.1.1.1,-,200|1.1.1.1, 2.2.2.2,ann lee,200|1.1.1.1,::1,ann,200";
    assert_eq!(read("host:Text32 user:Text8 status:u16", log, ""), expected);
}

#[test]
fn a_virtual_host_is_a_column() {
    let log = log(&["a.example:80 1.1.1.1 - -", "b.example:443 ::1, 2.2.2.2 - ann lee"]);
    let expected = "a.example:80,1.1.1.1,7|b.example:443,::1, 2.2.2.2,7";
    assert_eq!(read("vhost:Text16 host:Text16 bytes:u8", log, ""), expected);
}

#[test]
fn every_line_of_an_access_log_is_checked() {
    let (entry, cut) = (log(&["1.1.1.1 - -"]), &REST[..REST.len() - 5]);
    for line in [
        "2024/10/10 09:00:10 [error] 7#7: *1 open() \"/a\" failed (2: No such file)\n".to_owned(),
        "::1 - -\n".to_owned(),
        log(&["a.example:80 1.1.1.1 - -"]),
        log(&["web_1 | 1.1.1.1 - -"]),
        format!("1.1.1.1 - - {cut}\n"),
        format!("{} {entry}", entry.trim_end()),
        entry.replace("200 7", "7"),
    ] {
        let file = format!("{entry}{line}{entry}");
        refused(
            read("host:Text16", &file, ""),
            "line 2: the line is not an entry of this access log",
        );
        assert_eq!(read("host:Text16", &file, "--drop-lines 2"), "1.1.1.1|1.1.1.1");
    }
    refused(
        read("host:Text16", format!("starting\n{entry}{entry}"), ""),
        "line 1: the line is not",
    );
}

#[test]
fn a_list_of_fields_is_a_header() {
    let block = "#Software: A 1\n#Fields: date c-ip sc-bytes\n2024-10-10 ::1 5\n";
    let fields = "c_ip:Text4 sc_bytes:u8";
    assert_eq!(read(fields, block.repeat(2), ""), "::1,5|::1,5");
    assert_eq!(read(fields, block.replace(" ::1 ", "\ta b\t"), ""), "a b,5");
    refused(read(fields, format!("{block}2024-10-10 ::1\n"), ""), "line 4: the row has 2 fields");
    let changed = format!("{block}#Fields: date sc-bytes c-ip\n2024-10-10 5 ::1\n");
    refused(read(fields, changed, ""), "line 4: the log's fields change here");
    let zeek =
        "#separator \\x09\n#fields\tc_ip\tsc_bytes\n#types\taddr\tcount\n::1\t5\n#close\t1\n";
    assert_eq!(read(fields, zeek, ""), "::1,5");
}

#[test]
fn any_number_of_comments_may_precede_a_header() {
    let table = "#CHROM\tPOS\tQUAL\n1\t5\t.\nX\t9\t30\n";
    let calls = "##fileformat=VCFv4.2\n#CHROM\tQUAL\n1\t29.120\n1\t50\n";
    assert_eq!(read("qual:Decimal3", calls, ""), "29120|50000");
    let line = "##INFO=<ID=DP,Description=\"depth, \\\"raw\\\"\">\n";
    for above in [line.repeat(30_000), line.to_owned(), "# a remark, 1\n".repeat(700)] {
        assert_eq!(read("chrom:Text2 pos:u8 qual:u8?", above + table, ""), "1,5,None|X,9,30");
    }
}
