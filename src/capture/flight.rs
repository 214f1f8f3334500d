//! `/flight` over a session's live records and those rebuilt from its log.

use super::{Handle, Sessions};
use crate::flight::{Record, history};
use crate::options::Events;
use crate::report::{RequestRecord, flight_records};

impl Sessions {
    /// Oldest first.
    pub fn flight_records(&self, handle: Handle, live: Vec<Record>) -> Vec<Record> {
        let Some(fold) = self.fold(handle) else { return live };
        let requests = RequestRecord::list(fold.session(), &Events::UNTRIMMED, fold.redactor()).into_vec();
        history(flight_records(&fold.session().header.id, &requests), live)
    }
}
