//! Follows the README and every page of `docs/` as a reader would, each in a folder of its own.
//!
//! | A block of | Is |
//! |---|---|
//! | `console` | Run, and compared with what it shows |
//! | `sh` | Run as far as that needs no hardware and no cluster: see `shell.bash` |
//! | A file, after a sentence that ends with its name | Saved for the commands that follow, and compiled by rustc if it is a job |
//! | `rust` | A job for Gatefold and rustc, or more of the page's last job, or a crate's doc test |

mod console;
mod names;
mod page;
mod stand_ins;

use std::process::Command;

use crate::support::{Folder, Ran};
use page::{Block, CHECKOUT, Page, checkout_files};

const TUTORIAL: &str = "docs/guides/tutorial.md";

#[test]
fn the_tutorial_does_what_it_shows() {
    assert!(follow(&Page::read(TUTORIAL)) >= 8);
}

#[test]
fn the_other_pages_commands_and_jobs_work() {
    let pages = Page::all().into_iter().filter(|page| page.path != TUTORIAL);
    assert!(pages.map(|page| follow(&page)).sum::<usize>() >= 40);
}

/// Returns how many commands it tried.
fn follow(page: &Page) -> usize {
    let (folder, mut job, mut commands) = (Folder::new(), String::new(), 0);
    for block in &page.blocks {
        println!("{}:\n{}", page.path, block.text);
        let text = &block.text;
        match (block.language.as_str(), &block.file) {
            ("console", _) => commands += console::replay(&folder, text),
            ("sh", _) => commands += run_script(&folder, text),
            ("rust", None) if text.contains("use gatefold_job") => {
                job.clone_from(text);
                folder.write("shown.rs", text);
                folder.gatefold("check shown.rs").ok();
                folder.rustc("shown.rs --crate-type=lib");
            }
            ("rust", None) if text.contains("gatefold::") || text.contains("use gatefold_") => {
                assert!(is_doc_test(page), "no crate includes {} as a doc test", page.path);
            }
            ("rust", None) => {
                job += text;
                folder.write("shown.rs", &job);
                folder.rustc("shown.rs --test");
                Ran::of(&mut Command::new(folder.path("shown"))).ok();
            }
            (_, Some(name)) => save(&folder, name, block),
            (_, None) => {
                let is_command =
                    |line: &str| ["$ ", "gatefold "].iter().any(|it| line.trim().starts_with(it));
                assert!(!text.lines().any(is_command), "mark this block `sh` or `console`");
            }
        }
    }
    commands
}

fn save(folder: &Folder, name: &str, block: &Block) {
    let start = if block.is_added { folder.read(name) } else { String::new() };
    folder.write(name, start + &block.text.replace("/path/to/gatefold", CHECKOUT));
    if block.text.contains("use gatefold_job") {
        folder.rustc(&format!("{name} --crate-type=lib"));
    }
}

fn run_script(folder: &Folder, script: &str) -> usize {
    assert!(!script.replace(' ', "").contains(">/"), "this would write outside its folder");
    stand_ins::provide(folder, script);
    let gatefold = folder.command("");
    let mut bash = Command::new("bash");
    let prelude = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/end_to_end/manual/shell.bash");
    bash.args(["-c", &format!("source \"$0\" || exit\n{script}"), prelude])
        .current_dir(folder.path(""));
    bash.envs(gatefold.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let ran = Ran::of(bash.env("program", gatefold.get_program()).env("checkout", CHECKOUT));
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    ran.stderr.lines().filter(|line| line.starts_with("+ gatefold ")).count()
}

fn is_doc_test(page: &Page) -> bool {
    let inclusion = format!("../{}\")]", page.path);
    let mut roots = checkout_files().into_iter().filter(|file| file.ends_with("/src/lib.rs"));
    roots.any(|root| page::text_of(&root).contains(&inclusion))
}
