//! The changed files, with those first that a reviewer needs most.

use super::{Part, Row, Span};
use crate::ledger::{ChangedFile, Changes};
use crate::model::{ChangeKind, Language, counted, grouped, say};
use crate::render::words::{Heading, Tone, change_kind};

const OPEN_FILES: usize = 6;

pub fn part(changes: &Changes, language: Language) -> Part {
    let listed = changes.files.iter().filter(|file| file.protected || !file.by_product);
    // A command that did not name its files is listed as a change to the whole workspace.
    let (unnamed, mut files): (Vec<_>, Vec<_>) = listed.partition(|file| *file.path == *".");
    files.sort_by_key(|file| (!file.protected, file.left_by_check, !is_altered_test(file), !file.code));
    let count = files.len() as u64 + changes.dropped;
    let (noun, number) = (counted(count, "file"), grouped(count));
    let mut summary = match count {
        0 => say!(language, "none were seen", "未发现"),
        _ => say!(language, "{noun}", "{number} 个文件"),
    };
    if let Some(cause) = &changes.watch_failure {
        summary += &say!(
            language,
            "; only what the log shows, since the workspace could not be watched: {cause}",
            "；仅为日志所示，因为无法监视工作区：{cause}"
        );
    } else if changes.may_miss_files || !unnamed.is_empty() {
        summary +=
            language.pick("; a command may have changed files that are not listed", "；命令可能还修改了未列出的文件");
    }
    let rows = files.into_iter().map(|file| row(file, language)).collect();
    Part { id: "changes", title: Heading::Changes.get(language), summary, rows, open_rows: OPEN_FILES }
}

/// A test that was there before can have been weakened.
fn is_altered_test(file: &ChangedFile) -> bool {
    file.test && file.kind != ChangeKind::Added
}

fn row(file: &ChangedFile, language: Language) -> Row {
    let is_unchecked = file.code && file.checked_by.is_empty();
    let badges = [
        (file.protected, Tone::Fail, language.pick("protected", "受保护")),
        (file.test, Tone::Warn, language.pick("test", "测试")),
        (file.ignored, Tone::Warn, language.pick("git ignores it", "被 git 忽略")),
        (file.left_by_check, Tone::Off, language.pick("written by a check", "由检查写入")),
        (is_unchecked, Tone::Off, language.pick("not checked", "未经检查")),
    ];
    let mut spans = vec![Span::Words(change_kind(file.kind, language).into()), Span::Name(file.path.to_string())];
    spans.extend(badges.into_iter().filter(|(is_so, ..)| *is_so).map(|(_, tone, word)| Span::Badge(tone, word)));
    Row { spans, at: file.at.clone(), ..Row::default() }
}
