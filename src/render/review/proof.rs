//! Whether a test shows the change.

use super::{Part, Row, Span};
use crate::gate::ProofStatus;
use crate::model::Language;
use crate::records::ProofRecord;
use crate::render::words::Tone;

const OPEN_TESTS: usize = 4;

pub fn status(status: ProofStatus, language: Language) -> &'static str {
    match status {
        ProofStatus::Shown => language.pick("a test shows the change", "有测试证明了该修改"),
        ProofStatus::NotShown => language.pick("no test shows the change", "没有测试证明该修改"),
        ProofStatus::Unknown => {
            language.pick("whether a test shows the change is unknown", "无法判断是否有测试证明该修改")
        }
    }
}

pub fn part(proof: &ProofRecord, language: Language) -> Part {
    let showing = proof.tests.iter().filter(|test| test.result.shows_change());
    let rows =
        showing.map(|test| Row { tone: Some(Tone::Pass), spans: vec![Span::Name(test.name.name())], ..Row::default() });
    let title = language.pick("Fails without the change", "撤去修改后失败");
    Part { id: "proof", title, summary: String::new(), rows: rows.collect(), open_rows: OPEN_TESTS }
}
