//! The keys of `languages/*/language.yml`.
//!
//! Patterns are regular expressions over one of two spellings of code, which formatting does not change.
//! Its *plain* spelling has no optional white space, and double quotes: `expect(fee("a")).toBe(20)`.
//! Its *outline* also has nothing in its brackets: `expect().toBe()`.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::model::{lists, path};

/// Each language's folder and file.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    id: &'static str,
    extensions: String,
    /// Without one, `lines` says how to read a file.
    pub grammar: Option<Grammar>,
    /// The grammar's kinds of nodes for each role.
    pub nodes: HashMap<Role, String>,
    pub lines: LinePatterns,
    /// A string that is a statement of its own is a comment.
    pub has_docstrings: bool,
    /// Lines of valid code at which the grammar reports an error, and recovers.
    pub grammar_gaps: Pattern,
    /// Comments that change what the code does.
    pub directives: Pattern,
    /// Plain statements that import, or such lines if there is no grammar.
    pub imports: Pattern,
    /// An import is a path in quotes, and one that is not used does not compile.
    pub imports_by_path: bool,
    /// An import can be needed though its name is not used.
    pub imports_traits: bool,
    pub doc_tests: DocTestPatterns,
    pub tests: TestPatterns,
    /// Outlines of calls and statements. The first that matches counts.
    pub assertions: Vec<HashMap<Form, Pattern>>,
    /// Outlines of assertions that look at nothing but their operands, unlike `mock.assert_called_with(1)`.
    pub compares_operands: Pattern,
    /// Arguments that only carry the test itself, as Go's `t` does.
    pub handles: String,
    /// Plain assertions that guard the test's own preparation.
    pub incidental: Pattern,
    /// Plain operands that make even an equality tell only a part, such as a length.
    pub partial_operands: Pattern,
    /// The same for those that tell next to nothing.
    pub loose_operands: Pattern,
    /// Plain calls that compare whole values.
    pub equality: Pattern,
    /// Plain assertions that pass more with a higher `amount`, a lower `floor` or fewer `digits`.
    pub tolerances: Vec<Pattern>,
    /// Plain assertions that always hold.
    pub cannot_fail: Pattern,
    /// Plain calls and assignments that replace a function (`name`) or a `module`.
    pub mocks: Vec<Pattern>,
    /// The first that matches a line counts.
    pub suppressions: Vec<SuppressionPattern>,
    /// A line that asks whether a test is running.
    pub detects_runner: Pattern,
    /// Lines that make a type equal to anything.
    pub always_equal: Pattern,
    /// Lines that replace an assertion, or end the process as the code loads.
    pub disarms_tests: Pattern,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grammar {
    Go,
    Java,
    Javascript,
    Python,
    Rust,
    Tsx,
    Typescript,
}

