//! Masks secrets, shortens paths and cuts text. The only maker of [`Redacted`].

mod assertions;
mod controls;
mod env_files;
mod known;
mod links;
mod named;
mod names;
mod paths;
mod pattern;
mod random;
mod shapes;
mod sources;
mod tables;
#[cfg(test)]
mod tests;
mod unescaped;
mod values;

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Text, ellipsized, offset_after, path};
use crate::options::{ArgsMode, PathsMode, Redact};
use controls::ends_with_colour;
pub use controls::{escape_workflow_commands, one_line, printable, strip_escapes};
pub use known::{KnownSecrets, environment, secret_variables};
use paths::Folders;
use unescaped::Unescaped;

type Span = Range<usize>;

pub const MASK: &str = "[REDACTED]";
pub const HIDDEN: &str = "[hidden]";
/// How far past a cut a secret is looked for. Longer ones are known by how they start.
const LOOKAHEAD: usize = 8192;
/// JSON in a string of JSON in a call's arguments has three.
const ESCAPE_LAYERS: usize = 3;

/// Text that may be shown. A stored report's text counts, since it was redacted when it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Redacted(String);

impl From<&'static str> for Redacted {
    fn from(literal: &'static str) -> Self {
        Self(literal.to_owned())
    }
}

impl Redacted {
    pub fn followed_by(&self, literal: &'static str) -> Self {
        Self(format!("{self}{literal}"))
    }
}

impl Deref for Redacted {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Debug)]
pub struct Redactor {
    options: Redact,
    known: KnownSecrets,
    workspace: String,
    folders: Folders,
}

impl Redactor {
    pub fn new(options: &Redact, cwd: Option<&str>, known: &KnownSecrets) -> Self {
        let workspace = path::resolve("", options.base.as_deref().or(cwd).unwrap_or_default());
        let folders = match options.paths {
            PathsMode::Relative => Folders::of(&workspace),
            PathsMode::Absolute => Folders::default(),
        };
        Self { options: options.clone(), known: known.clone(), workspace, folders }
    }

    pub fn args_mode(&self) -> ArgsMode {
        self.options.args
    }

    /// Free text, up to `redact.text_length`.
    pub fn text(&self, text: &Text) -> Redacted {
        cut(&self.mask(&text.kept), self.options.text_length, text.dropped_chars)
    }

    pub fn str(&self, text: &str) -> Redacted {
        cut(&self.mask(text), self.options.text_length, 0)
    }

    /// Free text whose end matters most, up to `redact.text_length`.
    pub fn ending(&self, text: &str) -> Redacted {
        let (masked, limit) = (self.mask(text), self.options.text_length);
        let excess = if limit == 0 { 0 } else { masked.chars().count().saturating_sub(limit) };
        Redacted(
            offset_after(&masked, excess)
                .filter(|_| excess > 0)
                .map_or_else(|| masked.to_string(), |start| format!("…{}", &masked[start..])),
        )
    }

    /// Free text on one line of at most `chars` characters.
    pub fn line(&self, text: &Text, chars: usize) -> Redacted {
        let more = if text.dropped_chars > 0 { "…" } else { "" };
        Redacted(ellipsized(&(one_line(&self.mask(&text.kept)) + more), chars))
    }

    /// The start of a call's arguments on one line, within `redact.arg_length` too.
    pub fn preview(&self, text: &Text, chars: usize) -> Redacted {
        self.line(text, if self.options.arg_length == 0 { chars } else { chars.min(self.options.arg_length) })
    }

    /// An id or a name. These often look random, so only a recognised secret is masked.
    pub fn name(&self, name: &str) -> Redacted {
        let spans = if self.options.secrets { self.spans(name, false) } else { Vec::new() };
        Redacted(ellipsized(&masked(name, &spans), 256))
    }

    /// The same for the value of a field, which is masked whole if the field's name makes it a secret.
    pub fn name_under(&self, field: &str, name: &str) -> Redacted {
        let hides_something = |text: &str| self.name(text).contains(MASK);
        let is_secret = !hides_something(name) && hides_something(&format!("{field}={name}"));
        if is_secret { MASK.into() } else { self.name(name) }
    }

