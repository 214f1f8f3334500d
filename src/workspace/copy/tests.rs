use std::fs;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::workspace::tests::{Project, changed, sh_in};

/// Every name, link, mode, time and content below a folder.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, String> {
    let (mut found, mut left) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = left.pop() {
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            left.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        }
        let content = (path.read_link().ok(), metadata.is_file().then(|| fs::read(&path).unwrap()));
        found.insert(path, format!("{:?} {:?} {content:?}", metadata.permissions(), metadata.modified()));
    }
    found
}

fn project(script: &str) -> Project {
    let project = Project::with(&[]);
    project.sh(&format!("mkdir repo; cd repo; {script}"));
    project
}

/// In the variables, `@` stands for the folder that holds the repository.
fn copy_of(project: &Project, watch: &Watch, variables: &[(&str, &str)]) -> Copy {
    let top = project.path("").to_string_lossy().into_owned();
    let given = variables.iter().map(|(name, value)| (name.to_string(), value.replace("@/", &top)));
    let mut copy = Copy::with(watch, &given.collect(), Limits::default()).unwrap();
    copy.arrange(watch, &[]).unwrap();
    copy
}

fn run(copy: &Copy, script: &str) -> String {
    sh_in(copy.root(), &copy.command(script), copy.variables())
}

fn swap(path: &str, text: Option<&str>) -> Swap {
    Swap { path: path.into(), content: text.map(|text| (0, text.into())) }
}

fn lacks(program: &str) -> bool {
    std::process::Command::new(program).arg("--version").output().is_err()
}

#[test]
fn no_command_on_the_copy_changes_the_repository() {
    let project = project(
        "mkdir -p app/{src,data,node_modules/unit} sibling; printf 'data\nnode_modules\n' > .gitignore
        echo 1 | tee pytest.ini app/{src,data,node_modules/unit}/a sibling/a; ln app/src/a app/data/hard
        ln -s repo ../alias; ln -s ../../sibling app/node_modules/own; ln -s $PWD/sibling app/whole
        ln -s ../../alias/sibling app/round; ln -s $PWD/../alias/app/data app/aliased; ln -s $PWD/sibling/new app/dangling
        ln -s $(dirname $PWD) app/parent; commit",
    );
    let (watch, before) = (project.watch_in("repo/app", &[]).0, snapshot(&project.path("repo")));
    let whole = project.path("repo/app/data").display().to_string();
    let folders = "src data node_modules/unit node_modules/own whole round aliased ../sibling ../.git . .. ../../alias/app parent/repo $DATA";
    let folders: Vec<_> = folders.split(' ').map(str::to_owned).chain([whole]).collect();
    let path = (select(folders), select(vec!["a", "hard", "new", "dangling", "src", "pytest.ini", "HEAD"]));
    let path = path.prop_map(|(folder, name)| format!("{folder}/{name}"));
    let verbs = [
        "echo 2 >> ONE",
        "rm -rf ONE",
        "rm -rf $(dirname ONE)/*",
        "mv ONE TWO",
        "chmod 500 ONE",
        "touch ONE",
        "rm -rf ONE; ln -s ../TWO ONE",
        "git commit -am more",
    ];
    let command = (select(verbs.to_vec()), path.clone(), path)
        .prop_map(|(verb, one, two)| verb.replace("ONE", &one).replace("TWO", &two));
    let config = Config { cases: 25, rng_seed: RngSeed::Fixed(28), failure_persistence: None, ..Config::default() };
    let holds = TestRunner::new(config).run(&prop::collection::vec(command, 1..12), |commands| {
        let mut copy = copy_of(&project, &watch, &[("DATA", "@/repo/app/data")]);
        run(&copy, &format!("set +e\n{}\ntrue", commands.join("\n")));
        copy.arrange(&watch, &[swap("whole/a", Some("swapped")), swap("round/a", None)]).unwrap();
        copy.arrange(&watch, &[]).unwrap();
        prop_assert_eq!(run(&copy, "ls src; cat src/a ../pytest.ini; test -L whole"), "a\n1\n1");
        let top = copy.top().to_owned();
        drop(copy);
        prop_assert!(!top.exists());
        prop_assert_eq!(&snapshot(&project.path("repo")), &before);
        Ok(())
    });
    holds.unwrap();
}

