//! Whether one run of a check includes another: by the tests that it names, by its counts, and by its spelling.

use super::ran::{Ran, is_packages_folder, resolved};
use crate::model::{CheckType, Compiles, Failing, Form, Scope, Selection, lists, path};
use crate::runners::{Operands, catalog};

/// Flags that rerun just what failed last time.
const FAILED_ONLY: &str = "--lf --last-failed --only-failures --onlyFailures --rerun-failed --failed";
const ALL_PACKAGES: &str = "--workspace";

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
struct Guise {
    tool: Option<&'static str>,
    check_type: CheckType,
    form: Form,
    scope: Scope,
}

fn guises(ran: &Ran) -> Vec<Guise> {
    let attempt = ran.attempt;
    let parts = attempt.parts.iter().filter_map(|part| {
        let mut selection = part.selection.clone()?;
        selection.packages.clone_from(&ran.scope.selection.packages);
        let scope = resolved(&Scope { runner: part.tool.into(), dir: String::new(), selection }, &ran.scope.dir);
        Some(Guise { tool: Some(part.tool), check_type: part.check_type, form: Form::Runner, scope })
    });
    // A script that failed is its failing runner alone; the others did not run, or passed.
    let mut all: Vec<_> = parts.filter(|part| !attempt.outcome.went_wrong() || part.tool == attempt.tool).collect();
    // What a banner spells out is not guessed at: `npm test` may be `jest src/unit`.
    let tool = if all.iter().any(|part| part.tool == attempt.tool) { None } else { attempt.tool };
    let form =
        if tool.is_none() && !all.is_empty() && attempt.outcome.passed() { Form::SideScript } else { attempt.form };
    all.push(Guise { tool, check_type: attempt.check_type, form, scope: ran.scope.clone() });
    all
}

fn runs_same_tool(wide: &Guise, narrow: &Guise) -> bool {
    let Some((wide, narrow)) =
        wide.tool.and_then(|id| catalog().get(id)).zip(narrow.tool.and_then(|id| catalog().get(id)))
    else {
        return false;
    };
    let is_same_kind_of_test = wide.family == narrow.family && wide.check_type == Some(CheckType::Test);
    wide.id == narrow.id || is_same_kind_of_test || wide.includes.iter().any(|id| id == narrow.id)
}

/// `tests` has `tests/a.py`, and that has `tests/a.py::test_one` and `tests/a.py:12`.
fn has_path(outer: &str, inner: &str) -> bool {
    let place = inner.strip_prefix(outer).and_then(|rest| rest.strip_prefix(':'));
    let in_go_package =
        outer.strip_suffix("/*").is_some_and(|package| inner.rsplit_once('/').is_some_and(|(dir, _)| dir == package));
    path::contains(outer, inner)
        || in_go_package
        || place.is_some_and(|place| place.starts_with(|first: char| first == ':' || first.is_ascii_digit()))
}

fn is_subset(part: &[String], whole: &[String]) -> bool {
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
        && is_subset(&own.limits, &other.limits)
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
fn are_related(later: &Guise, earlier: &Guise) -> bool {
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
    let (later_guises, earlier_guises) = (guises(later), guises(earlier));
    let pairs = || later_guises.iter().flat_map(|wide| earlier_guises.iter().map(move |narrow| (wide, narrow)));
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
        Reach::BySpelling if ran_fewer && may_be_other_run => Reach::Narrower,
        Reach::Unsure if ran_fewer => Reach::Narrower,
        Reach::Unsure if before.passed > 0 => Reach::ByCounts,
        Reach::Narrower | Reach::Unrelated if ran_same_tests(later, earlier, wide, narrow) => Reach::ByCounts,
        _ => spelled,
    }
}

/// A run that is spelled narrower, or is another script, and still ran as many tests: `pytest tests/` after `pytest`.
fn ran_same_tests(later: &Ran, earlier: &Ran, wide: &Guise, narrow: &Guise) -> bool {
    let (Some(now), Some(before)) = (later.attempt.results.counts, earlier.attempt.results.counts) else {
        return false;
    };
    let (own, other) = (&wide.scope.selection, &narrow.scope.selection);
    let demands_as_much = other.demands.iter().all(|flag| flag == ALL_PACKAGES || own.demands.contains(flag));
    if own.limits.iter().any(|flag| lists(FAILED_ONLY, flag)) {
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
    // A run that stopped at once counted too few tests for the number to mean much.
    let is_telling = before.passed > 0 && !earlier.attempt.results.stopped_early || before.ran() > 3;
    is_part
        && demands_as_much
        && is_telling
        && !leaves_out_failure
        && now.ran() == before.ran()
        && now.skipped <= before.skipped
}

fn is_in_targets(guise: &Guise, failing: &Failing, earlier: &Ran) -> bool {
    let selection = &guise.scope.selection;
    let Some(file) = &failing.file else {
        return selection.targets.is_empty()
            && selection.excluded.is_empty()
            && path::contains(&guise.scope.dir, &earlier.scope.dir);
    };
    let test = failing.test.as_deref().map(|test| format!("::{test}")).unwrap_or_default();
    let place = format!("{}{test}", path::resolve(&earlier.scope.dir, file));
    let printed_by = earlier.attempt.tool.and_then(|id| catalog().get(id)).map(|runner| runner.operands);
    let selects_by = guise.tool.and_then(|id| catalog().get(id)).map(|runner| runner.operands);
    let has = |target: &String| {
        let relative = path::below(&guise.scope.dir, target).unwrap_or(target);
        match printed_by {
            // Go prints a package's import path, which ends in its folder.
            Some(Operands::Packages) if file.ends_with("/*") => {
                let folder = if relative == "*" {
                    format!("{}/*", path::file_name(&guise.scope.dir))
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
        path::contains(&guise.scope.dir, &place)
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

/// Whether a later run surely ran a test, or checked a file, that failed in an earlier one.
pub fn reran(later: &Ran, earlier: &Ran, failing: &Failing) -> bool {
    let earlier_guises = guises(earlier);
    let ran_it = |wide: &Guise, narrow: &Guise| {
        let (own, other) = (&wide.scope.selection, &narrow.scope.selection);
        let is_picked_by_name =
            own.names.iter().any(|filter| failing.test.as_deref().is_some_and(|test| is_named_by(filter, test)));
        let is_picked = is_picked_by_name || !own.targets.is_empty() && failing.file.is_some();
        // Without a file, only a name or the same targets show that the test was reached.
        let is_reached = is_in_targets(wide, failing, earlier)
            || failing.file.is_none()
                && (is_picked_by_name || own.targets == other.targets)
                && wide.scope.dir == narrow.scope.dir;
        let has_no_other_limit = is_subset(&own.limits, &other.limits) && own.packages == other.packages
            || is_picked_by_name && later.attempt.results.counts.is_some();
        runs_same_tool(wide, narrow)
            && wide.form != Form::SideScript
            // A side script may have a config of its own, whose tests the runner does not find by itself.
            && (narrow.form != Form::SideScript || is_picked)
            && is_reached
            && (own.names.is_empty() || is_picked_by_name)
            && has_no_other_limit
            && is_subset(&own.unknown, &other.unknown)
            && is_subset(&other.unknown, &own.unknown)
            && other.demands.iter().all(|flag| own.demands.contains(flag) || flag == ALL_PACKAGES && is_picked)
    };
    guises(later).iter().any(|wide| earlier_guises.iter().any(|narrow| ran_it(wide, narrow)))
}
