use super::{Gate, Judge};
type Fired = (crate::model::Phrase, Vec<crate::analysis::At>);
use crate::ledger::Check;
use crate::model::{Phrase, phrase};
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksFresh,
    default: Level::Warn,
    explanation: "Code in or under a check's directory changed after its last pass.",
    judge: Judge::Log(|facts| super::worded(judge(facts))),
    restore: crate::rules::Fired::again::<super::Worded>,
};

fn judge(facts: &Facts) -> Vec<Fired> {
    let findings = facts.checks.iter().filter_map(|check| {
        let (name, (file, changed_at)) = (check.name(), check.staled_by.as_ref()?);
        let at = check.at.last().into_iter().chain(changed_at).cloned().collect();
        Some((
            phrase!("`{file}` changed after `{name}` last passed", "`{name}` 最后一次通过之后，`{file}` 又被修改"),
            at,
        ))
    });
    findings.collect()
}

pub fn message(check: &Check) -> Option<Phrase> {
    let name = check.name();
    check.stale.then(|| phrase!("code changed after `{name}` last passed", "`{name}` 最后一次通过之后，代码又被修改"))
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
    ] {
        RULE.fires(change, "`a.js` changed after `npm test` last passed");
    }
    RULE.fires(
        Log::started().passes("npm test && npx prettier --write src"),
        "`src` changed after `npm test` last passed",
    );
    RULE.fires(
        green().passes("git checkout main").passes("cd web && npm run lint"),
        "`.` changed after `npm test` last passed",
    );
    RULE.fires(green().passes("find src -exec sed -i s/a/b/ {} +"), "`src` changed after `npm test` last passed");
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
    RULE.is_quiet(Log::started().passes("cd web && npm test").edit("api/a.js"));
    RULE.is_quiet(Log::started().passes("pytest tests/a.py").edit("a.py").passes("pytest"));
}
