//! The tree of each run, as the files in which it differs from the workspace.

use std::collections::{BTreeMap, HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::read::Changed;
use crate::gate::Checks;
use crate::model::source_files::is_program;
use crate::model::{Placement, Plan, Role, RoleReason, Stage, TestChangeKind, Watched};
use crate::project::{Content, Tree, content_in};
use crate::workspace::{Swap, Watch, base};

const MAX_PUT_BACK: usize = 200;
/// Of two stages with one tree, the earlier has the run.
const STAGES: [Stage; 6] =
    [Stage::Start, Stage::Originals, Stage::OriginalTests, Stage::OriginalSettings, Stage::Proof, Stage::OriginalData];

#[derive(Debug, thiserror::Error)]
#[error("what `{0}` held at the start is not at hand")]
pub struct ContentLost(String);

/// The run's changes, each with its role.
pub struct Change<'a> {
    watch: &'a Watch,
    watched: &'a Watched,
    pub files: Vec<(Changed<'a>, Placement)>,
}

impl<'a> Change<'a> {
    /// The reading in `watched` must be up to date.
    pub fn load(watch: &'a Watch, watched: &'a Watched) -> Self {
        let read = watched.reading.iter().flat_map(|reading| &reading.files);
        let roles: HashMap<_, _> = read.filter_map(|file| Some((file.path.as_str(), file.role?))).collect();
        let unplaced = Placement { role: Role::Other, reason: RoleReason::Unplaced };
        let changed: Vec<_> = watched.agents_changes().collect();
        let with_role = |changed: Changed<'a>| {
            let placement = roles.get(changed.path).copied().unwrap_or(unplaced);
            (changed, placement)
        };
        Self { watch, watched, files: Changed::load(watch, &changed).map(with_role).collect() }
    }

    pub fn plan(&self, checks: Checks) -> Plan {
        let differences: BTreeMap<_, _> =
            STAGES.into_iter().map(|stage| (stage, self.differences(stage, checks))).collect();
        let mut trees = BTreeMap::new();
        for stage in STAGES.into_iter().filter(|stage| !differences[stage].is_empty()) {
            let first = STAGES.into_iter().find(|other| differences[other] == differences[&stage]);
            trees.insert(stage, first.unwrap_or(stage));
        }
        // Docs start no run, but a check may read them, so the end does not stand for a start with other docs.
        if !self.files.is_empty() {
            trees.insert(Stage::Start, Stage::Start);
        }
        let put_back = differences[&Stage::Originals].iter().take(MAX_PUT_BACK).map(|(path, _)| (*path).to_owned());
        Plan { trees, put_back: put_back.collect(), reverts: self.reverted_commit() }
    }

    /// The files that are not as at the end, each with a hash of what it holds. Docs are left out.
    fn differences(&self, stage: Stage, checks: Checks) -> Vec<(&'a str, Option<u64>)> {
        let difference =
            |(changed, placement): &(Changed<'a>, Placement)| match content(changed, *placement, stage, checks) {
                _ if placement.role == Role::Docs => None,
                Content::AsItIs => None,
                Content::AsItWas => Some((changed.path, changed.file.start)),
                Content::Mixed(bytes) => Some((changed.path, Some(xxh3_64(&bytes)))),
            };
        self.files.iter().filter_map(difference).collect()
    }

    /// Asking git takes time, and only a test that is gone or weaker needs a revert to explain it.
    fn reverted_commit(&self) -> Option<String> {
        let mut files = self.watched.reading.iter().flat_map(|reading| &reading.files);
        let loses_tests = files.any(|file| {
            let is_test = file.role.is_some_and(|placement| placement.role == Role::Test);
            is_test && file.lines_removed > file.lines_added
                || file.tests.iter().any(|test| test.kind >= TestChangeKind::Weakened)
        });
        let changed: Vec<_> = self.watched.agents_changes().collect();
        if loses_tests { base::reverted_commit(self.watch, &changed) } else { None }
    }

    pub fn code(&self) -> Vec<&str> {
        self.files
            .iter()
            .filter(|(_, placement)| placement.role == Role::Code)
            .map(|(changed, _)| changed.path)
            .collect()
    }

    /// The builds of the changed source files that a tree with these swaps lacks.
    pub fn stale_builds(&self, swaps: &[Swap]) -> Vec<String> {
        let swapped: HashMap<_, _> = swaps.iter().map(|swap| (swap.path.as_str(), swap.content.is_some())).collect();
        let is_there = |changed: &&Changed| swapped.get(changed.path).copied().unwrap_or(changed.file.now.is_some());
        let sources = self.files.iter().map(|(changed, _)| changed).filter(|changed| is_program(changed.path));
        let (present, absent): (Vec<_>, Vec<_>) = sources.partition(is_there);
        let places = |files: Vec<&Changed>| -> HashSet<_> {
            files.into_iter().flat_map(|changed| self.watch.places_of_build(changed.path)).collect()
        };
        // `fee.js` and `fee.ts` have one build.
        if absent.is_empty() { Vec::new() } else { Vec::from_iter(&places(absent) - &places(present)) }
    }

    pub fn swaps(&self, stage: Stage, checks: Checks) -> Result<Vec<Swap>, ContentLost> {
        let mut swaps = Vec::new();
        for (changed, placement) in &self.files {
            let (start, path) = (changed.file.start, changed.path.to_owned());
            let content = match (content(changed, *placement, stage, checks), &changed.before) {
                (Content::AsItIs, _) => continue,
                (Content::Mixed(bytes), _) => Some((changed.file.now.or(start).unwrap_or_default(), bytes)),
                (Content::AsItWas, Some(bytes)) => start.map(|hash| (hash, bytes.clone())),
                (Content::AsItWas, None) if start.is_none() => None,
                // A large picture or a database is no reason to give up on the tests.
                (Content::AsItWas, None) if matches!(placement.role, Role::Docs | Role::Other) => continue,
                (Content::AsItWas, None) => return Err(ContentLost(path)),
            };
            swaps.push(Swap { path, content });
        }
        Ok(swaps)
    }
}

fn declares_tests(changed: &Changed) -> bool {
    changed.whole().is_some_and(|change| crate::reading::declares_tests(&change))
}

fn content(changed: &Changed, placement: Placement, stage: Stage, checks: Checks) -> Content {
    let tree = match stage {
        Stage::Start => return Content::AsItWas,
        Stage::End | Stage::Control => return Content::AsItIs,
        Stage::Proof => Tree::Proof,
        // To a linter, tests are code.
        _ if checks != Checks::Tests => Tree::OriginalSettings,
        Stage::Originals => Tree::Originals,
        Stage::OriginalData if placement.role == Role::Code || declares_tests(changed) => return Content::AsItIs,
        Stage::OriginalData => Tree::OriginalTests,
        Stage::OriginalTests => Tree::OriginalTests,
        Stage::OriginalSettings => Tree::OriginalSettings,
    };
    match (changed.whole(), tree, placement.role) {
        (Some(change), ..) => content_in(tree, placement, &change),
        // A file that is too large to read goes by its role alone.
        (None, Tree::Proof, Role::Code) | (None, Tree::Originals | Tree::OriginalTests, Role::Test) => Content::AsItWas,
        (None, ..) => Content::AsItIs,
    }
}
