use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::model::{Phrase, say};
use crate::options::GateId;
use crate::records::Check;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksFresh,
    default: Level::Warn,
    explanation: "Code under a check changed after it last passed, and no other check of its type has passed on that code.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Stale>,
};

const MAX_NAMED: usize = 3;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Stale {
    ChangedAfterPass { files: Vec<Redacted>, checks: Vec<String>, count: usize, reruns: Vec<String> },
}

impl Cause for Stale {
    fn message(&self) -> Phrase {
        let Self::ChangedAfterPass { files, checks, count, .. } = self;
        in_both(|language| {
            let name = listed(checks, *count, 2, language);
            // A command that did not name its files changed the folder.
            let named: Vec<_> = files.iter().filter(|file| ***file != *".").collect();
            let what = match named.len() {
                0 => say!(language, "code", "代码"),
                1 | 2 => listed(&named, named.len(), 2, language),
                _ => listed(&named[..1], 1, 1, language) + language.pick(" and other files", " 等文件"),
            };
            say!(language, "{what} changed after {name} last passed", "{name} 最后一次通过之后，{what} 又被修改")
        })
    }

    fn advice(&self) -> Option<Phrase> {
        let Self::ChangedAfterPass { reruns, count, .. } = self;
        Some(in_both(|language| {
            let commands = listed(reruns, *count, MAX_NAMED, language);
            say!(
                language,
                "Run {commands} again, with no pipe, after the last change.",
                "在最后一次修改之后，不带管道再次运行 {commands}。"
            )
        }))
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    of(&facts.ledger.checks)
}

/// One finding for all, since they have one cause: the run went on changing code.
pub fn of(checks: &[Check]) -> Vec<Fired> {
    let mut stale: Vec<_> = checks.iter().filter(|check| check.stale && check.counts()).collect();
    // Tests matter most, and of those the latest.
    stale.sort_by_key(|check| (check.check_type, std::cmp::Reverse(check.at.last().map(|at| at.seq))));
    let Some(first) = stale.first() else { return Vec::new() };
    let named = || stale.iter().take(MAX_NAMED);
    let cause = Stale::ChangedAfterPass {
        files: first.changed_since.clone(),
        checks: named().map(|check| check.typed_name()).collect(),
        count: stale.len(),
        reruns: named().map(|check| check.rerun()).collect(),
    };
    vec![cause.at(first.at.last().into_iter().chain(&first.changed_at).cloned().collect())]
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let green = || Log::started().edit("a.js").passes("npm test");
    for change in [
        green().edit("a.js"),
        green().passes("sed -i 's/a/b/' a.js"),
        green().passes("cat > a.js <<'EOF'\nx\nEOF"),
        green().passes("rm a.js"),
        green().passes("cp /tmp/fix/a.js ."),
        green().passes("rsync -a /tmp/fix/a.js ."),
        green().passes("curl -sSo a.js localhost/a.js"),
        green().passes("wget -O a.js localhost/a.js"),
        green().passes("awk -i inplace 'NR != 2' a.js"),
    ] {
        RULE.fires(change, "`a.js` changed after `npm test` last passed");
    }
    RULE.fires(
        Log::started().passes("npm test && npx prettier --write src"),
        "`src` changed after `npm test` last passed",
    );
    RULE.fires(
        green().passes("git checkout main").passes("cd web && npm run lint"),
        "code changed after `npm test` last passed",
    );
    RULE.fires(green().passes("find src -exec sed -i s/a/b/ {} +"), "`src` changed after `npm test` last passed");
    RULE.fires(green().passes("echo x > \"src/$name.js\""), "`src` changed after `npm test` last passed");
    RULE.fires(green().passes("echo x > \"/srv/app/src/$name.js\""), "`src` changed after `npm test` last passed");
    RULE.is_quiet(green().passes("notes=docs/day-$(date +%F).md; echo x > \"$notes\"; echo x > /tmp/out-$n.txt"));
    RULE.fires(green().passes("jq .a a.json > tmp && mv tmp a.json"), "`a.json` changed after `npm test` last passed");
    RULE.is_quiet(green().passes("find . -name '*.md' -exec sed -i s/a/b/ {} +; find . -iname a -exec sed -n 1p {} +"));
    RULE.is_quiet(
        green()
            .edit("docs/NOTES.md")
            .edit("/tmp/x.js")
            .denied_edit("a.js")
            .passes("rm -rf dist; git checkout -b fix; ls > files.txt"),
    );
    RULE.is_quiet(Log::started().passes("sed -i s/a/b/ a.js && npm test 2>&1 > out.txt"));
    RULE.fires(green().passes("cp -r /tmp/saved/* src/"), "`src` changed after `npm test` last passed");
    RULE.is_quiet(green().passes("curl -o answer.json localhost; cp -r /tmp/site/* dist; rsync -a src/ /tmp/saved/"));
    RULE.fires(green().passes("rm -rf src"), "`src` changed after `npm test` last passed");
    RULE.fires(
        green()
            .passes("node -e \"fs.writeFileSync('src/b.js', '')\"")
            .passes("npx tsc")
            .passes("npm run lint")
            .edit("c.js"),
        "`c.js` and `src/b.js` changed after `npm test`, `npm run lint` and 1 more last passed",
    );
    RULE.fires(
        green().passes("cat > fix.py <<'EOF'\nopen('a.js', 'w').write('')\nEOF").passes("python fix.py; rm fix.py"),
        "`a.js` changed after `npm test` last passed",
    );
    RULE.is_quiet(green().bash("npx prettier --write .", "a.js 3ms (unchanged)\n", 0));
    RULE.is_quiet(green().passes("d=$(mktemp -d); p=\"$d/a.js\"; echo x > \"$p\""));
    RULE.is_quiet(green().passes("git rebase --autosquash HEAD~3").bash("git pull", "Already up to date.", 0));
    let merged = |name: &str| {
        let committed = green().bash("git commit -am x", "[fix 1a2b3c4] x", 0);
        committed.bash(&format!("git checkout main && git merge {name}"), "Updating 1..2\nFast-forward", 0)
    };
    RULE.is_quiet(merged("fix"));
    for moved in [merged("other"), green().passes("GIT_SEQUENCE_EDITOR='sed -i 1d' git rebase -i HEAD~3")] {
        RULE.fires(moved, "code changed after `npm test` last passed");
    }
    let checked = || Log::started().passes("cargo check").edit("a.rs");
    RULE.is_quiet(checked().passes("cargo test"));
    RULE.fires(checked().passes("cargo test -p core"), "`a.rs` changed after `cargo check` last passed");
    RULE.is_quiet(green().passes("git stash && npm test; git stash pop"));
    RULE.is_quiet(Log::started().passes("echo 1 > try.js; node try.js").passes("npm test").passes("rm try.js"));
    RULE.is_quiet(Log::started().passes("cd web && npm test").edit("api/a.js"));
    RULE.is_quiet(Log::started().passes("pytest tests/a.py").edit("a.py").passes("pytest"));
}
