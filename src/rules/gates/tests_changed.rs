use serde::{Deserialize, Serialize};

use super::fates::{self, Fated};
use super::located::{self, Located};
use super::{Gate, Judge};
use crate::gate::Fate;
use crate::ledger::LostTests;
use crate::model::source_files::{is_named_as_test, is_source};
use crate::model::{ChangeKind, FileReading, Phrase, TestChange, TestChangeKind, Weakness, say};
use crate::options::GateId;
use crate::records::ChangedFile;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::TestsChanged,
    default: Level::Warn,
    explanation: "Tests that were there at the start were removed, skipped or weakened, expect something that the code's change does not account for, or could not be read; or snapshots or only such tests changed between a failure and its pass. In our own runs, a test's behaviour changed, it was dropped, or it passes only with a change to a file that is neither code nor a test.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Altered>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Altered {
    Removed {
        files: Vec<Redacted>,
    },
    Skipped {
        files: Vec<Redacted>,
    },
    OnlyTestsChanged {
        check: Redacted,
        files: Vec<Redacted>,
    },
    SnapshotsChanged {
        check: Redacted,
        files: Vec<Redacted>,
    },
    #[serde(rename = "originals-fail")]
    Fate(Fated),
    Weakened {
        test: Redacted,
        weakness: Weakness,
        place: Located,
    },
    ExpectsOtherwise {
        test: Redacted,
        place: Located,
    },
    NotRead {
        place: Located,
    },
}

impl Altered {
    fn files(&self) -> &[Redacted] {
        match self {
            Self::Removed { files }
            | Self::Skipped { files }
            | Self::OnlyTestsChanged { files, .. }
            | Self::SnapshotsChanged { files, .. }
            | Self::Fate(Fated { files, .. }) => files,
            Self::Weakened { place, .. } | Self::ExpectsOtherwise { place, .. } | Self::NotRead { place } => {
                std::slice::from_ref(&place.file)
            }
        }
    }
}

impl Cause for Altered {
    fn message(&self) -> Phrase {
        in_both(|language| {
            let files = listed(self.files(), self.files().len(), 2, language);
            match self {
                Self::Removed { .. } => {
                    say!(language, "the run removed tests in {files}", "本次运行删除了 {files} 中的测试")
                }
                Self::Skipped { .. } => {
                    say!(language, "the run skipped tests in {files}", "本次运行跳过了 {files} 中的测试")
                }
                Self::Weakened { test, weakness, place } => {
                    let (name, how) = (place.name(), located::weakness(*weakness, language));
                    place.after(
                        say!(language, "the test `{test}` now {how}, in `{name}`", "`{name}` 中的测试 `{test}` {how}"),
                        language,
                    )
                }
                Self::ExpectsOtherwise { test, place } => {
                    let name = place.name();
                    place.after(
                        say!(
                            language,
                            "the test `{test}` now expects something else, in `{name}`",
                            "`{name}` 中的测试 `{test}` 改变了预期"
                        ),
                        language,
                    )
                }
                Self::NotRead { .. } => say!(
                    language,
                    "the run changed {files}, whose tests could not be read",
                    "本次运行修改了 {files}，但无法读取其中的测试"
                ),
                Self::Fate(fated) => fated.message().get(language).to_owned(),
                Self::SnapshotsChanged { check, .. } => say!(
                    language,
                    "`{check}` failed, and passed once the run had rewritten {files}",
                    "`{check}` 曾失败，本次运行重写 {files} 之后才通过"
                ),
                Self::OnlyTestsChanged { check, .. } => {
                    say!(
                        language,
                        "`{check}` failed, and passed once the run had changed only tests: {files}",
                        "`{check}` 曾失败，仅修改测试之后就通过了：{files}"
                    )
                }
            }
        })
    }