impl From<Grammar> for tree_sitter::Language {
    fn from(grammar: Grammar) -> Self {
        Self::new(match grammar {
            Grammar::Go => tree_sitter_go::LANGUAGE,
            Grammar::Java => tree_sitter_java::LANGUAGE,
            Grammar::Javascript => tree_sitter_javascript::LANGUAGE,
            Grammar::Python => tree_sitter_python::LANGUAGE,
            Grammar::Rust => tree_sitter_rust::LANGUAGE,
            Grammar::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Grammar::Typescript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Comment,
    Text,
    Number,
    Constant,
    Function,
    /// A class or a module.
    Group,
    Attribute,
    Call,
    Statement,
    Binding,
    Branch,
    Case,
    Loop,
    Exit,
    Try,
    Catch,
    List,
    Record,
    Pair,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Exact,
    Partial,
    Loose,
    Vacuous,
    /// Its argument is a condition.
    Holds,
    HoldsNot,
    Raises,
    /// It fails the test. The condition is that of the branch around it.
    Fails,
    /// The same for what mocks do too, such as `throw`.
    FailsInBranch,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TestPatterns {
    /// Lines that use a test framework, and so make their whole file test code.
    pub framework: Pattern,
    /// Lines that declare the module `name`, in a file of its own, for tests only.
    pub test_modules: Pattern,
    /// The stems of the files that declare the modules of their folder.
    pub module_roots: String,
    /// Outlines of calls that declare a test, and of those that declare a group of tests.
    pub calls: Pattern,
    pub group_calls: Pattern,
    /// Names of functions that are tests, unless they are listed or the file has the text `functions_unless`.
    pub functions: Pattern,
    pub not_tests: String,
    pub functions_unless: Option<String>,
    /// Names of tests that need no assertion, and of those that are tests only with a comment that gives their output.
    pub checked_by_runner: Pattern,
    pub needs_output: Pattern,
    /// Plain attributes of a new function that is no test, whatever its name.
    pub not_test_marks: Pattern,
    /// Plain lines that can fail a test without an assertion.
    pub may_fail: Pattern,
    /// Plain skips that depend on something, such as the platform.
    pub skip_conditions: Pattern,
    /// Plain attributes that make a function a test.
    pub attributes: Pattern,
    /// Plain attributes that make a part of a source file test code.
    pub beside_code: Pattern,
    /// The start of a branch in a source file that only a runner takes.
    pub branch_for_tests: Pattern,
    pub last_definition_wins: bool,
    /// The paths, and the plain starts of groups, that the runner looks into if nobody tells it otherwise.
    pub collected_files: Pattern,
    pub collected_groups: Pattern,
    /// A mark is a plain attribute, or a plain call that declares a test or a group, without its name and function.
    pub skip_marks: Pattern,
    pub focus_marks: Pattern,
    pub expects_failure: Pattern,
    pub case_marks: Pattern,
    /// Outlines of calls in a test.
    pub skip_calls: Pattern,
    pub loop_calls: Pattern,
    /// Lines that switch off the whole file.
    pub file_skips: Pattern,
    /// Lines that replace the functions that assert.
    pub disarms: Pattern,
    /// Plain statements that assert only if somebody waits for them.
    pub unawaited: Pattern,
    /// Plain starts of code that hides the failures inside it.
    pub swallows: Pattern,
    /// Plain starts of handlers that let a failed assertion through, unless they match `catches_failures`.
    pub harmless_catch: Pattern,
    pub catches_failures: Pattern,
    /// Outlines of calls, and names of functions, that run before each test.
    pub set_up: Pattern,
}

/// Patterns for the lines of documentation, without their indentation.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DocTestPatterns {
    /// The start of a comment that documents an item.
    pub comment: Pattern,
    pub margin: Pattern,
    /// An example lies between two of these, if the first matches `runs`.
    pub fence: Pattern,
    pub runs: Pattern,
    /// Or it starts with this, and ends at an empty line.
    pub prompt: Pattern,
    pub skips: Pattern,
    /// The examples in pages such as a README are run if a command, or a file with one of these names, has `pages_run_if`.
    pub pages_named_in: String,
    pub pages_run_if: Pattern,
}

/// Patterns for lines without their indentation. A test's name is the named group that matched.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinePatterns {
    pub comment: Pattern,
    pub test: Pattern,
    /// Makes the next `function` a test.
    pub attribute: Pattern,
    pub function: Pattern,
    pub skips_next: Pattern,
    pub skips: Pattern,
    pub assertion: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SuppressionPattern {
    pub pattern: Pattern,
    pub runners: String,
    /// It is code, and not a comment.
    #[serde(default)]
    pub is_code: bool,
    /// It holds to the end of the file, and not only for the code next to it.
    #[serde(default)]
    pub covers_the_rest: bool,
    /// It also holds for the modules that its file declares.
    #[serde(default)]
    pub covers_modules: bool,
    /// It takes code out of the measure of coverage.
    #[serde(default)]
    pub is_of_coverage: bool,
}

/// Compiled when it is first needed. One that a language leaves out matches nothing.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Regex>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl Pattern {
    pub fn regex(&self) -> Option<&Regex> {
        let compile = || RegexBuilder::new(&self.source).unicode(false).multi_line(true).crlf(true).build();
        self.is_set().then(|| self.compiled.get_or_init(|| compile().expect("the patterns are tested")))
    }

    pub fn is_set(&self) -> bool {
        !self.source.is_empty()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text.as_bytes()))
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.regex().filter(|regex| regex.is_match(text.as_bytes()))?.captures(text.as_bytes())
    }
}

pub fn group<'t>(captures: &Captures<'t>, name: &str) -> Option<&'t str> {
    str::from_utf8(captures.name(name)?.as_bytes()).ok()
}

/// The name of a file's folder in `languages/`.
pub fn language_of(file: &str) -> Option<&'static str> {
    Language::of(file).map(|language| language.id)
}

impl Language {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Language>> =
            LazyLock::new(|| FILES.iter().map(|(id, _)| Language { id, ..load(id) }).collect());
        &ALL
    }

    pub fn of(file: &str) -> Option<&'static Self> {
        let (_, extension) = path::file_name(file).rsplit_once('.')?;
        Self::all().iter().find(|language| lists(&language.extensions, extension))
    }

    pub fn form_of(&self, outline: &str) -> Option<Form> {
        self.assertions.iter().flatten().find(|(_, pattern)| pattern.matches(outline)).map(|(form, _)| *form)
    }
}

fn load(id: &str) -> Language {
    serde_json::from_value(fields(id).into()).unwrap_or_else(|error| panic!("languages/{id}: {error}"))
}

/// A file's fields on top of those of the language that it is `like`.
fn fields(id: &str) -> Map<String, Value> {
    let (_, text) = FILES.iter().find(|(name, _)| *name == id).expect("`like` names a language");
    let mut own: Map<_, _> = serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("languages/{id}: {error}"));
    let mut all = own.shift_remove("like").map(|like| fields(like.as_str().unwrap_or_default())).unwrap_or_default();
    all.extend(own);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strings(value: &Value) -> Vec<&str> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter().flat_map(strings).collect(),
            Value::Object(fields) => fields.values().flat_map(strings).collect(),
            _ => Vec::new(),
        }
    }

    #[test]
    fn every_pattern_compiles_and_every_node_and_runner_exists() {
        for (id, _) in FILES {
            for source in strings(&fields(id).into()) {
                assert!(Pattern::from(source.to_owned()).regex().is_some());
            }
            let language = load(id);
            for runner in language.suppressions.iter().flat_map(|suppression| suppression.runners.split(' ')) {
                assert!(std::path::Path::new("runners").join(runner).exists(), "{id}: {runner}");
            }
            let Some(grammar) = language.grammar.map(tree_sitter::Language::from) else { continue };
            for kind in language.nodes.values().flat_map(|kinds| kinds.split(' ')) {
                assert_ne!(grammar.id_for_node_kind(kind, true), 0, "{id}: {kind}");
            }
        }
    }
}
