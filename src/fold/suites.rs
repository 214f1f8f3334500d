//! `npm test | tail` shows only the last suite. Where the script is known to run several, that is no pass.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use crate::model::{Attempt, AttemptOutcome, Doubt, Suites, path};
use crate::runners::suites::runs_several;

const MAX_MANIFEST_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct KnownSuites {
    /// The run is on this machine, and its `package.json` is still the one that it used.
    pub reads_manifests: bool,
    /// The scripts whose banners have shown several suites, by folder and name.
    several: RefCell<HashSet<(String, String)>>,
}

impl KnownSuites {
    pub fn revise(&self, attempt: &mut Attempt, call_dir: &str) {
        let key = || (path::resolve(call_dir, &attempt.scope.dir), attempt.scope.runner.clone());
        match &attempt.suites {
            Suites::NotInQuestion => {}
            Suites::Several => drop(self.several.borrow_mut().insert(key())),
            Suites::OnlyLastShown { script, pipe } => {
                let key = key();
                if self.several.borrow().contains(&key) || self.reads_manifests && has_several(&key.0, script) {
                    attempt.outcome = AttemptOutcome::Unknown(Doubt::StatusHidden);
                    attempt.results.counts_are_partial = true;
                    attempt.hidden_by = Some(pipe.as_str().into());
                }
            }
        }
    }
}

/// By the nearest `package.json`, which is the one that npm takes.
fn has_several(dir: &str, script: &str) -> bool {
    let manifest = Path::new(dir).ancestors().map(|folder| folder.join("package.json")).find(|file| file.is_file());
    let manifest = manifest.filter(|file| file.metadata().is_ok_and(|found| found.len() <= MAX_MANIFEST_BYTES));
    let package: Value =
        manifest.and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok()).unwrap_or_default();
    let script_named = |name: &str| package["scripts"][name].as_str();
    script_named(script).is_some_and(|line| runs_several(line, &script_named))
}

#[cfg(test)]
#[test]
fn the_nearest_manifest_tells() {
    let folder = tempfile::tempdir().unwrap();
    let scripts = r#"{"scripts": {"test": "npm test --workspaces", "test:unit": "node --test"}}"#;
    std::fs::write(folder.path().join("package.json"), scripts).unwrap();
    let below = folder.path().join("src");
    let has = |script| has_several(below.to_str().unwrap(), script);
    assert_eq!([has("test"), has("test:unit"), has("missing")], [true, false, false]);
}
