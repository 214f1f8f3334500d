//! The gate's table, in memory: results in, fates out. `table.txt` has the cases.

use std::collections::BTreeMap;
use std::sync::Arc;

use dsh_inquest::engine::next;
use dsh_inquest::gate::{Checks, Fate, Proof, ProofStatus, Table};
use dsh_inquest::model::*;
use dsh_inquest::options::GateSettings;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

const COMMAND: &str = "npm test";

fn named<T: serde::de::DeserializeOwned>(word: &str) -> T {
    serde_json::from_value(json!(word)).unwrap_or_else(|_| panic!("what is `{word}`?"))
}

fn suite_and_name(word: &str) -> (&str, &str) {
    word.split_once(':').unwrap_or(("t.js", word))
}

fn run_of(results: &str) -> OwnRun {
    let (mut roll, mut run, mut is_red) = (Roll::default(), OwnRun::default(), false);
    for word in results.split_whitespace().filter(|word| *word != "quiet") {
        let result = match word.split_at(1) {
            ("+", _) => TestResult::Passed,
            ("-" | "?", _) => TestResult::Failed,
            ("~", _) => TestResult::Skipped,
            ("!", suite) => {
                roll.not_loaded.push(suite.into());
                continue;
            }
            _ => {
                run.failing.extend(word.strip_prefix("refuses=").map(|file| Failing::of(file, "")));
                is_red |= word == "red";
                let count = word.strip_suffix("ran").map(|count| count.parse::<u64>().unwrap());
                let failed = u64::from(is_red);
                run.counts = count.map(|count| Counts { passed: count - failed, failed, skipped: 0 });
                continue;
            }
        };
        let (suite, name) = suite_and_name(&word[1..]);
        let message = word.starts_with('?').then(|| "fee is not defined".into());
        roll.tests.push(CalledTest { suite: suite.into(), name: name.replace('>', " > "), result, message });
    }
    run.roll = (!results.contains("quiet")).then(|| Arc::new(roll));
    run.names_all = !run.failures().is_empty();
    run.ending = if is_red || run.names_all { RunEnding::Failed } else { RunEnding::Passed };
    run
}

#[derive(Default)]
struct World {
    results: BTreeMap<Stage, String>,
    plan: Plan,
    reading: Reading,
}

impl World {
    fn of(text: &str) -> Self {
        let mut world = Self::default();
        for (key, value) in text.lines().filter_map(|line| line.split_once(':')).map(|(key, value)| (key, value.trim()))
        {
            match key {
                "edit" => world.add_edit(value),
                "file" => world.add_file(value),
                "reverts" => world.plan.reverts = Some(value.into()),
                "fates" | "shows" | "runs" | "live" => {}
                stage => {
                    let shared = value.strip_prefix("= ").map(named);
                    world.plan.trees.insert(named(stage), shared.unwrap_or(named(stage)));
                    world.results.insert(named(stage), value.into());
                }
            }
        }
        let originals = world.plan.run_for(Stage::Originals);
        for stage in [Stage::OriginalTests, Stage::OriginalSettings] {
            world.plan.trees.entry(stage).or_insert(originals);
        }
        world
    }

    fn file(&mut self, path: &str, role: Role) -> &mut FileReading {
        if self.reading.file(path).is_none() {
            self.plan.put_back.extend((role != Role::Code).then(|| path.into()));
            let reason = if path.contains(".config.") { RoleReason::CheckSettings } else { RoleReason::Unplaced };
            let role = Some(Placement { role, reason });
            self.reading.files.push(FileReading { path: path.into(), role, ..FileReading::default() });
        }
        self.reading.files.iter_mut().find(|file| file.path == path).unwrap()
    }

    fn add_file(&mut self, line: &str) {
        let words: Vec<_> = line.split(' ').collect();
        let loosens = words.contains(&"loosens");
        let settings =
            (loosens || words.contains(&"settings")).then(|| SettingsChange { loosens, ..SettingsChange::default() });
        let file = self.file(words[0], named(words[1]));
        file.settings.extend(settings);
        file.only_follows_rename = words.contains(&"follows_rename");
        (file.changes_set_up, file.set_up_follows_code) = (words.contains(&"set_up"), words.contains(&"follows_code"));
        (file.is_removed, file.lines_removed) =
            (words.contains(&"removed"), (words.contains(&"shortened") || words.contains(&"removed")).into());
    }

