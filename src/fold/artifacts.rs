//! Collects the paths that a text mentions.

use std::cell::OnceCell;
use std::ops::Range;

use indexmap::IndexMap;
use memchr::memchr2;

use crate::model::{lists, path};
use crate::options::Artifacts;
use crate::redact::Redactor;

const MAX_PATH_BYTES: usize = 512;
/// These tell `src/utils` from `and/or`.
const USUAL_FOLDERS: &str = "src lib bin app apps pkg cmd packages crates tests docs scripts dist out target .github";

pub fn collect(
    found: &mut IndexMap<String, u64>,
    text: &str,
    workspace: &str,
    options: &Artifacts,
    redactor: &Redactor,
) {
    let secrets = OnceCell::new();
    let extras =
        options.pattern_extras.iter().flat_map(|pattern| pattern.regex().find_iter(text).map(|found| found.range()));
    let mut spans: Vec<_> =
        candidates(text).chain(extras).filter(|span| (1..=MAX_PATH_BYTES).contains(&span.len())).collect();
    spans.sort_by_key(|span| (span.start, span.end));
    spans.dedup();
    for span in spans {
        let resolved = path::resolve(workspace, &text[span.clone()]);
        if let Some(references) = found.get_mut(&resolved) {
            *references += 1;
        } else if found.len() < options.max_entries {
            // A key with a slash in it looks like a path, and could not be told from one out of its context.
            let secrets: &Vec<_> = secrets.get_or_init(|| redactor.secret_spans(text));
            if !secrets.iter().any(|secret| secret.start < span.end && span.start < secret.end) {
                found.insert(resolved, 1);
            }
        }
    }
}

fn candidates(text: &str) -> impl Iterator<Item = Range<usize>> {
    let in_path = |letter: char| letter.is_alphanumeric() || "/\\._-~+@".contains(letter);
    let mut searched = 0;
    std::iter::from_fn(move || {
        loop {
            let separator = searched + memchr2(b'/', b'\\', &text.as_bytes()[searched..])?;
            let mut start = searched + text[searched..separator].trim_end_matches(in_path).len();
            let end = text[separator..].find(|letter| !in_path(letter)).map_or(text.len(), |length| separator + length);
            searched = end;
            let before = &text[..start];
            if text[start..].starts_with("//") {
                // A URL runs on through its port and query.
                if before.ends_with(':') {
                    searched = text[end..]
                        .find(|letter: char| letter.is_whitespace() || "\"'<>)".contains(letter))
                        .map_or(text.len(), |length| end + length);
                }
                continue;
            }
            if let [rest @ .., drive, b':'] = before.as_bytes()
                && start == separator
                && drive.is_ascii_alphabetic()
                && !rest.last().is_some_and(u8::is_ascii_alphanumeric)
            {
                start -= 2;
            }
            let word = text[start..end].trim_end_matches(['.', '-']);
            if !before.ends_with(['<', '*', '$', '}']) && looks_like_path(word) {
                return Some(start..start + word.len());
            }
        }
    })
}

/// Leaves out `and/or`, `1/2`, `@scope/name`, addresses, and escapes such as `done\n`.
fn looks_like_path(word: &str) -> bool {
    let name = path::file_name(word);
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| extension.starts_with(|first: char| first.is_ascii_alphabetic()));
    let is_anchored =
        word.starts_with('/') || word.starts_with("./") || word.starts_with("../") || word.get(1..2) == Some(":");
    let is_address = word.split(['/', '\\']).next().is_some_and(|first| first.contains('@'));
    let is_nested = word.matches('/').count() > 1 || word.ends_with('/');
    let in_usual_folder = word.split_once(['/', '\\']).is_some_and(|(folder, _)| lists(USUAL_FOLDERS, folder));
    !is_address
        && !word.starts_with(['\\', '~'])
        && word.contains(char::is_alphabetic)
        && !name.is_empty()
        && (has_extension || is_anchored || is_nested || in_usual_folder)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Redact;
    use crate::redact::KnownSecrets;

    #[test]
    fn finds_paths_but_no_urls_addresses_or_keys() {
        let text = r"See src/a.ts:3, /srv/app/src/a.ts and C:\x\b.rs. Not https://x.io:80/a/b.js, me@x.io/a.b, and/or, 1/2/3, </path>,
            done\n or AWS_SECRET_ACCESS_KEY=wJal/K7MD/bPx. But ./run, bin/run and 文档/说明.md.";
        let mut found = IndexMap::new();
        collect(
            &mut found,
            text,
            "/srv/app",
            &Artifacts::default(),
            &Redactor::new(&Redact::default(), None, &KnownSecrets::default()),
        );
        let found: Vec<_> = found.iter().map(|(path, references)| (path.as_str(), *references)).collect();
        assert_eq!(
            found,
            [
                ("/srv/app/src/a.ts", 2),
                ("C:/x/b.rs", 1),
                ("/srv/app/run", 1),
                ("/srv/app/bin/run", 1),
                ("/srv/app/文档/说明.md", 1)
            ]
        );
    }
}
