//! How the prompt grew from request to request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::At;
use crate::model::Session;
use crate::redact::{Redacted, Redactor};

const LARGEST_RESULTS: usize = 5;

/// Sizes are the input tokens of a request, cached or not, as the provider reported them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Context {
    pub peak_tokens: u64,
    pub final_tokens: u64,
    /// The model's context window at the peak, if the log names it.
    pub window: Option<u64>,
    /// The mean growth from one request to the next, leaving out those at which the prompt shrank.
    pub growth_per_step: u64,
    /// The tool results that added most, largest first.
    pub largest_results: Vec<LargeResult>,
    /// The request at the peak.
    pub at: Vec<At>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LargeResult {
    pub tool: Redacted,
    /// Providers count tokens by request, so a single result is measured in bytes of text.
    pub bytes: u64,
    pub at: Vec<At>,
}

impl Context {
    /// `None` if no request reported its usage.
    pub fn of(session: &Session, redactor: &Redactor) -> Option<Self> {
        let sizes: Vec<_> = session
            .requests
            .iter()
            .filter_map(|request| Some((request, request.stream.usage?.sent())))
            .filter(|(_, size)| *size > 0)
            .collect();
        let (peak, peak_tokens) = *sizes.iter().max_by_key(|(_, size)| *size)?;
        let growths: Vec<u64> = sizes.windows(2).filter_map(|pair| pair[1].1.checked_sub(pair[0].1)).collect();
        let mut results: Vec<_> =
            session.top_level_calls().filter_map(|call| Some((call, call.result.as_ref()?.output_bytes))).collect();
        results.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
        let largest = results.into_iter().take(LARGEST_RESULTS).filter(|(_, bytes)| *bytes > 0);
        Some(Self {
            peak_tokens,
            final_tokens: sizes.last()?.1,
            window: peak.context_window,
            growth_per_step: growths.iter().sum::<u64>().checked_div(growths.len() as u64).unwrap_or_default(),
            largest_results: largest
                .map(|(call, bytes)| LargeResult {
                    tool: redactor.name(&call.name),
                    bytes,
                    at: At::list([(session, call.at)], redactor),
                })
                .collect(),
            at: At::list([(session, peak.start)], redactor),
        })
    }
}
