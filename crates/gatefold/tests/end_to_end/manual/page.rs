//! What a page of the manual holds.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

pub const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub struct Block {
    pub language: String,
    pub text: String,
    /// The name that ends the paragraph before it, as in "save this as `orders.csv`:".
    pub file: Option<String>,
    /// Whether that paragraph says to add it to the end of the file.
    pub is_added: bool,
}

#[derive(Default)]
pub struct Page {
    /// Its path, relative to the checkout.
    pub path: String,
    pub blocks: Vec<Block>,
    /// Where its links and images lead.
    pub links: Vec<String>,
    /// The anchors that GitHub gives its headings.
    pub anchors: Vec<String>,
    /// What each section has in backticks, in order. A link's text is left out, as the link itself
    /// is checked.
    pub spans: Vec<Vec<String>>,
}

impl Page {
    pub fn all() -> Vec<Page> {
        let is_manual = |file: &String| file == "README.md" || file.starts_with("docs/");
        let files = checkout_files().into_iter().filter(is_manual);
        files.filter(|file| file.ends_with(".md")).map(|file| Page::read(&file)).collect()
    }

    pub fn read(path: &str) -> Page {
        Page::parse(path, &text_of(path))
    }

    pub fn parse(path: &str, markdown: &str) -> Page {
        let mut page = Page { path: path.to_owned(), spans: vec![Vec::new()], ..Page::default() };
        // The text of the current paragraph, heading or block, and of the paragraph before.
        let (mut text, mut before) = (String::new(), String::new());
        let (mut language, mut is_in_link) = (String::new(), false);
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Paragraph | Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    before = std::mem::take(&mut text);
                    language = match kind {
                        // Such as `rust,no_run`.
                        CodeBlockKind::Fenced(info) => info.split(',').next().unwrap().to_owned(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                    is_in_link = true;
                }
                Event::End(TagEnd::Link | TagEnd::Image) => is_in_link = false,
                Event::Text(more) => text += &more,
                Event::SoftBreak => text.push(' '),
                Event::Code(span) => {
                    text += &format!("`{span}`");
                    if !is_in_link {
                        page.spans.last_mut().unwrap().push(span.into_string());
                    }
                }
                Event::End(TagEnd::Heading(_)) => {
                    page.anchors.push(anchor(&text));
                    page.spans.push(Vec::new());
                }
                Event::End(TagEnd::CodeBlock) => {
                    let named = before.strip_suffix("`:").and_then(|rest| rest.rsplit_once('`'));
                    let named = named.filter(|(_, name)| name.contains('.') && !name.contains(' '));
                    page.blocks.push(Block {
                        language: language.clone(),
                        text: std::mem::take(&mut text),
                        file: named.map(|(_, name)| name.to_owned()),
                        is_added: named.is_some_and(|(start, _)| start.ends_with("the end of ")),
                    });
                }
                _ => {}
            }
        }
        page
    }
}

fn anchor(heading: &str) -> String {
    let is_dropped = |c: char| !c.is_alphanumeric() && !"-_ ".contains(c);
    heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
}

pub fn text_of(path: &str) -> String {
    fs::read_to_string(Path::new(CHECKOUT).join(path)).unwrap()
}

/// The paths of the checkout's files and folders, but for those that are hidden or built.
pub fn checkout_files() -> Vec<String> {
    let walk = WalkDir::new(CHECKOUT).min_depth(1).sort_by_file_name().into_iter();
    let is_source = |name: &str| name != "target" && !name.starts_with('.');
    let entries = walk.filter_entry(|entry| entry.file_name().to_str().is_some_and(is_source));
    let within = |path: &Path| path.strip_prefix(CHECKOUT).unwrap().display().to_string();
    entries.map(|entry| within(entry.unwrap().path())).collect()
}