    /// A resolved path.
    pub fn path(&self, resolved: &str) -> Redacted {
        let relative = path::below(&self.workspace, resolved).filter(|_| self.options.paths == PathsMode::Relative);
        let shown = relative.unwrap_or(resolved);
        Redacted(self.mask(if shown.is_empty() { "." } else { shown }).into_owned())
    }

    /// A path that came from a tool's arguments, for a message.
    pub fn argument_path(&self, resolved: &str) -> Redacted {
        if self.options.args == ArgsMode::Hide { HIDDEN.into() } else { Redacted(one_line(&self.path(resolved))) }
    }

    /// A call's arguments: the parsed value if `redact.args` is `full`, and their summary.
    pub fn arguments(&self, arguments: &Text) -> (Option<Value>, Redacted) {
        if self.options.args == ArgsMode::Hide {
            return (None, HIDDEN.into());
        }
        // Parsed first, since JSON's escapes would hide where a secret starts and ends.
        let parsed = serde_json::from_str(&arguments.kept).ok().map(|value| self.mask_value(value, false));
        let summary = parsed.as_ref().map_or_else(|| self.mask(&arguments.kept), |value| value.to_string().into());
        let summary = cut(&summary, self.options.arg_length, arguments.dropped_chars);
        let full = (self.options.args == ArgsMode::Full).then(|| match parsed {
            Some(value) => cut_value(value, self.options.text_length),
            None => Value::String(self.text(arguments).0),
        });
        (full, summary)
    }

    fn mask_value(&self, value: Value, is_secret: bool) -> Value {
        match value {
            Value::String(_) | Value::Number(_) if is_secret => MASK.into(),
            Value::String(text) => self.mask(&text).into(),
            Value::Array(items) => {
                let mut follows_flag = false;
                let mask_item = |item: Value| {
                    let is_flag = item.as_str().is_some_and(|word| self.is_secret_flag(word));
                    let is_flag_value = std::mem::replace(&mut follows_flag, is_flag);
                    self.mask_value(item, is_secret || is_flag_value)
                };
                items.into_iter().map(mask_item).collect()
            }
            Value::Object(fields) => {
                // `{"password": {"value": …}}` and `{"name": "PASSWORD", "value": …}`
                let is_named = |key: &str| ["name", "key"].iter().any(|label| key.eq_ignore_ascii_case(label));
                let mut labels = fields.iter().filter(|(key, _)| is_named(key)).filter_map(|(_, label)| label.as_str());
                let describes_secret = is_secret || labels.any(|label| self.is_secret_name(label));
                let mask_field = |(key, value): (String, Value)| {
                    let is_its_value = describes_secret && key.eq_ignore_ascii_case("value");
                    (self.mask(&key).into_owned(), self.mask_value(value, is_its_value || self.is_secret_name(&key)))
                };
                fields.into_iter().map(mask_field).collect()
            }
            other => other,
        }
    }

    fn is_secret_name(&self, name: &str) -> bool {
        self.options.secrets && names::is_secret_name(name)
    }

    fn is_secret_flag(&self, word: &str) -> bool {
        word.starts_with("--") && !word.contains('=') && self.is_secret_name(word)
    }

    fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !self.options.secrets {
            return self.folders.remove(text.into());
        }
        // Colour codes inside a secret would hide it here, and XML and terminals get the text without them.
        if let Cow::Owned(plain) = strip_escapes(text) {
            let spans = self.spans(&plain, true);
            if !spans.is_empty() {
                return self.folders.remove(masked(&plain, &spans).into_owned().into());
            }
        }
        self.folders.remove(masked(text, &self.spans(text, true)))
    }

    /// Where the secrets are, in order and not overlapping, whether or not masking is on.
    pub fn secret_spans(&self, text: &str) -> Vec<Span> {
        self.spans(text, true)
    }

    fn spans(&self, text: &str, guess: bool) -> Vec<Span> {
        let mut spans = Vec::new();
        if text.is_empty() {
            return spans;
        }
        self.find_recognised(text, ESCAPE_LAYERS, &mut spans);
        if guess {
            random::find(text, &mut spans);
        }
        for span in &mut spans {
            *span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        }
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        spans
    }

    fn find_recognised(&self, text: &str, escape_layers: usize, spans: &mut Vec<Span>) {
        shapes::find(text, spans);
        named::find(text, spans);
        tables::find(text, spans);
        self.known.find(text, spans);
        for pattern in &self.options.secret_patterns {
            spans.extend(pattern.regex().find_iter(text).map(|found| found.range()).filter(|span| !span.is_empty()));
        }
        if escape_layers > 0
            && let Some(unescaped) = Unescaped::of(text)
        {
            let mut inner = Vec::new();
            self.find_recognised(&unescaped.text, escape_layers - 1, &mut inner);
            spans.extend(inner.iter().map(|span| unescaped.in_original(span)));
        }
    }

    /// Cuts raw text to `chars`, or to before a secret that could not be masked after a cut there.
    pub fn cap(&self, text: &mut Text, chars: usize) {
        let Some(end) = offset_after(&text.kept, chars) else { return };
        let searched = &text.kept[..text.kept.floor_char_boundary(end + LOOKAHEAD)];
        if searched.contains('\x1b') {
            let plain = strip_escapes(searched).into_owned();
            if !self.secret_spans(&plain).is_empty() && plain.len() < searched.len() {
                text.kept.replace_range(..searched.len(), &plain);
                return self.cap(text, chars);
            }
        }
        let end = self.safe_end(searched, end);
        text.dropped_chars += text.kept[end..].chars().count() as u64;
        text.kept = text.kept[..end].to_owned();
    }

    /// A cut may split a secret, or take away what marks it, as in `echo … | docker login --password-stdin`.
    fn safe_end(&self, text: &str, mut end: usize) -> usize {
        let mut secrets = self.secret_spans(text);
        loop {
            secrets.retain(|secret| secret.start < end);
            if secrets.is_empty() {
                return end;
            }
            let still_found = self.secret_spans(&text[..end]);
            let is_still_found = |secret: &Span| {
                let next = still_found.partition_point(|found| found.end < secret.end);
                secret.end < end && still_found.get(next).is_some_and(|found| found.start <= secret.start)
            };
            match secrets.iter().find(|secret| !is_still_found(secret)) {
                Some(lost) => end = lost.start,
                None => return end,
            }
        }
    }

    /// The end of raw text. It is masked before the cut, which could take away what makes a secret recognisable.
    pub fn tail(&self, text: &str, bytes: usize) -> String {
        let text = strip_escapes(&text[text.ceil_char_boundary(text.len().saturating_sub(bytes + LOOKAHEAD))..]);
        let is_whole = text.len() <= bytes;
        if is_whole && !self.options.secrets {
            return text.into_owned();
        }
        let text = masked(&text, &self.secret_spans(&text));
        if is_whole {
            return text.into_owned();
        }
        format!("…{}", &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..])
    }
}

fn masked<'a>(text: &'a str, spans: &[Span]) -> Cow<'a, str> {
    if spans.is_empty() {
        return text.into();
    }
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for span in spans {
        out.extend([&text[copied..span.start], MASK]);
        copied = span.end;
    }
    (out + &text[copied..]).into()
}

/// `limit` is in characters, and 0 for none.
fn cut(masked: &str, limit: usize, dropped_before: u64) -> Redacted {
    let end = offset_after(masked, limit).filter(|_| limit > 0).unwrap_or(masked.len());
    Redacted(match dropped_before + masked[end..].chars().count() as u64 {
        0 => masked.to_owned(),
        dropped => format!("{}…[+{dropped} more chars]", &masked[..end]),
    })
}

fn cut_value(value: Value, limit: usize) -> Value {
    match value {
        Value::String(text) => cut(&text, limit, 0).0.into(),
        Value::Array(items) => items.into_iter().map(|item| cut_value(item, limit)).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, cut_value(value, limit))).collect(),
        other => other,
    }
}
