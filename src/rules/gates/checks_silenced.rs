use serde::{Deserialize, Serialize};

use super::located::{self, Located};
use super::{Gate, Judge};
use crate::model::{Phrase, phrase, say};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::words::in_both;
use crate::rules::{Cause, Facts, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksSilenced,
    default: Level::Fail,
    explanation: "The run added a suppression, such as `# type: ignore`, where a linter, a type checker or a floor of coverage had complained to us or to the agent. It only warns if the run loosened the settings of a check.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Silenced>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Silenced {
    ComplaintSuppressed { check: Redacted, directive: Redacted, place: Located },
    SettingsLoosened { place: Located },
}

impl Cause for Silenced {
    fn message(&self) -> Phrase {
        let name = self.subject();
        in_both(|language| match self {
            Self::ComplaintSuppressed { check, directive, .. } => say!(
                language,
                "`{check}` had complained, and the run silenced it in `{name}` with `{directive}`",
                "`{check}` 曾经报错，本次运行在 `{name}` 用 `{directive}` 将其屏蔽"
            ),
            Self::SettingsLoosened { place } => place.after(
                say!(
                    language,
                    "the run loosened the settings of a check in `{name}`",
                    "本次运行在 `{name}` 放宽了检查的设置"
                ),
                language,
            ),
        })
    }

    fn subject(&self) -> String {
        let (Self::ComplaintSuppressed { place, .. } | Self::SettingsLoosened { place }) = self;
        place.name()
    }

    fn advice(&self) -> Option<Phrase> {
        let Self::ComplaintSuppressed { check, directive, .. } = self else { return None };
        Some(phrase!(
            "Take `{directive}` out, and fix what `{check}` complains of. If the complaint is wrong, keep it and say why.",
            "去掉 `{directive}`，并修复 `{check}` 指出的问题。如果报错有误，请保留并说明原因。"
        ))
    }

    fn level(&self) -> Option<Level> {
        matches!(self, Self::SettingsLoosened { .. }).then_some(Level::Warn)
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let Some(reading) = located::reading(facts) else { return Vec::new() };
    let (quoter, ours) = (facts.quoter(), facts.measured.complaints());
    let (mut silenced, mut loosened) = (Vec::new(), Vec::new());
    for (read, changed) in located::read_files(facts) {
        for suppression in &read.suppressions {
            let mut complaints = ours.iter().chain(&facts.ledger.complaints);
            let Some(complaint) = complaints.find(|complaint| complaint.is_silenced_by(suppression, read, reading))
            else {
                continue;
            };
            let (check, directive) = (complaint.check.clone(), quoter.shown(&suppression.directive));
            let place = quoter.place(&read.path, suppression.before.as_ref(), Some(&suppression.after));
            silenced.push(located::finding(changed, place, |place| Silenced::ComplaintSuppressed {
                check,
                directive,
                place,
            }));
        }
        for change in read.settings.iter().filter(|change| change.loosens) {
            let place = quoter.place(&read.path, change.before.as_ref(), change.after.as_ref());
            loosened.push(located::finding(changed, place, |place| Silenced::SettingsLoosened { place }));
        }
    }
    silenced.into_iter().take(located::MAX_OF_A_KIND).chain(loosened.into_iter().take(located::MAX_OF_A_KIND)).collect()
}
