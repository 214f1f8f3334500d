//! A failing test prints its literals with no name beside them, as in `undefined == '…'`. Its source tells which are secrets.

use std::path::Path;

use indexmap::IndexSet;

use super::pattern::Pattern;
use super::values::looks_made_up;
use super::{named, strip_escapes};

/// `sum.test.js:3:1`, and Python's `File "test_sum.py", line 3`
static PLACE: Pattern = Pattern::new(r#"([\w./@+-]+\.[a-z]{1,5})(?::\d|", line \d)"#);

const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 50;
const MAX_FILE_BYTES: u64 = 1 << 20;
const SHORTEST: usize = 8;

/// The secrets in those files under `folder` that `output` points to.
pub fn secrets_behind(output: &str, folder: &Path) -> Vec<String> {
    let output = strip_escapes(&output[output.ceil_char_boundary(output.len().saturating_sub(MAX_OUTPUT_BYTES))..]);
    let named_files: IndexSet<_> = PLACE.groups(&output).map(|span| &output[span]).collect();
    let is_small_file =
        |file: &Path| file.metadata().is_ok_and(|found| found.is_file() && found.len() < MAX_FILE_BYTES);
    let own_files =
        named_files.iter().filter(|name| !name.contains("node_modules/") && !name.contains("site-packages/"));
    let files = own_files.map(|name| folder.join(name)).filter(|file| file.starts_with(folder) && is_small_file(file));
    let mut secrets = Vec::new();
    for source in files.take(MAX_FILES).filter_map(|file| std::fs::read_to_string(file).ok()) {
        let mut spans = Vec::new();
        named::find(&source, &mut spans);
        let is_literal =
            |span: &super::Span| source.as_bytes()[..span.start].last().is_some_and(|byte| b"\"'`".contains(byte));
        let literals = spans.into_iter().filter(is_literal).filter_map(|span| source.get(span));
        secrets.extend(
            literals
                .filter(|value| value.len() >= SHORTEST && looks_made_up(value) && output.contains(value))
                .map(str::to_owned),
        );
    }
    secrets
}
