//! The progress bar. It draws only on a terminal, and leaves nothing behind.

use std::time::Duration;

use gatefold_input::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Bar {
    bar: ProgressBar,
    progress: Progress,
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
}

impl Bar {
    pub fn new(progress: Progress) -> Bar {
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
        self.bar.set_style(match self.progress.total() {
            Some(total) => {
                self.bar.set_length(total);
                style("[{wide_bar}] {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left")
            }
            None => style("{spinner} {bytes}, {bytes_per_sec}"),
        });
    }

    pub fn update(&self) {
        self.bar.set_position(self.progress.done());
    }

    pub fn tell(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| crate::tell(message));
    }
}
