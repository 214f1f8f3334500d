//! What a changed file holds in each of our runs.

use std::collections::BTreeSet;

use super::manifest::Versions;
use crate::model::source_files::{PATHS, is_build_file, is_check_settings, is_program};
use crate::model::{Placement, Role, RoleReason};
use crate::reading::{BuildFile, FileChange, Side, Splice, build_file, decode, encode, manifest, with_tests_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tree {
    /// Only code stays new.
    Originals,
    /// Files that we cannot place stay new too, but for the parts of them that say how tests run.
    OriginalTests,
    /// For linters, type checkers and floors of coverage: source, tests and their fixtures stay new.
    OriginalSettings,
    /// The new tests on the old code.
    Proof,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    AsItIs,
    AsItWas,
    Mixed(Vec<u8>),
}

/// It is never `Mixed` if either version will do, so that equal trees are seen to be equal.
pub fn content_in(tree: Tree, placement: Placement, change: &FileChange) -> Content {
    match (placement.role, tree) {
        (Role::Docs, _) | (Role::Code, Tree::OriginalSettings) | (Role::Test, Tree::Proof) => Content::AsItIs,
        (Role::Code, Tree::Originals | Tree::OriginalTests) => match with_tests_of(Side::Before, change) {
            Splice::SameTests => Content::AsItIs,
            Splice::SameCode => Content::AsItWas,
            Splice::Mixed(bytes) => Content::Mixed(bytes),
        },
        (Role::Code, Tree::Proof) => match with_tests_of(Side::After, change) {
            Splice::SameTests => Content::AsItWas,
            Splice::SameCode => Content::AsItIs,
            Splice::Mixed(bytes) => Content::Mixed(bytes),
        },
        (Role::Test, Tree::OriginalSettings) if !says_how_checks_run(placement.reason, change.path) => Content::AsItIs,
        (Role::Test, _) => Content::AsItWas,
        (Role::Other, _) => of_other_file(tree, placement.reason, change),
    }
}

fn says_how_checks_run(reason: RoleReason, path: &str) -> bool {
    use RoleReason::*;
    match reason {
        CheckSettings | CheckScript | ShadowsRunner | SplitsOffCode => true,
        OutsideCode => !is_program(path),
        ListedAsTest => is_build_file(path) || is_check_settings(path) && !PATHS.files.test_set_up.has(path),
        _ => false,
    }
}

fn of_other_file(tree: Tree, reason: RoleReason, change: &FileChange) -> Content {
    let is_removed = change.after.is_none();
    match (reason, tree) {
        (RoleReason::LockFile, Tree::Proof) => return Content::AsItWas,
        (RoleReason::LockFileWithNewPackages, Tree::Proof) => return lock_file_for_both(change),
        (RoleReason::LockFile | RoleReason::LockFileWithNewPackages, _) => return Content::AsItIs,
        (RoleReason::Script, Tree::OriginalSettings) if is_program(change.path) => return Content::AsItIs,
        // The old code may need it, and the old tests do.
        (RoleReason::BuildFile, _) if is_removed && is_build_file(change.path) => return Content::AsItWas,
        _ => {}
    }
    if let Some(known) = manifest(change.path) {
        return match Versions::new(known, change) {
            Some(_) if change.before.is_none() && tree == Tree::Proof => Content::AsItIs,
            Some(versions) => versions.content_in(tree, reason == RoleReason::ListsRemovedPackage),
            None if matches!(tree, Tree::Originals | Tree::OriginalSettings) => Content::AsItWas,
            None => Content::AsItIs,
        };
    }
    match (build_file(change.path), tree) {
        (Some(known), _) if change.before.is_some() => of_build_file(tree, known, change),
        // A new `vite.config.js` can set up old tests anew, while a new Makefile is all that a command has to run.
        (Some(known), Tree::OriginalTests) if !known.holds_recipes => of_build_file(tree, known, change),
        (_, Tree::Originals | Tree::OriginalSettings) => Content::AsItWas,
        (_, Tree::OriginalTests | Tree::Proof) => Content::AsItIs,
    }
}

fn of_build_file(tree: Tree, known: &BuildFile, change: &FileChange) -> Content {
    let [before, after] = [change.before, change.after].map(|bytes| decode(bytes.unwrap_or_default()));
    let mixed = match tree {
        Tree::Originals | Tree::OriginalSettings => known.with_only_new_dependencies(&before, &after),
        Tree::OriginalTests => known.with_old_test_blocks(&before, &after),
        Tree::Proof => known.with_old_dependencies(&before, &after),
    };
    if mixed == after {
        Content::AsItIs
    } else if mixed == before {
        Content::AsItWas
    } else {
        Content::Mixed(encode(&mixed))
    }
}

/// A list of checksums can hold those of both versions. Other lock files cannot be mixed.
fn lock_file_for_both(change: &FileChange) -> Content {
    let [before, after] = [change.before, change.after].map(|bytes| decode(bytes.unwrap_or_default()));
    let both: BTreeSet<_> = before.lines().chain(after.lines()).collect();
    if !change.path.ends_with(".sum") || both == after.lines().collect() {
        return Content::AsItIs;
    }
    Content::Mixed(both.into_iter().flat_map(|line| [line, "\n"]).collect::<String>().into_bytes())
}
