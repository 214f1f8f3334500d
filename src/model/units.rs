//! Times, token counts and places in a log.

use std::iter::Sum;
use std::ops::Add;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// Unix milliseconds.
pub type Time = i64;

/// Milliseconds. Wall clocks can run backwards, so a span is never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
pub struct Millis(pub f64);

impl Millis {
    pub fn between(start: Time, end: Time) -> Self {
        Self(end.saturating_sub(start).max(0) as f64)
    }

    pub fn seconds(self) -> f64 {
        self.0 / 1000.0
    }
}

impl Serialize for Millis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64((self.0 * 1000.0).round() / 1000.0)
        }
    }
}

impl Add for Millis {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// Billed tokens. `input` leaves out cached input; `reasoning` is a part of `output`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub reasoning: u64,
}

impl Usage {
    /// The size of the prompt, cached or not.
    pub fn sent(self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    pub fn total(self) -> u64 {
        self.sent().saturating_add(self.output)
    }

    /// What this has more than `part`, count by count.
    pub fn beyond(self, part: Self) -> Self {
        Self {
            input: self.input.saturating_sub(part.input),
            output: self.output.saturating_sub(part.output),
            cache_read: self.cache_read.saturating_sub(part.cache_read),
            cache_write: self.cache_write.saturating_sub(part.cache_write),
            reasoning: self.reasoning.saturating_sub(part.reasoning),
        }
    }
}

impl Add for Usage {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}

/// A step's number within its turn. Both count from 1; 0 means outside any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StepId {
    pub turn: u32,
    pub step: u32,
}

/// An event's place in its session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub seq: u64,
    pub time: Time,
}

/// `1,234,567`
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `850ms`, `4.1s`, `51m 42s`, `2h 5m`
pub fn duration(span: Millis) -> String {
    let seconds = span.seconds().round() as u64;
    match span.0.round() as u64 {
        millis @ ..1000 => format!("{millis}ms"),
        ..59_950 => format!("{:.1}s", span.seconds()),
        _ if seconds < 3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        _ => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// ISO 8601 in UTC, to the millisecond.
pub fn iso_time(time: Time) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(time).unwrap_or_default())
}
