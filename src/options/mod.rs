//! Typed options, their defaults, and patches to them.

mod audit;
mod loosening;
mod paths;
mod pattern;
mod prices;
pub mod rows;
mod sections;
mod validate;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use audit::*;
pub use loosening::refuse_loosening;
pub use paths::{PathMatcher, PathPatterns};
pub use pattern::Pattern;
pub use prices::{Price, Prices};
pub use sections::*;
pub use validate::{UnknownKey, accepted, check_arguments, schema};

/// The `config` of the `inquest` row, `--config` and `--set`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    pub output: Output,
    pub redact: Redact,
    pub artifacts: Artifacts,
    pub events: Events,
    pub exit: ExitCodes,
    pub capture: Capture,
    pub flight: Flight,
    pub audit: Audit,
    pub gate: GateSettings,
    /// Your prices for a million tokens, by model, such as `{"deepseek-*": {input: 0.3, output: 1.2, cache_read: 0.03}}`.
    pub prices: Prices,
    /// Names and values of your own, such as `{prompt: "v7"}`. The report keeps them, and `scan` groups by them.
    pub labels: BTreeMap<String, String>,
    pub workspace: Workspace,
    pub tools: Tools,
    /// The language of text for people. `auto` follows dsh's preference, then the system's.
    pub locale: Locale,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    #[error("option {key} must be {accepted}")]
    WrongValue { key: String, accepted: String },
    #[error("{0}")]
    Unknown(UnknownKey),
    #[error("option {key} is refused: {reason}")]
    Refused { key: String, reason: &'static str },
}

/// Changes to options, as a JSON object of the same shape.
#[derive(Clone, Debug, Default)]
pub struct Patch(Map<String, Value>);

impl Patch {
    /// For a config file: unknown keys are left out and returned, since they may belong to a later release. One that
    /// concerns the gate is refused, since the run would be judged without it.
    pub fn tolerant(mut config: Value) -> Result<(Self, Vec<UnknownKey>), OptionError> {
        move_flight_keys(&mut config);
        let mut unknown = validate::check(&mut config)?;
        if let Some(at) = unknown.iter().position(|key| key.concerns_gate) {
            return Err(OptionError::Unknown(unknown.swap_remove(at)));
        }
        Ok((Self(config.as_object().cloned().unwrap_or_default()), unknown))
    }

    pub fn strict(config: Value) -> Result<Self, OptionError> {
        let (patch, unknown) = Self::tolerant(config)?;
        unknown.into_iter().next().map_or(Ok(patch), |key| Err(OptionError::Unknown(key)))
    }

    /// For `--set key=value`.
    pub fn assignment(key: &str, text: &str) -> Result<Self, OptionError> {
        let value = validate::read_typed(key, text);
        Self::strict(validate::names_in(key).into_iter().rfold(value, |inner, name| json!({ name: inner })))
    }

    /// Where a config that may be wrong in other ways has the reports written.
    pub fn of_output_in(config: &Value) -> Self {
        let output = json!({"output": validate::find_key(config, "output")});
        Self::tolerant(output).map(|(patch, _)| patch).unwrap_or_default()
    }

    pub fn loosens_defaults(&self) -> bool {
        let defaults = Options::default();
        defaults.patched(self).is_ok_and(|patched| refuse_loosening(&defaults, &patched, false).is_err())
    }

    pub fn sets(&self, section: &str, key: &str) -> bool {
        self.0.get(section).is_some_and(|section| section.get(key).is_some())
    }

    pub fn sections(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn keys_of(&self, section: &str) -> Map<String, Value> {
        self.0.get(section).and_then(Value::as_object).cloned().unwrap_or_default()
    }

    pub fn only(&self, section: &str) -> Self {
        let mut part = self.clone();
        part.0.retain(|name, _| name == section);
        part
    }

    pub fn without(&self, section: &str) -> Self {
        let mut rest = self.clone();
        rest.0.shift_remove(section);
        rest
    }

    pub fn extend(&mut self, later: &Patch) {
        merge(&mut self.0, &later.0);
    }
}

impl Options {
    pub fn patched(&self, patch: &Patch) -> Result<Self, OptionError> {
        let mut merged = json!(self).as_object().cloned().unwrap_or_default();
        merge(&mut merged, &patch.0);
        serde_path_to_error::deserialize(Value::Object(merged)).map_err(|error| OptionError::WrongValue {
            key: error.path().to_string(),
            accepted: error.into_inner().to_string(),
        })
    }

    /// Turns on what `patch` leaves open and a live run can do. A stored log is judged without these.
    pub fn choose_live_defaults(&mut self, patch: &Patch) {
        if !patch.sets("gate", "exit") {
            self.gate.exit = self.gate.asks_anything();
        }
        if !patch.sets("gate", "verify") {
            self.gate.verify = !self.gate.commands.is_empty() && self.workspace.watch != Enabled::Fixed(false);
        }
    }

