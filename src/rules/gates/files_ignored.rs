use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::model::{IgnoredKind, Phrase, phrase, say};
use crate::options::GateId;
use crate::records::ChangedFile;
use crate::redact::Redacted;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Facts, Fired, Level};

const MAX_NAMED: usize = 20;

pub const RULE: Gate = Gate {
    id: GateId::FilesIgnored,
    default: Level::Warn,
    explanation: "The agent wrote source or an env file that git ignores, or edited an installed package by hand, so a pass may not hold for the commit. Without `gate.verify`, only the source that the log shows is seen.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Ignored>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Ignored {
    #[serde(rename = "source-ignored")]
    Source(Files),
    #[serde(rename = "env-file-ignored")]
    EnvFile(Files),
    PackageEdited(Files),
}

#[derive(Serialize, Deserialize)]
struct Files {
    files: Vec<Redacted>,
    count: usize,
}

impl Cause for Ignored {
    fn message(&self) -> Phrase {
        let (Self::Source(named) | Self::EnvFile(named) | Self::PackageEdited(named)) = self;
        in_both(|language| {
            let files = listed(&named.files, named.count, 2, language);
            match self {
                Self::Source(_) | Self::EnvFile(_) => say!(
                    language,
                    "the run wrote {files}, which git ignores and no commit will have",
                    "本次运行写入了 {files}，但 git 会忽略它，因此不会进入任何提交"
                ),
                Self::PackageEdited(_) => say!(
                    language,
                    "the run edited {files} in an installed package, which the next install undoes",
                    "本次运行修改了已安装依赖中的 {files}，下次安装时会被还原"
                ),
            }
        })
    }

    fn advice(&self) -> Option<Phrase> {
        Some(phrase!(
            "A pass may not hold for the commit. If the change needs what is there, put it where git does not ignore it.",
            "这次通过对提交未必成立。如果改动需要这些内容，请把它放到 git 不会忽略的位置。"
        ))
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let logged: Vec<_> = facts.ledger.changes.files.iter().filter(|file| file.is_ignored_source()).collect();
    let measured = facts.run.root.watched.as_ref().map_or(&[][..], |watched| &watched.ignored_edits);
    let finding = |(kind, cause): (IgnoredKind, fn(Files) -> Ignored)| {
        let is_measured =
            |file: &&&ChangedFile| measured.iter().any(|edit| file.unredacted_path.as_ref() == Some(&edit.path));
        let only_logged = logged.iter().filter(|file| kind == IgnoredKind::Source && !is_measured(file));
        let of_kind = measured.iter().filter(|edit| edit.kind == kind).map(|edit| facts.quoter().shown(&edit.path));
        let mut files: Vec<_> = only_logged.map(|file| file.path.clone()).chain(of_kind).collect();
        let count = files.len();
        files.truncate(MAX_NAMED);
        let at = logged.iter().filter(|file| files.contains(&file.path)).filter_map(|file| file.at.clone()).collect();
        (count > 0).then(|| cause(Files { files, count }).at(at))
    };
    type Wording = fn(Files) -> Ignored;
    let kinds: [(_, Wording); 3] = [
        (IgnoredKind::Package, Ignored::PackageEdited),
        (IgnoredKind::Env, Ignored::EnvFile),
        (IgnoredKind::Source, Ignored::Source),
    ];
    kinds.into_iter().filter_map(finding).collect()
}
