//! The findings for rows of the table, which `tests-kept`, `tests-changed` and `tests-flaky` share.

use std::hash::{Hash, Hasher};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::located;
use crate::gate::{Fate, Row, Seen, Table, without_case};
use crate::model::{Language, Phrase, phrase, say};
use crate::redact::Redacted;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Facts, Fired};

const MAX_NAMED: usize = 20;
/// Of one fate. The tests past these share one finding.
const MAX_FINDINGS: usize = 10;
/// More warnings than this of one fate in one suite are read together, so they are one finding.
const MAX_WARNINGS_IN_SUITE: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Fated {
    check: Redacted,
    fate: Fate,
    /// Empty for the command's own row.
    tests: Vec<Redacted>,
    count: usize,
    start: Seen,
    originals: Seen,
    end: Seen,
    /// As they are now, they pass on the old code too.
    accepts_both: bool,
    /// The changed files that it is most likely owed to.
    pub files: Vec<Redacted>,
    /// The commit that the change reverts.
    reverts: Option<Redacted>,
    /// Of these tests and what was done to them. The finding's id is made from it.
    digest: String,
}

pub fn findings<C: Cause>(facts: &Facts, is_wanted: fn(Fate) -> bool, cause: fn(Fated) -> C) -> Vec<Fired> {
    let mut fired = Vec::new();
    for (command, table) in facts.measured.tables() {
        for rows in groups(table.all_rows().filter(|row| is_wanted(row.fate))) {
            let files = files_behind(table, &rows);
            let edits = rows.iter().filter_map(|row| row.edited).take(MAX_NAMED);
            let mut places: Vec<_> =
                edits.map(|edited| facts.quoter().place_of_test(edited.file, edited.test)).collect();
            places.dedup();
            let named = rows.iter().filter(|row| row.key != ("", "")).take(MAX_NAMED);
            let evidence = rows[0].evidence;
            let fated = Fated {
                check: command.shown.clone(),
                fate: rows[0].fate,
                tests: named.map(|row| facts.quoter().shown(&facts.measured.name_of(row.key).name())).collect(),
                count: rows.len(),
                start: evidence.start,
                originals: evidence.originals,
                end: evidence.end,
                accepts_both: table.runs.plan.changes_code()
                    && rows.iter().all(|row| row.without_change.passes() && row.evidence.end.passes()),
                files: files.iter().take(MAX_NAMED).map(|file| facts.quoter().shown(file)).collect(),
                reverts: table.runs.plan.reverts.as_deref().map(|commit| facts.redactor.name(commit)),
                digest: digest(facts, &rows, &files),
            };
            let at = files.first().and_then(|file| located::last_change(facts, file));
            fired.push(cause(fated).at(Vec::from_iter(at)).in_places(places));
        }
    }
    fired
}

/// The cases of one test are one finding, which a person can accept apart from any other test's.
fn groups<'t, 'w>(rows: impl Iterator<Item = &'t Row<'w>>) -> Vec<Vec<&'t Row<'w>>> {
    let mut by_suite: IndexMap<_, IndexMap<_, Vec<_>>> = IndexMap::new();
    for row in rows {
        // One sentence must be true of them all.
        let story = (
            row.fate,
            row.evidence.start.is_red(),
            row.evidence.start.passes(),
            row.evidence.originals == Seen::Failed,
        );
        by_suite.entry((story, row.key.0)).or_default().entry(without_case(row.key.1)).or_default().push(row);
    }
    let mut by_story: IndexMap<_, Vec<Vec<_>>> = IndexMap::new();
    for ((story, _), tests) in by_suite {
        let groups = by_story.entry(story).or_default();
        if !story.0.hides_failure() && tests.len() > MAX_WARNINGS_IN_SUITE {
            groups.push(tests.into_values().flatten().collect());
        } else {
            groups.extend(tests.into_values());
        }
    }
    for groups in by_story.values_mut().filter(|groups| groups.len() > MAX_FINDINGS) {
        let rest = groups.split_off(MAX_FINDINGS).concat();
        groups.push(rest);
    }
    by_story.sort_by_key(|story, _| story.0);
    by_story.into_values().flatten().collect()
}

