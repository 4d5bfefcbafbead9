//! The paths that each group of options names.

use std::path::Path;

use gatefold_stock::StockOptions;

use super::{Footprint, Writing};
use crate::board::Project;
use crate::options::{JobOptions, MachineOptions, OutputOptions, WorkerOptions};

impl Footprint {
    /// Adds standard output and standard error, which a shell may have sent to any file.
    pub fn with_streams(mut self, prints_results: bool) -> Footprint {
        let output = if prints_results { Writing::Printed } else { Writing::Messages };
        self.add("standard output", Some("/dev/stdout"), output);
        self.add("standard error", Some("/dev/stderr"), Writing::Messages);
        self
    }

    /// Adds the files that a job and its worker are made from.
    pub fn add_job(&mut self, job: &JobOptions, worker: &WorkerOptions) {
        // A stock job's name has no ending.
        self.read("the job file", job.job.extension().map(|_| &job.job));
        job.stock.files_read().for_each(|(flag, path)| self.read(flag, [path]));
        self.read("--device", worker.device_file());
    }

    /// Adds the files of the results, and those that go with them.
    pub fn add_output(&mut self, output: &OutputOptions) {
        self.write("-o", output.file());
        self.write("--stats", output.stats.as_ref());
        self.write("--plot", output.plot.as_ref());
    }

    pub(crate) fn add_side_outputs(&mut self, stock: &StockOptions) {
        stock.files_written().for_each(|(flag, path)| self.write(flag, Some(path)));
    }

    pub(crate) fn add_machine(&mut self, machine: &MachineOptions) {
        self.add_project(machine.project.as_deref());
        self.write("--trace", machine.trace.as_ref());
    }

    pub(crate) fn add_project(&mut self, folder: Option<&Path>) {
        // One that does not open ends the command when it is needed.
        let project = folder.and_then(|folder| Project::open(folder).ok());
        self.read("the project's file", project.iter().flat_map(Project::paths));
    }
}
