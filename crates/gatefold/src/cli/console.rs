//! Shows a run's events on standard error: notices as lines, and progress as a bar that is drawn
//! only on a terminal and leaves nothing behind.

use std::fmt::Display;
use std::io::{self, Write};
use std::mem::{Discriminant, discriminant};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use gatefold_runtime::events::{Event, Progress};
use gatefold_tools::Notice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The current step's bar, and the kind of progress that it shows.
static BAR: Mutex<Option<(ProgressBar, Discriminant<Progress>)>> = Mutex::new(None);

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
/// A server runs for months, so only this many are remembered.
const MAX_WARNINGS: usize = 100;

/// The first warnings that were shown.
pub fn take_warnings() -> Vec<String> {
    std::mem::take(&mut WARNINGS.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn show_event(event: Event) {
    let mut current = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    match event {
        Event::Notice(notice) => {
            let bar = current.as_ref().map_or_else(ProgressBar::hidden, |(bar, _)| bar.clone());
            // Standard error may block, and other threads must still be able to report.
            drop(current);
            if let Notice::Warning(text) = &notice {
                let mut warnings = WARNINGS.lock().unwrap_or_else(PoisonError::into_inner);
                warnings.push(text.clone());
                warnings.truncate(MAX_WARNINGS);
            }
            bar.suspend(|| print_line(notice));
        }
        Event::Progress(progress) => {
            let kind = discriminant(&progress);
            current.take_if(|(_, shown)| *shown != kind);
            let (bar, _) = current.get_or_insert_with(|| (new_bar(progress), kind));
            match progress {
                Progress::Waiting(step) => bar.set_message(step),
                Progress::Bytes { done, .. } | Progress::Tasks { done, .. } => {
                    bar.set_position(done)
                }
            }
        }
        Event::StepEnded => *current = None,
    }
}

pub fn print_line(line: impl Display) {
    // If standard error is closed, there is nobody to tell.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

fn new_bar(progress: Progress) -> ProgressBar {
    let (template, length) = match progress {
        Progress::Waiting(_) => ("{spinner} {msg} ({elapsed})", None),
        Progress::Bytes { total: None, .. } => ("{spinner} {bytes}, {bytes_per_sec}", None),
        Progress::Bytes { total, .. } => {
            ("[{wide_bar}] {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left", total)
        }
        Progress::Tasks { total, .. } => {
            ("[{wide_bar}] {pos} of {len} tasks, {elapsed}", Some(total))
        }
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear);
    // Bytes are reported often enough to keep the bar moving.
    if !matches!(progress, Progress::Bytes { .. }) && !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}
