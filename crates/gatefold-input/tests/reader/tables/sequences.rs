//! FASTA and FASTQ as tables.

use super::{read, refused};

const ALL: &str = "name:Text4 seq:Text20 qual:Text20";

#[test]
fn layouts_give_the_same_rows() {
    for file in [
        "@a x\nACGUnry\n+\n@+II#5I\n@b\n\n+\n\n@c\nA\n+c\n>\n",
        "\u{feff}\r\n@a\r\nacgtNRY\r\n+\r\n@+II#5I\r\n@b\r\n\r\n+\r\n\r\n@c\r\nA\r\n+\r\n>",
        "@a\rACGTnry\r+\r@+II#5I\r@b\r\r+\r\r@c\rA\r+\r>\r  \r",
        "@a\nACGTnry \n+\n@+II#5I\t\n@b\n\n+\n\n@c\nA\n+\n>\n\n",
        "@a\nACG\nTnr\ny\n+\n@+I\nI#5\nI\n@b\n+\n\n@c\nA\n+\n>\n",
    ] {
        assert_eq!(read(ALL, file, ""), "a,ACGTNRY,@+II#5I|b,,|c,A,>", "{file:?}");
        assert_eq!(read("qual:Text7", file, ""), "@+II#5I||>", "{file:?}");
    }
    for file in [">a x\nACG\nTnry\n>b\n>c\nA\n", ">a\r\nACGUNRY\r\n\r\n>b\r\n\r\n>c\r\nA"] {
        assert_eq!(read("seq:Text7 name:Text1", file, ""), "ACGTNRY,a|,b|A,c", "{file:?}");
        assert_eq!(read("name:Text1", file, ""), "a|b|c");
    }
}

#[test]
fn a_table_may_have_a_heading_like_a_sequence() {
    assert_eq!(read("time:u8", "@time\n1\n2\n", ""), "1|2");
    assert_eq!(read("user:Text4", "@user\nada\ncat\n", ""), "ada|cat");
    assert_eq!(read("limit:bool", ">limit\nyes\nno\n", ""), "1|0");
    assert_eq!(read("seq:Text2", ">a\nRY\n", "--input-format fasta"), "RY");
}

#[test]
fn nothing_is_cut_off_or_made_up() {
    let long = format!(">a\nAC\n>b\n{}", "ACGT\n".repeat(50_000));
    refused(read("seq:Text4", &long, ""), "has 200000 bases, and the job takes at most 4");
    assert_eq!(read("name:Text1", &long, ""), "a|b");
    refused(read(ALL, ">a\nACGT\n", ""), "which FASTA does not have");
    refused(read(ALL, "@a\nACGT\n+\nI\x7fII\n", ""), "is not a quality");
    refused(read(ALL, "@a\nAC T\n+\nIIII\n", ""), "length is 3 but quality length is 4");
    refused(read(ALL, "@a\nACGT\n+\nII#I\n@b\nAC", ""), "truncated");
}

#[test]
fn old_qualities_are_refused_only_where_they_are_used() {
    let old = "@a\nACGT\n+\nhhfB\n";
    refused(read(ALL, old, ""), "Phred+64");
    assert_eq!(read("seq:Text4", old, ""), "ACGT");
    // Short reads, and long reads that are accurate throughout or mostly.
    for qualities in ["IIII", "~~~~", "hh#h"] {
        assert_eq!(read("qual:Text4", format!("@a\nACGT\n+\n{qualities}\n"), ""), qualities);
    }
}
