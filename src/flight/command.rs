//! The grammar of `/flight`, which the CLI's `flight` shares. An error is one line, with the usage where that helps.

use super::record::Record;
use super::recorder::Health;
use super::{explain, stats, text};
use crate::model::{Language, ellipsized, say};
use crate::options::Flight;
use crate::redact::one_line;

pub const HINT: &str =
    "[latest|list [failed|slow|truncated] [limit]|show <id>|diff [<from> <to>]|explain <id>|stats|health]";
pub const SLASH_NAME: &str = "/flight";
/// In UTF-16 code units, as the host counts.
const MAX_OUTPUT: usize = 4096;
const DEFAULT_ROWS: usize = 10;
const MAX_ROWS: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// The latest record, or the one with this id prefix; likewise below.
    Show(Option<String>),
    Explain(Option<String>),
    List {
        filter: Filter,
        limit: usize,
    },
    Diff(Option<(String, String)>),
    Stats,
    Health,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    All,
    Failed,
    Slow,
    Truncated,
}

/// What a command looks at.
pub struct View<'a> {
    /// One session's, oldest first.
    pub records: &'a [Record],
    /// `None` where there is no live recorder.
    pub health: Option<&'a Health>,
    pub limits: &'a Flight,
    pub language: Language,
    /// What the user types to run the command, for advice that names it.
    pub name: &'a str,
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", ellipsized(&one_line(word), 24))
}

impl Command {
    pub fn parse(input: &str, language: Language) -> Result<Self, String> {
        let words: Vec<&str> = input.split_whitespace().collect();
        let usage = |usage: &str| say!(language, "usage: /flight {usage}", "用法：/flight {usage}");
        Ok(match words.as_slice() {
            [] | ["latest"] => Self::Show(None),
            ["show", id] => Self::Show(Some((*id).into())),
            ["explain"] => Self::Explain(None),
            ["explain", id] => Self::Explain(Some((*id).into())),
            ["diff"] => Self::Diff(None),
            ["diff", from, to] => Self::Diff(Some(((*from).into(), (*to).into()))),
            ["stats"] => Self::Stats,
            ["health"] => Self::Health,
            ["list", rest @ ..] => Self::list(rest).ok_or_else(|| {
                usage(&say!(
                    language,
                    "list [failed|slow|truncated] [limit], with a limit from 1 to {MAX_ROWS}",
                    "list [failed|slow|truncated] [limit]，limit 为 1 到 {MAX_ROWS}"
                ))
            })?,
            [name @ ("show" | "explain"), ..] => return Err(usage(&format!("{name} <id>"))),
            ["diff", ..] => return Err(usage("diff [<from> <to>]")),
            _ => return Err(usage(HINT)),
        })
    }

    fn list(words: &[&str]) -> Option<Self> {
        let (filter, rest) = match words {
            ["all", rest @ ..] => (Filter::All, rest),
            ["failed", rest @ ..] => (Filter::Failed, rest),
            ["slow", rest @ ..] => (Filter::Slow, rest),
            ["truncated", rest @ ..] => (Filter::Truncated, rest),
            rest => (Filter::All, rest),
        };
        let limit = match rest {
            [] => DEFAULT_ROWS,
            [limit] => limit.parse().ok().filter(|limit| (1..=MAX_ROWS).contains(limit))?,
            _ => return None,
        };
        Some(Self::List { filter, limit })
    }

    pub fn run(&self, view: &View) -> Result<String, String> {
        let (records, language) = (view.records, view.language);
        let lines = match self {
            Self::Show(id) => text::record(view.find(id.as_deref(), "show <id>")?, language),
            Self::Explain(id) => explain::explain(view.find(id.as_deref(), "explain <id>")?, view),
            Self::Diff(Some((from, to))) => text::diff(
                view.find(Some(from), "diff <from> <to>")?,
                view.find(Some(to), "diff <from> <to>")?,
                language,
            ),
            Self::Diff(None) => match records {
                [.., from, to] => text::diff(from, to, language),
                _ => {
                    return Err(say!(
                        language,
                        "a diff needs two requests, and this session has fewer",
                        "对比需要两个请求，而本会话不足两个"
                    ));
                }
            },
            Self::List { filter, limit } => view.list(*filter, *limit)?,
            Self::Stats => stats::stats(records, language),
            Self::Health => match view.health {
                Some(health) => text::health(health, language),
                None => {
                    let count = records.len();
                    vec![say!(
                        language,
                        "flight health · no live recorder here · derived {count}",
                        "记录器状态 · 这里没有实时记录器 · derived（由日志重建）{count}"
                    )]
                }
            },
        };
        Ok(bounded(lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n"), language))
    }
}

impl View<'_> {
    fn no_records(&self) -> String {
        say!(self.language, "this session has no flight records yet", "本会话还没有飞行记录")
    }

    fn find(&self, prefix: Option<&str>, usage: &str) -> Result<&Record, String> {
        let Some(prefix) = prefix else { return self.records.last().ok_or_else(|| self.no_records()) };
        let (matching, shown): (Vec<_>, _) =
            (self.records.iter().filter(|record| record.id.starts_with(prefix)).collect(), quoted(prefix));
        let name = self.name;
        match (matching.as_slice(), matching.len()) {
            ([only], _) => Ok(only),
            ([], _) => Err(say!(
                self.language,
                "request {shown} was not found in this session; {name} list shows the ids",
                "本会话中找不到请求 {shown}；{name} list 会列出 id"
            )),
            (_, count) => Err(say!(
                self.language,
                "{shown} is ambiguous: {count} requests start so; usage: {name} {usage}",
                "{shown} 不唯一：有 {count} 个请求以此开头；用法：{name} {usage}"
            )),
        }
    }

    fn list(&self, filter: Filter, limit: usize) -> Result<Vec<String>, String> {
        let matches = |record: &&Record| match filter {
            Filter::All => true,
            Filter::Failed => record.outcome.failed(),
            Filter::Slow => explain::slowness(record, self.limits).iter().any(Option::is_some),
            Filter::Truncated => record.omissions.any(),
        };
        let matching: Vec<_> = self.records.iter().rev().filter(matches).collect();
        match (matching.len(), self.records.len()) {
            (_, 0) => Err(self.no_records()),
            (0, all) => Ok(vec![say!(
                self.language,
                "flight list · none match, of {all} in this session",
                "飞行记录列表 · 本会话的 {all} 个请求中没有符合条件的"
            )]),
            (count, _) => Ok(text::list(&matching[..count.min(limit)], count, self.language)),
        }
    }
}

fn bounded(text: String, language: Language) -> String {
    if text.encode_utf16().count() <= MAX_OUTPUT {
        return text;
    }
    let marker = language.pick("\n… cut to fit", "\n……内容过长，已截断");
    let mut room = MAX_OUTPUT - marker.encode_utf16().count();
    let fits = |letter: &char| room.checked_sub(letter.len_utf16()).map(|left| room = left).is_some();
    text.chars().take_while(fits).chain(marker.chars()).collect()
}
