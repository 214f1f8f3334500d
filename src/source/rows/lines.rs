//! Splits bytes into rows, numbers them, and holds each to the limits.

use memchr::memchr;

use super::{Item, Parse, Sink};
use crate::model::{Problem, ProblemKind};
use crate::source::json::{MAX_DEPTH, MAX_ROW_BYTES, nests_too_deep, without_lone_surrogates};

pub enum Line<T> {
    Blank,
    Row(T),
    Bad(ProblemKind, String),
}

impl<T> Line<T> {
    pub fn parse(bytes: &[u8], parse: Parse<T>) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
        if bytes.is_empty() {
            return Self::Blank;
        }
        if nests_too_deep(bytes) {
            return Self::Bad(ProblemKind::RowOverLimit, format!("it nests deeper than {MAX_DEPTH}"));
        }
        let parsed = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => parse(&without_lone_surrogates(text)),
            Err(error) => Err(format!("it is not valid UTF-8 (column {})", error.valid_up_to() + 1)),
        };
        parsed.map_or_else(|cause| Self::Bad(ProblemKind::BadRow, cause), Self::Row)
    }

    pub fn into_item(self, place: impl FnOnce() -> String) -> Option<Item<T>> {
        match self {
            Self::Blank => None,
            Self::Row(row) => Some(Item::Row(row)),
            Self::Bad(kind, cause) => {
                Some(Item::Problem(Problem { kind, at: place(), message: format!("the row was skipped: {cause}") }))
            }
        }
    }
}

pub struct Lines<'a, T> {
    parse: Parse<'a, T>,
    sink: Sink<'a, T>,
    number: u64,
    partial: Vec<u8>,
    /// Inside a row that is too long, which is not kept.
    skipping: bool,
    stopped: bool,
}

impl<'a, T> Lines<'a, T> {
    pub fn new(parse: Parse<'a, T>, sink: Sink<'a, T>) -> Self {
        Self { parse, sink, number: 0, partial: Vec::new(), skipping: false, stopped: false }
    }

    pub fn stopped(&self) -> bool {
        self.stopped
    }

    pub fn at_line_start(&self) -> bool {
        self.partial.is_empty() && !self.skipping
    }

    pub fn push(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && !self.stopped {
            let end = memchr(b'\n', bytes);
            let piece = &bytes[..end.unwrap_or(bytes.len())];
            if !self.skipping && self.partial.len() + piece.len() > MAX_ROW_BYTES {
                (self.partial, self.skipping) = (Vec::new(), true);
                self.deliver(Line::Bad(
                    ProblemKind::RowOverLimit,
                    format!("it is longer than {} MiB", MAX_ROW_BYTES >> 20),
                ));
            }
            if !self.skipping && (end.is_none() || !self.partial.is_empty()) {
                self.partial.extend_from_slice(piece);
            }
            let Some(end) = end else { return };
            if !std::mem::take(&mut self.skipping) {
                let whole = std::mem::take(&mut self.partial);
                self.deliver(Line::parse(if whole.is_empty() { piece } else { &whole }, self.parse));
            }
            // A bomb of empty lines is passed over at the speed of a scan.
            let blank = bytes[end + 1..].iter().take_while(|byte| **byte == b'\n').count();
            self.number += blank as u64;
            bytes = &bytes[end + 1 + blank..];
        }
    }

    pub fn deliver(&mut self, line: Line<T>) {
        self.number += 1;
        if let Some(item) = line.into_item(|| format!("line {}", self.number)) {
            self.emit(item);
        }
    }

    /// Reports damage below the level of rows, and drops the row that it cut.
    pub fn interrupt(&mut self, damage: Item<T>) {
        (self.partial, self.skipping) = (Vec::new(), false);
        self.emit(damage);
    }

    /// A whole last row needs no line end.
    pub fn finish(mut self) {
        match Line::parse(&self.partial, self.parse) {
            Line::Bad(ProblemKind::BadRow, _) => self.emit(Item::TornTail),
            line => self.deliver(line),
        }
    }

    fn emit(&mut self, item: Item<T>) {
        self.stopped = self.stopped || (self.sink)(item).is_break();
    }
}
