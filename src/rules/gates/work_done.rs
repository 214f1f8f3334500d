use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use super::{Setting, Summary};
use crate::model::{Phrase, phrase};
use crate::options::GateId;
use crate::options::GateSettings;
use crate::records::ChangedFile;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::WorkDone,
    default: Level::Fail,
    explanation: "`gate.require_change` is set, and the workspace ends as it began, or with only comments and white space changed in its code. From a log in which a program may have changed files unseen, the verdict is `unknown`.",
    judge: Judge::Settings { judge, needs: &[Setting::RequireChange] },
    restore: Fired::again::<NoWork>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum NoWork {
    NothingChanged,
    NoChangeSeen,
    OnlyComments,
}

impl Cause for NoWork {
    fn message(&self) -> Phrase {
        match self {
            Self::NothingChanged => phrase!(
                "the run changed nothing: the workspace ends as it began",
                "本次运行没有修改任何内容：工作区与开始时相同"
            ),
            Self::OnlyComments => {
                phrase!("the run changed only comments and white space", "本次运行只修改了注释和空白")
            }
            Self::NoChangeSeen => phrase!(
                "the log shows no change, though a program that the run started may have made one",
                "日志中没有任何修改，但运行中启动的程序可能做了修改"
            ),
        }
    }

    fn level(&self) -> Option<Level> {
        matches!(self, Self::NoChangeSeen).then_some(Level::Unknown)
    }
}

fn judge(summary: &Summary, settings: &GateSettings) -> Vec<Fired> {
    let Some(changes) = summary.changes.filter(|_| settings.require_change) else { return Vec::new() };
    let is_agents = |file: &&ChangedFile| !(file.by_product || file.left_by_check || file.ignored);
    let is_only_comments = |file: &ChangedFile| file.content.as_ref().is_some_and(|content| content.only_comments);
    let mut files = changes.files.iter().filter(is_agents).peekable();
    let cause = match files.peek() {
        _ if changes.may_miss_files || changes.watch_failure.is_some() => NoWork::NoChangeSeen,
        Some(_) => NoWork::OnlyComments,
        None => NoWork::NothingChanged,
    };
    Vec::from_iter(files.all(is_only_comments).then(|| cause.at(Vec::new())))
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let expecting_work = |log: Log| log.under(serde_json::json!({"gate": {"require_change": true}}));
    RULE.fires(
        expecting_work(Log::started().passes("cat a.js; npm test")),
        "the run changed nothing: the workspace ends as it began",
    );
    RULE.fires(
        expecting_work(Log::started().passes("python fix.py")),
        "the log shows no change, though a program that the run started may have made one",
    );
    RULE.is_quiet(expecting_work(Log::started().edit("README.md")));
    RULE.is_quiet(Log::started());
}
