use std::fs;

use tempfile::TempDir;

use super::*;

struct Project {
    folder: TempDir,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: TempDir::new().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn watch(&self) -> Watch {
        let own = OwnOutput { folders: vec![self.path("dsh-output")], names: vec!["report*.json".into()] };
        Watch::start(self.folder.path(), &own, MAX_FILES, now())
    }
}

fn changed(watch: &mut Watch) -> Vec<String> {
    watch.look(None);
    assert_eq!(watch.watched.failure, None);
    let files = watch.watched.files.iter().filter(|(_, file)| file.now() != file.original.as_ref());
    files.map(|(name, _)| name.to_string()).collect()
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
    for (workspace, expected) in [("app", &[][..]), ("tmp/b", &["a.js"])] {
        let mut watch = Watch::start(&project.path(workspace), &OwnOutput::default(), MAX_FILES, now());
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
    let mut watch = Watch::start(&project.path(""), &OwnOutput::default(), 2, now());
    assert_eq!(watch.watched.failure, None);
    project.write("c", "");
    watch.look(None);
    assert_eq!(watch.watched.failure.as_deref(), Some("the workspace has more than 2 files"));
    let watch = Watch::start(&project.path("none"), &OwnOutput::default(), 2, now());
    assert!(watch.watched.failure.as_deref().unwrap().starts_with("the workspace cannot be read"));
}

#[test]
fn a_removed_file_is_missed_only_if_a_changed_one_names_it() {
    for (added, (name, text), is_missed) in [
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
        watch.look(None);
        fs::remove_file(project.path(added)).unwrap();
        watch.look(None);
        assert_eq!(watch.watched.files[added].is_missed, is_missed, "{added}");
    }
}
