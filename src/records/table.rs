//! The table of tests and the proof, as a report stores them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Excerpt, FailingTest};
use crate::gate::{Fate, ProofStatus, Seen, Showing};
use crate::redact::Redacted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TableRecord {
    /// How many tests have each fate, over all commands.
    pub counts: BTreeMap<Fate, u64>,
    /// The first 1,000 whose fate is neither `kept` nor `not_judged`, the gravest first.
    pub rows: Vec<RowRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RowRecord {
    pub command: Redacted,
    /// With neither a test nor a file, the row is the command's own.
    #[serde(flatten)]
    pub name: FailingTest,
    pub fate: Fate,
    pub start: Seen,
    pub originals: Seen,
    pub end: Seen,
    /// What its failure said, at the end or else with the original tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Redacted>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProofRecord {
    pub status: ProofStatus,
    /// How many of the tests have each result.
    #[serde(default)]
    pub counts: BTreeMap<Showing, u64>,
    /// The first 1,000 of the tests that were added or rewritten, or that show the change. Those that do come first.
    #[serde(default)]
    pub tests: Vec<ProofTest>,
    /// The first 200 parts of the change whose undoing fails no test.
    #[serde(default)]
    pub unnoticed: Vec<UnnoticedRecord>,
    /// Null if no parts were undone: the change is not shown, or `gate.proof_seconds` is 0.
    #[serde(default)]
    pub parts: Option<PartCounts>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProofTest {
    /// With neither a test nor a file, it is a command that names no tests.
    #[serde(flatten)]
    pub name: FailingTest,
    pub added: bool,
    pub result: Showing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UnnoticedRecord {
    pub path: Redacted,
    /// The first and the last, in the file as it is now.
    pub lines: [u32; 2],
    pub before: Option<Excerpt>,
    pub after: Option<Excerpt>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PartCounts {
    pub unnoticed: usize,
    /// A test failed without them.
    pub noticed: usize,
    /// The code did not build or load without them, which does not count as a test.
    pub not_built: usize,
    /// `gate.proof_seconds` left no time for them.
    pub not_tried: usize,
    pub duration_ms: u64,
}
