//! The sections that shape reports. A field's comment is its entry in the option reference.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Pattern;
use crate::model::Language;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Output {
    /// Whether files are written. `auto` is on, except in a profile that serves the web UI.
    pub enabled: Enabled,
    /// The report folder, relative to the session's workspace.
    #[schemars(length(min = 1))]
    pub dir: String,
    /// Write the JSON report.
    pub json: bool,
    /// Write the JUnit report.
    pub junit: bool,
    /// Write each event as it happens, one JSON line each.
    pub ndjson: bool,
    /// Write the HTML report.
    pub html: bool,
    /// The JSON report's name. In any file name, `{session}` stands for the session's id.
    #[schemars(length(min = 1))]
    pub json_file: String,
    /// The JUnit report's name.
    #[schemars(length(min = 1))]
    pub junit_file: String,
    /// The event stream's name.
    #[schemars(length(min = 1))]
    pub ndjson_file: String,
    /// The HTML report's name.
    #[schemars(length(min = 1))]
    pub html_file: String,
    /// Write reports for a session with no events.
    pub write_empty: bool,
    /// Indent the JSON report.
    pub pretty: bool,
    /// `verdict` keeps only the run, checks and gates, for builds that turn red on any failed case.
    pub junit_cases: JunitCases,
}

impl Default for Output {
    fn default() -> Self {
        Self {
            enabled: Enabled::Auto(Auto::Auto),
            dir: "dsh-output".into(),
            json: true,
            junit: true,
            ndjson: false,
            json_file: "report.json".into(),
            junit_file: "junit.xml".into(),
            ndjson_file: "events.ndjson".into(),
            html: false,
            html_file: "report.html".into(),
            write_empty: true,
            pretty: false,
            junit_cases: JunitCases::All,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Enabled {
    Auto(Auto),
    Fixed(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Auto {
    Auto,
}

impl Enabled {
    pub fn is_on(self, serves_web: bool) -> bool {
        match self {
            Self::Auto(_) => !serves_web,
            Self::Fixed(on) => on,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum JunitCases {
    All,
    Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Redact {
    /// The most characters of any one text; 0 for no limit.
    pub text_length: usize,
    /// The most characters of a tool call's argument summary; 0 for no limit.
    pub arg_length: usize,
    /// Tool arguments as a parsed object, as a summary, or not at all.
    pub args: ArgsMode,
    /// `relative` takes the workspace, and the home folder that it lies in, out of paths and text.
    pub paths: PathsMode,
    /// Mask keys, tokens and passwords.
    pub secrets: bool,
    /// More regular expressions to mask. Look-around and back-references are not supported.
    pub secret_patterns: Vec<Pattern>,
    /// `--cwd`: the folder that paths are shown relative to, in place of the workspace.
    #[serde(skip)]
    pub base: Option<String>,
}

impl Default for Redact {
    fn default() -> Self {
        Self {
            text_length: 4000,
            arg_length: 500,
            args: ArgsMode::Truncate,
            paths: PathsMode::Relative,
            secrets: true,
            secret_patterns: Vec::new(),
            base: None,
        }
    }
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ArgsMode {
    Full,
    Truncate,
    Hide,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PathsMode {
    Relative,
    Absolute,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Artifacts {
    /// List the paths that messages and tool results mention.
    pub collect: bool,
    /// In a live run, look up each path's kind and size.
    pub check_exists: bool,
    /// The most paths listed; the first ones mentioned are kept.
    pub max_entries: usize,
    /// More regular expressions whose matches count as paths.
    pub pattern_extras: Vec<Pattern>,
}

impl Default for Artifacts {
    fn default() -> Self {
        Self { collect: true, check_exists: true, max_entries: 500, pattern_extras: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Events {
    /// The most events, and the most requests, that a report lists; 0 for no limit. Statistics always cover all.
    pub max_events: usize,
    /// `head` keeps the first events; `balanced` keeps the first and the last.
    pub trim: Trim,
    /// List bookkeeping events too, with the kind `other`.
    pub include_log_only: bool,
}

impl Events {
    pub const UNTRIMMED: Self = Self { max_events: 0, trim: Trim::Head, include_log_only: false };
}

impl Default for Events {
    fn default() -> Self {
        Self { max_events: 1000, trim: Trim::Balanced, include_log_only: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Trim {
    Head,
    Balanced,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExitCodes {
    /// The last turn completed.
    pub success: u8,
    /// The last turn failed, or never ended.
    pub error: u8,
    /// The model ran out of output tokens.
    pub timeout: u8,
    /// The last turn was refused before its first step.
    pub blocked: u8,
    /// The session has no events.
    pub empty: u8,
    /// The run was cancelled, or got SIGINT or SIGTERM.
    pub aborted: u8,
    /// The run crashed, and dsh closed its turn later.
    pub interrupted: u8,
}

impl Default for ExitCodes {
    fn default() -> Self {
        Self { success: 0, error: 1, timeout: 2, blocked: 3, empty: 4, aborted: 130, interrupted: 130 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Workspace {
    /// Look at the workspace around each call that may write. `auto` is on where reports are written or the gate needs it.
    pub watch: Enabled,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { watch: Enabled::Auto(Auto::Auto) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Capture {
    /// The most characters of any one text held in memory.
    #[schemars(range(min = 1))]
    pub text_cap: usize,
}

impl Default for Capture {
    fn default() -> Self {
        Self { text_cap: 100_000 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Flight {
    /// How many requests the flight recorder holds, over all sessions.
    #[schemars(range(min = 1))]
    pub capacity: usize,
    /// A request is slow if its first token takes this many milliseconds.
    #[schemars(range(min = 1))]
    pub slow_first_chunk_ms: u64,
    /// A request is slow if it takes this many milliseconds in all.
    #[schemars(range(min = 1))]
    pub slow_total_ms: u64,
}

impl Flight {
    pub(super) const KEYS: [&str; 3] = ["capacity", "slowFirstChunkMs", "slowTotalMs"];
}

impl Default for Flight {
    fn default() -> Self {
        Self { capacity: 128, slow_first_chunk_ms: 1000, slow_total_ms: 2000 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tools {
    /// Register the agent's tools. Turn it off where the prompt must stay unchanged.
    pub enabled: bool,
    /// Let `set_options` loosen redaction, move or turn off an output, or change an exit code.
    pub allow_loosening: bool,
}

impl Default for Tools {
    fn default() -> Self {
        Self { enabled: true, allow_loosening: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Locale {
    #[default]
    Auto,
    En,
    Zh,
}

impl Locale {
    /// `preference` is the host's setting, where there is a host and someone has picked a language.
    pub fn language(self, preference: Option<&str>) -> Language {
        match self {
            Self::En => Language::En,
            Self::Zh => Language::Zh,
            Self::Auto => {
                let tag = preference.map(str::to_owned).or_else(sys_locale::get_locale);
                Language::of_tag(&tag.unwrap_or_default())
            }
        }
    }
}
