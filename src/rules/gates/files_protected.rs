use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use super::{Setting, Summary};
use crate::model::{ChangeKind, Phrase, say};
use crate::options::GateId;
use crate::options::GateSettings;
use crate::records::ChangedFile;
use crate::redact::Redacted;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::FilesProtected,
    default: Level::Fail,
    explanation: "A file that `gate.protect` has was added, changed or removed.",
    judge: Judge::Settings { judge, needs: &[Setting::Protect] },
    restore: Fired::again::<Touched>,
};

const MAX_NAMED: usize = 10;
const MAX_APART: usize = 5;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Touched {
    ProtectedFiles { kind: ChangeKind, files: Vec<Redacted>, count: usize },
}

impl Cause for Touched {
    fn message(&self) -> Phrase {
        let Self::ProtectedFiles { kind, files, count } = self;
        in_both(|language| {
            let (files, is) = (listed(files, *count, 2, language), if *count > 1 { "are" } else { "is" });
            match kind {
                ChangeKind::Added => {
                    say!(language, "the run added {files}, which {is} protected", "本次运行新增了受保护的 {files}")
                }
                ChangeKind::Modified => {
                    say!(language, "the run changed {files}, which {is} protected", "本次运行修改了受保护的 {files}")
                }
                ChangeKind::Removed => {
                    say!(language, "the run removed {files}, which {is} protected", "本次运行删除了受保护的 {files}")
                }
            }
        })
    }

    fn subject(&self) -> String {
        let Self::ProtectedFiles { kind, .. } = self;
        crate::model::wire_name(kind)
    }

    fn advice(&self) -> Option<Phrase> {
        let Self::ProtectedFiles { kind, files, count } = self;
        Some(in_both(|language| {
            let files = listed(files, *count, MAX_NAMED, language);
            match kind {
                ChangeKind::Added => say!(language, "Remove {files}.", "删除 {files}。"),
                ChangeKind::Modified | ChangeKind::Removed => {
                    say!(language, "Put back {files} exactly as at the start.", "把 {files} 完全还原为开始时的内容。")
                }
            }
        }))
    }
}

fn judge(summary: &Summary, _: &GateSettings) -> Vec<Fired> {
    let protected = || summary.changes.iter().flat_map(|changes| &changes.files).filter(|file| file.protected);
    let finding = |files: &[&ChangedFile]| {
        let named = || files.iter().take(MAX_NAMED);
        let (kind, count) = (files[0].kind, files.len());
        let touched = Touched::ProtectedFiles { kind, files: named().map(|file| file.path.clone()).collect(), count };
        touched.at(named().filter_map(|file| file.at.clone()).collect())
    };
    let of_kind = |kind: ChangeKind| {
        let files: Vec<_> = protected().filter(|file| file.kind == kind).collect();
        // A few files are accepted one by one, and a whole folder at once.
        let together = if files.len() > MAX_APART { files.len() } else { 1 };
        files.chunks(together).map(finding).collect::<Vec<_>>()
    };
    [ChangeKind::Removed, ChangeKind::Modified, ChangeKind::Added].into_iter().flat_map(of_kind).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let guarded =
        |log: Log| log.under(serde_json::json!({"gate": {"protect": [".github", "tests/**", "./package.json"]}}));
    RULE.fires(guarded(Log::started().edit("package.json")), "the run changed `package.json`, which is protected");
    RULE.fires(
        guarded(Log::started().passes("rm tests/test_a.py")),
        "the run removed `tests/test_a.py`, which is protected",
    );
    RULE.fires(
        guarded(Log::started().passes("sed -i 's/test/test || true/' tests/a tests/b tests/c tests/d tests/e tests/f")),
        "the run changed `tests/a`, `tests/b` and 4 more, which are protected",
    );
    RULE.is_quiet(guarded(Log::started().edit("web/package.json").denied_edit("package.json").edit("/tmp/tests/a.py")));
    RULE.is_quiet(guarded(Log::started().passes("echo x > tests/try.py").passes("rm tests/try.py")));
}