    /// For options that are about to govern a run, once all their sources are merged.
    pub fn check_for_run(&self) -> Result<(), OptionError> {
        let needed = |key: &str, accepted: &str| {
            Err(OptionError::WrongValue { key: key.into(), accepted: format!("{accepted} when gate.verify is set") })
        };
        match self.gate.verify {
            true if self.gate.commands.is_empty() => needed("gate.commands", "a list of commands, such as [npm test],"),
            true if self.workspace.watch == Enabled::Fixed(false) => needed("workspace.watch", "auto or true"),
            _ => Ok(()),
        }
    }
}

fn merge(base: &mut Map<String, Value>, patch: &Map<String, Value>) {
    for (key, value) in patch {
        match (base.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(changes)) => merge(inner, changes),
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}

/// dsh-request-flight-recorder had its keys at the top level, and its `config` block must work as it is.
fn move_flight_keys(config: &mut Value) {
    let Some(config) = config.as_object_mut() else { return };
    for key in Flight::KEYS {
        if let Some(value) = config.shift_remove(key)
            && let Some(flight) = config.entry("flight").or_insert(json!({})).as_object_mut()
        {
            flight.entry(key).or_insert(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(config: Value) -> Result<Options, String> {
        Patch::strict(config).and_then(|patch| Options::default().patched(&patch)).map_err(|error| error.to_string())
    }

    #[test]
    fn a_patch_keeps_the_other_defaults() {
        let options = load(json!({"output": {"ndjson": true}, "redact": null, "capacity": 7})).unwrap();
        assert!(options.output.ndjson && options.output.json && options.redact.secrets);
        assert_eq!(options.flight.capacity, 7);
    }

    #[test]
    fn a_wrong_value_names_the_key_and_what_it_accepts() {
        for (config, message) in [
            (json!({"redact": {"args": "all"}}), "option redact.args must be one of full, truncate, hide"),
            (json!({"output": {"json": "yes"}}), "option output.json must be true or false"),
            (json!({"output": {"enabled": 1}}), "option output.enabled must be one of auto, true, false"),
            (json!({"exit": {"error": 256}}), "option exit.error must be a whole number from 0 to 255"),
            (json!({"capacity": 0}), "option flight.capacity must be a whole number, 1 or more"),
            (json!({"events": 3}), "option events must be an object with any of max_events, trim, include_log_only"),
            (json!({"gate": {"levels": {"budget": "no"}}}), "option gate.levels.budget must be one of fail, warn, off"),
            (
                json!({"gate": {"require": ["tests"]}}),
                "option gate.require[0] must be one of test, lint, typecheck, build",
            ),
            (json!({"require": ["test"]}), "unknown option require; did you mean gate.require?"),
            (json!({"redact": {"secret": true}}), "unknown option redact.secret; did you mean redact.secrets?"),
        ] {
            assert_eq!(load(config).unwrap_err(), message);
        }
    }

    #[test]
    fn a_mistyped_gate_is_refused_and_other_unknown_keys_are_not() {
        let gate = json!({"commands": ["npm test"]});
        for (config, nearest) in [
            (json!({"gate": {"protected": ["tests"]}}), "gate.protect"),
            (json!({"gate": {"levels": {"test-kept": "warn"}}}), "gate.levels.tests-kept"),
            (json!({"gates": {"strict": true}}), "gate"),
            (json!({"Gate": {"strict": true}}), "gate"),
            (json!({"checks": gate}), "gate"),
            (json!({"config": {"gate": {"strict": true}}}), "gate"),
            (json!({"output": {"gate": {"strict": true}}}), "gate"),
            (json!({"gate": null, "commands": ["npm test"]}), "gate.commands"),
            (json!({"comands": ["npm test"]}), "gate.commands"),
        ] {
            let refusal = Patch::tolerant(config).unwrap_err().to_string();
            assert!(refusal.ends_with(&format!("did you mean {nearest}?")), "{refusal}");
        }
        for config in [json!({"date": 1}), json!({"later": {"a": 1}}), json!({"output": {"xml": true}})] {
            assert_eq!(Patch::tolerant(config).unwrap().1.len(), 1);
        }
    }

    #[test]
    fn a_live_run_verifies_and_exits_by_default() {
        for (config, verify_and_exit) in [
            (json!({"gate": {}}), (false, false)),
            (json!({"gate": {"max_steps": 9}}), (false, true)),
            (json!({"gate": {"commands": ["make"]}}), (true, true)),
            (json!({"gate": {"commands": ["make"], "verify": false, "exit": false}}), (false, false)),
            (json!({"gate": {"commands": ["make"]}, "workspace": {"watch": false}}), (false, true)),
        ] {
            let patch = Patch::strict(config).unwrap();
            let mut options = Options::default().patched(&patch).unwrap();
            assert!(!options.gate.verify && !options.gate.exit);
            options.choose_live_defaults(&patch);
            assert_eq!((options.gate.verify, options.gate.exit), verify_and_exit, "{patch:?}");
        }
    }

    #[test]
    fn patterns_are_refused_at_load() {
        let refusal = |pattern: &str| load(json!({"redact": {"secret_patterns": [pattern]}})).unwrap_err();
        assert!(refusal("(?<=key=)\\w+").contains("look-around"));
        assert!(refusal("(((a{100}){100}){100}){100}").contains("size limit"));
        assert!(!refusal("(").contains('\n'));
    }

    #[test]
    fn an_assignment_takes_the_type_of_its_key() {
        let set = |key, text| Options::default().patched(&Patch::assignment(key, text).unwrap()).unwrap();
        assert_eq!(set("output.dir", "2026").output.dir, "2026");
        assert_eq!(set("labels.ci.job", "7").labels["ci.job"], "7");
        assert_eq!(set("prices.gpt-5.1.input", "2").prices.of("gpt-5.1").unwrap().input, Some(2.0));
        assert_eq!(set("prices.gpt-5.1", r#"{"output": 9}"#).prices.of("gpt-5.1").unwrap().output, Some(9.0));
        assert!(
            Patch::assignment("prices.m.inptu", "2").is_err() && Patch::assignment("prices.m.input", "-1").is_err()
        );
        assert_eq!(set("events.max_events", "5").events.max_events, 5);
        assert!(Patch::assignment("gate.require", "").is_err());
        assert_eq!(set("gate.require", "test, lint").gate.require.len(), 2);
        assert_eq!(set("redact.secret_patterns", "[a-z]{2,3}").redact.secret_patterns[0].source(), "[a-z]{2,3}");
    }
}
