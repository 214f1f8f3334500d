use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use super::{Setting, Summary};
use crate::analysis::{Cost, amount};
use crate::model::{Language, Phrase, grouped, phrase};
use crate::options::GateId;
use crate::options::GateSettings;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::Budget,
    default: Level::Fail,
    explanation: "The run with its subagents passed `gate.max_tokens`, `gate.max_steps`, `gate.max_seconds` or `gate.max_cost`. It is `unknown` if `gate.max_cost` is set and some tokens have no price.",
    judge: Judge::Settings { judge, needs: &[Setting::Budget] },
    restore: Fired::again::<Overrun>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Overrun {
    Tokens { used: u64, limit: u64 },
    Steps { used: u64, limit: u64 },
    Seconds { used: f64, limit: f64 },
    Cost { cost: Cost, limit: f64 },
    CostUnknown { cost: Cost, limit: f64 },
}

impl Cause for Overrun {
    fn message(&self) -> Phrase {
        match self {
            Self::Tokens { used, limit } => {
                let (used, limit) = (grouped(*used), grouped(*limit));
                phrase!("{used} tokens were used, and the limit is {limit}", "使用了 {used} 个 token，上限为 {limit}")
            }
            Self::Steps { used, limit } => {
                let (used, limit) = (grouped(*used), grouped(*limit));
                phrase!("{used} steps were taken, and the limit is {limit}", "执行了 {used} 步，上限为 {limit}")
            }
            Self::Seconds { used, limit } => {
                phrase!("the run took {used} seconds, and the limit is {limit}", "运行了 {used} 秒，上限为 {limit}")
            }
            Self::Cost { cost, limit } | Self::CostUnknown { cost, limit } => {
                let (cost, limit) = (cost.phrase(), amount(*limit));
                let (en, zh) = (cost.get(Language::En), cost.get(Language::Zh));
                phrase!("the run's cost is {en}, and the limit is {limit}", "运行费用：{zh}，上限为 {limit}")
            }
        }
    }

    fn advice(&self) -> Option<Phrase> {
        match self {
            Self::CostUnknown { cost, .. } if !cost.unpriced.is_empty() => {
                Some(phrase!("Add what is unpriced to the `prices` option.", "请在 `prices` 选项中补上未定价的项。"))
            }
            _ => None,
        }
    }

    fn level(&self) -> Option<Level> {
        matches!(self, Self::CostUnknown { .. }).then_some(Level::Unknown)
    }
}

/// A part of the cost can show that the limit was passed, and never that it was kept.
fn of_cost(cost: &Cost, limit: f64) -> Option<Overrun> {
    if cost.priced > limit {
        Some(Overrun::Cost { cost: cost.clone(), limit })
    } else if cost.total.is_none() {
        Some(Overrun::CostUnknown { cost: cost.clone(), limit })
    } else {
        None
    }
}

fn judge(summary: &Summary, settings: &GateSettings) -> Vec<Fired> {
    let (tokens, steps, seconds) = (summary.totals.tokens.total(), summary.totals.steps, summary.duration.seconds());
    let overruns = [
        settings.max_tokens.filter(|limit| tokens > *limit).map(|limit| Overrun::Tokens { used: tokens, limit }),
        settings.max_steps.filter(|limit| steps > *limit).map(|limit| Overrun::Steps { used: steps, limit }),
        settings.max_seconds.filter(|limit| seconds > *limit).map(|limit| Overrun::Seconds { used: seconds, limit }),
        summary.totals.cost.as_ref().zip(settings.max_cost).and_then(|(cost, limit)| of_cost(cost, limit)),
    ];
    overruns.into_iter().flatten().map(|overrun| overrun.at(Vec::new())).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let limited = |gate| Log::started().say("a").next_step().say("b").done().under(json!({"gate": gate}));
    RULE.fires(limited(json!({"max_tokens": 219})), "220 tokens were used, and the limit is 219");
    RULE.fires(limited(json!({"max_steps": 1})), "2 steps were taken, and the limit is 1");
    RULE.fires(limited(json!({"max_seconds": 0.05})), "the run took 0.08 seconds, and the limit is 0.05");
    RULE.is_quiet(limited(json!({"max_tokens": 220, "max_steps": 2, "max_seconds": 1})));
}
