//! The events that a report can list, with their text, within a budget.

use super::Window;
use crate::model::{Body, Event, Millis, StepId, Text};
use crate::options::Options;
use crate::redact::Redactor;

/// Past this, every retained text is cut to half of what was allowed, so that no event loses all of its own.
const TEXT_BUDGET_BYTES: usize = 24 << 20;
/// Errors outlive the window, so that JUnit has every failure of a long run. Any more than these are only counted.
const MAX_DROPPED_ERRORS: usize = 500;
const DROPPED_ERROR_CHARS: usize = 500;

/// An event with what the fold knew when it came.
#[derive(Clone, Debug)]
pub struct Entry {
    pub event: Event,
    pub step: StepId,
    pub latency: Option<Millis>,
    /// For a call or its result, an index into the session's calls.
    pub call: Option<usize>,
}

impl Entry {
    fn texts(&mut self) -> Vec<&mut Text> {
        match &mut self.event.body {
            Body::UserMessage(message) => vec![&mut message.content.text, &mut message.content.reasoning],
            Body::AssistantMessage(message) => vec![&mut message.content.text, &mut message.content.reasoning],
            Body::CallStarted(call) => vec![&mut call.arguments],
            Body::CallEnded(result) => {
                let error = result.error.as_mut().map(|error| &mut error.message);
                [&mut result.content.text, &mut result.content.reasoning].into_iter().chain(error).collect()
            }
            Body::TurnEnd { ending, .. } => ending.error.iter_mut().map(|error| &mut error.message).collect(),
            Body::Todos(todos) => todos.iter_mut().map(|todo| &mut todo.content).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns the bytes of text that are left.
    pub fn cap(&mut self, redactor: &Redactor, chars: usize) -> usize {
        let cap = |text: &mut Text| {
            redactor.cap(text, chars);
            text.kept.len()
        };
        self.texts().into_iter().map(cap).sum()
    }

    fn bytes(&mut self) -> usize {
        self.texts().into_iter().map(|text| text.kept.len()).sum()
    }
}

#[derive(Clone, Debug)]
pub struct Entries {
    pub window: Window<Entry>,
    text_cap: usize,
    bytes: usize,
}

impl Entries {
    pub fn new(options: &Options) -> Self {
        Self { window: Window::new(&options.events), text_cap: options.capture.text_cap, bytes: 0 }
    }

    pub fn resize(&mut self, options: &Options) {
        self.window.resize(&options.events);
        self.bytes = self.window.iter_mut().map(Entry::bytes).sum();
    }

    pub fn push(&mut self, mut entry: Entry, redactor: &Redactor) {
        self.bytes += entry.cap(redactor, self.text_cap);
        if let Some(mut dropped) = self.window.push(entry) {
            self.bytes -= dropped.bytes();
            let is_error = matches!(&dropped.event.body, Body::CallEnded(result) if result.is_error);
            if is_error && self.window.set_aside.len() < MAX_DROPPED_ERRORS {
                dropped.cap(redactor, DROPPED_ERROR_CHARS);
                self.window.set_aside.push(dropped);
            }
        }
        while self.bytes > TEXT_BUDGET_BYTES {
            self.text_cap = self.text_cap.min(TEXT_BUDGET_BYTES) / 2;
            self.bytes = self.window.iter_mut().map(|entry| entry.cap(redactor, self.text_cap)).sum();
        }
    }
}
