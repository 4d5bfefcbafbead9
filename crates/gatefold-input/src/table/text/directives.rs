//! The lines that describe a file above its table: `##` in VCF, and `#Fields:` in logs.

use super::split::Separator;
use crate::Error;
use crate::table::lines::Lines;
use crate::table::scan::filled_lines;

/// Skips any number of lines such as `##contig=<ID=1>` at the start, and the `##` lines among them.
/// Returns whether the file says that it is VCF.
pub(super) fn skip_metadata(lines: &mut Lines) -> Result<bool, Error> {
    let start = lines.source.peek(64)?;
    let name = start.strip_prefix(b"##").unwrap_or_default();
    let length = name.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    if length == 0 || name.get(length) != Some(&b'=') {
        return Ok(false);
    }
    let is_vcf = name.starts_with(b"fileformat=VCF");
    loop {
        let head = lines.head()?;
        let metadata = filled_lines(&head.text).take_while(|(_, line)| line.starts_with(b"##"));
        let Some((start, last)) = metadata.last() else { return Ok(is_vcf) };
        lines.skip(&head, start + last.len())?;
    }
}

/// The line among a text's first comments that names its columns, as W3C's extended log format and
/// Zeek have one.
pub(super) struct FieldList {
    /// Where the line starts.
    pub(super) start: usize,
    pub(super) names: Vec<String>,
    pub(super) separator: Separator,
}

impl FieldList {
    pub(super) fn find(text: &[u8]) -> Option<FieldList> {
        let mut comments = filled_lines(text).take_while(|(_, line)| line.starts_with(b"#"));
        let (start, names) = comments.find_map(|(at, line)| Some((at, field_names(line)?)))?;
        let first = filled_lines(text).find(|(_, line)| !line.starts_with(b"#"));
        let separator = match first {
            Some((_, line)) if line.contains(&b'\t') => Separator::Literal(b'\t'),
            _ => Separator::Blanks,
        };
        // Mail servers, for one, put commas between both the names and the fields.
        match &names[..] {
            [list] if list.contains(',') => {
                let names = list.split(',').map(str::to_owned).collect();
                Some(FieldList { start, names, separator: Separator::Quoted(b',') })
            }
            _ => Some(FieldList { start, names, separator }),
        }
    }

    /// Whether a line further down lists other fields.
    pub(super) fn is_changed_by(names: &[String], line: &[u8]) -> bool {
        field_names(line).is_some_and(|listed| listed.join(",") != names.join(","))
    }
}

fn field_names(line: &[u8]) -> Option<Vec<String>> {
    let list = line.strip_prefix(b"#Fields:").or_else(|| line.strip_prefix(b"#fields\t"))?;
    Some(String::from_utf8_lossy(list).split_whitespace().map(str::to_owned).collect())
}
