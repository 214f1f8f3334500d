//! Our messages put code between backticks, and a command can have backticks of its own.

use maud::{Markup, html};
use serde_json::Value;

use crate::redact::printable;
use crate::report::Report;

#[derive(Default)]
pub struct Prose {
    /// The run's texts that hold a backtick, longest first.
    verbatim: Vec<String>,
}

fn collect_strings(value: &Value, into: &mut Vec<String>) {
    match value {
        Value::String(text) => into.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, into)),
        Value::Object(fields) => fields.values().for_each(|field| collect_strings(field, into)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

impl Prose {
    pub fn of(report: &Report) -> Self {
        let mut texts = Vec::new();
        for check in &report.checks {
            texts.extend([check.command.to_string(), check.name(), check.typed_name(), check.rerun()]);
            texts.extend(check.failing.iter().map(|failing| failing.name()));
        }
        for argument in report.verdict.findings.iter().flat_map(|finding| finding.arguments.values()) {
            collect_strings(argument, &mut texts);
        }
        let mut verbatim: Vec<_> = texts.iter().filter(|text| text.contains('`')).map(|text| printable(text)).collect();
        verbatim.sort_by_key(|text| std::cmp::Reverse(text.len()));
        Self { verbatim }
    }

    /// The code that `rest` begins with, and what follows its closing backtick.
    fn split_code<'t>(&self, rest: &'t str) -> Option<(&'t str, &'t str)> {
        let is_closed = |text: &&String| rest.strip_prefix(text.as_str()).is_some_and(|after| after.starts_with('`'));
        let end = self.verbatim.iter().find(is_closed).map(String::len).or_else(|| rest.find('`'))?;
        Some((&rest[..end], &rest[end + 1..]))
    }

    pub fn markup(&self, text: &str) -> Markup {
        let text = printable(text);
        let (mut parts, mut rest) = (Vec::new(), text.as_str());
        while let Some((before, opened)) = rest.split_once('`')
            && let Some((code, after)) = self.split_code(opened)
        {
            parts.push((before, code));
            rest = after;
        }
        html! { @for (before, code) in parts { (before) code { (code) } } (rest) }
    }
}
