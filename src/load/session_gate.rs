//! The gate that a dsh session is judged by. It is kept beside the session's journal, so that a later audit gives the live verdict.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::engine::Journal;
use crate::model::Watched;
use crate::model::source_files::is_likely_output;
use crate::options::{Audit, GateId, GateLevel, GateSettings, Options, Prices};
use crate::redact::Redactor;
use crate::source::dsh::store::{Store, encode};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionGate {
    pub gate: GateSettings,
    pub audit: Audit,
    pub prices: Prices,
    /// The findings that a person has accepted in the chat.
    pub accepted: Vec<String>,
    /// A person is there, who may only have asked a question.
    pub is_interactive: bool,
    /// What is wrong with the config.
    pub refusal: Option<String>,
    pub project: Option<ProjectGate>,
    /// The project's commands were left out of `gate`, since nobody had trusted them.
    pub lacks_trust: bool,
    pub project_file: ProjectFileState,
}

/// The `gate` of the workspace's own `inquest.yml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectGate {
    /// Of the folder and the file's content, which is what a person trusts.
    pub digest: String,
    pub settings: serde_json::Map<String, Value>,
    pub error: Option<String>,
}

/// What tells a person's edit of that file from the agent's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProjectFileState {
    #[default]
    BeforeFirstTurn,
    InTurn,
    /// Its digest as the last turn ended, if it was there.
    LeftAs(Option<String>),
}

impl SessionGate {
    pub fn of(options: &Options) -> Self {
        Self {
            gate: options.gate.clone(),
            audit: options.audit.clone(),
            prices: options.prices.clone(),
            ..Self::default()
        }
    }

    /// `base` with this gate in place of its own.
    pub fn applied_to(&self, base: &Options) -> Options {
        Options { gate: self.gate.clone(), audit: self.audit.clone(), prices: self.prices.clone(), ..base.clone() }
    }

    /// The same for a verdict on what has been measured.
    pub fn for_verdict(&self, base: &Options, watched: Option<&Watched>) -> Options {
        let mut options = self.applied_to(base);
        if self.is_interactive && watched.is_some_and(|watched| !shows_work(watched)) {
            options.gate = for_an_answer(&options.gate);
        }
        options.gate.accept.extend(self.accepted.iter().cloned());
        options
    }

    fn path(store: &Store, session: &str) -> PathBuf {
        Journal::folder_of(store).join(format!("{}.gate", encode(session)))
    }

    pub fn is_stored(store: &Store, session: &str) -> bool {
        Self::path(store, session).is_file()
    }

    /// `None` if the session had no gate, or ran before release 0.4.0.
    pub fn read(store: &Store, session: &str) -> Option<Self> {
        let bytes = fs::read(Some(Self::path(store, session)).filter(|path| path.is_file())?).ok()?;
        let damaged = |_| Self { refusal: Some("the copy of it in the journal is damaged".into()), ..Self::default() };
        Some(serde_json::from_slice(&bytes).unwrap_or_else(damaged))
    }

    pub fn write(&self, store: &Store, session: &str, redactor: &Redactor) -> io::Result<()> {
        fs::create_dir_all(Journal::folder_of(store))?;
        let mut file = tempfile::NamedTempFile::new_in(Journal::folder_of(store))?;
        file.write_all(json!(self.masked(redactor)).to_string().as_bytes())?;
        file.persist(Self::path(store, session))?;
        Ok(())
    }

    /// A command can hold a secret.
    fn masked(&self, redactor: &Redactor) -> Self {
        let mask = |command: &str| redactor.name(command).to_string();
        let mut masked = Self { gate: self.gate.masked(mask), ..self.clone() };
        for check in &mut masked.audit.checks {
            check.command = mask(&check.command);
        }
        let commands = masked.project.as_mut().and_then(|project| project.settings.get_mut("commands")?.as_array_mut());
        for command in commands.into_iter().flatten() {
            *command = mask(command.as_str().unwrap_or_default()).into();
        }
        masked
    }
}

/// Whether the agent may have changed more than what running the tests leaves behind.
pub fn shows_work(watched: &Watched) -> bool {
    let is_left_by_tests = |path: &str| watched.is_added(path) && is_likely_output(path);
    let is_out_of_sight = watched.failure.is_some() || !watched.unseen.is_empty();
    is_out_of_sight || watched.agents_changes().any(|(path, _)| !is_left_by_tests(path))
}

/// Where the agent changed nothing, a failing check is part of its answer and no fault of its work.
fn for_an_answer(gate: &GateSettings) -> GateSettings {
    let mut gate = GateSettings { require_change: false, strict: false, ..gate.without_checks() };
    for id in [GateId::ChecksPassed, GateId::ChecksKnown] {
        if gate.levels.get(&id) != Some(&GateLevel::Off) {
            gate.levels.insert(id, GateLevel::Warn);
        }
    }
    gate
}
