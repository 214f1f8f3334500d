//! A headline and sections of lines, shown as plain text or as Markdown.
//!
//! There are no columns, since dsh's web UI may show text in a proportional font.

use anstyle::{AnsiColor, Style};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::redact::one_line;
use crate::rules::VerdictStatus;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Json,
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
        let lines: Vec<_> = lines.into_iter().collect();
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
            lines.iter().for_each(|line| out.extend([indent, &one_line(line), "\n"]));
        }
        out
    }

    pub fn markdown(&self) -> String {
        let mut out = format!("## {}\n", inline_markdown(&self.headline));
        for (title, lines) in &self.sections {
            if !title.is_empty() {
                out.extend(["\n### ", &inline_markdown(title), "\n"]);
            }
            out.push('\n');
            lines.iter().for_each(|line| out.extend(["- ", &inline_markdown(line), "\n"]));
        }
        out
    }
}

/// Pairs of backticks stay code spans, whose content is never markup. Everything else is escaped.
fn inline_markdown(text: &str) -> String {
    let text = one_line(text);
    let parts: Vec<&str> = text.split('`').collect();
    let mut out = String::new();
    for (index, part) in parts.iter().enumerate() {
        let is_code = index % 2 == 1 && index + 1 < parts.len() && !part.trim().is_empty();
        if is_code {
            // Two spans side by side would read as one double backtick.
            out.extend([if out.ends_with('`') { " `" } else { "`" }, part, "`"]);
            continue;
        }
        for (at, letter) in part.char_indices() {
            let starts_link =
                letter == ':' && part[at..].starts_with("://") || letter == '.' && part[..at].ends_with("www");
            let starts_list = matches!(letter, '-' | '+' | '.' | ')') && out.bytes().all(|byte| byte.is_ascii_digit());
            if "\\*_[]<>|#~&!$@".contains(letter) || starts_link || starts_list {
                out.push('\\');
            }
            out.push(letter);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_stays_text() {
        assert_eq!(
            inline_markdown("`a <b>` <img src=x> [l](http://x)\n# h `open"),
            r"`a <b>` \<img src=x\> \[l\](http\://x) \# h open"
        );
        assert_eq!(inline_markdown("`a``<b>`"), "`a` `<b>`");
        assert_eq!(Document::new("a\x1b[2J\x1b]0;t\x07\u{9b}b\nPASS".into()).text(false), "a\u{fffd}b PASS\n");
    }
}
