//! Tells what a command printed from what its host wrote around and into it.

use std::ops::Range;

/// A result's text, narrowed step by step to the command's own part.
pub struct Printed<'a> {
    text: &'a str,
    kept: Range<usize>,
    holes: Vec<Range<usize>>,
}

impl<'a> Printed<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, kept: 0..text.len(), holes: Vec::new() }
    }

    /// What is left between the two ends.
    pub fn rest(&self) -> &'a str {
        &self.text[self.kept.clone()]
    }

    pub fn drop_all(&mut self) {
        self.kept.end = self.kept.start;
    }

    pub fn keep_first(&mut self, bytes: usize) {
        self.kept.end = self.kept.start + bytes;
    }

    /// Drops all up to the first `end`, and that too.
    pub fn drop_through(&mut self, end: &str) -> bool {
        self.rest().find(end).inspect(|at| self.kept.start += at + end.len()).is_some()
    }

    /// Drops the last `start`, and all after it.
    pub fn drop_from(&mut self, start: &str) -> bool {
        self.rest().rfind(start).inspect(|at| self.keep_first(*at)).is_some()
    }

    /// Drops the first line if it starts so, and returns the rest of it.
    pub fn take_first_line(&mut self, start: &str) -> Option<&'a str> {
        let line = self.rest().split_inclusive('\n').next()?;
        let rest = line.strip_prefix(start)?;
        self.kept.start += line.len();
        Some(rest.trim_end())
    }

    /// Drops the last line if it starts so, and returns the rest of it.
    pub fn take_last_line(&mut self, start: &str) -> Option<&'a str> {
        let (before, line) = self.rest().rsplit_once('\n').unwrap_or(("", self.rest()));
        line.strip_prefix(start).inspect(|_| self.keep_first(before.len()))
    }

    /// Drops the part of each line that `find` gives. A line comes with its line feed.
    pub fn drop_in_lines(&mut self, find: impl Fn(&str) -> Option<Range<usize>>) {
        let mut start = self.kept.start;
        for line in self.rest().split_inclusive('\n') {
            self.holes.extend(find(line).map(|part| start + part.start..start + part.end));
            start += line.len();
        }
    }

    pub fn drop_lines(&mut self, is_hosts: impl Fn(&str) -> bool) {
        self.drop_in_lines(|line| is_hosts(line.trim_end()).then_some(0..line.len()));
    }

    /// All that was dropped, in order and without overlaps.
    pub fn markers(mut self) -> Vec<Range<usize>> {
        self.holes.extend([0..self.kept.start, self.kept.end..self.text.len()]);
        self.holes.retain(|hole| !hole.is_empty());
        self.holes.sort_by_key(|hole| hole.start);
        self.holes.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        self.holes
    }
}

/// Whether a failed command's output is only its sandbox saying that it could not be set up.
pub fn sandbox_did_not_start(output: &str) -> bool {
    const COMPLAINTS: [&str; 5] =
        ["bwrap: ", "sandbox-exec: ", "windows sandbox", "error running landlock", "apply-seccomp: "];
    let output = output.trim_start();
    let is_from_helper = output.starts_with("thread 'main'") && output.contains("linux-sandbox/src/");
    is_from_helper || COMPLAINTS.iter().any(|complaint| output.starts_with(complaint))
}

/// The same for any denied call's text. dsh says so itself, and Codex quotes its helper.
pub fn no_sandbox_could_start(text: &str) -> bool {
    let causes = |line: &str| line.match_indices(": ").any(|(at, _)| sandbox_did_not_start(&line[at + 2..]));
    text.lines()
        .take(3)
        .any(|line| line.contains("no sandbox backend is usable") || sandbox_did_not_start(line) || causes(line))
}
