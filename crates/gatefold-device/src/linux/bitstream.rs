//! The .bit file, and the form in which the kernel's FPGA manager takes it.

use zeroize::Zeroizing;

const PREAMBLE: &[u8] = b"\0\x09\x0f\xf0\x0f\xf0\x0f\xf0\x0f\xf0\0\0\x01";
const SYNC_WORD: u32 = 0xaa99_5566;
/// The packet that gives the decryptor its first vector.
const WRITE_CBC: u32 = 0x3001_6004;
/// The kernel looks no further for the sync word.
const SYNC_WORDS: usize = 32;
/// What stands in a header, in place of Vivado's version, if the open tools made the bitstream.
const OPEN_FLOW: &str = "Version=open-tools";
const CUT_SHORT: &str = "it is cut short; copy it again";

/// What a .bit file says of itself.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Such as `7z020clg400`.
    pub part: String,
    /// What the property `BITSTREAM.CONFIG.USERID` was.
    pub user_id: Option<u32>,
    /// Whether `build --bitstream` made it.
    pub is_open_flow: bool,
}

/// The .bit file for the configuration data that the open tools made. `part` is as Vivado names it,
/// such as `xc7z020clg400-1`. The file has a fixed date, so that the same design gives the same bytes.
pub fn open_flow_file(part: &str, user_id: u32, data: &[u8]) -> Zeroizing<Vec<u8>> {
    let design = format!("gatefold_ps7;UserID=0X{user_id:08X};{OPEN_FLOW}");
    let package = part.trim_start_matches("xc").split('-').next().unwrap_or_default();
    let mut header = PREAMBLE.to_vec();
    for (letter, text) in (b'a'..).zip([&design, package, "1970/01/01", "00:00:00"]) {
        header.push(letter);
        header.extend((text.len() as u16 + 1).to_be_bytes());
        header.extend(text.bytes().chain([0]));
    }
    [&header, &b"e"[..], &(data.len() as u32).to_be_bytes(), data].concat().into()
}

/// A configuration of the whole fabric.
pub struct Bitstream {
    /// An encrypted one has none.
    pub header: Option<Header>,
    /// With each word's lowest byte first. It may hold an identity.
    pub(super) image: Zeroizing<Vec<u8>>,
}

impl Bitstream {
    /// Reads a .bit file, or the encrypted .bin that bootgen made of one.
    pub fn parse(file: &[u8]) -> Result<Bitstream, &'static str> {
        let Some(fields) = file.strip_prefix(PREAMBLE) else {
            let encrypted = words(file).take(2 * SYNC_WORDS).any(|word| word == WRITE_CBC);
            let bitstream = Bitstream { header: None, image: file.to_vec().into() };
            return match encrypted {
                true => bitstream.checked(),
                false => Err("it is neither Vivado's .bit file nor bootgen's encrypted .bin"),
            };
        };
        let (header, data) = split(fields)?;
        let mut image = Zeroizing::new(data.to_vec());
        image.chunks_exact_mut(4).for_each(<[u8]>::reverse);
        Bitstream { header: Some(header), image }.checked()
    }

    fn checked(self) -> Result<Bitstream, &'static str> {
        let has_sync = words(&self.image).take(SYNC_WORDS).any(|word| word == SYNC_WORD);
        match (has_sync, self.image.len() % 4) {
            (true, 0) => Ok(self),
            (true, _) => Err(CUT_SHORT),
            (false, _) => Err("it is damaged: its data has no sync word"),
        }
    }
}

fn words(image: &[u8]) -> impl Iterator<Item = u32> {
    image.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

/// Fields are a letter, a big-endian length and their bytes. The last is `e`, the data.
fn split(mut rest: &[u8]) -> Result<(Header, &[u8]), &'static str> {
    let mut header = Header::default();
    loop {
        let mut take = |count: usize| rest.split_off(..count).ok_or(CUT_SHORT);
        let letter = take(1)?[0];
        let length = take(if letter == b'e' { 4 } else { 2 })?;
        let field = take(length.iter().fold(0, |high, &byte| high << 8 | usize::from(byte)))?;
        let text = || String::from_utf8_lossy(field).replace(char::is_control, "");
        match letter {
            b'a' => {
                header.user_id = text().to_lowercase().split(';').find_map(user_id);
                header.is_open_flow = text().ends_with(OPEN_FLOW);
            }
            b'b' => header.part = text(),
            b'c' | b'd' => {}
            b'e' if rest.is_empty() => return Ok((header, field)),
            _ => return Err("it is damaged: its header does not match its contents"),
        }
    }
}

fn user_id(setting: &str) -> Option<u32> {
    u32::from_str_radix(setting.strip_prefix("userid=")?.trim_start_matches("0x"), 16).ok()
}
