//! Why did the cache miss? One answer for live records and for requests rebuilt from a log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Prefix, Request, Usage};

/// Providers cache in blocks and skip short prompts, so a smaller shortfall is normal.
const LEAST_SHORTFALL: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CacheMiss {
    pub cause: MissCause,
    /// What was billed again: what the previous request sent and this one did not read from the cache, at most all that it paid for.
    pub tokens: u64,
}

/// The first part of the prompt that changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MissCause {
    Model,
    Tools,
    System,
    History,
    None,
}

impl CacheMiss {
    /// A miss is a request that read less than half of what the one before it sent.
    pub fn between((before, sent): (&Prefix, Usage), (after, read): (&Prefix, Usage)) -> Option<Self> {
        let tokens = sent.sent().saturating_sub(read.cache_read);
        let cause = match () {
            () if before.route != after.route => MissCause::Model,
            () if before.tools_hash != after.tools_hash => MissCause::Tools,
            () if before.system_hash != after.system_hash => MissCause::System,
            () if before.rewrites != after.rewrites => MissCause::History,
            () => MissCause::None,
        };
        // After a compaction most of what was cached is no longer sent, and costs nothing.
        let billed_again = tokens.min(read.sent().saturating_sub(read.cache_read));
        (tokens >= LEAST_SHORTFALL && tokens > read.cache_read).then_some(Self { cause, tokens: billed_again })
    }

    /// One entry for each request. A provider that never reports a cache read has no misses.
    pub fn of_each(requests: &[Request]) -> Vec<Option<Self>> {
        let billed = |request: &'_ Request| request.stream.usage.filter(|usage| usage.sent() > 0);
        let caching: std::collections::HashSet<&str> = requests
            .iter()
            .filter(|request| billed(request).is_some_and(|usage| usage.cache_read > 0))
            .map(|request| &*request.prefix.route.provider)
            .collect();
        let mut previous = None;
        let misses = requests.iter().map(|request| {
            let current = (&request.prefix, billed(request)?);
            Self::between(previous.replace(current)?, current)
                .filter(|_| caching.contains(&*request.prefix.route.provider))
        });
        misses.collect()
    }
}
