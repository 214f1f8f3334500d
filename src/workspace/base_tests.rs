use super::base::{Base, reverted_commit};
use super::tests::{Project, changed};
use super::*;

fn project(script: &str) -> Project {
    let project = Project::with(&[]);
    project.sh(script);
    project
}

/// Each changed path, with its text at the start and now.
fn changes(project: &Project, folder: &str, reference: &str) -> Vec<String> {
    let watch = project.watch_in(folder, &[]).0;
    let text =
        |bytes: Option<Vec<u8>>| bytes.map_or("-".into(), |bytes| String::from_utf8(bytes).unwrap().replace('\n', ""));
    let describe = |change: &SeenChange| {
        let then = change.before.and_then(|hash| watch.bytes_then(&[(&change.path, hash)]).remove(0));
        format!("{} {} {}", change.path, text(then), text(watch.bytes_now(&change.path)))
    };
    Base::find(&project.path(folder), reference).unwrap().changes(&watch).unwrap().iter().map(describe).collect()
}

#[test]
fn the_gate_is_read_at_the_tip_by_any_path_or_link() {
    let project = project(
        "mkdir -p repo/{ci,web}; ln -s repo alias; ln -s alias/inquest.yml gate.yml; cd repo
        echo old > ci/gate.yml; ln -s ci/gate.yml inquest.yml; ln -s $PWD/ci/gate.yml whole.yml; commit; git branch pr
        echo tip > ci/gate.yml; commit; git checkout -q pr; echo own > own.yml; ln -sf own.yml inquest.yml; commit",
    );
    let base = Base::find(&project.path("alias/web"), "main").unwrap();
    let paths =
        ["repo/inquest.yml", "alias/inquest.yml", "gate.yml", "repo/../alias/whole.yml"].map(|name| project.path(name));
    for path in paths.into_iter().chain(["../inquest.yml".into()]) {
        assert_eq!(base.file(&base.path_of(&path).unwrap()).unwrap().unwrap(), b"tip\n", "{path:?}");
    }
    assert_eq!((base.file("own.yml").unwrap(), base.path_of(&project.path("other.yml"))), (None, None));
    let ids = project.sh("cd repo; git rev-parse main main^ pr");
    assert_eq!([base.tip, base.commit, base.head].join("\n"), ids);
    assert_eq!((&*base.reference, base.branch.as_deref()), ("main", Some("pr")));
}

#[test]
fn an_ambiguous_reference_is_refused() {
    let project = project(
        "commit; commit; git update-ref refs/remotes/origin/main HEAD; git tag origin/main; git config core.warnAmbiguousRefs false",
    );
    for reference in ["origin/main", "origin/main~1"] {
        let error = Base::find(&project.path(""), reference).err().unwrap().to_string();
        assert!(error.ends_with("refs/remotes/origin/main, refs/tags/origin/main"), "{error}");
    }
    assert!(Base::find(&project.path(""), "refs/remotes/origin/main").is_ok());
}

#[test]
fn no_mark_in_the_index_hides_a_change() {
    let project = project(
        "for name in a b c d; do echo 1 > $name; done; commit
        git update-index --assume-unchanged a d; git update-index --skip-worktree b c; echo 2 | tee a b; rm c",
    );
    let index = project.sh("cksum .git/index");
    assert_eq!(changes(&project, "", "HEAD"), ["a 1 2", "b 1 2", "c 1 -"]);
    assert_eq!(project.sh("cksum .git/index"), index);
}

#[test]
fn a_sparse_checkout_removes_no_file() {
    let project = project(
        "mkdir in out; echo 1 | tee in/a out/a out/b; commit; echo 2 | tee in/a out/a; commit; git sparse-checkout set in",
    );
    assert_eq!(changes(&project, "", "HEAD^"), ["in/a 1 2", "out/a 1 2"]);
}