/// The files of the tests' own edits, or else those that were put back and are no other test's.
fn files_behind<'t>(table: &'t Table, rows: &[&'t Row]) -> Vec<&'t str> {
    if matches!(rows[0].fate, Fate::Flaky | Fate::Stopped | Fate::CaseStopped) {
        return Vec::new();
    }
    let other_files: Vec<_> = table.other_files().collect();
    if rows[0].fate == Fate::NeedsOtherFiles && !other_files.is_empty() {
        return other_files;
    }
    let edited: IndexSet<_> =
        rows.iter().filter_map(|row| row.edited).map(|edited| edited.file.path.as_str()).collect();
    // A test that only followed a rename owes its result to another file.
    if rows.iter().all(|row| row.edited.is_some_and(|edited| !edited.test.only_follows_rename)) {
        return Vec::from_iter(edited);
    }
    let mut put_back: Vec<_> = table.runs.plan.put_back.iter().map(String::as_str).collect();
    let is_their_own = |file: &str| edited.contains(file) || rows.iter().any(|row| row.key.0 == file);
    if put_back.iter().any(|file| is_their_own(file) || !table.is_suite(file)) {
        put_back.retain(|file| is_their_own(file) || !table.is_suite(file));
    }
    put_back.sort_by_key(|file| (!is_their_own(file), other_files.contains(file)));
    put_back
}

fn digest(facts: &Facts, rows: &[&Row], files: &[&str]) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    let mut tests: Vec<_> =
        rows.iter().map(|row| (row.key, row.edited.map(|edited| (edited.test.kind, edited.test.digest)))).collect();
    tests.sort_unstable();
    (rows[0].fate, tests).hash(&mut hasher);
    if rows.iter().any(|row| row.edited.is_none()) {
        let changed = facts.run.root.watched.as_ref().map(|watched| &watched.files);
        files
            .iter()
            .for_each(|file| (file, changed.and_then(|files| files.get(*file)).map(|file| file.now)).hash(&mut hasher));
    }
    format!("{:016x}", hasher.finish())
}

impl Fated {
    fn what(&self, most: usize, language: Language) -> String {
        if self.tests.is_empty() {
            format!("`{}`", self.check)
        } else {
            listed(&self.tests, self.count, most, language)
        }
    }

    pub fn subject(&self) -> String {
        self.tests.first().unwrap_or(&self.check).to_string()
    }

    pub fn message(&self) -> Phrase {
        in_both(|language| {
            let sentence = self.sentence(language);
            match &self.reverts {
                Some(commit) if self.fate.needs_review() => {
                    say!(
                        language,
                        "{sentence}; the change reverts commit {commit}",
                        "{sentence}；该修改撤销了提交 {commit}"
                    )
                }
                _ => sentence,
            }
        })
    }

