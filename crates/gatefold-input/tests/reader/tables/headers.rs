//! Finding the header, and the columns in it.

use gatefold_input::{Lookup, Reader, table_rows};

use super::{format, read, refused, schema, with_flags};
use crate::folder_of;

const SALES: &str = "region:Text8 unit_price:Decimal2";

/// Reads a `Map`, or a `Table` if no field is the key, for a job whose records have a `store`.
pub(super) fn lookup(fields: &str, file: impl AsRef<[u8]>, flags: &str) -> String {
    let (folder, (columns, leaves)) = (folder_of(&[file.as_ref()]), schema(fields));
    let (is_map, record) = (fields.starts_with("key"), &schema("store:u8").0);
    let lookup = Lookup {
        names: &["table"],
        columns: &columns,
        leaves: &leaves,
        is_map,
        max_rows: 100,
        record,
    };
    match table_rows(&folder.path().join("0"), lookup, &mut Default::default(), &with_flags(flags))
    {
        Ok(rows) => {
            let row = |at| rows.columns.iter().filter_map(move |column| column.get(at));
            let leaves = Vec::from_iter((0..rows.count()).flat_map(row));
            format!("{leaves:?}{}", String::from_iter(rows.notes.iter().map(ToString::to_string)))
        }
        Err(error) => format!("error: {error}"),
    }
}

#[test]
fn titles_and_comments_are_skipped() {
    for above in [
        "Sales\n",
        "Sales, by region\n\n",
        "Region and unit price,,\r\n,,\r\n",
        "Exported:,2024-03-05\nRows:,2\n\n",
        "# region, unit_price and more\n# a;b;c;d\n",
        "Where,How much,\n",
        "Sales, 2024, 1\n\n",
        "Account,12345\n",
        "Generated: Jan 5, 2024, 1\n",
    ] {
        let file = format!("{above}region,unit_price,n\nN,1.5,1\nS,2,2\n");
        assert_eq!(read(SALES, file, ""), "N,150|S,200", "{above:?}");
    }
    assert_eq!(read(SALES, "# region unit_price\nN 1.5\n", ""), "N,150");
    assert_eq!(read(SALES, "#,region,unit_price\n#1,N,1.5\n", ""), "N,150");
    assert_eq!(read("price:u8", "Price\n\nname,price\na,1\n", ""), "1");
    refused(read(SALES, "Sales\n\nregion,unit_price\nN,x\n", ""), "line 4, column `unit_price`");
    refused(
        read(SALES, "Sales\n\narea,price\nN,1\n", ""),
        "line 3: there is no column `region`; the columns are `area`, `price`",
    );
}

#[test]
fn a_heading_may_be_spelled_otherwise() {
    for heading in ["Unit Price", " UNIT_PRICE ", "unitPrice", "Unit-Price ($)", "unit\u{a0}price"]
    {
        assert_eq!(read(SALES, format!("{heading};Region\n1,5;N\n"), ""), "N,150", "{heading}");
    }
    assert_eq!(read(SALES, "Unit Price,unit_price,region\n1,2,N", ""), "N,200");
    refused(read(SALES, "unit price %,region\n1,N", ""), "there is no column `unit_price`");
    refused(read(SALES, "Unit Price,unit-price,region\n1,2,N", ""), "could be column 0 or 1");
}

#[test]
fn a_column_can_be_chosen() {
    let file = "Area,2024,2024\nN,1,2\n";
    assert_eq!(read(SALES, file, "--column region=area --column unit_price=2"), "N,200");
    assert_eq!(read(SALES, "region,2023,2024\nN,1,2\n", "--column unit_price=2024"), "N,200");
    refused(read(SALES, file, "--column region=0 --column unit_price=3"), "there is no column `3`");
    let check = |flags| {
        with_flags(flags)
            .tables
            .check_names(&schema(SALES).0, &[(vec!["table"], &schema("key:u8").0)])
    };
    assert_eq!(check("--column region=a --column key=b --column table.key=c"), Ok(()));
    assert!(check("--column area=a").unwrap_err().ends_with("are `region`, `unit_price`, `key`"));
    assert!(check("--column table.region=a").is_err());
    assert!(check("--column key=a --column key=b").unwrap_err().ends_with("twice"));
}

