//! What the manual links to or names is there.

use std::path::Path;

use super::page::{CHECKOUT, Page, checkout_files};

/// Folders of bundles and of projects, which look like the checkout's own.
const MADE: [&str; 7] = [".Xil/", "board/", "keys/", "secret/", "shell/", "tables/", "tasks/"];

#[test]
fn links_lead_to_files_and_headings() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (name, anchor) = link.split_once('#').unwrap_or((link, ""));
            let own = Path::new(&page.path);
            let file = if name.is_empty() { own.to_owned() } else { own.with_file_name(name) };
            let has_anchor = || Page::read(file.to_str().unwrap()).anchors.contains(&anchor.into());
            if !(Path::new(CHECKOUT).join(&file).exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.path));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// A page may leave out the start of a path, as in `kernel/ports.rs`.
#[test]
fn source_files_and_blocks_that_are_named_exist() {
    let (files, mut missing) = (checkout_files(), Vec::new());
    let exists = |path: &str| files.iter().any(|file| Path::new(file).ends_with(path));
    for page in Page::all() {
        for word in page.spans.iter().filter_map(|span| span.split(' ').next()) {
            let first = word.split('/').next().unwrap();
            let is_source = [".rs", ".sv", ".py", "/"].iter().any(|end| word.ends_with(end))
                || first.starts_with("gatefold-")
                || files.iter().any(|file| file == first);
            let is_made =
                MADE.iter().any(|folder| word.starts_with(folder) && !word.ends_with(".rs"));
            let path = match word {
                _ if word.starts_with("gf_") => format!("{word}.sv"),
                _ if word.len() > 1 && word.contains('/') && is_source && !is_made => word.into(),
                _ => continue,
            };
            if !exists(&path) {
                missing.push(format!("{}: {word}", page.path));
            }
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}