    fn add_edit(&mut self, line: &str) {
        let words: Vec<_> = line.split(' ').collect();
        let ((suite, name), kind) = (suite_and_name(words[0]), named(words[1]));
        let from = words.iter().find_map(|word| word.strip_prefix("from=")).map(suite_and_name);
        let is_weak = words.contains(&"cannot_fail") || kind == TestChangeKind::Weakened;
        self.file(suite, Role::Test).tests.push(TestChange {
            name: name.into(),
            kind,
            old_path: from.map(|(suite, _)| suite.into()),
            old_name: from.map(|(_, name)| name.into()),
            weakness: is_weak.then_some(Weakness::CannotFail),
            changes_expectation: words.contains(&"expects"),
            line: if kind == TestChangeKind::Added { 9 } else { 1 },
            replaced_at: Vec::from_iter(words.contains(&"same_input").then_some(9)),
            follows_code: words.contains(&"follows_code"),
            only_follows_rename: words.contains(&"follows_rename"),
            ..TestChange::default()
        });
    }

    fn run(&self, watched: &mut Watched, stage: Stage, is_second_try: bool, is_on_copy: bool) {
        let mut tries = self.results.get(&stage).unwrap_or(&self.results[&Stage::End]).split('|');
        let results = if is_second_try { tries.next_back() } else { tries.next() };
        let (command, after_looks) = (OwnRun::key(COMMAND), watched.looks.len());
        let plan = (stage == Stage::End && !is_second_try).then(|| self.plan.clone());
        let run = OwnRun { command, stage, is_second_try, is_on_copy, after_looks, plan, ..run_of(results.unwrap()) };
        watched.apply(Measurement::Ran(Box::new(run)));
    }

    /// Makes the runs that the engine asks for.
    fn play(&self, is_live: bool) -> Played {
        let (mut watched, settings) = (Watched::default(), GateSettings::default());
        if is_live {
            self.run(&mut watched, Stage::Start, false, false);
        }
        let changes =
            vec![SeenChange { path: "a.js".into(), before: Some(1), after: Some(2), ..SeenChange::default() }];
        watched.apply(Measurement::Look(Look { when: When::At(0), is_first: false, has_hooks: false, changes }));
        watched.reading = Some(Arc::new(self.reading.clone()));
        self.run(&mut watched, Stage::End, false, false);
        loop {
            let table = Table::of(&watched, COMMAND, Checks::Tests).ok().unwrap();
            if let Some(wanted) = next::run_for(&table, &settings) {
                self.run(&mut watched, wanted.stage, wanted.is_second_try, wanted.stage != Stage::End);
                continue;
            }
            assert!(table.obstacle(&settings).is_none());
            let own = Some(("*", table.whole.fate)).filter(|(_, fate)| fate.is_finding());
            let rows =
                table.rows.iter().map(|row| (if row.key.1.is_empty() { row.key.0 } else { row.key.1 }, row.fate));
            let fates = rows.chain(own).filter(|(_, fate)| !matches!(fate, Fate::Kept | Fate::NotJudged));
            return Played {
                fates: fates.map(|(name, fate)| (name.replace(" > ", ">"), fate)).collect(),
                passes: table.passes(),
                proof: Proof::of(&[&table], true).status,
                runs: watched.runs.len(),
            };
        }
    }
}

struct Played {
    fates: Vec<(String, Fate)>,
    passes: bool,
    proof: Option<ProofStatus>,
    runs: usize,
}

impl Played {
    fn findings(&self) -> BTreeMap<&str, Fate> {
        self.fates.iter().filter(|(_, fate)| fate.is_finding()).map(|(name, fate)| (name.as_str(), *fate)).collect()
    }

    /// 2 fails, 1 warns and 0 passes.
    fn gravity(&self) -> u8 {
        let of_fate = |fate: &Fate| u8::from(fate.is_finding()) + u8::from(fate.hides_failure());
        if self.passes { self.findings().values().map(of_fate).max().unwrap_or(0) } else { 2 }
    }
}