#[test]
fn a_moved_submodule_is_seen_with_its_files() {
    let project = project(
        "mkdir suite repo; cd suite; echo 1 > a; commit; echo 2 > a; commit; cd ../repo; commit
        git -c protocol.file.allow=always submodule -q add ../suite suite; commit
        git config submodule.suite.ignore all; git -C suite checkout -q HEAD^",
    );
    let commits = project.sh("git -C suite log --format=' Subproject commit %H'").replace('\n', "");
    assert_eq!(changes(&project, "repo", "HEAD"), [format!("suite{commits}"), "suite/a 2 1".into()]);
}

#[test]
fn settings_above_the_workspace_are_seen() {
    let project =
        project("mkdir -p packages/{a,b}; echo 1 | tee pytest.ini README.md packages/{a,b}/package.json; commit");
    let mut live = project.watch_in("packages/a", &[]);
    project.sh("echo 2 | tee pytest.ini README.md run.log packages/conftest.py packages/b/package.json");
    assert_eq!(changed(&mut live), ["../../pytest.ini", "../conftest.py"]);
    assert_eq!(changes(&project, "packages/a", "HEAD"), ["../../pytest.ini 1 2", "../conftest.py - 2"]);
}

#[test]
fn the_start_is_as_git_would_check_it_out_and_no_hook_runs() {
    let project = project(
        r#"git init -q; git config filter.case.clean 'tr A-Z a-z'; git config filter.case.smudge 'tr a-z A-Z'
        printf '*.csv text eol=crlf\n*.txt filter=case\n' > .gitattributes; mkdir app; cd app
        printf 'a\r\n' > a.csv; echo A > a.txt; ln -s a.csv link; cd ..; commit
        printf 'b\r\n' > app/a.csv; echo BB > app/a.txt; ln -sf a.txt app/link; mkdir -p .git/hooks
        printf '#!/bin/sh\ntouch ran\n' > .git/hooks/post-index-change; chmod +x .git/hooks/*"#,
    );
    assert_eq!(changes(&project, "app", "HEAD"), ["a.csv a\r b\r", "a.txt A BB", "link a.csv a.txt"]);
    assert!(!project.path("ran").exists());
}

#[test]
fn an_exact_revert_names_its_commit() {
    let history = "mkdir app; cd app; seq 20 > fee.js; echo a > CHANGELOG.md; cd ..; commit
        echo 21 >> app/fee.js; echo test > app/fee.test.js; echo b >> app/CHANGELOG.md; commit; git tag feature
        { echo 0; cat app/fee.js; } > new; mv new app/fee.js; commit";
    for (change, is_revert) in [
        ("git revert --no-edit feature", true),
        ("git revert -n feature; echo c >> app/CHANGELOG.md", true),
        ("git revert -n feature; echo 22 >> app/fee.js", false),
        ("git revert -n feature; echo 1 > app/other.js", false),
        ("rm app/fee.test.js", false),
    ] {
        let project = project(history);
        let mut watching = project.watch_in("app", &[]);
        project.sh(change);
        changed(&mut watching);
        let found = reverted_commit(&watching.0, &watching.1.agents_changes().collect::<Vec<_>>());
        assert_eq!(found, is_revert.then(|| project.sh("git rev-parse --short feature")), "{change}");
    }
}

#[test]
fn stored_content_survives_a_restart_unless_it_is_damaged() {
    let project = Project::with(&[("app/a.js", "start")]);
    let restart = || {
        let mut watch = project.watch_in("app", &[]).0;
        watch.keep_in(project.path("session/start"));
        watch
    };
    let first = restart();
    let file = [("a.js", first.content_of("a.js").unwrap())];
    project.write("app/a.js", "changed");
    first.store(&file);
    assert_eq!(restart().bytes_then(&file), [Some(b"start".to_vec())]);
    assert!(project.sh("ls -ld session/start").starts_with("drwx------"));
    project.sh("for file in session/start/*; do echo other > $file; done");
    assert_eq!(restart().bytes_then(&file), [None]);
}
