use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::ledger::ChangedFile;
use crate::model::{Phrase, phrase, say};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Facts, Fired, Level};

const MAX_NAMED: usize = 20;

pub const RULE: Gate = Gate {
    id: GateId::FilesIgnored,
    default: Level::Warn,
    explanation: "The agent wrote a source file that git ignores, so the change will be in no commit.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Ignored>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Ignored {
    SourceIgnored { files: Vec<Redacted>, count: usize },
}

impl Cause for Ignored {
    fn message(&self) -> Phrase {
        let Self::SourceIgnored { files, count } = self;
        in_both(|language| {
            let files = listed(files, *count, 2, language);
            say!(
                language,
                "the run wrote {files}, which git ignores and no commit will have",
                "本次运行写入了 {files}，但 git 会忽略它，因此不会进入任何提交"
            )
        })
    }

    fn advice(&self) -> Option<Phrase> {
        Some(phrase!(
            "If the change needs that code, put it where git does not ignore it.",
            "如果改动需要这些代码，请把它放到 git 不会忽略的位置。"
        ))
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let ignored: Vec<_> = facts.ledger.changes.files.iter().filter(|file| file.is_ignored_source()).collect();
    let named = || ignored.iter().take(MAX_NAMED).copied();
    let cause = Ignored::SourceIgnored {
        files: named().map(|file: &ChangedFile| file.path.clone()).collect(),
        count: ignored.len(),
    };
    Vec::from_iter((!ignored.is_empty()).then(|| cause.at(named().filter_map(|file| file.at.clone()).collect())))
}
