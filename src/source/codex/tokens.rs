//! Codex reports a response's tokens in a record of its own, in a running count, or in both.

use crate::model::Usage;

#[derive(Default)]
pub struct Tokens {
    total: Usage,
    /// A record has given what the next count will add.
    is_recorded: bool,
    /// The last record, until it is clear whether its response was a compaction.
    held: Option<(String, Usage)>,
}

impl Tokens {
    pub fn record(&mut self, response_id: String, usage: Usage) {
        (self.held, self.is_recorded) = (Some((response_id, usage)), true);
    }

    /// The tokens of a new response that no record has given. Only a new total is a new response.
    pub fn count(&mut self, total: Usage, last: Option<Usage>) -> Option<Usage> {
        let earlier = std::mem::replace(&mut self.total, total);
        if total == earlier || std::mem::take(&mut self.is_recorded) {
            return None;
        }
        Some(last.unwrap_or(total.beyond(earlier))).filter(|usage| usage.total() > 0)
    }

    pub fn release(&mut self) -> Option<Usage> {
        self.held.take().map(|(_, usage)| usage)
    }

    pub fn release_of(&mut self, response_id: Option<&str>) -> Option<Usage> {
        self.held.take_if(|(id, _)| Some(id.as_str()) == response_id).map(|(_, usage)| usage)
    }
}
