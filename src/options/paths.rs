//! `gate.protect`, `gate.code` and `gate.tests`. A pattern has every meaning that its writer may have had in mind, since one that matches nothing
//! protects nothing: that of gitignore and CODEOWNERS, and that of a glob from the top.

use globset::{Glob, GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::path;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct PathPatterns(Vec<String>);

/// The patterns, for the paths of one workspace.
#[derive(Clone, Default)]
pub struct PathMatcher(Vec<Pattern>);

#[derive(Clone)]
struct Pattern {
    typed: String,
    is_exception: bool,
    /// What comes before its first wildcard.
    literal_start: String,
    globs: GlobSet,
}

impl PathPatterns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Just this file, whatever the patterns before it say.
    pub fn add_file(&mut self, path: &str) {
        let pattern = format!("/{}", globset::escape(path).replace(',', "[,]"));
        self.0.retain(|entry| *entry != pattern);
        self.0.push(pattern);
    }

    pub fn in_workspace(&self, workspace: &str) -> PathMatcher {
        PathMatcher(self.patterns(workspace).flatten().collect())
    }

    fn patterns(&self, workspace: &str) -> impl Iterator<Item = Result<Pattern, globset::Error>> {
        self.0.iter().flat_map(|entry| listed_in(entry)).map(move |typed| Pattern::new(typed, workspace))
    }
}

/// With those that a Chinese keyboard types.
const COMMAS: [char; 3] = [',', '，', '、'];

/// `"tests, .github"` is two patterns, and `*.{js,ts}` is one.
fn listed_in(entry: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |letter| {
        depth += i32::from(matches!(letter, '{' | '[')) - i32::from(matches!(letter, '}' | ']'));
        letter == '\n' || COMMAS.contains(&letter) && depth == 0
    };
    entry.split(separates).map(str::trim).filter(|pattern| !pattern.is_empty())
}

impl Pattern {
    fn new(typed: &str, workspace: &str) -> Result<Self, globset::Error> {
        let text = typed.strip_prefix('!').unwrap_or(typed);
        let with_slashes = text.replace('\\', "/").replace(COMMAS, ",");
        let local = path::below(workspace, &with_slashes).filter(|_| path::is_absolute(&with_slashes));
        let is_anchored = with_slashes.trim_end_matches('/').contains('/') || local.is_some();
        let from_top = match local.unwrap_or(&with_slashes).trim_start_matches("./").trim_matches('/') {
            "" | "." => "**",
            from_top => from_top,
        };
        // `app/[id]` is a folder's name as well as a glob, and in `a\*b` the backslash may be an escape.
        let mut globs = vec![Glob::new(from_top)?, Glob::new(&globset::escape(from_top))?];
        globs.extend(Glob::new(text.trim_start_matches("./").trim_matches('/')));
        if !is_anchored {
            globs.push(GlobBuilder::new(&format!("**/{from_top}")).literal_separator(true).build()?);
        }
        Ok(Self {
            typed: typed.to_owned(),
            is_exception: text != typed,
            literal_start: from_top.split(['*', '?', '[', '{']).next().unwrap_or_default().to_owned(),
            globs: GlobSet::new(globs)?,
        })
    }

    /// `tests` has all that is in it.
    fn has(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        self.globs.is_match(path) || folders.any(|folder| self.globs.is_match(folder))
    }
}

impl PathMatcher {
    /// The last pattern that has it decides.
    pub fn has(&self, path: &str) -> bool {
        self.0.iter().rfind(|pattern| pattern.has(path)).is_some_and(|pattern| !pattern.is_exception)
    }

    /// Whether a pattern spells out this path, or one below it.
    pub fn names(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| !pattern.is_exception && path::contains(path, &pattern.literal_start))
    }

    pub fn matching_none_of(&self, files: impl Iterator<Item = String>) -> Vec<&str> {
        let mut unmatched: Vec<_> = self.0.iter().collect();
        for file in files {
            unmatched.retain(|pattern| !pattern.has(&file));
            if unmatched.is_empty() {
                break;
            }
        }
        unmatched.into_iter().map(|pattern| pattern.typed.as_str()).collect()
    }
}

impl TryFrom<Vec<String>> for PathPatterns {
    type Error = String;
    fn try_from(entries: Vec<String>) -> Result<Self, String> {
        let protect = Self(entries);
        let error = protect.patterns("/").find_map(Result::err);
        error.map_or(Ok(protect), |error| Err(format!("a list of globs ({error})")))
    }
}

impl From<PathPatterns> for Vec<String> {
    fn from(protect: PathPatterns) -> Self {
        protect.0
    }
}

#[cfg(test)]
#[test]
fn every_usual_spelling_protects() {
    let has =
        |entry: &str, path| PathPatterns::try_from(vec![entry.to_owned()]).unwrap().in_workspace("/srv/app").has(path);
    for entry in [
        "tests",
        "/tests",
        "/tests/",
        "./tests",
        "/srv/app/tests",
        "/srv/app",
        "./",
        ".",
        "tests\\unit",
        ".\\tests\\",
        "test_*.py",
        "unit/",
        "tests/*.py",
        "**/unit/**",
        "*.{js,py}",
        ".github, tests",
        "docs，tests",
        "tests、docs",
        "*.{js，py}",
        " tests ",
    ] {
        assert!(has(entry, "tests/unit/test_a.py"), "{entry}");
    }
    for entry in ["/unit", "./unit", "test", "src, docs", "tests, !tests/unit", "/srv/other/tests", " "] {
        assert!(!has(entry, "tests/unit/test_a.py"), "{entry}");
    }
    assert!(has("app/[id]", "app/[id]/page.tsx"));
    assert!(PathPatterns::try_from(vec!["a{".to_owned()]).is_err());
}
