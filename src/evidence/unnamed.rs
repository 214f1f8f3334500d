//! Checks that only their output identifies: `./ci.sh`, `python test_cart.py`, a wrapper that we never heard of.

use std::collections::HashMap;

use super::inline;
use super::line::Line;
use crate::model::source_files::is_named_as_test;
use crate::model::{CheckType, path};
use crate::runners::{Printed, Recognised, catalog, unnamed_check};
use crate::shell::Command;
use crate::shell::programs::may_run_checks;

const MAX_REMEMBERED: usize = 10_000;

/// The commands that have shown themselves to be checks. They still are when they later fail before any summary.
#[derive(Default)]
pub struct Remembered(HashMap<u64, CheckType>);

fn key(command: &Command) -> u64 {
    let input = command.input.as_deref().unwrap_or_default();
    xxhash_rust::xxh3::xxh3_64(format!("{}\0{}\0{input}", command.dir.path, command.words.join("\0")).as_bytes())
}

fn is_candidate(command: &Command, found: &Recognised) -> bool {
    let is_known = !found.checks.is_empty() || found.is_idle || !found.rewrites.is_empty();
    // A program that is typed into the line is a quick try, or shows a log, unless it starts a runner.
    let is_own_text = inline::program(command).is_some_and(|program| !inline::starts_runner(program));
    !is_known && !is_own_text && !command.piped_in && !command.is_captured && may_run_checks(command)
}

impl Remembered {
    pub fn add_checks(&mut self, line: &Line, recognised: &mut [Recognised]) {
        let commands = &line.script.commands;
        let mut candidates: Vec<_> =
            (0..commands.len()).filter(|index| is_candidate(&commands[*index], &recognised[*index])).collect();
        // In `./setup.sh && ./test.sh && ./clean.sh`, a summary is most likely from the one that is named for it.
        let is_named_for_it = |index: &usize| {
            ["test", "check", "lint", "spec", "ci"].iter().any(|word| commands[*index].words.concat().contains(word))
        };
        candidates.sort_by_cached_key(|index| {
            std::cmp::Reverse((self.0.contains_key(&key(&commands[*index])), is_named_for_it(index), *index))
        });
        for index in candidates {
            let command = &commands[index];
            let shown_type = summarised_type(line, recognised, index)
                .or_else(|| is_failing_test_file(line, &recognised[index], index).then_some(CheckType::Test));
            let Some(check_type) = shown_type.or_else(|| self.0.get(&key(command)).copied()) else { continue };
            if self.0.len() < MAX_REMEMBERED {
                self.0.insert(key(command), check_type);
            }
            recognised[index].checks.extend(unnamed_check(command, check_type));
        }
    }
}

/// `python test_cart.py` with bare asserts prints no summary.
fn is_failing_test_file(line: &Line, found: &Recognised, index: usize) -> bool {
    let Some(file) = found.program_file.as_deref().filter(|file| is_named_as_test(file)) else { return false };
    let text = &line.output[line.region_of(index)];
    line.has_failed()
        && text.contains(path::file_name(file))
        && Printed::new(text).has(&catalog().common().output.failed_assertion)
}

/// The type of a summary that stands where this command's output is, and that no known check can have printed.
fn summarised_type(line: &Line, recognised: &[Recognised], index: usize) -> Option<CheckType> {
    let region = line.region_of(index);
    let others = recognised.iter().enumerate().filter(|(other, _)| line.region_of(*other) == region);
    let others: Vec<_> = others
        .flat_map(|(_, found)| found.checks.iter().map(|check| check.runner).chain(found.formatter.map(Some)))
        .collect();
    let printed = Printed::new(&line.output[region]);
    let types = catalog().families().filter_map(|family| {
        // Many programs build before they run: `cargo run`, `npm run dev`.
        let check_type = family.check_type.filter(|kind| *kind != CheckType::Build && family.launches.is_none())?;
        let is_anothers = others.iter().any(|runner| runner.is_none_or(|runner| runner.family == family.id));
        (printed.has(&family.output.summary) && !is_anothers && !line.may_show_other_text(index, family))
            .then_some(check_type)
    });
    types.min()
}