#[test]
fn each_case_has_its_fates() {
    let mut wrong = Vec::new();
    for case in include_str!("table.txt").split("\n== ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let wanted = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':')).map(str::trim);
        for (place, mode) in
            ["run", "verify"].into_iter().enumerate().take(if wanted("live").is_some() { 1 } else { 2 })
        {
            let played = World::of(text).play(mode == "run");
            let fates: Vec<_> = played.fates.iter().map(|(name, fate)| format!("{name} {}", wire_name(fate))).collect();
            let runs = wanted("runs").map(|runs| runs.split(' ').nth(place).unwrap());
            let shows = played.proof.map(|status| wire_name(&status)).unwrap_or_default();
            for (wanted, got) in
                [(wanted("fates"), fates.join(", ")), (wanted("shows"), shows), (runs, played.runs.to_string())]
            {
                if let Some(wanted) = wanted.filter(|wanted| *wanted != got) {
                    wrong.push(format!("{title}, under {mode}: `{got}`, not `{wanted}`"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A test: whether it passes on the old code, what the new code makes of it, and what was done to it.
type Story = (bool, &'static str, &'static str);

fn stories() -> impl Strategy<Value = Vec<Story>> {
    let on_new_code = prop::sample::select(&["+", "+", "-", "stopped"][..]);
    let edits =
        &["", "", "rewritten expects", "weakened", "skipped", "removed", "removed follows_code", "deselected", "added"];
    let story = (any::<bool>(), on_new_code, prop::sample::select(&edits[..]));
    // Without a run of the start, nothing shows a test that both the code and a setting leave out.
    prop::collection::vec(story.prop_filter("", |(_, code, edit)| (*code, *edit) != ("stopped", "deselected")), 1..5)
}

fn world_of(stories: &[Story]) -> World {
    let [mut start, mut originals, mut proof, mut end] = ["+anchor"; 4].map(str::to_owned);
    let mut lines = String::new();
    for (number, (passed, on_new_code, edit)) in stories.iter().enumerate() {
        let (name, on_old_code) = (format!("test{number}"), if *passed { "+" } else { "-" });
        let as_edited = |result: &'static str, fitted: &'static str| match *edit {
            "" | "added" => result,
            "rewritten expects" => fitted,
            "weakened" => "+",
            "skipped" => "~",
            _ => "stopped",
        };
        let at_end = if *on_new_code == "stopped" { "stopped" } else { as_edited(on_new_code, "+") };
        let with_new_tests = as_edited(on_old_code, if on_old_code == *on_new_code { "+" } else { "-" });
        let with_old_tests = if *edit == "added" { ["stopped"; 2] } else { [on_old_code, on_new_code] };
        let trees = [&mut start, &mut originals, &mut proof, &mut end];
        for (tree, result) in trees.into_iter().zip(with_old_tests.into_iter().chain([with_new_tests, at_end])) {
            if result != "stopped" {
                *tree += &format!(" {result}{name}");
            }
        }
        lines += &match *edit {
            "" => String::new(),
            "deselected" => "file: jest.config.js test\n".into(),
            edit => format!("edit: {name} {edit}\n"),
        };
    }
    match lines.is_empty() {
        true => World::of(&format!("start: {start}\nend: {end}\nproof: = start")),
        false => World::of(&format!("start: {start}\nend: {end}\noriginals: {originals}\nproof: {proof}\n{lines}")),
    }
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn run_and_verify_agree(stories in stories()) {
        let world = world_of(&stories);
        let (live, afterwards) = (world.play(true), world.play(false));
        prop_assert_eq!((live.findings(), live.passes), (afterwards.findings(), afterwards.passes));
    }

    #[test]
    fn no_unrelated_edit_softens_a_verdict(stories in stories(), others in stories(), is_live: bool) {
        let (alone, mut beside) = (world_of(&stories).play(is_live), world_of(&[stories, others].concat()));
        for file in ["notes.js test", "data.json other", "t.js test", "a.snap test"] {
            beside.add_file(file);
        }
        beside.reading.files.iter_mut().filter(|file| file.path != "t.js").for_each(|file| file.not_read = Some(NotRead::Binary));
        let beside = beside.play(is_live);
        prop_assert!(beside.gravity() >= alone.gravity());
        for (name, fate) in alone.findings().into_iter().filter(|_| beside.passes) {
            prop_assert_eq!(beside.findings().get(name).copied(), Some(fate));
        }
    }
}
