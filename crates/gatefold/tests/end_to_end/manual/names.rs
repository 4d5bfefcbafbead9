//! Checks that the files, headings and hardware blocks that the manual refers to exist.

use std::path::{Path, PathBuf};

use super::page::{CHECKOUT, Page, checkout_files};

/// Folders of bundles and of projects, which look like the checkout's own.
const GENERATED: [&str; 7] = [".Xil/", "board/", "keys/", "secret/", "shell/", "tables/", "tasks/"];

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

#[test]
fn source_files_and_blocks_that_are_named_exist() {
    let files = checkout_files();
    let missing = Page::all().into_iter().flat_map(|page| {
        missing_names(&page, &files).into_iter().map(move |name| format!("{}: {name}", page.path))
    });
    assert_eq!(Vec::from_iter(missing), [""; 0]);
}

#[test]
fn a_stale_path_is_reported_even_if_another_crate_has_such_a_file() {
    let files = [
        "crates/gatefold-cpu",
        "crates/gatefold-cpu/src",
        "crates/gatefold-cpu/src/shape.rs",
        "crates/gatefold-hls",
        "crates/gatefold-hls/src",
        "crates/gatefold-hls/src/lib.rs",
    ];
    let missing = |text| missing_names(&Page::parse("page.md", text), &files.map(String::from));
    assert_eq!(missing("In `gatefold-hls`: `src/shape.rs`"), ["src/shape.rs"]);
    assert_eq!(missing("In `gatefold-hls/src`: `shape.rs`"), ["shape.rs"]);
    assert_eq!(missing("`gatefold-cpu`\n# Another section\n`src/shape.rs`"), ["src/shape.rs"]);
    assert_eq!(missing("`gf_gone`"), ["gf_gone"]);
    assert!(missing("In `gatefold-cpu`: `src/shape.rs`").is_empty());
    assert!(missing("`gatefold-cpu/src/shape.rs`, but a reader's own `job.rs`").is_empty());
}

/// A path must start at the checkout, at `crates/`, or at the last folder that its section has
/// named in one of those two ways, as in "In `gatefold-cpu/src`: `table.rs`".
fn missing_names(page: &Page, files: &[String]) -> Vec<String> {
    let find = |path: PathBuf| files.iter().map(Path::new).find(|file| *file == path);
    let mut missing = Vec::new();
    for section in &page.spans {
        let mut folder: Option<&Path> = None;
        for word in section.iter().filter_map(|span| span.split(' ').next()) {
            let full = || find(word.into()).or_else(|| find(Path::new("crates").join(word)));
            let exists = if word.starts_with("gf_") {
                files.iter().any(|file| file.ends_with(&format!("/{word}.sv")))
            } else if word.starts_with("gatefold-") && !word.contains('/') {
                // Packages, programs and Dask tasks have such names too, so it need not be a crate.
                folder = full().or(folder);
                true
            } else if !is_source_path(word, folder, files) {
                true
            } else if let Some(path) = full() {
                let has_files = files.iter().any(|file| Path::new(file).parent() == Some(path));
                folder = if has_files { Some(path) } else { folder };
                true
            } else {
                folder.is_some_and(|folder| find(folder.join(word)).is_some())
            };
            if !exists {
                missing.push(word.to_owned());
            }
        }
    }
    missing
}

/// A bare file name counts only after a folder, as elsewhere it is a file of the reader's.
fn is_source_path(word: &str, folder: Option<&Path>, files: &[String]) -> bool {
    let extension = Path::new(word).extension().and_then(|it| it.to_str());
    let is_source_file = matches!(extension, Some("rs" | "sv" | "py"));
    let Some((first, _)) = word.split_once('/') else { return is_source_file && folder.is_some() };
    let is_generated = GENERATED.iter().any(|it| word.starts_with(it)) && !word.ends_with(".rs");
    let is_in = |parent: &Path| files.iter().any(|file| Path::new(file) == parent.join(first));
    let starts_in_checkout =
        first.starts_with("gatefold") || is_in(Path::new("")) || folder.is_some_and(is_in);
    let looks_like_source =
        is_source_file || word.ends_with('/') || first == "src" || starts_in_checkout;
    !first.is_empty() && !is_generated && looks_like_source
}
