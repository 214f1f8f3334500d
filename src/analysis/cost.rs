//! What tokens cost at the user's prices.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Stats;
use crate::model::{Phrase, Usage, grouped, phrase};
use crate::options::Prices;
use crate::redact::Redacted;

const TOKENS_PER_PRICE: f64 = 1e6;
const MODELS_NAMED: usize = 3;

/// In the currency of the `prices` option.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    /// Null unless all tokens are known and have a price.
    pub total: Option<f64>,
    /// Of the tokens that have a price.
    pub priced: f64,
    /// Each model with no price, or `model.kind` for one that lacks the price of a kind of token that it used.
    pub unpriced: BTreeSet<Redacted>,
    /// The input does not say how many tokens some answers took, or which model gave them.
    pub lacks_usage: bool,
}

impl Cost {
    fn new(priced: f64, unpriced: BTreeSet<Redacted>, lacks_usage: bool) -> Self {
        // Without this, 0.1 and 0.2 would exceed a limit of 0.3.
        let priced = ((priced * 1e9).round() / 1e9).min(f64::MAX);
        let is_whole = unpriced.is_empty() && !lacks_usage;
        Self { total: is_whole.then_some(priced), priced, unpriced, lacks_usage }
    }

    pub fn of<'a>(sessions: impl IntoIterator<Item = &'a Stats>, prices: &Prices) -> Self {
        let (mut priced, mut unpriced, mut lacks_usage) = (0.0, BTreeSet::new(), false);
        for stats in sessions {
            let answered_without_usage = stats.assistant_messages > 0 && stats.tokens.total() == 0;
            lacks_usage |= answered_without_usage || stats.tokens_of_no_model().total() > 0;
            for (model, usage) in stats.tokens_by_model.iter().filter(|(_, usage)| usage.total() > 0) {
                priced += price_of(model, *usage, prices, &mut unpriced);
            }
        }
        Self::new(priced, unpriced, lacks_usage)
    }

    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut priced, mut unpriced, mut lacks_usage) = (0.0, BTreeSet::new(), false);
        for part in parts {
            priced += part.priced;
            unpriced.extend(part.unpriced.iter().cloned());
            lacks_usage |= part.lacks_usage;
        }
        Self::new(priced, unpriced, lacks_usage)
    }

    /// `1.25`, `at least 1.25`, `unpriced` or `unknown`
    pub fn figure(&self) -> Phrase {
        let is_all_unpriced = self.priced == 0.0 && !self.unpriced.is_empty();
        if is_all_unpriced { phrase!("unpriced", "未定价") } else { self.known_part() }
    }

    fn known_part(&self) -> Phrase {
        let priced = amount(self.priced);
        match self.total {
            Some(_) => phrase!("{priced}", "{priced}"),
            None if self.priced > 0.0 => phrase!("at least {priced}", "至少 {priced}"),
            None => phrase!("unknown", "未知"),
        }
    }

    /// The figure with what it lacks, such as `at least 1.25 (unpriced: m2)`.
    pub fn phrase(&self) -> Phrase {
        let figure = self.known_part();
        let Some(gap) = self.gap() else { return figure };
        let zh = figure.zh.zip(gap.zh).map(|(figure, gap)| format!("{figure}（{gap}）"));
        Phrase { en: format!("{} ({})", figure.en, gap.en), zh }
    }

    /// Why there is no total.
    fn gap(&self) -> Option<Phrase> {
        let mut named: Vec<&str> = self.unpriced.iter().take(MODELS_NAMED).map(|model| &**model).collect();
        if self.unpriced.len() > MODELS_NAMED {
            named.push("…");
        }
        let models = named.join(", ");
        match (self.unpriced.is_empty(), self.lacks_usage) {
            (true, false) => None,
            (false, false) => Some(phrase!("unpriced: {models}", "未定价：{models}")),
            (true, true) => Some(phrase!("tokens by model are not all recorded", "按模型的 token 用量记录不全")),
            (false, true) => Some(phrase!(
                "unpriced: {models}; tokens by model are not all recorded",
                "未定价：{models}；按模型的 token 用量记录不全"
            )),
        }
    }
}

/// Of the tokens that have one. The others are added to `unpriced`.
fn price_of(model: &Redacted, usage: Usage, prices: &Prices, unpriced: &mut BTreeSet<Redacted>) -> f64 {
    let Some(price) = prices.of(model) else {
        unpriced.insert(model.clone());
        return 0.0;
    };
    let kinds = [
        (".input", usage.input, price.input),
        (".output", usage.output, price.output),
        (".cache_read", usage.cache_read, price.cache_read),
        (".cache_write", usage.cache_write, price.cache_write),
    ];
    let mut sum = 0.0;
    for (kind, tokens, price) in kinds.into_iter().filter(|(_, tokens, _)| *tokens > 0) {
        match price {
            Some(price) => sum += tokens as f64 * price / TOKENS_PER_PRICE,
            None => _ = unpriced.insert(model.followed_by(kind)),
        }
    }
    sum
}

/// `1,234.50`. A small one keeps two digits that are not 0, so that it never reads as free.
pub fn amount(value: f64) -> String {
    if value > 0.0 && value < 0.1 {
        let decimals = (1.0 - value.log10().floor()) as usize;
        return format!("{value:.decimals$}");
    }
    let cents = (value * 100.0).round() as u64;
    format!("{}.{:02}", grouped(cents / 100), cents % 100)
}

#[cfg(test)]
#[test]
fn a_small_amount_is_not_shown_as_nothing() {
    assert_eq!([0.0, 0.000_42, 0.05, 0.999, 1234.5].map(amount), ["0.00", "0.00042", "0.050", "1.00", "1,234.50"]);
}
