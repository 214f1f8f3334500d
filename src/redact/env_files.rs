//! The variables in a workspace's `.env` files.

use std::collections::VecDeque;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::model::lists;

/// As deep as `apps/shop/api/.env`.
const MAX_DEPTH: usize = 3;
const MAX_FOLDERS: usize = 2000;
const MAX_FILE_BYTES: u64 = 256 << 10;
const FOLDERS_OF_OTHERS: &str = "node_modules target vendor venv dist build __pycache__";
/// `.env.example` is there to be read.
const SAMPLES: &str = "example sample template dist defaults";

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"(?:"([^"]*)"|'([^']*)'|(.*?)(?:[ \t]+#.*)?[ \t]*$)"#;
    Regex::new(&format!(r"(?mR)^[ \t]*(?:export +)?([\w.]+)[ \t]*=[ \t]*{value}")).expect("a built-in pattern")
});

pub fn variables(workspace: &Path) -> Vec<(String, String)> {
    let mut variables = Vec::new();
    for text in files(workspace).iter().filter_map(|file| read(file)) {
        for found in ASSIGNMENT.captures_iter(&text) {
            let value = found.iter().skip(2).flatten().next().map_or("", |value| value.as_str());
            variables.push((found[1].to_owned(), value.to_owned()));
        }
    }
    variables
}

/// Those nearest the top come first, so a huge workspace loses only its deep ones.
fn files(workspace: &Path) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([(workspace.to_owned(), 0)]));
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = folders.pop_front() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if depth < MAX_DEPTH && !name.starts_with('.') && !lists(FOLDERS_OF_OTHERS, &name) {
                    folders.push_back((entry.path(), depth + 1));
                }
            } else if is_env_file(&name) && entry.path().is_file() {
                files.push(entry.path());
            }
        }
    }
    files
}

fn is_env_file(name: &str) -> bool {
    let has_the_name = name.starts_with(".env") || name.ends_with(".env");
    has_the_name && !name.split('.').any(|part| lists(SAMPLES, part))
}

/// PowerShell's `>` writes UTF-16.
fn read(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let start = fs::File::open(file).ok()?.take(MAX_FILE_BYTES);
    encoding_rs_io::DecodeReaderBytes::new(start).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