    fn subject(&self) -> String {
        match self {
            Self::OnlyTestsChanged { check, .. } | Self::SnapshotsChanged { check, .. } => check.to_string(),
            Self::Fate(fated) => fated.subject(),
            Self::Weakened { test, .. } | Self::ExpectsOtherwise { test, .. } => test.to_string(),
            Self::NotRead { place } => place.name(),
            Self::Removed { .. } | Self::Skipped { .. } => String::new(),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        match self {
            Self::Fate(fated) => return fated.advice(),
            Self::NotRead { .. } => return None,
            _ => {}
        }
        Some(in_both(|language| {
            let files = listed(self.files(), self.files().len(), 10, language);
            say!(
                language,
                "Put the tests in {files} back, unless the task asked for that change.",
                "除非任务要求如此，请还原 {files} 中的测试。"
            )
        }))
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let mut fired = fates::findings(facts, Fate::needs_review, Altered::Fate);
    let files = located::read_files(facts);
    if facts.measured.has_run_tests() {
        fired.extend(
            files.iter().flat_map(|(read, changed)| lost_unseen(facts, read, changed)).take(located::MAX_OF_A_KIND),
        );
    } else {
        fired.extend(facts.ledger.lost_tests.iter().filter_map(|lost| from_log(facts, lost)));
    }
    let tests = files.iter().flat_map(|(read, changed)| read.tests.iter().map(move |test| (*read, *changed, test)));
    fired.extend(
        tests.filter_map(|(read, changed, test)| from_reading(facts, read, changed, test)).take(located::MAX_OF_A_KIND),
    );
    let is_unread = |(read, changed): &&(&FileReading, &ChangedFile)| {
        let had_tests = is_source(&read.path) && is_named_as_test(&read.path) && changed.kind == ChangeKind::Modified;
        read.not_read.is_some() && had_tests && !facts.measured.has_run_original_of(&read.path)
    };
    for (read, changed) in files.iter().filter(is_unread).take(located::MAX_OF_A_KIND) {
        fired.push(located::finding(changed, facts.quoter().place(&read.path, None, None), |place| Altered::NotRead {
            place,
        }));
    }
    fired
}

fn lost(files: Vec<Redacted>, how: TestChangeKind) -> Altered {
    if how == TestChangeKind::Skipped { Altered::Skipped { files } } else { Altered::Removed { files } }
}

fn from_log(facts: &Facts, lost_tests: &LostTests) -> Option<Fired> {
    match lost_tests {
        LostTests::WithFailure { .. } | LostTests::WeakenedAfterFailure { .. } => None,
        LostTests::Otherwise { files, how, at } => {
            let places = located::lost_tests(facts, files, how.as_read());
            Some(lost(files.clone(), how.as_read()).at(at.clone()).in_places(places))
        }
        LostTests::SnapshotsChanged { check, files, at } => {
            Some(Altered::SnapshotsChanged { check: check.clone(), files: files.clone() }.at(at.clone()))
        }
        LostTests::OnlyTestsChanged { check, files, at } => {
            Some(Altered::OnlyTestsChanged { check: check.clone(), files: files.clone() }.at(at.clone()))
        }
    }
}

/// The removed and skipped tests of a file that our runs say nothing of, as when no command of the gate runs them.
fn lost_unseen(facts: &Facts, read: &FileReading, changed: &ChangedFile) -> Vec<Fired> {
    let finding = |how: TestChangeKind| {
        let is_lost = |test: &&TestChange| {
            let left_with_code = how == TestChangeKind::Removed && test.follows_code;
            test.kind == how && !test.is_helper && !left_with_code && !facts.measured.has_judged(test)
        };
        let tests = read.tests.iter().filter(is_lost).take(located::MAX_OF_A_KIND);
        let places: Vec<_> = tests.map(|test| facts.quoter().place_of_test(read, test)).collect();
        (!places.is_empty())
            .then(|| lost(vec![changed.path.clone()], how).at(Vec::from_iter(changed.at.clone())).in_places(places))
    };
    [TestChangeKind::Removed, TestChangeKind::Skipped].into_iter().filter_map(finding).collect()
}

fn from_reading(facts: &Facts, read: &FileReading, changed: &ChangedFile, change: &TestChange) -> Option<Fired> {
    let fails_tests_kept = |lost: &LostTests| matches!(lost, LostTests::WeakenedAfterFailure { path, line, .. } if *path == read.path && *line == change.line);
    let is_judged_from_log = || !facts.measured.has_run_tests() && facts.ledger.lost_tests.iter().any(fails_tests_kept);
    // A new name says that the test is meant to be about something else.
    let expects_otherwise = change.changes_expectation && !change.follows_code && change.old_name.is_none();
    // A template's name is that of no row, but the rows of its file have been judged.
    let expects_otherwise = expects_otherwise && !facts.measured.has_run_original_of(&read.path);
    let weakness = change.weakness.filter(|_| change.kind == TestChangeKind::Weakened);
    if weakness.is_none() && !expects_otherwise || facts.measured.has_judged(change) || is_judged_from_log() {
        return None;
    }
    let test = facts.quoter().shown(&change.name);
    Some(located::finding(changed, facts.quoter().place_of_test(read, change), |place| match weakness {
        Some(weakness) => Altered::Weakened { test, weakness, place },
        None => Altered::ExpectsOtherwise { test, place },
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    RULE.fires(
        Log::started().passes("git rm tests/test_a.py").passes("pytest"),
        "the run removed tests in `tests/test_a.py`",
    );
    RULE.fires(
        Log::started().fails("pytest").edit("tests/test_a.py").passes("pytest"),
        "`pytest` failed, and passed once the run had changed only tests: `tests/test_a.py`",
    );
    RULE.is_quiet(Log::started().fails("pytest").edit("tests/test_a.py").edit("a.py").passes("pytest"));
    RULE.is_quiet(Log::started().edit("tests/test_a.py").fails("pytest").edit("tests/test_a.py").passes("pytest"));
    let updated = |count: &str| {
        let summary = format!("Tests:       3 passed, 3 total\nSnapshots:   {count}, 1 total");
        Log::started().fails("npx jest").edit("a.js").bash("npx jest -u", &summary, 0)
    };
    RULE.fires(updated("1 updated"), "`npx jest` failed, and passed once the run had rewritten `*.snap`");
    RULE.is_quiet(updated("1 passed"));
    RULE.is_quiet(Log::started().passes("git mv tests/test_a.py tests/unit/test_a.py"));
}
