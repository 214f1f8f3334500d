//! What `engine/judges.rs` and `ledger/originals.rs` still ask. It leaves with them.

use super::{FileChange, Side, Splice, build_file, decode, encode, manifest, with_tests_of};
pub use crate::model::source_files::is_check_settings;

pub fn is_manifest(path: &str) -> bool {
    manifest(path).is_some()
}

pub fn has_test_blocks(path: &str) -> bool {
    build_file(path).is_some_and(|known| !known.holds_recipes)
}

pub fn task_runner_of(path: &str) -> Option<&'static str> {
    build_file(path).filter(|known| known.holds_recipes)?;
    ["just", "task", "mise", "rake"].into_iter().find(|name| path.to_lowercase().contains(name)).or(Some("make"))
}

pub fn original_judge(change: &FileChange) -> Option<Vec<u8>> {
    let (before, after) = (decode(change.before?), decode(change.after?));
    let original = match (manifest(change.path), build_file(change.path), with_tests_of(Side::Before, change)) {
        (Some(known), ..) if !known.changed_words(&before, &after).is_empty() => encode(&before),
        (_, Some(known), _) => encode(&known.with_old_test_blocks(&before, &after)),
        (.., Splice::SameTests) => return None,
        (.., Splice::SameCode) => encode(&before),
        (.., Splice::Mixed(bytes)) => bytes,
    };
    (Some(&original[..]) != change.after).then_some(original)
}
