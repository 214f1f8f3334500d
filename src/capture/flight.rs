//! `/flight` over a session's live records and those rebuilt from its log.

use super::{Handle, Sessions};
use crate::flight::Record;
use crate::model::Time;
use crate::options::Events;
use crate::report::{RequestRecord, flight_records};

impl Sessions {
    /// Oldest first. The log supplies what came before the recorder's first request, or everything if the ring has nothing.
    pub fn flight_records(&self, handle: Handle, live: Vec<Record>, recording_since: Option<Time>) -> Vec<Record> {
        let Some(fold) = self.fold(handle) else { return live };
        let requests = RequestRecord::list(fold.session(), &Events::UNTRIMMED, fold.redactor()).into_vec();
        let mut records = flight_records(&fold.session().header.id, &requests);
        if !live.is_empty() {
            let ended_at = |record: &Record| {
                record.started_at
                    + record.outcome.settled().and_then(|settled| settled.total_ms).unwrap_or_default() as Time
            };
            records.retain(|derived| {
                Some(ended_at(derived)) < recording_since && live.iter().all(|record| record.id != derived.id)
            });
        }
        records.extend(live);
        records
    }
}
