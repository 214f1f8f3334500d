use std::fs;

use tempfile::TempDir;

use super::*;
use crate::model::{Look, Measurement, When};
use crate::options::PathPatterns;

pub(super) struct Project {
    folder: TempDir,
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: TempDir::new().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn git(&self, line: &str) -> String {
        let words: Vec<_> =
            ["-c", "user.name=a", "-c", "user.email=a@example.test"].into_iter().chain(line.split(' ')).collect();
        git::line(self.folder.path(), &words).unwrap()
    }

    #[cfg(unix)]
    pub fn sh(&self, script: &str) -> String {
        sh_in(self.folder.path(), script, Default::default())
    }

    fn watch(&self) -> Watching {
        self.watch_in("", &[])
    }

    pub fn watch_in(&self, folder: &str, protect: &[&str]) -> Watching {
        let names = globset::GlobSet::new([globset::Glob::new("report*.json").unwrap()]).unwrap();
        let own = OwnOutput { folders: vec![self.path("dsh-output")], names };
        let protect =
            PathPatterns::try_from(protect.iter().map(|pattern| pattern.to_string()).collect::<Vec<_>>()).unwrap();
        Watching(
            Watch::start(&self.path(folder), &own, protect.in_workspace("/"), MAX_FILES).unwrap(),
            Watched::default(),
        )
    }
}