#[test]
fn a_first_row_of_data_is_never_lost() {
    for file in ["N,1.5\nS,2\n", "Sales\nN;1,5\nS;2", "# two rows\nN,1.5,\nS,2,\n", "N 1.5\nS 2"] {
        assert_eq!(read(SALES, file, ""), "N,150|S,200", "{file:?}");
    }
    assert_eq!(read("a:Text8 b:u8?", "N,\nS,2\nW,3\n", ""), "N,None|S,2|W,3");
    assert_eq!(read("a:Text8 b:u8?", "N,NA\nS,2\n", ""), "N,None|S,2");
    assert_eq!(read("a:Text8 b:u8", "#ff0000,1\n#00ff00,2\n", ""), "#ff0000,1|#00ff00,2");
    assert_eq!(read("a:Timestamp", "1970-01-01 00:01\n1970-01-01 00:02\n", ""), "60|120");
    refused(read(SALES, "N,1x\nS,2\n", ""), "line 1, column `1`: `1x` is not a number");
    refused(
        read(SALES, "N,1\nregion,unit_price\nS,2\n", ""),
        "line 1: the row `N`, `1` could be data",
    );
    assert_eq!(read("a:Text8 b:u8", "//cdn/x,1\n##ing,2\n", ""), "//cdn/x,1|##ing,2");
    refused(read(SALES, "7\nN,1\nS,2\n", ""), "line 1");
    refused(read("name:Text8", "ann\nname\nbob\n", ""), "line 1: the row `ann` could be data");
    let file = "x,N,1.5\ny,S,2\n";
    refused(read(SALES, file, ""), "no header to find `region` in; the columns are `0`, `1`, `2`");
    assert_eq!(read(SALES, file, "--column region=1 --column unit_price=2"), "N,150|S,200");
}

#[test]
fn a_jobs_table_is_read_by_name_or_by_position() {
    let read = |file| lookup("key:Kmer3 n:bool", file, "");
    for file in ["n,x,key\n1,,CGT\n0,,aac\n", "kmer\tseen\nCGT\t1\nAAC\t0", "CGT,1\nAAC,0"] {
        assert_eq!(read(file), "[27, 1, 1, 0]");
    }
    assert_eq!(read(""), "[]");
    for file in ["n,other\n", "a,b,c\n1,2,3"] {
        refused(read(file), "there is no column `key`");
    }
    for kmer in ["AC", "ACN", &"A".repeat(70)] {
        refused(lookup("key:Kmer3", format!("key\n{kmer}"), ""), "3 letters of `ACGT`");
    }
    for file in ["CGT\nAAC\n", "marker\nCGT\nAAC\n"] {
        assert_eq!(lookup("value:Kmer3", file, ""), "[27, 1]");
    }
}

#[test]
fn a_table_of_words_needs_to_be_told_about_its_first_row() {
    let read = |flags| lookup("key:Text1 value:Text1", "a,b\nc,d\n", flags);
    refused(read(""), "`--column table.key=NAME`, and if it is data, give `--table-header no`");
    assert_eq!(read("--column key=x --column table.key=b --column value=a"), "[100, 99]");
    for flags in ["--column key=0 --column value=1", "--table-header no --header yes"] {
        assert_eq!(read(flags), "[97, 98, 99, 100]");
    }
}

#[test]
fn only_a_name_or_a_likeness_settles_a_first_row_of_words() {
    let read = |file| lookup("key:Text2 value:Text2", file, "");
    let rows = "[12627, 78, 12883, 83]";
    assert_eq!(read("S1,N\nS2,S\n"), rows);
    assert_eq!(read("store,region\nS1,N\nS2,S\n"), rows);
    assert_eq!(read("a,N\nb,N\n"), "[97, 78, 98, 78]");
    for file in ["Os,EU\nRo,So\nBe,We\n", "c1,c2\nS1,N1\nS2,N2\n"] {
        refused(read(file), "`--table-header no`");
    }
    refused(lookup("store:u8 rate:u8", "store,size\n1,2\n", ""), "there is no column `rate`");
}

#[test]
fn columns_go_by_position_only_if_they_cannot_be_interchanged() {
    for (fields, file) in [
        ("key:u8 rate:u8", "shop,rate\n1,2\n"),
        ("key:u8 value:u8", "store,size\n1,2\n"),
        ("value_0:u8 value_1:u8", "x,y\n1,2\n"),
        ("key:u8 value:Decimal1", "shop,share\n1,0.2\n"),
    ] {
        assert_eq!(lookup(fields, file, ""), "[1, 2]", "{file:?}");
    }
    for (fields, file) in [
        ("key:u8 value:u8", "size,store\n2,1\n"),
        ("key:Text4 value:Text4", "area,store\nN,a\nS,b\n"),
        ("lat:u8 lon:u8", "x,y\n1,2\n"),
    ] {
        refused(lookup(fields, file, ""), "either of the columns");
    }
}

#[test]
fn skipped_rows_are_counted_and_never_move_those_of_a_table() {
    let folder = folder_of(&[b"region,unit_price\nN,\n,1\nS,2\n"]);
    let paths = [folder.path().join("0")];
    let reader = Reader::new(&paths, format(SALES), with_flags("--missing skip")).unwrap();
    let progress = reader.progress();
    assert_eq!(reader.map(|chunk| chunk.records().unwrap().bytes.len()).sum::<usize>(), 16);
    assert!(progress.notes()[0].to_string().starts_with("note: skipped 2 rows"));
    let skipping = |fields, file| lookup(fields, file, "--missing skip");
    assert!(skipping("key:u8 b:u8", "key,b\n1,\n2,3").starts_with("[2, 3]note: skipped 1 row "));
    for file in ["a,b\n1,\n2,3", "a,b\n,\n2,3"] {
        refused(skipping("a:u8 b:u8", file), "would move the later ones");
    }
}