#[test]
fn arranging_undoes_swaps_and_runs_and_touches_nothing_else() {
    let project =
        project("mkdir -p app/new; echo dist > .gitignore; echo 1 | tee tox.ini app/{a,b,same,new/a}; commit");
    let mut watching = project.watch_in("repo/app", &[]);
    let mut copy = copy_of(&project, &watching.0, &[]);
    let untouched = snapshot(&copy.root().join("same"));
    let all = "grep -r . ../tox.ini . | LC_ALL=C sort | xargs";
    let swaps = [
        swap("a", Some("old\n")),
        swap("new/a", None),
        swap("gone/a", Some("old\n")),
        swap("../tox.ini", Some("old\n")),
    ];
    copy.arrange(&watching.0, &swaps).unwrap();
    assert_eq!(run(&copy, all), "../tox.ini:old ./a:old ./b:1 ./gone/a:old ./same:1");
    run(
        &copy,
        "test ! -e new; echo 2 > b; mkdir snapshots dist .pytest_cache; echo 2 | tee {snapshots,dist,.pytest_cache}/a added",
    );
    project.write("repo/app/later", "3");
    changed(&mut watching);
    copy.arrange(&watching.0, &[]).unwrap();
    assert_eq!(run(&copy, all), "../tox.ini:1 ./a:1 ./b:1 ./dist/a:2 ./later:3 ./new/a:1 ./same:1");
    assert_eq!(snapshot(&copy.root().join("same")), untouched);
    assert!(matches!(copy.arrange(&watching.0, &[swap("../../a", None)]), Err(WorkspaceError::OutsideCopy { .. })));
}

#[test]
fn no_compiled_file_answers_for_a_swap_of_the_same_size() {
    if lacks("python3") {
        return;
    }
    let script = "unset PYTHONDONTWRITEBYTECODE; python3 -c 'import fee'";
    let project = project(&format!("echo 'print(1)' > fee.py; {script}"));
    let watch = project.watch_in("repo", &[]).0;
    let mut copy = copy_of(&project, &watch, &[]);
    for (swaps, printed) in [(vec![swap("fee.py", Some("print(2)\n"))], "2"), (vec![], "1")] {
        copy.arrange(&watch, &swaps).unwrap();
        assert_eq!(run(&copy, script), printed);
    }
}

#[test]
fn cargo_rebuilds_what_has_the_real_path_built_in_and_no_dependency() {
    let project = project(
        r#"mkdir -p src dep/src ../home; printf '[build]\ntarget-dir = "shared"\n' > ../home/config.toml; : > dep/src/lib.rs
        printf '[package]\nname = "dep"\n' > dep/Cargo.toml
        printf '[package]\nname = "shop"\n[dependencies]\ndep = { path = "dep" }\n' > Cargo.toml
        echo 'fn main() { println!(env!("CARGO_MANIFEST_DIR")) }' > src/main.rs
        env -u CARGO_TARGET_DIR CARGO_HOME=$(dirname $PWD)/home cargo run --offline"#,
    );
    let (watch, before) = (project.watch_in("repo", &[]).0, snapshot(&project.path("shared")));
    let copy = copy_of(&project, &watch, &[("CARGO_HOME", "@/home")]);
    let printed = run(&copy, &format!("CARGO_HOME={} cargo run --offline 2>&1", project.path("home").display()));
    assert!(printed.ends_with(copy.root().to_str().unwrap()) && !printed.contains("Compiling dep"), "{printed}");
    assert_eq!(snapshot(&project.path("shared")), before);
}

#[test]
fn git_on_the_copy_of_a_linked_worktree_has_the_refs_and_changes_nothing_real() {
    let project = project(
        "echo 1 > a; commit; git tag v1; git update-ref refs/remotes/origin/main HEAD; git worktree add -q ../linked; git worktree add -q ../other",
    );
    let watch = project.watch_in("linked", &[]).0;
    let before = snapshot(&project.path(""));
    let copy = copy_of(&project, &watch, &[]);
    let script = "git status -s; echo 2 > a; commit; git worktree repair; git rev-list --count origin/main..; git tag -d v1 >&2; cat ../other/a";
    assert_eq!(run(&copy, script), "1\n1");
    assert_eq!(snapshot(&project.path("")), before);
}

#[test]
fn the_index_follows_each_tree_and_nothing_real_is_written() {
    let project = project(
        "mkdir app; cd app; echo 1 | tee a new; cd ..; commit; touch app/untracked; mv .git/objects ../objects; ln -s \"$PWD/../objects\" .git/objects",
    );
    let watch = project.watch_in("repo/app", &[]).0;
    let before = snapshot(&project.path(""));
    let mut copy = copy_of(&project, &watch, &[]);
    let script = format!("{}; git diff --exit-code && git ls-files", copy.step_for_index().unwrap());
    copy.arrange(&watch, &[swap("a", Some("0\n")), swap("new", None), swap("old", Some("1\n"))]).unwrap();
    assert_eq!(run(&copy, &script), "a\nold");
    copy.arrange(&watch, &[]).unwrap();
    assert_eq!(run(&copy, &script), "a\nnew");
    assert_eq!(snapshot(&project.path("")), before);
}

