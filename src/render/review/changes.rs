//! The changed files, with those first that a reviewer needs most.

use indexmap::IndexSet;

use super::{Part, Row, Span};
use crate::model::{ChangeKind, Language, NotRead, Role, counted, grouped, say};
use crate::records::{ChangedFile, Changes, Content};
use crate::render::words::{self, Heading, Tone, change_kind};

const OPEN_FILES: usize = 6;
const NAMED_SUPPRESSIONS: usize = 2;

pub fn part(changes: &Changes, language: Language) -> Part {
    let listed = changes.files.iter().filter(|file| file.protected || !file.by_product);
    // A command that did not name its files is listed as a change to the whole workspace.
    let (unnamed, mut files): (Vec<_>, Vec<_>) = listed.partition(|file| *file.path == *".");
    files.sort_by_key(|file| (!file.protected, file.left_by_check, !may_weaken_checks(file), !file.code));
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
    Part {
        summary,
        unlisted: changes.dropped as usize,
        ..Part::new("changes", Heading::Changes.get(language), rows, OPEN_FILES)
    }
}

/// A test that was there before can have been weakened, and so can a check by its settings or a suppression.
fn may_weaken_checks(file: &ChangedFile) -> bool {
    let silences = |content: &Content| !content.settings.is_empty() || !content.suppressions.is_empty();
    file.test && file.kind != ChangeKind::Added || file.content.as_ref().is_some_and(silences)
}

fn content_spans(content: &Content, language: Language) -> Vec<Span> {
    let is_counted = matches!(content.not_read, None | Some(NotRead::DoesNotParse));
    let mut spans = Vec::from_iter(
        is_counted.then(|| Span::Words(format!("(+{} −{})", content.lines_added, content.lines_removed))),
    );
    let badges = [
        content.not_read.map(|why| (Tone::Off, words::not_read(why, language))),
        content.only_comments.then(|| (Tone::Off, language.pick("only comments", "仅注释"))),
        (!content.settings.is_empty()).then(|| (Tone::Warn, language.pick("settings of a check", "检查的设置"))),
    ];
    spans.extend(badges.into_iter().flatten().map(|(tone, word)| Span::Badge(tone, word)));
    if !content.suppressions.is_empty() {
        let directives =
            Vec::from_iter(content.suppressions.iter().map(|added| &added.directive).collect::<IndexSet<_>>());
        let names = words::listed(&directives, directives.len(), NAMED_SUPPRESSIONS, language);
        spans.extend([Span::Badge(Tone::Warn, language.pick("adds a suppression", "新增抑制")), Span::Words(names)]);
    }
    spans
}

fn row(file: &ChangedFile, language: Language) -> Row {
    let is_unchecked = file.code && file.checked_by.is_empty();
    let role = file.role.or(file.test.then_some(Role::Test));
    let role_name = role.map_or("", |role| words::role(role, language));
    let badges = [
        (file.protected, Tone::Fail, language.pick("protected", "受保护")),
        (role.is_some(), if role == Some(Role::Test) { Tone::Warn } else { Tone::Off }, role_name),
        (file.ignored, Tone::Warn, language.pick("git ignores it", "被 git 忽略")),
        (file.left_by_check, Tone::Off, language.pick("written by a check", "由检查写入")),
        (is_unchecked, Tone::Off, language.pick("not checked", "未经检查")),
    ];
    let mut spans = vec![Span::Words(change_kind(file.kind, language).into()), Span::Name(file.path.to_string())];
    spans.extend(file.content.iter().flat_map(|content| content_spans(content, language)));
    spans.extend(badges.into_iter().filter(|(is_so, ..)| *is_so).map(|(_, tone, word)| Span::Badge(tone, word)));
    Row { spans, at: file.at.clone(), ..Row::default() }
}
