//! The progress bar. It draws only on a terminal, and leaves nothing behind.

use std::time::Duration;

use gatefold_input::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Bar {
    bar: ProgressBar,
    /// The reader to follow, if there is one.
    progress: Option<Progress>,
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
}

impl Bar {
    pub fn new(progress: Option<Progress>) -> Bar {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        Bar { bar, progress }
    }

    /// Shows that a step of unknown length is under way.
    pub fn waiting_for(&self, step: &'static str) {
        self.bar.set_style(style("{spinner} {msg} ({elapsed})"));
        self.bar.set_message(step);
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(100));
        }
    }

    /// Switches to showing how much of the input has been read.
    pub fn start_reading(&self) {
        self.bar.reset();
        self.bar.set_style(match self.progress.as_ref().and_then(Progress::total) {
            Some(total) => {
                self.bar.set_length(total);
                style("[{wide_bar}] {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left")
            }
            None => style("{spinner} {bytes}, {bytes_per_sec}"),
        });
    }

    /// Shows that a chunk of this size has been read.
    pub fn update(&self, bytes: usize) {
        match &self.progress {
            Some(progress) => self.bar.set_position(progress.done()),
            None => self.bar.inc(bytes as u64),
        }
    }

    pub fn tell(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| crate::tell(message));
    }
}