/// What the script printed. It must succeed. `commit` commits everything, in a new repository if there is none.
#[cfg(unix)]
pub(super) fn sh_in(folder: &Path, script: &str, variables: std::collections::BTreeMap<String, String>) -> String {
    let start = r#"export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_NAME=a GIT_{AUTHOR,COMMITTER}_EMAIL=a@example.test
        commit() { [ -e .git ] || git init -qb main; git add -A; git commit -qm change --allow-empty; }"#;
    let mut bash = std::process::Command::new("bash");
    let output =
        bash.args(["-ec", &format!("{start}\n{script}")]).current_dir(folder).envs(variables).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

pub(super) struct Watching(pub Watch, pub Watched);

pub(super) fn changed(Watching(watch, watched): &mut Watching) -> Vec<String> {
    let Found { changes, failure } = watch.look(watched);
    assert!(failure.is_none(), "{failure:?}");
    watched.apply(Measurement::Look(Look { when: When::At(0), is_first: false, has_hooks: false, changes }));
    watched.agents_changes().map(|(name, _)| name.to_owned()).collect()
}

#[test]
fn it_sees_content_and_not_times() {
    let project = Project::with(&[("a.js", "1"), ("b.js", "1"), ("c/d.js", "1")]);
    let mut watch = project.watch();
    let mtime = fs::metadata(project.path("a.js")).unwrap().modified().unwrap();
    project.write("a.js", "2");
    fs::File::options().write(true).open(project.path("a.js")).unwrap().set_modified(mtime).unwrap();
    project.write("b.js", "1");
    project.write("e.js", "1");
    fs::remove_dir_all(project.path("c")).unwrap();
    assert_eq!(changed(&mut watch), ["a.js", "c/d.js", "e.js"]);
    project.write("a.js", "1");
    assert_eq!(changed(&mut watch), ["c/d.js", "e.js"]);
}

#[test]
fn ignore_rules_are_those_of_the_start() {
    let project =
        Project::with(&[(".gitignore", "\u{feff}dist/\r\n*.tmp\r\n"), ("web/.gitignore", "!keep.tmp\n/out\n")]);
    let mut watch = project.watch();
    project.write(".gitignore", "hidden.js\n");
    let left_out =
        ["dist/a.js", "a.tmp", "web/out/a.js", "dsh-output/a.js", "report-1.json", "a/__pycache__/a.pyc", ".git/HEAD"];
    for name in left_out.into_iter().chain(["hidden.js", "web/keep.tmp", "out/a.js", "new/.gitignore", "new/a.js"]) {
        project.write(name, "*");
    }
    assert_eq!(
        changed(&mut watch),
        [".gitignore", "hidden.js", "new/.gitignore", "new/a.js", "out/a.js", "web/keep.tmp"]
    );
}

#[test]
fn a_repository_above_the_workspace_lends_its_rules_unless_it_ignores_the_workspace() {
    let project =
        Project::with(&[(".git/info/exclude", "*.bak"), (".gitignore", "*.js\n/tmp"), ("app/a", ""), ("tmp/b/a", "")]);
    for (workspace, expected) in [("app", &[][..]), ("tmp/b", &["a.bak", "a.js"])] {
        let mut watch = project.watch_in(workspace, &[]);
        ["a.js", "a.bak"].iter().for_each(|name| project.write(&format!("{workspace}/{name}"), ""));
        assert_eq!(changed(&mut watch), expected);
    }
}

#[cfg(unix)]
#[test]
fn it_follows_no_link_and_reads_no_special_file() {
    let (project, outside) = (Project::with(&[]), Project::with(&[("a.js", "1")]));
    std::os::unix::fs::symlink(outside.path(""), project.path("folder")).unwrap();
    std::os::unix::fs::symlink(outside.path("a.js"), project.path("file")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(project.path(".gitignore")).status().unwrap().success());
    let mut watch = project.watch();
    outside.write("a.js", "2");
    assert!(changed(&mut watch).is_empty());
    fs::remove_file(project.path("file")).unwrap();
    std::os::unix::fs::symlink("elsewhere", project.path("file")).unwrap();
    assert_eq!(changed(&mut watch), ["file"]);
}

#[test]
fn it_gives_up_past_its_limit_and_without_a_workspace() {
    let project = Project::with(&[("a", ""), ("b", "")]);
    let start = |folder| Watch::start(&project.path(folder), &OwnOutput::default(), PathMatcher::default(), 2);
    let mut watch = start("").unwrap();
    project.write("a", "1");
    project.write("c/d", "");
    let Found { changes, failure } = watch.look(&Watched::default());
    assert_eq!(
        (changes[0].path.as_str(), failure.unwrap().to_string().as_str()),
        ("a", "the workspace has more than 2 files")
    );
    assert!(start("none").err().unwrap().to_string().starts_with("the workspace cannot be read"));
}

#[test]
fn tracked_and_protected_files_are_watched_whatever_is_ignored() {
    let files = [
        "lib/a.js",
        "node_modules/own/a.js",
        "lib/new.js",
        "node_modules/b.js",
        ".env",
        "keys/a/b.pem",
        ".git/hooks/pre-commit",
    ];
    let project = Project::with(&[(files[0], ""), (files[1], "")]);
    ["init -q", "add -A"].into_iter().for_each(|line| drop(project.git(line)));
    project.write(".gitignore", "lib\n.env\nkeys/\n");
    let mut watch = project.watch_in("", &[".env", "keys/a/*.pem", ".git/hooks", "tests"]);
    files.iter().chain(&["tests/__pycache__/a.pyc"]).for_each(|name| project.write(name, "1"));
    assert_eq!(
        changed(&mut watch),
        [".env", ".git/hooks/pre-commit", "keys/a/b.pem", "lib/a.js", "node_modules/own/a.js"]
    );
}

#[test]
fn rules_are_those_of_the_nearest_repository() {
    let project = Project::with(&[(".gitignore", "*.gen\n"), ("inner/a", ""), ("rules", "*.mine\n")]);
    let excludes = format!("config core.excludesFile {}", project.path("rules").display());
    ["init -q", "add rules", "commit -qm start", &excludes, "-C inner init -q", "worktree add -q linked"]
        .into_iter()
        .for_each(|line| drop(project.git(line)));
    project.write(".git/info/exclude", "*.local\n");
    let (mut watch, mut linked) = (project.watch(), project.watch_in("linked", &[]));
    ["a.gen", "a.mine", "inner/a.gen", "linked/a.local", "linked/a.gen"]
        .iter()
        .for_each(|name| project.write(name, ""));
    assert_eq!(changed(&mut watch), ["inner/a.gen", "linked/a.gen"]);
    assert_eq!(changed(&mut linked), ["a.gen"]);
}

#[cfg(target_os = "linux")]
#[test]
fn git_starts_no_program_of_the_repository_and_names_need_not_be_utf8() {
    let project = Project::with(&[]);
    project.git("init -q");
    project.write(".git/config", "[core]\nfsmonitor = touch ran\n");
    let files = ["\u{fffd}B2.txt", "\u{fffd}C5.txt"];
    files.iter().for_each(|name| fs::write(names::under(project.folder.path(), name), name).unwrap());
    let mut watch = project.watch();
    assert!(changed(&mut watch).is_empty() && !project.path("ran").exists());
    fs::write(names::under(project.folder.path(), files[1]), "").unwrap();
    assert_eq!(changed(&mut watch), [files[1]]);
}

#[test]
fn a_large_file_that_was_only_touched_has_not_changed() {
    let large = "a".repeat(5 << 20);
    let project = Project::with(&[("a.bin", &large), ("b.bin", &large)]);
    let mut watch = project.watch();
    project.write("a.bin", &large);
    project.write("b.bin", &large.replacen('a', "b", 1));
    assert_eq!(changed(&mut watch), ["b.bin"]);
}

#[test]
fn it_watches_what_git_status_shows() {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    let name = || prop::sample::select(vec!["a", "b", "a.x", "{a,b}", "B.x"]);
    let glob = prop_oneof![name(), prop::sample::select(vec!["*", "*.x", "**", "?", "[ab]", "[!a]*", "\\a", "a "])];
    let rule = ("!?/?", prop::collection::vec(glob, 1..3), "/?")
        .prop_map(|(start, parts, end)| format!("{start}{}{end}\n", parts.join("/")));
    let place = prop::sample::select(vec![".gitignore", "a/.gitignore", ".git/info/exclude"]);
    let file = (prop::collection::vec(name(), 0..3), prop::sample::select(vec!["c", "c.x"]), prop::bool::weighted(0.2));
    let cases = (prop::collection::vec((place, rule), 1..7), prop::collection::vec(file, 20));
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() };
    let holds = TestRunner::new(config).run(&cases, |(rules, files)| {
        let project = Project::with(&[]);
        let files: Vec<_> = files
            .into_iter()
            .map(|(folders, name, is_tracked)| ([folders, vec![name]].concat().join("/"), is_tracked))
            .collect();
        files.iter().filter(|(_, is_tracked)| *is_tracked).for_each(|(file, _)| project.write(file, "old"));
        ["init -q", "add -A", "commit -q --allow-empty -m start"].into_iter().for_each(|line| drop(project.git(line)));
        for (place, rule) in rules {
            project.write(place, &(fs::read_to_string(project.path(place)).unwrap_or_default() + &rule));
        }
        let mut watch = project.watch();
        files.iter().for_each(|(file, _)| project.write(file, "newer"));
        let status = project.git("status -z --untracked-files=all");
        let mut shown: Vec<_> = status
            .split_terminator('\0')
            .map(|entry| &entry[3..])
            .filter(|file| !file.ends_with(".gitignore"))
            .collect();
        shown.sort_unstable();
        prop_assert_eq!(changed(&mut watch), shown);
        Ok(())
    });
    holds.unwrap();
}

#[test]
fn a_removed_file_is_missed_only_if_a_changed_one_names_it() {
    for (added, (name, text), is_still_referenced) in [
        ("debug.js", ("a.js", "log.debug('x')"), false),
        ("helper.js", ("a.js", "const help = require('./helper')"), true),
        ("util/__init__.py", ("a.py", "from util import x"), true),
        ("rates.csv", ("a.py", "open('data/rates.csv')"), true),
        ("Rates.java", ("A.java", "new Rates()"), true),
        ("rates.go", ("a.go", "rate()"), true),
        ("try/main.go", ("a.go", "package main"), false),
    ] {
        let project = Project::with(&[(name, "")]);
        let mut watch = project.watch();
        project.write(added, "1");
        project.write(name, text);
        changed(&mut watch);
        fs::remove_file(project.path(added)).unwrap();
        changed(&mut watch);
        assert_eq!(watch.1.looks[1].changes[0].is_still_referenced, is_still_referenced, "{added}");
    }
}
