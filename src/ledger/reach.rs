//! Whether one run of a check includes another: by its spelling, or else by its counts.

use super::ran::{Ran, is_packages_folder, resolved};
use super::rerun::is_in_targets;
use crate::model::{CheckType, Compiles, Form, Scope, Selection, path};
use crate::runners::{ALL_PACKAGES, catalog};

/// Equal counts are no chance above this many tests, even if none passed or the run stopped early.
const TELLING_TESTS: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It is another check.
    Unrelated,
    Narrower,
    /// As wide, but for a flag whose effect is not known.
    Unsure,
    ByCounts,
    BySpelling,
}

/// One way to read an attempt: as itself, or as a runner that its script ran.
pub(super) struct EffectiveCheck {
    pub tool: Option<&'static str>,
    check_type: CheckType,
    pub form: Form,
    pub scope: Scope,
}

pub(super) fn effective_checks(ran: &Ran) -> Vec<EffectiveCheck> {
    let attempt = ran.attempt;
    let parts = attempt.parts.iter().filter_map(|part| {
        let mut selection = part.selection.clone()?;
        selection.packages.clone_from(&ran.scope.selection.packages);
        let scope = resolved(&Scope { runner: part.tool.into(), dir: String::new(), selection }, &ran.scope.dir);
        Some(EffectiveCheck { tool: Some(part.tool), check_type: part.check_type, form: Form::Runner, scope })
    });
    // A script that failed is its failing runner alone; the others did not run, or passed.
    let mut all: Vec<_> = parts.filter(|part| !attempt.outcome.went_wrong() || part.tool == attempt.tool).collect();
    // What a banner spells out is not guessed at: `npm test` may be `jest src/unit`.
    let tool = if all.iter().any(|part| part.tool == attempt.tool) { None } else { attempt.tool };
    let form =
        if tool.is_none() && !all.is_empty() && attempt.outcome.passed() { Form::SideScript } else { attempt.form };
    all.push(EffectiveCheck { tool, check_type: attempt.check_type, form, scope: ran.scope.clone() });
    all
}

pub(super) fn runs_same_tool(wide: &EffectiveCheck, narrow: &EffectiveCheck) -> bool {
    let Some((wide, narrow)) =
        wide.tool.and_then(|id| catalog().get(id)).zip(narrow.tool.and_then(|id| catalog().get(id)))
    else {
        return false;
    };
    let is_same_kind_of_test = wide.family == narrow.family && wide.check_type == Some(CheckType::Test);
    wide.id == narrow.id || is_same_kind_of_test || wide.includes.iter().any(|id| id == narrow.id)
}

/// `tests` has `tests/a.py`, and that has `tests/a.py::test_one` and `tests/a.py:12`.
pub(super) fn has_path(outer: &str, inner: &str) -> bool {
    let place = inner.strip_prefix(outer).and_then(|rest| rest.strip_prefix(':'));
    let in_go_package =
        outer.strip_suffix("/*").is_some_and(|package| inner.rsplit_once('/').is_some_and(|(dir, _)| dir == package));
    path::contains(outer, inner)
        || in_go_package
        || place.is_some_and(|place| place.starts_with(|first: char| first == ':' || first.is_ascii_digit()))
}

pub(super) fn is_subset(part: &[String], whole: &[String]) -> bool {
    part.iter().all(|word| whole.contains(word))
}

/// By spelling alone. Both scopes are resolved.
pub fn covers(wide: &Scope, narrow: &Scope) -> Reach {
    let (own, other) = (&wide.selection, &narrow.selection);
    // `pnpm --filter web exec tsc` and `cd apps/web && npx tsc`
    let is_package_of = |packages: &[String], dir: &str| {
        packages.iter().any(|package| is_packages_folder(package, path::file_name(dir)))
    };
    let is_inside_package =
        is_package_of(&other.packages, &wide.dir) && other.packages.len() == 1 && other.targets.is_empty();
    let has_packages = own.packages.is_empty()
        || !other.packages.is_empty() && is_subset(&other.packages, &own.packages)
        || is_package_of(&own.packages, &narrow.dir);
    let whole = std::slice::from_ref(&narrow.dir);
    let wanted = if other.targets.is_empty() { whole } else { &other.targets };
    let given = if own.targets.is_empty() { std::slice::from_ref(&wide.dir) } else { &own.targets };
    let has_targets = is_inside_package && own.targets.is_empty()
        || wanted.iter().all(|inner| given.iter().any(|outer| has_path(outer, inner)));
    let leaves_out = |excluded: &String| {
        !other.excluded.contains(excluded)
            && wanted.iter().any(|target| has_path(excluded, target) || has_path(target, excluded))
    };
    let has_names = own.names.is_empty()
        || !other.names.is_empty()
            && other.names.iter().all(|name| own.names.iter().any(|own| is_wider_filter(own, name)));
    let is_as_wide = has_packages
        && has_targets
        && has_names
        && !own.excluded.iter().any(leaves_out)
        && own.has_only_limits_of(other)
        && is_subset(&other.demands, &own.demands);
    match (is_as_wide, is_subset(&own.unknown, &other.unknown)) {
        (false, _) => Reach::Narrower,
        (true, false) => Reach::Unsure,
        (true, true) => Reach::BySpelling,
    }
}