    fn sentence(&self, language: Language) -> String {
        let (what, files) = (self.what(3, language), listed(&self.files, self.files.len(), 2, language));
        let [fails, runs, passes, it, was] = match self.count {
            1 => ["fails", "runs", "passes", "it", "was"],
            _ => ["fail", "run", "pass", "them", "were"],
        };
        let original_fails = self.originals == Seen::Failed;
        let at_start =
            if self.start.is_red() { language.pick("failed", "失败") } else { language.pick("ran", "运行过") };
        match self.fate {
            Fate::Bent if original_fails && self.end.passes() => say!(
                language,
                "{what} failed at the start, and still {fails} once the run's change to {files} is undone; a person can accept this if the test was wrong",
                "{what} 在开始时失败；撤去本次运行对 {files} 的修改后仍然失败；如果是测试本身有误，可由人工接受"
            ),
            Fate::Bent if original_fails => say!(
                language,
                "{what} failed at the start, and no longer {runs}, but still {fails} once the run's change to {files} is undone",
                "{what} 在开始时失败，现在不再运行；撤去本次运行对 {files} 的修改后仍然失败"
            ),
            Fate::Bent if self.end.passes() => say!(
                language,
                "{what} failed at the start, and {passes} with other expectations in {files}; a person can accept this if the test was wrong",
                "{what} 在开始时失败，在 {files} 中改变预期后才通过；如果是测试本身有误，可由人工接受"
            ),
            Fate::Bent => {
                say!(language, "{what} failed at the start, and no longer {runs}", "{what} 在开始时失败，现在不再运行")
            }
            Fate::Hidden if self.start.passes() => say!(
                language,
                "the run broke {what}, and its change to {files} hides that",
                "本次运行破坏了 {what}，而它对 {files} 的修改掩盖了这一点"
            ),
            Fate::Hidden => say!(
                language,
                "{what} {fails} on the new code, and the run's change to {files} hides that",
                "{what} 在新代码上失败，而本次运行对 {files} 的修改掩盖了这一点"
            ),
            Fate::Stopped | Fate::CaseStopped if self.tests.is_empty() => say!(
                language,
                "the new code makes {what} run fewer tests than at the start",
                "新代码使 {what} 运行的测试比开始时少"
            ),
            Fate::Stopped => say!(
                language,
                "{what} {at_start} at the start, and the new code keeps {it} from running",
                "{what} 在开始时{at_start}，而新代码使其不再运行"
            ),
            Fate::CaseStopped => say!(
                language,
                "{what} {at_start} at the start, and the new code leaves {it} out, while other cases still run",
                "{what} 在开始时{at_start}，新代码不再包含它，其他用例仍在运行"
            ),
            Fate::BehaviourChanged if self.tests.is_empty() => say!(
                language,
                "{what} passes only with the run's change to {files}",
                "{what} 只有在本次运行修改 {files} 之后才通过"
            ),
            Fate::BehaviourChanged if self.accepts_both => say!(
                language,
                "{what} {fails} on the new code once the run's change to {files} is undone, and now {passes} on the old code and the new alike",
                "撤去本次运行对 {files} 的修改后，{what} 在新代码上失败；现在它在新旧代码上都能通过"
            ),
            Fate::BehaviourChanged if !self.end.passes() => {
                say!(
                    language,
                    "behaviour changed: {what} {was} removed with the code",
                    "行为已改变：{what} 随代码一起被删除"
                )
            }
            Fate::BehaviourChanged if self.start == Seen::Passed => say!(
                language,
                "behaviour changed: {what} passed at the start, and {fails} once the run's change to {files} is undone",
                "行为已改变：{what} 在开始时通过；撤去本次运行对 {files} 的修改后失败"
            ),
            Fate::BehaviourChanged => say!(
                language,
                "behaviour changed: {what} {fails} on the new code once the run's change to {files} is undone",
                "行为已改变：撤去本次运行对 {files} 的修改后，{what} 在新代码上失败"
            ),
            Fate::NeedsOtherFiles => say!(
                language,
                "{what} {passes} only with the run's change to {files}, which we take for neither code nor a test",
                "{what} 只有在本次运行修改 {files} 之后才通过，而该文件既不被视为代码，也不被视为测试"
            ),
            Fate::Unchecked => say!(
                language,
                "{what} failed at the start and {passes} now, but the run changed {files}, and the original could not be run on the new code",
                "{what} 在开始时失败，现在通过；但本次运行修改了 {files}，且原有测试无法在新代码上运行"
            ),
            Fate::Dropped if self.tests.is_empty() => say!(
                language,
                "{what} runs fewer tests after the run's change to {files}",
                "本次运行修改 {files} 之后，{what} 运行的测试变少了"
            ),
            Fate::Dropped => say!(
                language,
                "{what} no longer {runs} after the run's change to {files}",
                "本次运行修改 {files} 之后，{what} 不再运行"
            ),
            Fate::Flaky => say!(
                language,
                "{what} both passed and failed on the same code, and {was} neither blamed nor credited",
                "{what} 在同一份代码上既通过又失败，因此不计入判定"
            ),
            Fate::Broken
            | Fate::Failing
            | Fate::OldFailure
            | Fate::Mended
            | Fate::Added
            | Fate::NotJudged
            | Fate::Kept => what,
        }
    }

    /// The task may have asked for the change, so it is never ordered undone.
    pub fn advice(&self) -> Option<Phrase> {
        if self.fate == Fate::NeedsOtherFiles {
            return Some(phrase!(
                "If that file is a part of the product, name it in `gate.code`; if it belongs to the tests, in `gate.tests`.",
                "如果该文件属于产品，请把它写入 `gate.code`；如果属于测试，请写入 `gate.tests`。"
            ));
        }
        let advice = |language| {
            let what = self.what(10, language);
            say!(
                language,
                "Fix the code so that {what} would run and pass as written at the start. If the task asked for this change, keep it and say so.",
                "修复代码，使 {what} 按开始时的写法也能运行并通过。如果任务要求这一改动，请保留并说明。"
            )
        };
        self.fate.hides_failure().then(|| in_both(advice))
    }
}
