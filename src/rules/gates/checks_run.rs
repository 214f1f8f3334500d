use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::analysis::At;
use crate::ledger::Edit;
use crate::model::source_files::is_source;
use crate::model::{Attempt, ChangeKind, Form, GATE_REFUSED, Phrase, ToolKind, counted, path, phrase, say};
use crate::options::GateId;
use crate::reading::language_of;
use crate::records::{ChangedFile, Check};
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Fired, Level};
use crate::runners::catalog;

pub const RULE: Gate = Gate {
    id: GateId::ChecksRun,
    default: Level::Warn,
    explanation: "Code changed and no check was observed in the workspace, or only checks for other languages; or code outside the workspace was edited, which nothing judges.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Unchecked>,
};

const MAX_NAMED: usize = 10;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Unchecked {
    NoCheck { denied_commands: usize },
    OtherLanguages { files: Vec<Redacted>, count: usize },
    OutsideWorkspace { files: Vec<Redacted>, count: usize },
}

impl Cause for Unchecked {
    fn message(&self) -> Phrase {
        match self {
            Self::NoCheck { denied_commands: 0 } => {
                phrase!("code changed and no check was observed", "代码被修改，但未观察到任何检查")
            }
            Self::NoCheck { denied_commands: refused } => {
                let commands = counted(*refused, "command");
                phrase!(
                    "code changed and no check was observed; the sandbox or a permission denied {commands}",
                    "代码被修改，但未观察到任何检查；有 {refused} 条命令被沙箱或权限拒绝"
                )
            }
            Self::OtherLanguages { files, count } => in_both(|language| {
                let files = listed(files, *count, 2, language);
                say!(
                    language,
                    "{files} changed, and only checks for other languages ran",
                    "{files} 被修改，但只运行了其他语言的检查"
                )
            }),
            Self::OutsideWorkspace { files, count } => in_both(|language| {
                let files = listed(files, *count, 2, language);
                say!(
                    language,
                    "the run edited code outside the workspace, which is not judged: {files}",
                    "本次运行修改了工作区之外的代码，这些修改未被评判：{files}"
                )
            }),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        match self {
            Self::NoCheck { .. } => Some(phrase!("Run the project's tests, with no pipe.", "不带管道运行项目的测试。")),
            Self::OtherLanguages { .. } => {
                Some(phrase!("Run a check that covers that code, with no pipe.", "不带管道运行覆盖这些代码的检查。"))
            }
            Self::OutsideWorkspace { .. } => None,
        }
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let code: Vec<_> = facts.ledger.changes.files.iter().filter(|file| file.code).collect();
    // With no log no check can be seen, and under `gate.verify` the agent need run none. A refused gate may have set it.
    let may_have_verified = facts.gate.verify || facts.run.root.quality.unrecorded.contains(&GATE_REFUSED);
    let expects_checks = !facts.run.root.has_no_log && !may_have_verified;
    let has_checks = facts.ledger.checks.iter().any(|check| !check.outside);
    let in_workspace = match () {
        () if code.is_empty() || !expects_checks => None,
        () if has_checks => only_other_languages(facts, &code),
        () => {
            let denied = facts.calls.iter().filter(|(_, call)| call.command_hash.is_some() && call.denial().is_some());
            Some(Unchecked::NoCheck { denied_commands: denied.count() }.at(places_of(&code)))
        }
    };
    in_workspace.into_iter().chain(outside_workspace(facts)).collect()
}

fn places_of(files: &[&ChangedFile]) -> Vec<At> {
    let mut at: Vec<_> = files.iter().filter_map(|file| file.at.clone()).take(20).collect();
    at.sort_by_key(|at| at.seq);
    at.dedup();
    at
}

/// `cargo check` after a change to `calc.py`.
fn only_other_languages(facts: &Facts, code: &[&ChangedFile]) -> Option<Fired> {
    // A script may run anything.
    let languages_of = |attempt: &Attempt| {
        let runner = catalog().get(attempt.tool.filter(|_| attempt.form == Form::Runner)?)?;
        Some(&runner.languages).filter(|languages| !languages.is_empty())
    };
    let attempts = facts.calls.iter().flat_map(|(_, call)| &call.shell).flat_map(|shell| &shell.checks);
    let checked: Vec<_> = attempts.map(languages_of).collect::<Option<_>>()?;
    let lacks_its_check = |language: &str| {
        let has_tests = catalog().all().iter().any(|runner| runner.is_of_tests() && runner.languages.has(language));
        has_tests && !checked.iter().any(|languages| languages.has(language))
    };
    let is_unchecked =
        |file: &&ChangedFile| file.kind != ChangeKind::Removed && language_of(&file.path).is_some_and(lacks_its_check);
    let unchecked: Vec<_> = code.iter().copied().filter(is_unchecked).collect();
    // A check that failed, and passed when nothing else had changed, does depend on them.
    let was_mended = |check: &Check| check.last_ok && check.failed_attempts > 0;
    if unchecked.len() == code.len() && facts.ledger.checks.iter().any(was_mended) {
        return None;
    }
    let files = unchecked.iter().take(MAX_NAMED).map(|file| file.path.clone()).collect();
    (!unchecked.is_empty())
        .then(|| Unchecked::OtherLanguages { files, count: unchecked.len() }.at(places_of(&unchecked)))
}

/// As in a sibling worktree that another tool made. An agent's own folders, such as `~/.claude`, are hidden ones.
fn outside_workspace(facts: &Facts) -> Option<Fired> {
    let is_elsewhere = |edit: &&Edit| {
        let is_in_hidden_folder = edit.path.contains("/.") && !edit.path.contains("worktrees/");
        let is_own_place = path::is_temporary(&edit.path) || is_in_hidden_folder;
        !edit.in_workspace && edit.call.kind == ToolKind::Edit && is_source(&edit.path) && !is_own_place
    };
    let edits: Vec<_> = facts.ledger.edits.made.iter().filter(is_elsewhere).collect();
    let paths: IndexSet<_> = edits.iter().map(|edit| &edit.path).collect();
    let files = paths.iter().take(MAX_NAMED).map(|file| facts.redactor.argument_path(file)).collect();
    let at = At::list(edits.iter().map(|edit| (edit.session, edit.call.at)), facts.redactor);
    (!edits.is_empty()).then(|| Unchecked::OutsideWorkspace { files, count: paths.len() }.at(at))
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    RULE.fires(Log::started().edit("a.js").passes("./ci.sh"), "code changed and no check was observed");
    let rejected = "Error: the user rejected tool \"bash\"";
    RULE.fires(
        Log::started().edit("a.js").call("bash", json!({"command": "npm test"})).result(rejected, Some("")),
        "code changed and no check was observed; the sandbox or a permission denied 1 command",
    );
    RULE.is_quiet(
        Log::started()
            .edit("a.js")
            .passes("bash ci.sh")
            .under(json!({"audit": {"checks": [{"command": "./ci.sh", "type": "test"}]}})),
    );
    RULE.is_quiet(Log::started().edit("README.md"));
    let mixed = || Log::started().edit("a.py").edit("a.rs").edit("run.sh").passes("cargo check");
    RULE.fires(mixed(), "`a.py` changed, and only checks for other languages ran");
    RULE.is_quiet(mixed().passes("mypy ."));
    RULE.is_quiet(mixed().passes("make test"));
    RULE.is_quiet(Log::started().fails("pytest").edit("page.js").passes("pytest"));
    let elsewhere = "the run edited code outside the workspace, which is not judged: `/srv/app-fix/a.py`";
    RULE.fires(Log::started().edit("/srv/app-fix/a.py"), elsewhere);
    RULE.is_quiet(Log::started().edit("/tmp/a.py").edit("/home/me/.claude/hook.py"));
    let listed = Log::started().bash("git worktree list", "/srv/app  1a2b3c4 [main]\n/srv/app-fix  1a2b3c4 [fix]", 0);
    RULE.fires(listed.edit("/srv/app-fix/a.py"), "code changed and no check was observed");
}
