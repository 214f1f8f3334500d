//! Adds to a run's variables without taking anything from the project.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::{env, fs, io};

use super::files::{glob_set, is_searched, walk};
use super::scratch::Scratch;
use super::settings::{Addition, all_settings};

/// Deep enough for `packages/api/package.json` and `scripts/ci/test.sh`.
const MAX_SCRIPT_DEPTH: usize = 2;

pub fn add_all(
    variables: &mut BTreeMap<String, String>,
    command: &str,
    folder: &Path,
    scratch: &Scratch,
) -> io::Result<()> {
    let expected_empty = expected_empty(command, folder)?;
    for (name, addition) in all_settings().iter().flat_map(|settings| &settings.variables) {
        add_to(variables, name, addition, scratch, expected_empty.contains(name));
    }
    Ok(())
}

/// The variables that would mean something else to the project's scripts if we set them, as in `PYTHONPATH ?= src`.
/// The shims add to those later.
fn expected_empty(command: &str, folder: &Path) -> io::Result<HashSet<String>> {
    let mut names = HashSet::new();
    let mut search = |text: &str| {
        for pattern in all_settings().iter().flat_map(|settings| &settings.expects_empty.0) {
            names.extend(pattern.captures_iter(text).map(|found| found[1].to_owned()));
        }
    };
    search(command);
    let scripts = glob_set(all_settings().iter().flat_map(|settings| &settings.scripts).map(String::as_str))?;
    walk(folder, MAX_SCRIPT_DEPTH, &is_searched, &mut |file| {
        if file.file_name().is_some_and(|name| scripts.is_match(name)) {
            search(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default()));
        }
    });
    Ok(names)
}

fn add_to(
    variables: &mut BTreeMap<String, String>,
    name: &str,
    addition: &Addition,
    scratch: &Scratch,
    must_stay_empty: bool,
) {
    let root = scratch.root_as_text();
    let present = match variables.get(name).cloned().map_or_else(|| env::var(name), Ok) {
        Ok(present) => present,
        Err(env::VarError::NotPresent) => String::new(),
        // We could not hand it on as it is.
        Err(env::VarError::NotUnicode(_)) => return,
    };
    let filled = |text: &str| {
        let quoted_root = root.replace('\\', "\\\\").replace('"', "\\\"");
        text.replace("{scratch}", &root).replace("{quoted scratch}", &quoted_root).replace("{run}", scratch.id())
    };
    let path_separator = if cfg!(windows) { ";" } else { ":" };
    let (parts, separator) = match addition {
        Addition::Value(value) => ([filled(value), String::new()], ""),
        _ if must_stay_empty && present.is_empty() => return,
        Addition::Option(option) => ([present, filled(option)], " "),
        Addition::Item(item) => ([present, filled(item)], ","),
        Addition::Folder(_) if root.contains(path_separator) => return,
        Addition::Folder(folder) => ([filled(folder), present], path_separator),
    };
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    variables.insert(name.to_owned(), parts.join(separator));
}
