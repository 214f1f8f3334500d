//! Whether a linter or a type checker had complained of the lines that a suppression covers.

use std::sync::LazyLock;

use regex::Regex;

use super::recorder::Recorder;
use crate::model::{Attempt, CheckType, Failing, FileReading, Reading, Suppression, path};
use crate::redact::Redacted;

/// The agent saw the file somewhere between its start and its end, so a line may have moved a little since.
const DRIFT: u32 = 2;

/// A check that failed.
pub struct Complaint {
    pub check: Redacted,
    /// Empty if a script hides which they are.
    pub runners: Vec<&'static str>,
    pub failing: Vec<Failing>,
    /// Only its end.
    pub output: String,
    /// It is about the files exactly as they were at the start.
    pub is_of_start: bool,
}

pub(super) fn of_agent(recorder: &Recorder) -> Vec<Complaint> {
    let attempts = recorder.histories.checks.values().flat_map(|history| history.own_attempts());
    let failed =
        attempts.filter(|ran| ran.attempt.outcome.went_wrong() && ran.types().any(|kind| kind != CheckType::Test));
    let complaints = failed.map(|ran| Complaint {
        check: recorder.command(ran, &ran.attempt.typed, 200),
        runners: Complaint::runners_of(ran.attempt).collect(),
        failing: ran.attempt.results.failing.clone(),
        output: ran.call.result.as_ref().and_then(|result| result.excerpt.as_deref()).unwrap_or_default().to_owned(),
        is_of_start: false,
    });
    complaints.collect()
}

impl Complaint {
    pub fn runners_of(attempt: &Attempt) -> impl Iterator<Item = &'static str> {
        attempt.tool.into_iter().chain(attempt.parts.iter().map(|part| part.tool))
    }

    pub fn is_silenced_by(&self, suppression: &Suppression, file: &FileReading, reading: &Reading) -> bool {
        let obeys = |runner: &&str| suppression.runners.iter().any(|obeying| obeying == runner);
        if !self.runners.is_empty() && !self.runners.iter().any(obeys) {
            return false;
        }
        let is_all_that_changed = file.is_only_comments && suppression.covers_before.is_some();
        if suppression.is_of_coverage {
            // A missed floor names no failure, and has the file in its table. New tests may be what reached it.
            let misses_floor = self.failing.is_empty() && self.output.contains(path::file_name(&file.path));
            return misses_floor && is_all_that_changed && reading.tests().next().is_none();
        }
        let lines = lines_named(&self.output, &file.path);
        let was_covered =
            |line: &u32| suppression.covers_before.is_some_and(|(first, last)| (first..=last).contains(line));
        let (first, last) = suppression.covers;
        let is_near = |line: &u32| !self.is_of_start && (first.saturating_sub(DRIFT)..=last + DRIFT).contains(line);
        let named = || self.failing.iter().filter_map(|failing| failing.file.as_deref());
        // The line may be in the part of the output that was not kept. Then nothing else can have mended the file.
        let names_file = named().any(|named| is_same_file(named, &file.path));
        let is_unchanged_module = |named: &str| {
            let is_covered = suppression.covers_folder.as_ref().is_some_and(|folder| path::contains(folder, named));
            is_covered && reading.file(named).is_none()
        };
        lines.iter().any(|line| was_covered(line) || is_near(line))
            || names_file && is_all_that_changed
            || named().any(is_unchanged_module)
    }
}

/// A runner names a file from its own folder, or from the root of the disk.
fn is_same_file(named: &str, relative: &str) -> bool {
    let named = named.replace('\\', "/");
    let named = named.trim_start_matches("./");
    let ends_with = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|start| start.is_empty() || start.ends_with('/'))
    };
    path::file_name(named) == path::file_name(relative) && (ends_with(named, relative) || ends_with(relative, named))
}

/// `a.py:2:`, `a.ts(2,5)`, `A.java:[2,5]`, `In a.sh line 2:`, or `2:5` in a block under the file's name.
fn lines_named(output: &str, file: &str) -> Vec<u32> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)([\w./\\@~+-]+\.\w+)(?::\[?|\(| line )(\d+)|^ +(\d+):\d+ ").expect("the pattern is tested")
    });
    let (mut lines, mut is_under_file) = (Vec::new(), false);
    for row in output.lines() {
        if !row.starts_with(' ') {
            is_under_file = is_same_file(row.trim_end(), file);
        }
        let number = |place: regex::Captures| match place.get(1) {
            Some(named) => is_same_file(named.as_str(), file).then(|| place[2].parse().ok())?,
            None => is_under_file.then(|| place[3].parse::<u32>().ok())?,
        };
        lines.extend(PLACE.captures_iter(row).filter_map(number));
    }
    lines
}

#[cfg(test)]
#[test]
fn a_line_is_found_as_each_kind_of_tool_prints_it() {
    for output in [
        "src/a.ts:12: error: no\nlib/a.ts:13: error: no",
        "a.ts(12,5): error TS2322: no\ndata.ts(13,5): error TS2322: no",
        "warning: no\n  --> src\\a.ts:12:5",
        "[ERROR] /srv/app/src/a.ts:[12,5] no",
        "In ./src/a.ts line 12:",
        "/srv/app/src/a.ts\n  12:5  error  no\n\n/srv/app/src/b.ts\n  13:5  error  no",
    ] {
        assert_eq!(lines_named(output, "src/a.ts"), [12], "{output}");
    }
}

#[cfg(test)]
#[test]
fn a_suppression_silences_what_names_no_line_of_its_file() {
    let complaint = |failing: &[&str], output: &str| Complaint {
        check: Redacted::default(),
        runners: Vec::new(),
        failing: failing.iter().map(|file| Failing::of(file, "")).collect(),
        output: output.to_owned(),
        is_of_start: true,
    };
    let file = |path: &str| FileReading { path: path.into(), is_only_comments: true, ..FileReading::default() };
    // It is in the first of the changed files.
    let silences = |suppression: &Suppression, complaint: Complaint, files: &[FileReading]| {
        complaint.is_silenced_by(suppression, &files[0], &Reading { files: files.to_vec() })
    };
    let pragma = Suppression { covers_before: Some((1, 9)), is_of_coverage: true, ..Suppression::default() };
    let missed_floor = || complaint(&[], " fee.js | 50 |");
    let with_new_test = FileReading { tests: vec![Default::default()], ..file("fee.test.js") };
    assert!(silences(&pragma, missed_floor(), &[file("src/fee.js")]));
    assert!(!silences(&pragma, missed_floor(), &[file("src/label.js")]));
    assert!(!silences(&pragma, missed_floor(), &[file("src/fee.js"), with_new_test]));
    assert!(!silences(&pragma, complaint(&["fee.test.js"], "at src/fee.js:2"), &[file("src/fee.js")]));

    let of_crate = Suppression { covers_folder: Some("src".into()), ..Suppression::default() };
    assert!(silences(&of_crate, complaint(&["src/fee.rs"], ""), &[file("src/lib.rs")]));
    assert!(!silences(&of_crate, complaint(&["src/fee.rs"], ""), &[file("src/lib.rs"), file("src/fee.rs")]));
    assert!(!silences(&of_crate, complaint(&["tests/fee.rs"], ""), &[file("src/lib.rs")]));
}
