//! Chooses the columns of a numeric table.

use crate::header::Header;

/// Which columns to read.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Their headings, or none for every numeric column.
    pub names: Vec<String>,
    /// One more, which comes last.
    pub target: Option<String>,
    /// Whether a header is the exception, so that a first row with any number in it is data.
    pub matrix: bool,
    /// Whether a file without a header matches `names` by having as many columns.
    pub by_position: bool,
}

impl Selection {
    /// The columns that another table has.
    pub fn like(names: &[String]) -> Selection {
        Selection { names: names.to_vec(), by_position: true, ..Selection::default() }
    }

    pub(super) fn named(&self) -> impl Iterator<Item = &String> {
        self.names.iter().chain(&self.target)
    }

    /// The columns' positions.
    pub(super) fn choose(
        &self,
        header: &Header,
        has_header: bool,
        is_numeric: impl Fn(usize) -> bool,
    ) -> Result<Vec<usize>, String> {
        let all = 0..header.headings.len();
        let find = |name: &String| header.find(name);
        let target = self.target.as_ref().map(find).transpose()?;
        let mut chosen: Vec<usize> = match self.names.iter().map(find).collect() {
            Err(_) if self.by_position && !has_header && self.names.len() == all.len() => {
                all.collect()
            }
            Ok(_) if self.names.is_empty() => {
                // pandas and R write their row numbers under an empty heading.
                let wanted = |&at: &usize| Some(at) != target && !header.headings[at].is_empty();
                all.filter(wanted).filter(|&at| is_numeric(at)).collect()
            }
            found => found?,
        };
        if chosen.is_empty() {
            let other = if target.is_some() { " besides the target" } else { "" };
            return Err(format!("there is no numeric column{other}"));
        }
        if target.is_some_and(|target| chosen.contains(&target)) {
            return Err("the target is also among `--columns`; leave it out there".to_owned());
        }
        chosen.extend(target);
        Ok(chosen)
    }
}

/// The headings of a table that has none, as NumPy and pandas number them.
pub(super) fn numbered(columns: usize) -> Header {
    Header { delimiter: b',', headings: (0..columns).map(|at| at.to_string()).collect() }
}
