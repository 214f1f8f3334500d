//! The tables and the proof, redacted and bounded for a report.

use std::collections::BTreeMap;

use super::{Command, Measured};
use crate::gate::{Fate, Key, Row};
use crate::model::{Failing, UnnoticedPart};
use crate::records::{FailingTest, PartCounts, ProofRecord, ProofTest, RowRecord, TableRecord, UnnoticedRecord};

const MAX_ROWS: usize = 1000;
const MAX_UNNOTICED: usize = 200;

fn tally<Kind: Ord>(kinds: impl Iterator<Item = Kind>) -> BTreeMap<Kind, u64> {
    let mut counts = BTreeMap::new();
    kinds.for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts
}

impl Measured<'_> {
    pub fn name_of(&self, (suite, name): Key) -> FailingTest {
        self.quoter.failing(&Failing::of(suite, name))
    }

    pub fn table_record(&self) -> Option<TableRecord> {
        self.tables().next()?;
        let mut rows = Vec::new();
        for (command, table) in self.tables() {
            let own = Some(&table.whole).filter(|row| row.fate.is_finding() || row.fate == Fate::Flaky);
            rows.extend(table.rows.iter().chain(own).map(|row| (command, row)));
        }
        let counts = tally(rows.iter().map(|(_, row)| row.fate));
        rows.retain(|(_, row)| !matches!(row.fate, Fate::Kept | Fate::NotJudged));
        rows.sort_by_key(|(_, row)| row.fate);
        let record = |(command, row): (&Command, &Row)| RowRecord {
            command: command.shown.clone(),
            name: self.name_of(row.key),
            fate: row.fate,
            start: row.evidence.start,
            originals: row.evidence.originals,
            end: row.evidence.end,
            message: row.message.filter(|_| !self.quoter.hides_arguments()).map(|message| self.quoter.0.str(message)),
        };
        Some(TableRecord { counts, rows: rows.into_iter().take(MAX_ROWS).map(record).collect() })
    }

    pub fn proof_record(&self) -> Option<ProofRecord> {
        let undoing = self.watched.and_then(|watched| watched.current_undoing());
        let tests = self.proof.tests.iter().take(MAX_ROWS);
        let unnoticed = |part: &UnnoticedPart| UnnoticedRecord {
            path: self.quoter.shown(&part.path),
            lines: part.lines.into(),
            before: part.before.as_ref().map(|quote| self.quoter.excerpt(quote)),
            after: part.after.as_ref().map(|quote| self.quoter.excerpt(quote)),
        };
        Some(ProofRecord {
            status: self.proof.status?,
            counts: tally(self.proof.tests.iter().map(|test| test.showing)),
            tests: tests
                .map(|test| ProofTest { name: self.name_of(test.key), added: test.is_added, result: test.showing })
                .collect(),
            unnoticed: undoing
                .iter()
                .flat_map(|undoing| &undoing.unnoticed)
                .take(MAX_UNNOTICED)
                .map(unnoticed)
                .collect(),
            parts: undoing.map(|undoing| PartCounts {
                unnoticed: undoing.unnoticed.len(),
                noticed: undoing.noticed,
                not_built: undoing.not_built,
                not_tried: undoing.not_tried,
                duration_ms: undoing.millis,
            }),
        })
    }
}
