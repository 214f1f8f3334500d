//! A finding is a code, a subject and arguments. Its sentence and its advice are made from those, in either language.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::analysis::At;
use crate::model::Phrase;
use crate::options::GateId;
use crate::records::Place;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The same for the same finding on the same content. `gate.accept` takes it. Empty before release 0.3.0.
    #[serde(default)]
    pub id: String,
    /// `gate.accept` has its id, so its level is `off`.
    #[serde(default)]
    pub accepted: bool,
    /// A later release may have more gates.
    pub gate: GateId,
    pub level: Level,
    pub message: Phrase,
    pub at: Vec<At>,
    /// Which of its gate's causes this is. Empty in a report of release 0.1.0.
    #[serde(default)]
    pub code: String,
    /// What it is about, such as a command or a file, where one cause can be found more than once.
    #[serde(default)]
    pub subject: String,
    /// What `message` and `advice` are made from. Each code has its own.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// What to do next.
    #[serde(default)]
    pub advice: Option<Phrase>,
    /// The lines that show it, where a change was read.
    #[serde(default)]
    pub places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Fail,
    Unknown,
    Warn,
    Off,
}

/// Why a gate fired: an enum with `#[serde(tag = "code", rename_all = "kebab-case")]`, whose text is already redacted.
/// Reports store its names, so they are never changed.
pub trait Cause: Serialize + DeserializeOwned {
    fn message(&self) -> Phrase;

    fn subject(&self) -> String {
        String::new()
    }

    fn advice(&self) -> Option<Phrase> {
        None
    }

    /// For a cause that weighs more, or less, than its gate's others.
    fn level(&self) -> Option<Level> {
        None
    }

    /// The finding, with the events that show it.
    fn at(&self, at: Vec<At>) -> Fired {
        let mut arguments = json!(self).as_object().cloned().unwrap_or_default();
        let code = arguments.shift_remove("code").and_then(|code| code.as_str().map(str::to_owned));
        Fired {
            id: String::new(),
            code: code.unwrap_or_default(),
            subject: self.subject(),
            arguments,
            message: self.message(),
            advice: self.advice(),
            own_level: self.level(),
            places: Vec::new(),
            at,
        }
    }
}

/// A finding that has no level yet.
#[derive(Clone, Debug)]
pub struct Fired {
    /// Empty unless it was stored.
    id: String,
    code: String,
    subject: String,
    arguments: Map<String, Value>,
    pub message: Phrase,
    advice: Option<Phrase>,
    pub own_level: Option<Level>,
    places: Vec<Place>,
    at: Vec<At>,
}

impl Fired {
    /// A stored finding, in both languages again. One whose code this release does not know keeps its English.
    pub fn again<C: Cause>(stored: &Finding) -> Self {
        let mut fields = stored.arguments.clone();
        fields.insert("code".into(), json!(stored.code));
        let Finding { id, code, subject, arguments, message, advice, at, places, .. } = stored.clone();
        match serde_json::from_value::<C>(Value::Object(fields)) {
            Ok(cause) => Self { id, arguments, places, ..cause.at(at) },
            Err(_) => Self { id, code, subject, arguments, message, advice, own_level: None, places, at },
        }
    }

    pub fn in_places(self, places: Vec<Place>) -> Self {
        Self { places, ..self }
    }

    pub fn finding(self, gate: GateId, level: Level) -> Finding {
        let Self { id, code, subject, arguments, message, advice, at, places, .. } = self;
        Finding { id, accepted: false, gate, level, message, at, code, subject, arguments, advice, places }
    }
}
