//! Whether a test shows the change, and which of its parts no test notices.

use super::{Part, Row, Span, lines};
use crate::gate::{ProofStatus, Showing};
use crate::model::{Language, say};
use crate::records::{PartCounts, ProofRecord, UnnoticedRecord};
use crate::render::words::{Heading, Tone};

const OPEN_PARTS: usize = 2;

pub fn status(status: ProofStatus, language: Language) -> &'static str {
    match status {
        ProofStatus::Shown => language.pick("a test shows the change", "有测试证明了该修改"),
        ProofStatus::NotShown => language.pick("no test shows the change", "没有测试证明该修改"),
        ProofStatus::Unknown => language.pick("unknown if a test shows the change", "无法判断是否有测试证明该修改"),
    }
}

pub fn showing(showing: Showing, language: Language) -> &'static str {
    match showing {
        Showing::FailsWithoutChange => language.pick("fails without the change", "撤去修改后失败"),
        Showing::DoesNotLoadWithoutChange => language.pick("does not load without the change", "撤去修改后无法加载"),
        Showing::CannotFail => language.pick("cannot fail", "不可能失败"),
        Showing::NeverRan => language.pick("never ran", "从未运行"),
        Showing::PassedAlready => language.pick("passed already, without the change", "没有该修改时就已通过"),
        Showing::OnlyFollowsRename => language.pick("only follows a rename", "只是跟随了重命名"),
        Showing::SkipsItself => language.pick("skips itself", "自行跳过"),
        Showing::Fails => language.pick("fails with the change too", "有该修改时也失败"),
        Showing::Unknown => language.pick("no result without the change", "没有撤去修改后的结果"),
    }
}

/// `None` if no part was undone.
pub fn unnoticed(proof: &ProofRecord, language: Language) -> Option<Part> {
    let PartCounts { unnoticed, noticed, not_built, not_tried, .. } = proof.parts?;
    let tried = unnoticed + noticed;
    let counts = [
        (tried > 0).then(|| match unnoticed {
            0 => say!(language, "none, out of {tried} tried", "撤销并测试了 {tried} 处，均被测试发现"),
            _ => say!(language, "{unnoticed}, out of {tried} tried", "撤销并测试了 {tried} 处，其中 {unnoticed} 处"),
        }),
        (not_built > 0).then(|| {
            say!(
                language,
                "{not_built} did not build when undone, which is no test",
                "{not_built} 处撤销后无法构建，不算经过测试"
            )
        }),
        (not_tried > 0).then(|| {
            say!(
                language,
                "{not_tried} not tried within `gate.proof_seconds`",
                "{not_tried} 处未能在 `gate.proof_seconds` 内尝试"
            )
        }),
    ];
    let summary = Vec::from_iter(counts.into_iter().flatten()).join(language.pick("; ", "；"));
    let rows: Vec<_> = proof.unnoticed.iter().map(row).collect();
    let unlisted = unnoticed.saturating_sub(rows.len());
    let part = Part::new("unnoticed", Heading::Unnoticed.get(language), rows, OPEN_PARTS);
    (!summary.is_empty()).then_some(Part { summary, unlisted, ..part })
}

fn row(part: &UnnoticedRecord) -> Row {
    let place = match part.lines {
        [first, last] if last > first => format!("{}:{first}-{last}", part.path),
        [line, _] => format!("{}:{line}", part.path),
    };
    let diff = lines::diff(&part.before, &part.after);
    Row { tone: Some(Tone::Off), spans: vec![Span::Name(place)], diff, ..Row::default() }
}
