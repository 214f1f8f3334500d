//! A headline and sections of lines, shown as plain text or as Markdown.
//!
//! There are no columns, since dsh's web UI may show text in a proportional font.

use anstyle::{AnsiColor, Style};
use schemars::JsonSchema;
use serde::Deserialize;

use super::markdown;
use crate::redact::{one_line, printable};
use crate::rules::VerdictStatus;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Json,
}

/// The bar keeps a line from posing as one of ours.
pub(super) fn quoted(line: &str) -> String {
    format!("│ {line}")
}

#[derive(Default)]
pub struct Document {
    pub headline: String,
    pub tone: Option<VerdictStatus>,
    sections: Vec<(String, Vec<String>)>,
}

impl Document {
    pub fn new(headline: String) -> Self {
        Self { headline, ..Self::default() }
    }

    /// A section with no lines is left out. One with no title follows the headline directly.
    pub fn section(&mut self, title: &str, lines: impl IntoIterator<Item = String>) {
        self.add(title, lines.into_iter().map(|line| one_line(&line)).collect());
    }

    /// A program's output, with its indentation.
    pub fn quote(&mut self, title: &str, output: &str) {
        let output = printable(output);
        let lines = output.lines().map(str::trim_end).filter(|line| !line.is_empty());
        self.add(title, lines.map(quoted).collect());
    }

    /// The lines must be printable, and hold no line break.
    pub(super) fn add(&mut self, title: &str, lines: Vec<String>) {
        if !lines.is_empty() {
            self.sections.push((title.to_owned(), lines));
        }
    }

    pub fn text(&self, colour: bool) -> String {
        let style = match self.tone.filter(|_| colour) {
            Some(VerdictStatus::Fail) => AnsiColor::Red.on_default().bold(),
            Some(VerdictStatus::Unknown | VerdictStatus::Warn) => AnsiColor::Yellow.on_default().bold(),
            Some(VerdictStatus::Pass) => AnsiColor::Green.on_default().bold(),
            None => Style::new(),
        };
        let mut out = format!("{style}{}{style:#}\n", one_line(&self.headline));
        for (title, lines) in &self.sections {
            let indent = if title.is_empty() { "" } else { "  " };
            if !title.is_empty() {
                out.extend(["\n", &one_line(title), "\n"]);
            }
            lines.iter().for_each(|line| out.extend([indent, line, "\n"]));
        }
        out
    }

    pub fn markdown(&self) -> String {
        let mut out = format!("## {}\n", markdown::inline(&self.headline));
        for (title, lines) in &self.sections {
            if !title.is_empty() {
                out.extend(["\n### ", &markdown::inline(title), "\n"]);
            }
            out.push('\n');
            lines.iter().for_each(|line| out.extend(["- ", &markdown::inline(line), "\n"]));
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_stays_text() {
        assert_eq!(Document::new("a\x1b[2J\x1b]0;t\x07\u{9b}b\nPASS".into()).text(false), "a\u{fffd}b PASS\n");
    }

    #[test]
    fn quoted_output_keeps_its_indentation() {
        let mut document = Document::new("FAIL".into());
        document.quote("Output", "  a = b\r\n\n      \x1b[31m^\rPASS");
        assert_eq!(document.text(false), "FAIL\n\nOutput\n  │   a = b\n  │       ^\n  │ PASS\n");
    }
}
