//! Reading what Vivado and bootgen write.

use gatefold_device::linux::{Bitstream, Header};

use crate::{bit_file, says};

/// The start of what bootgen makes of a bitstream that it encrypts.
pub fn encrypted_file() -> Vec<u8> {
    let words = [!0, 0xbb, 0x1122_0044, 0xaa99_5566, 0x2000_0000, 0x3001_6004, 1, 2, 3, 4u32];
    words.map(u32::to_le_bytes).concat()
}

#[test]
fn the_header_gives_the_part_and_the_user_id() {
    let header = Bitstream::parse(&bit_file("7z045ffg900", 0xf00d_0a01)).unwrap().header;
    assert_eq!(
        header,
        Some(Header {
            part: "7z045ffg900".into(),
            user_id: Some(0xf00d_0a01),
            is_open_flow: false
        })
    );
    assert_eq!(Bitstream::parse(&encrypted_file()).unwrap().header, None);
}

#[test]
fn a_file_that_is_cut_anywhere_or_has_grown_is_refused() {
    let file = bit_file("7z020clg400", 1);
    (0..file.len()).for_each(|cut| assert!(Bitstream::parse(&file[..cut]).is_err(), "{cut}"));
    says(Bitstream::parse(&file[..file.len() - 4]), &["cut short"]);
    says(Bitstream::parse(&[&file[..], b"\r\n"].concat()), &["damaged"]);
}

#[test]
fn no_changed_byte_causes_a_panic_and_the_sync_word_is_needed() {
    let file = bit_file("7z020clg400", 1);
    let sync = file.windows(4).position(|word| word == [0xaa, 0x99, 0x55, 0x66]).unwrap();
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 0xff;
        let parsed = Bitstream::parse(&changed);
        if (sync..sync + 4).contains(&at) {
            says(parsed, &["no sync word"]);
        }
    }
    says(Bitstream::parse(b"module top; endmodule"), &["neither"]);
}
