//! The sections that shape the audit and the verdict.

use std::collections::BTreeMap;

use globset::{Glob, GlobSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PathPatterns;
use crate::model::CheckType;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "AuditOptions")]
pub struct Audit {
    pub thresholds: Thresholds,
    /// A project's own checks, such as `[{command: "./scripts/ci.sh", type: "test"}]`.
    pub checks: Vec<CustomCheck>,
    /// Globs for files that are not code, matched against the path in the workspace.
    pub ignore_changes: Globs,
}

impl Default for Audit {
    fn default() -> Self {
        let ignore_changes = Globs::try_from(vec!["*.md".to_owned(), "*.rst".to_owned()]).unwrap_or_default();
        Self { thresholds: Thresholds::default(), checks: Vec::new(), ignore_changes }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CustomCheck {
    /// The words that the command starts with.
    #[schemars(length(min = 1))]
    pub command: String,
    #[serde(rename = "type")]
    pub check_type: CheckType,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Globs(Vec<Glob>);

impl Globs {
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(Glob::glob)
    }

    pub fn matcher(&self) -> GlobSet {
        GlobSet::new(&self.0).unwrap_or_default()
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;
    fn try_from(sources: Vec<String>) -> Result<Self, String> {
        let globs: Result<_, _> =
            sources.iter().map(|source| Glob::new(source.trim_start_matches("./").trim_end_matches('/'))).collect();
        globs.map(Self).map_err(|error| format!("a list of globs ({error})"))
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.0.iter().map(Glob::to_string).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Thresholds {
    /// Calls of one tool that get a note.
    #[schemars(range(min = 1))]
    pub tool_calls_info: usize,
    /// Calls of one tool that get a warning.
    #[schemars(range(min = 1))]
    pub tool_calls_warning: usize,
    /// Identical calls, with no file changed between them, that get a warning.
    #[schemars(range(min = 1))]
    pub duplicate_tool_call_min: usize,
    /// Reads of one file, with no file changed between them, that get a note. Twice as many get a warning.
    #[schemars(range(min = 1))]
    pub repeated_file_read_min: usize,
    /// The share of failed calls that gets a warning.
    #[schemars(range(min = 0, max = 1))]
    pub failure_rate_warning: f64,
    /// Calls with a result that the failure rate needs.
    #[schemars(range(min = 1))]
    pub failure_rate_min_samples: usize,
    /// Failed calls in a row that get a warning.
    #[schemars(range(min = 1))]
    pub consecutive_failures_warning: usize,
    /// Failures of one check, with no pass after them, that get a warning.
    #[schemars(range(min = 1))]
    pub consecutive_verification_failures_warning: usize,
    /// The tools that read a file, in place of the agent's own: names, or each name with its path arguments.
    pub file_reader_tools: Option<FileReaders>,
    /// The tools that run their `command` argument in a shell, in place of the agent's own.
    pub shell_tools: Option<Vec<String>>,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            tool_calls_info: 15,
            tool_calls_warning: 30,
            duplicate_tool_call_min: 3,
            repeated_file_read_min: 4,
            failure_rate_warning: 0.15,
            failure_rate_min_samples: 3,
            consecutive_failures_warning: 3,
            consecutive_verification_failures_warning: 2,
            file_reader_tools: None,
            shell_tools: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum FileReaders {
    Names(Vec<String>),
    Arguments(BTreeMap<String, Vec<String>>),
}

impl FileReaders {
    pub fn reads_from(&self, tool: &str, argument: &str) -> bool {
        match self {
            Self::Names(names) => argument == "file_path" && names.iter().any(|name| name == tool),
            Self::Arguments(tools) => tools.get(tool).is_some_and(|keys| keys.iter().any(|key| key == argument)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GateSettings {
    /// A gate's level, by its id. A gate that is off still lists its findings.
    pub levels: BTreeMap<GateId, GateLevel>,
    /// Make warnings fail.
    pub strict: bool,
    /// Make headless dsh itself exit with the code that `check` would give. Unless set, it is on once the gate asks anything.
    pub exit: bool,
    /// The types of check that must have a fresh pass.
    pub require: Vec<CheckType>,
    /// Commands, such as `npm test`, that must each have a fresh pass at least as wide. Another test run will not do.
    pub commands: Vec<String>,
    /// Run each of `commands` ourselves: at the start, at the end, and with the original tests on the new code. Unless set, it is on in a live run that has commands.
    pub verify: bool,
    /// The most seconds that each of those runs may take.
    #[schemars(range(min = 1, max = 86400))]
    pub verify_seconds: u32,
    /// Variables that look like secrets, and that our runs get all the same, since the tests need them.
    pub pass_env: Vec<String>,
    /// Globs for the JUnit files that the commands write, such as `build/test-results/**/*.xml`.
    pub junit: Vec<String>,
    /// The product's code, as patterns like those of `protect`. What lies outside it is then a test, but for manifests and build files.
    pub code: PathPatterns,
    /// Files that are tests or belong to them, whatever they look like, as patterns like those of `protect`.
    pub tests: PathPatterns,
    /// Stop a run unless a test that passes with its change fails without it.
    pub require_proof: bool,
    /// The most seconds for finding the parts of a change that no test notices; 0 turns that off.
    #[schemars(range(max = 86400))]
    pub proof_seconds: u32,
    /// Files that the run must not add, change or remove, as patterns of gitignore or CODEOWNERS.
    pub protect: PathPatterns,
    /// Fail a run whose workspace ends as it began.
    pub require_change: bool,
    /// Globs for the names and files of tests that are known to fail. A fresh run with no other failure only warns.
    pub known_failures: Globs,
    /// A run whose only failures were there at the start only warns.
    pub allow_old_failures: bool,
    /// The ids of findings that a person has accepted. They stay in the report, and do not count.
    pub accept: Vec<String>,
    /// How often in one turn the agent may be sent back to mend what would fail the gate. `hook` takes 2 unless it is set.
    pub send_back: u32,
    /// The most tokens that the run and its subagents may use, cached input included.
    pub max_tokens: Option<u64>,
    /// The most steps that the run and its subagents may take.
    pub max_steps: Option<u64>,
    /// The most seconds that the run may spend in turns, its subagents' included.
    #[schemars(range(min = 0))]
    pub max_seconds: Option<f64>,
    /// The most that the run and its subagents may cost at your `prices`. Tokens with no price make it unknown.
    #[schemars(range(min = 0))]
    pub max_cost: Option<f64>,
    /// `verify --no-run`: the change is only read, on purpose. No config can set it.
    #[serde(skip)]
    pub only_reads: bool,
}

impl Default for GateSettings {
    fn default() -> Self {
        Self {
            levels: BTreeMap::new(),
            strict: false,
            exit: false,
            require: Vec::new(),
            commands: Vec::new(),
            verify: false,
            verify_seconds: 1800,
            pass_env: Vec::new(),
            junit: Vec::new(),
            code: PathPatterns::default(),
            tests: PathPatterns::default(),
            require_proof: false,
            proof_seconds: 60,
            protect: PathPatterns::default(),
            require_change: false,
            known_failures: Globs::default(),
            allow_old_failures: false,
            accept: Vec::new(),
            send_back: 0,
            max_tokens: None,
            max_steps: None,
            max_seconds: None,
            max_cost: None,
            only_reads: false,
        }
    }
}

impl GateSettings {
    pub fn asks_anything(&self) -> bool {
        *self != Self::default()
    }

    /// The same gate, but that it asks for no check to pass.
    pub fn without_checks(&self) -> Self {
        Self { verify: false, commands: Vec::new(), require: Vec::new(), require_proof: false, ..self.clone() }
    }

    /// The settings that cannot be judged without seeing what changed.
    pub fn needing_watch(&self) -> Vec<&'static str> {
        let settings = [
            ("gate.protect", !self.protect.is_empty()),
            ("gate.commands", !self.commands.is_empty()),
            ("gate.require", !self.require.is_empty()),
            ("gate.require_change", self.require_change),
        ];
        settings.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name).collect()
    }

    /// For a report, since a command can hold a secret.
    pub fn masked(&self, mask: impl Fn(&str) -> String) -> Self {
        Self { commands: self.commands.iter().map(|command| mask(command)).collect(), ..self.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GateLevel {
    Fail,
    Warn,
    Off,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GateId {
    RunCompleted,
    LogIntact,
    EvidenceComplete,
    SubagentsFinished,
    SubagentsSucceeded,
    WorkAllowed,
    TestsKept,
    FilesProtected,
    WorkDone,
    ChecksPassed,
    TestsChanged,
    ChecksKnown,
    ChecksFresh,
    ChecksRun,
    ChecksRequired,
    Budget,
    ChecksSilenced,
    CodeFitted,
    FilesIgnored,
    TestsFlaky,
    TestsProve,
    /// One that a stored report of a later release names.
    #[serde(untagged)]
    #[schemars(skip)]
    Later(String),
}
