mod readers;
#[cfg(unix)]
mod real_runners;

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::model::Roll;

fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("it's a project ").tempdir().unwrap();
    write(folder.path(), files);
    folder
}

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

/// Sorted, since tests that run in parallel end in any order.
fn lines(roll: &Roll) -> Vec<String> {
    let mut tests: Vec<_> = roll.tests.iter().collect();
    tests.sort_by_key(|test| (&test.suite, &test.name));
    let tests = tests.iter().map(|test| format!("{:?} {}: {}", test.result, test.suite, test.name));
    let not_loaded = roll.not_loaded.iter().map(|suite| format!("not loaded {suite}"));
    tests.chain(not_loaded).chain(roll.stopped_early.then(|| "stopped early".to_owned())).collect()
}
