//! Commands that run in the background. Their status and their output arrive apart, and in either order.

use std::collections::VecDeque;

use crate::evidence::MAX_OUTPUT_BYTES;
use crate::model::{JobEnded, JobOutput, JobReport, Process};

const MAX_JOBS: usize = 64;
const MAX_EARLY_ENDS: usize = 16;

pub struct Job {
    id: Box<str>,
    /// The index of the call that started it.
    pub call: usize,
    pub command: String,
    pub output: String,
    status: Option<Process>,
    /// The output was read to its end, after the job was over.
    saw_end: bool,
}

impl Job {
    pub fn new(id: &str, call: usize, command: String, output: &str) -> Self {
        let mut job = Self { id: id.into(), call, command, output: String::new(), status: None, saw_end: false };
        job.append(output);
        job
    }

    pub fn result(&self) -> Option<Process> {
        Some(Process { output_lacks_end: !self.saw_end, ..self.status.clone()? })
    }

    fn append(&mut self, output: &str) {
        self.output.push_str(output);
        if !output.is_empty() && !output.ends_with('\n') {
            self.output.push('\n');
        }
        self.output.drain(..self.output.ceil_char_boundary(self.output.len().saturating_sub(MAX_OUTPUT_BYTES)));
    }

    /// Returns whether anything is new.
    fn take(&mut self, status: &Process, shown: JobOutput, output: &str) -> bool {
        // The first end stands: stopping a job that is over changes nothing.
        let ends_now = self.status.is_none() && status.has_ended();
        if ends_now {
            self.status = Some(status.clone());
        }
        if shown == JobOutput::NotShown || self.saw_end {
            return ends_now;
        }
        if shown == JobOutput::Whole {
            self.output.clear();
        }
        self.append(output);
        self.saw_end = self.status.is_some() && !status.output_lacks_end;
        true
    }

    fn end(&mut self, ended: &JobEnded) -> bool {
        let shown = if ended.output.is_some() { JobOutput::Whole } else { JobOutput::NotShown };
        self.take(&ended.status, shown, ended.output.as_deref().unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Jobs {
    jobs: VecDeque<Job>,
    /// A quick job can end before the result that names it is logged.
    early_ends: VecDeque<JobEnded>,
}

impl Jobs {
    pub fn start(&mut self, mut job: Job) {
        if let Some(early) = self.early_ends.iter().rposition(|ended| ended.id == job.id) {
            self.early_ends.remove(early).inspect(|ended| _ = job.end(ended));
        }
        // A host that starts again uses its ids again.
        self.jobs.retain(|earlier| earlier.id != job.id);
        if self.jobs.len() == MAX_JOBS {
            let oldest_over = self.jobs.iter().position(|job| job.status.is_some());
            self.jobs.remove(oldest_over.unwrap_or_default());
        }
        self.jobs.push_back(job);
    }

    pub fn get(&self, id: &str) -> Option<&Job> {
        self.jobs.iter().find(|job| *job.id == *id)
    }

    /// Returns whether anything is new.
    pub fn report(&mut self, id: &str, report: &JobReport, output: &str) -> bool {
        let job = self.jobs.iter_mut().find(|job| *job.id == *id);
        job.is_some_and(|job| job.take(&report.status, report.output, output))
    }

    /// Returns whether anything is new.
    pub fn end(&mut self, ended: JobEnded) -> bool {
        if let Some(job) = self.jobs.iter_mut().find(|job| job.id == ended.id) {
            return job.end(&ended);
        }
        if self.early_ends.len() == MAX_EARLY_ENDS {
            self.early_ends.pop_front();
        }
        self.early_ends.push_back(ended);
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started() -> Jobs {
        let mut jobs = Jobs::default();
        jobs.start(Job::new("j", 0, "npm test".into(), "first"));
        jobs
    }

    fn notice(status: Process) -> JobEnded {
        JobEnded { id: "j".into(), status, output: None }
    }

    fn seen(jobs: &Jobs) -> (Option<i32>, bool, &str) {
        let job = jobs.get("j").unwrap();
        let result = job.result().unwrap();
        (result.exit_code, result.output_lacks_end, &job.output)
    }

    #[test]
    fn output_has_its_end_only_if_it_was_read_after_the_job_ended() {
        let mut jobs = started();
        jobs.report("j", &JobReport::default(), "second");
        assert_eq!(jobs.get("j").unwrap().result(), None);
        jobs.end(notice(Process::exited(0)));
        assert_eq!(seen(&jobs), (Some(0), true, "first\nsecond\n"));
        jobs.report("j", &JobReport { output: JobOutput::Whole, ..JobReport::default() }, "all");
        assert_eq!(seen(&jobs), (Some(0), false, "all\n"));
    }

    #[test]
    fn the_first_end_stands_even_if_it_came_before_the_start() {
        let mut jobs = Jobs::default();
        jobs.end(notice(Process::exited(1)));
        jobs.start(Job::new("j", 0, "npm test".into(), ""));
        assert!(!jobs.end(notice(Process::stopped())));
        assert_eq!(seen(&jobs), (Some(1), true, ""));
    }
}
