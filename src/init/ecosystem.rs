//! The shape of the files in `ecosystems/`. In a command, `{word}` stands for one of the manager's words or a value.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;
use serde::Deserialize;

use crate::model::CheckType;

/// In the order of their commands in the gate.
pub static ECOSYSTEMS: LazyLock<Vec<Ecosystem>> = LazyLock::new(|| {
    let files = [
        include_str!("../../ecosystems/node.yml"),
        include_str!("../../ecosystems/python.yml"),
        include_str!("../../ecosystems/go.yml"),
        include_str!("../../ecosystems/cargo.yml"),
        include_str!("../../ecosystems/maven.yml"),
        include_str!("../../ecosystems/gradle.yml"),
        include_str!("../../ecosystems/make.yml"),
    ];
    files.into_iter().map(|text| serde_saphyr::from_str(text).expect("the file is tested")).collect()
});

pub static COMMON: LazyLock<Common> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../../ecosystems/any.yml")).expect("the file is tested"));

/// `any.yml`, whose comments explain its keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Common {
    pub foreign_folders: String,
    pub deepest_project: usize,
    pub script_launchers: String,
    pub placeholders: Vec<Sign>,
    pub rewriters: Vec<Sign>,
    pub watchers: Vec<Sign>,
    pub watchers_outside_ci: Vec<Sign>,
    pub cannot_start: Vec<Sign>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ecosystem {
    /// A folder is a project if one of these holds, and none of `unless`.
    pub marks: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// A project inside another of this ecosystem has commands of its own if one of these holds.
    pub separate_if: Vec<Condition>,
    /// Its commands usually call another ecosystem's, and stand in where those do not work.
    pub wraps_others: bool,
    pub scripts: Option<ScriptFile>,
    /// Where a workspace lists the globs of its members. The first list that is there counts.
    pub members: Vec<MemberList>,
    /// The usual folders of the product's code.
    pub code: Vec<String>,
    /// A folder with this file is code too.
    pub package_mark: Option<String>,
    pub values: BTreeMap<String, Value>,
    pub dependency_lists: Option<DependencyLists>,
    /// The first that fits is the project's.
    pub managers: Vec<Manager>,
    /// Usual spellings for the starts of commands.
    pub shorter: BTreeMap<String, String>,
    /// For each type, the best command first.
    pub checks: BTreeMap<CheckType, Vec<Line>>,
    /// What a job runs in the project's folder before the gate.
    pub install: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manager {
    pub when: Vec<Condition>,
    /// Where this is not on the `PATH`, a later manager fits better.
    pub program: Option<String>,
    pub words: BTreeMap<String, String>,
    pub trial_variables: BTreeMap<String, String>,
    /// The steps that give GitHub's runner its toolchain.
    pub github: String,
    /// The same for GitLab: Debian's packages, and then commands.
    pub debian: Vec<String>,
    pub gitlab: Vec<String>,
    /// Commands that install the manager itself, on either.
    pub tools: Vec<String>,
    pub install: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Step {
    Always(String),
    Conditional(Line),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Line {
    pub run: String,
    /// In place of `run`: the names that the project's own script may have.
    pub scripts: Vec<String>,
    /// If there are any, one must hold.
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// A step is repeated for each of these files, as `{file}`.
    pub for_each: Option<Files>,
    /// What must be installed for a check, as `{package}`. `{list}` then asks for the list that has it.
    pub package: Option<String>,
    /// It runs the same tests as the command before it, so it may take the place of a red one.
    pub also_if_red: bool,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Condition {
    Exists(Files),
    /// A file that git is not expected to have.
    Ignored {
        ignored: String,
    },
    Holds {
        files: Files,
        with: Pattern,
        except: Option<Pattern>,
    },
}

/// A match of `with` in which `except` finds nothing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sign {
    with: Pattern,
    except: Option<Pattern>,
}

pub fn shows_any(signs: &[Sign], text: &str) -> bool {
    signs.iter().any(|sign| sign.with.is_in(text, sign.except.as_ref()))
}

/// The first group of a pattern in a file, or else a default.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Value {
    pub from: Source,
    pub or: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub files: Files,
    pub with: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptFile {
    pub format: ScriptFormat,
    pub files: Files,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptFormat {
    PackageJson,
    Makefile,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemberList {
    pub file: String,
    /// A JSON pointer, as are the places in [`DependencyLists`].
    pub at: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DependencyLists {
    pub file: String,
    pub always_installed: Vec<String>,
    /// Tables of named lists, each by the manager's word that asks for one.
    pub tables: BTreeMap<String, String>,
}

/// A glob from a project's folder.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Files(pub GlobMatcher);

impl TryFrom<String> for Files {
    type Error = globset::Error;
    fn try_from(glob: String) -> Result<Self, Self::Error> {
        Ok(Self(GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build()?.compile_matcher()))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;
    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        Regex::new(&pattern).map(Self)
    }
}

impl Pattern {
    pub fn is_in(&self, text: &str, except: Option<&Self>) -> bool {
        self.0.find_iter(text).any(|found| !except.is_some_and(|except| except.0.is_match(found.as_str())))
    }
}
