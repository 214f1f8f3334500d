//! Whether a narrower run still ran one test that had failed.

use super::ran::Ran;
use super::reach::{EffectiveCheck, effective_checks, has_path, is_subset, runs_same_tool};
use crate::model::{Failing, Form, path};
use crate::records::Miss;
use crate::runners::{ALL_PACKAGES, Operands, catalog};

/// Why a later run may not have run a test, or checked a file, that failed in an earlier one. `None` if it surely did.
pub fn miss(later: &Ran, earlier: &Ran, failing: &Failing) -> Option<Miss> {
    let (later_checks, earlier_checks) = (effective_checks(later), effective_checks(earlier));
    let pairs = later_checks.iter().flat_map(|wide| earlier_checks.iter().map(move |narrow| (wide, narrow)));
    let misses: Option<Vec<_>> = pairs.map(|pair| miss_between(pair, later, earlier, failing)).collect();
    // The reading that came nearest gives the most useful reason.
    misses?.into_iter().max()
}

fn miss_between(
    (wide, narrow): (&EffectiveCheck, &EffectiveCheck),
    later: &Ran,
    earlier: &Ran,
    failing: &Failing,
) -> Option<Miss> {
    let (own, other) = (&wide.scope.selection, &narrow.scope.selection);
    let is_picked_by_name =
        own.names.iter().any(|filter| failing.test.as_deref().is_some_and(|test| is_named_by(filter, test)));
    let is_picked = is_picked_by_name || !own.targets.is_empty() && failing.file.is_some();
    if !runs_same_tool(wide, narrow) {
        return Some(Miss::OtherRunner);
    }
    // `npm run test:e2e` may have a config of its own, whose tests a plain `jest` does not find.
    if wide.form == Form::SideScript || narrow.form == Form::SideScript && !is_picked {
        return Some(Miss::OtherScript);
    }
    // Mocha names no file, so only the test's name or the same targets show that it was reached.
    let is_reached_without_file = failing.file.is_none()
        && wide.scope.dir == narrow.scope.dir
        && (is_picked_by_name || own.targets == other.targets);
    if !is_in_targets(wide, failing, earlier) && !is_reached_without_file {
        return Some(Miss::OtherFiles);
    }
    if !own.names.is_empty() && !is_picked_by_name {
        return Some(Miss::OtherNames);
    }
    // `cargo test -p core rate` is narrowed by `-p`, but its count shows that it found the test.
    let has_found_it = is_picked_by_name && later.attempt.results.counts.is_some();
    let has_same_limits = own.has_only_limits_of(other) && own.packages == other.packages;
    let has_same_unknown_flags = is_subset(&own.unknown, &other.unknown) && is_subset(&other.unknown, &own.unknown);
    if !has_same_unknown_flags || !has_same_limits && !has_found_it {
        return Some(Miss::OtherFlags);
    }
    // A test that failed under `--workspace` can be run without it, if it is named.
    let is_kept = |flag: &String| own.demands.contains(flag) || flag == ALL_PACKAGES && is_picked;
    (!other.demands.iter().all(is_kept)).then_some(Miss::LessStrict)
}

/// Whether the files that a run selects hold a failure of an earlier one.
pub(super) fn is_in_targets(check: &EffectiveCheck, failing: &Failing, earlier: &Ran) -> bool {
    let selection = &check.scope.selection;
    let Some(file) = &failing.file else {
        return selection.targets.is_empty()
            && selection.excluded.is_empty()
            && path::contains(&check.scope.dir, &earlier.scope.dir);
    };
    let test = failing.test.as_deref().map(|test| format!("::{test}")).unwrap_or_default();
    let place = format!("{}{test}", path::resolve(&earlier.scope.dir, file));
    let printed_by = earlier.attempt.tool.and_then(|id| catalog().get(id)).map(|runner| runner.operands);
    let selects_by = check.tool.and_then(|id| catalog().get(id)).map(|runner| runner.operands);
    let has = |target: &String| {
        let relative = path::below(&check.scope.dir, target).unwrap_or(target);
        match printed_by {
            // Go prints a package's import path, which ends in its folder.
            Some(Operands::Packages) if file.ends_with("/*") => {
                let folder = if relative == "*" {
                    format!("{}/*", path::file_name(&check.scope.dir))
                } else {
                    relative.to_owned()
                };
                format!("/{file}/").contains(&format!("/{folder}/"))
            }
            Some(Operands::Modules) => {
                let module = relative.trim_end_matches(".py");
                let dotted = format!("/{}/{}/", file.replace('.', "/"), failing.test.as_deref().unwrap_or_default());
                dotted.contains(&format!("/{module}/")) || dotted.starts_with(&format!("/{}/", path::file_name(module)))
            }
            _ => {
                has_path(target, &place)
                    || place.starts_with(&format!("{target}["))
                    || selects_by == Some(Operands::PathFilters) && file.contains(relative)
            }
        }
    };
    let is_under = if selection.targets.is_empty() {
        path::contains(&check.scope.dir, &place)
    } else {
        selection.targets.iter().any(has)
    };
    is_under && !selection.excluded.iter().any(has)
}

/// `-k 'rate or total'`, `-run 'TestRate|TestTotal$'`
fn is_named_by(filter: &str, test: &str) -> bool {
    let negates = filter.split_whitespace().any(|word| word == "not" || word == "and") || filter.contains('!');
    let mut choices = filter
        .split('|')
        .flat_map(|choice| choice.split(" or "))
        .map(|choice| choice.rsplit(['~', '=']).next().unwrap_or(choice));
    let names_it = |choice: &str| {
        let plain = choice.trim_matches(['^', '$', '(', ')', '*', ' ']);
        let top = test.split('/').next().unwrap_or(test);
        !plain.is_empty()
            && if choice.ends_with('$') { test.ends_with(plain) || top.ends_with(plain) } else { test.contains(plain) }
    };
    !negates && choices.any(names_it)
}