#[test]
fn an_environment_leads_to_the_copy_wherever_it_lies() {
    for place in ["repo/.venv", "elsewhere/venv"] {
        let project = project(&format!(
            r#"venv=$(dirname $PWD)/{place}; mkdir -p src $venv/{{bin,lib/python3/site-packages}}; touch $venv/pyvenv.cfg
            echo $PWD/src > $venv/lib/python3/site-packages/shop.pth; printf '#!/bin/sh\necho %s' $venv > $venv/bin/tool; chmod +x $venv/bin/tool"#
        ));
        let watch = project.watch_in("repo", &[]).0;
        let copy = copy_of(&project, &watch, &[("PATH", &format!("@/{place}/bin:/usr/bin:/bin"))]);
        let printed = run(&copy, "case $(tool) in *inquest-copy-*) cat $(tool)/lib/*/*/shop.pth; esac");
        assert_eq!(Path::new(&printed), copy.root().join("src"));
        assert_eq!(Path::new(&copy.as_in_workspace(&printed)), project.path("repo/src"));
    }
}

#[test]
fn a_shared_environment_imports_from_the_copy_and_gets_no_install() {
    let project = project(
        r#"packages=../system/lib/python3/dist-packages; mkdir -p src api/rates $packages; echo $PWD/src > $packages/shop.pth
        echo "MAPPING = {'rates': '$PWD/api/rates'}" > $packages/__editable___rates_finder.py"#,
    );
    let watch = project.watch_in("repo", &[]).0;
    let copy = copy_of(&project, &watch, &[("PATH", "@/system/bin")]);
    assert_eq!(run(&copy, "echo $PYTHONPATH $PIP_DRY_RUN"), format!("{0}/src:{0}/api 1", copy.root().display()));
}

#[test]
fn an_environment_that_is_not_found_still_imports_from_the_copy() {
    let project = project("mkdir -p src/shop; touch pyproject.toml");
    let copy = copy_of(&project, &project.watch_in("repo", &[]).0, &[]);
    assert_eq!(Path::new(&run(&copy, "echo $PYTHONPATH")), copy.root().join("src"));
}

#[test]
fn only_whole_paths_are_moved() {
    let mut mirror = Mirror::new(Path::new("/copy"));
    mirror.add_tree(Path::new("/shop"));
    for text in ["/shop", "#!/shop/bin/python", "a:/shop/bin:b", "cc -I/shop/a", "file:///shop", "cd '/shop'"] {
        assert_eq!(mirror.moved_text(text), Some(text.replace("/shop", "/copy/shop")));
    }
    for text in
        ["/shopping", "/shop-2", "src/shop", "./shop", "${HOME}/shop", "http://shop/a", "/copy/shop", "a-b/shop"]
    {
        assert_eq!(mirror.moved_text(text), None, "{text}");
    }
}

#[test]
fn what_is_too_large_is_left_out_and_named_and_git_still_works() {
    let project = project(
        "mkdir data dist; printf 'data\ndist\n' > .gitignore; touch dist/a; seq 20000 | tee data/a big; commit",
    );
    let watch = project.watch_in("repo", &[]).0;
    let copy = Copy::with(&watch, &Variables::new(), Limits { bytes: 35_000, files: 1000 }).unwrap();
    assert_eq!(copy.left_out(), ["data"]);
    assert_eq!(run(&copy, "test -e .git/objects/info/alternates; ls dist; git show HEAD:big | tail -1"), "a\n20000");
}

#[test]
fn a_sweep_removes_a_killed_runs_copy_and_no_live_one() {
    let project = Project::with(&[
        ("inquest-copy-dead/.inquest-lock", ""),
        ("inquest-copy-dead/a/b", ""),
        ("inquest-copy-new/a", ""),
    ]);
    project.sh("chmod 500 inquest-copy-dead/a");
    let live = Place::in_folder(&project.path("")).unwrap();
    place::sweep(&project.path(""));
    let are_there =
        [live.path(), &project.path("inquest-copy-new"), &project.path("inquest-copy-dead")].map(Path::exists);
    assert_eq!(are_there, [true, true, false]);
    assert!(project.sh(&format!("ls -ld {}", live.path().display())).starts_with("drwx------"));
}

#[test]
fn a_place_that_jest_would_ignore_is_avoided() {
    let project = Project::with(&[("jest.config.js", "module.exports = { testPathIgnorePatterns: ['/temp/'] }")]);
    let is_avoided = |parent: &str| place::is_filtered_out(Path::new(parent), &project.path(""));
    assert_eq!([is_avoided("/runner/temp"), is_avoided("/home/me")], [true, false]);
}