/// `cart` takes in all that `cart::total` does.
fn is_wider_filter(wide: &str, narrow: &str) -> bool {
    let is_plain = |filter: &str| !filter.contains(['|', ' ', '!', '~']);
    wide == narrow || is_plain(wide) && is_plain(narrow) && narrow.contains(wide)
}

/// Whether the two are the same check, whatever each selects.
fn are_related(later: &EffectiveCheck, earlier: &EffectiveCheck) -> bool {
    let is_side = later.form == Form::SideScript || earlier.form == Form::SideScript;
    let is_same_script = later.scope.runner == earlier.scope.runner;
    // `npm test` and `make test` stand for the project's tests, unless their output shows that they run others.
    let is_part_of_project = later.scope.dir != earlier.scope.dir || earlier.scope.selection.narrows();
    let stands_for_it = later.form == Form::MainScript
        && later.tool.is_none()
        && later.check_type == earlier.check_type
        && is_part_of_project
        && !later.scope.selection.narrows();
    is_same_script || !is_side && (runs_same_tool(later, earlier) || stands_for_it)
}

/// `mvn test` does all that `mvn compile` does, whichever tests it picks.
fn compiles_first(later: &Ran, earlier: &Ran) -> bool {
    let program = |ran: &Ran| ran.scope.runner.split(' ').next().map(str::to_owned);
    let takes_it_in = later.attempt.compiles == Compiles::First && earlier.attempt.compiles == Compiles::Only;
    let all_tests =
        || Scope { selection: Selection { names: Vec::new(), ..later.scope.selection.clone() }, ..later.scope.clone() };
    takes_it_in && program(later) == program(earlier) && covers(&all_tests(), &earlier.scope) == Reach::BySpelling
}

pub fn reach(later: &Ran, earlier: &Ran) -> Reach {
    if compiles_first(later, earlier) {
        return Reach::BySpelling;
    }
    let (later_checks, earlier_checks) = (effective_checks(later), effective_checks(earlier));
    let pairs = || later_checks.iter().flat_map(|wide| earlier_checks.iter().map(move |narrow| (wide, narrow)));
    // `npm test` that runs Mocha says nothing of `cd api && pytest`.
    let tools_differ = later.attempt.tool.zip(earlier.attempt.tool).is_some()
        && later.scope.dir != earlier.scope.dir
        && !pairs().any(|(wide, narrow)| runs_same_tool(wide, narrow));
    let spelled = pairs()
        .filter(|(wide, narrow)| are_related(wide, narrow) && !tools_differ)
        .map(|(wide, narrow)| covers(&wide.scope, &narrow.scope));
    let spelled = spelled.max().unwrap_or(Reach::Unrelated);
    let (Some(now), Some(before)) = (later.attempt.results.whole_counts(), earlier.attempt.results.counts) else {
        return spelled;
    };
    let Some((wide, narrow)) = pairs().find(|(wide, narrow)| runs_same_tool(wide, narrow)) else { return spelled };
    let is_of_tests = earlier.types().any(|check_type| check_type == CheckType::Test);
    let ran_fewer = now.ran() < before.ran();
    let may_be_other_run = later.scope.dir != earlier.scope.dir
        || !is_subset(&earlier.scope.selection.unknown, &later.scope.selection.unknown);
    match spelled {
        _ if !is_of_tests => spelled,
        // `npm test` at the root ran 3 tests, so it did not take in the 40 of `cd web && npm test`.
        Reach::BySpelling if ran_fewer && may_be_other_run => Reach::Narrower,
        // The counts tell whether `pytest --fast` left tests out.
        Reach::Unsure if ran_fewer => Reach::Narrower,
        Reach::Unsure if before.passed > 0 => Reach::ByCounts,
        Reach::Narrower | Reach::Unrelated if ran_same_tests(later, earlier, wide, narrow) => Reach::ByCounts,
        _ => spelled,
    }
}

/// A run that is spelled narrower, or is another script, and still ran as many tests: `pytest tests/` after `pytest`.
fn ran_same_tests(later: &Ran, earlier: &Ran, wide: &EffectiveCheck, narrow: &EffectiveCheck) -> bool {
    let (Some(now), Some(before)) = (later.attempt.results.counts, earlier.attempt.results.counts) else {
        return false;
    };
    let (own, other) = (&wide.scope.selection, &narrow.scope.selection);
    let demands_as_much = other.demands.iter().all(|flag| flag == ALL_PACKAGES || own.demands.contains(flag));
    if own.limits.iter().any(|flag| catalog().common().flags.reruns_failures.has(flag)) {
        return demands_as_much && now.passed >= before.failed && before.failed > 0;
    }
    let part = Scope {
        selection: Selection { demands: Vec::new(), unknown: Vec::new(), ..own.clone() },
        ..wide.scope.clone()
    };
    let is_part = covers(&narrow.scope, &part) >= Reach::Unsure;
    let leaves_out_failure = earlier
        .attempt
        .results
        .failing
        .iter()
        .any(|failing| failing.file.is_some() && !is_in_targets(wide, failing, earlier));
    // `pytest -x` that stops at its first test counts 1, as a rerun of any one test does.
    let is_telling = before.passed > 0 && !earlier.attempt.results.stopped_early || before.ran() > TELLING_TESTS;
    let has_same_counts = now.ran() == before.ran() && now.skipped <= before.skipped;
    let can_be_same_run = is_part && demands_as_much && !leaves_out_failure;
    can_be_same_run && has_same_counts && is_telling
}
