//! Which files a patch changes, by its headers.

use crate::model::{CallStarted, ChangeKind};

pub type Changes = Vec<(Box<str>, ChangeKind)>;

/// Reads the format that begins with `*** Begin Patch`, and unified diffs.
pub fn changes(patch: &str) -> Changes {
    let enveloped = in_envelope(patch);
    if enveloped.is_empty() { in_unified_diff(patch) } else { enveloped }
}

/// Makes these the files that the call edits.
pub fn set_changes(call: &mut CallStarted, changes: Changes) {
    call.paths = changes.iter().map(|(file, _)| ("file_path".into(), file.clone())).collect();
    call.changes = changes;
}

fn in_envelope(patch: &str) -> Changes {
    let mut changes = Changes::new();
    for (action, file) in patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")) {
        let kind = match action {
            "Add File" => ChangeKind::Added,
            "Update File" => ChangeKind::Modified,
            "Delete File" => ChangeKind::Removed,
            "Move to" => {
                changes.last_mut().into_iter().for_each(|(_, moved)| *moved = ChangeKind::Removed);
                ChangeKind::Added
            }
            _ => continue,
        };
        changes.push((file.trim().into(), kind));
    }
    changes
}

fn in_unified_diff(patch: &str) -> Changes {
    /// `None` for the side on which the file does not exist.
    fn file<'a>(header: &'a str, side: &str) -> Option<&'a str> {
        let name = header.split('\t').next()?.trim().trim_matches('"');
        (name != "/dev/null").then(|| name.strip_prefix(side).unwrap_or(name))
    }
    let lines: Vec<_> = patch.lines().collect();
    let mut changes = Changes::new();
    for window in lines.windows(3).filter(|window| window[2].starts_with("@@")) {
        let Some((old, new)) = window[0].strip_prefix("--- ").zip(window[1].strip_prefix("+++ ")) else { continue };
        match (file(old, "a/"), file(new, "b/")) {
            (Some(old), Some(new)) if old == new => changes.push((new.into(), ChangeKind::Modified)),
            (old, new) => {
                changes.extend(old.map(|old| (old.into(), ChangeKind::Removed)));
                changes.extend(new.map(|new| (new.into(), ChangeKind::Added)));
            }
        }
    }
    changes
}

#[cfg(test)]
#[test]
fn both_formats_tell_each_kind_of_change() {
    use ChangeKind::{Added, Modified, Removed};

    let expected = [("a", Modified), ("b", Added), ("c", Removed), ("d", Removed), ("e", Added)];
    let enveloped = "*** Begin Patch\n*** Update File: a\n+*** Add File: no\n*** Add File: b\n*** Delete File: c\n\
        *** Update File: d\n*** Move to: e\n*** End Patch";
    let unified = "--- a/a\t2026\n+++ b/a\n@@\n--- text\n+++ text\n--- /dev/null\n+++ b/b\n@@\n\
        --- c\n+++ /dev/null\n@@\n--- a/d\n+++ b/e\n@@\n";
    for patch in [enveloped, unified] {
        assert_eq!(changes(patch), expected.map(|(file, kind)| (file.into(), kind)));
    }
}
