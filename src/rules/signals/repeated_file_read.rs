use super::{Found, Severity, SignalRule};
use indexmap::IndexMap;

use crate::model::{ToolCall, ToolKind, path, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "repeated-file-read",
    explanation: "One file was read `repeatedFileReadMin` times with no file changed in between; a warning from twice as many.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let least = facts.thresholds.repeated_file_read_min;
    let mut most_reads: IndexMap<String, Vec<&ToolCall>> = IndexMap::new();
    for stretch in facts.stretches_without_change() {
        let mut reads: IndexMap<String, Vec<&ToolCall>> = IndexMap::new();
        for (file, call) in stretch.into_iter().filter_map(|call| Some((file_read(call, facts)?, call))) {
            reads.entry(file).or_default().push(call);
        }
        reads.retain(|file, calls| calls.len() >= least.max(most_reads.get(file).map_or(0, Vec::len)));
        most_reads.extend(reads);
    }
    let found = |(file, calls): (String, Vec<&ToolCall>)| {
        let (file, count) = (facts.redactor.argument_path(&file), calls.len());
        Found {
            subject: Some(file.to_string()),
            severity: Severity::warning_if(count >= least.saturating_mul(2)),
            title: phrase!("`{file}` read {count} times", "`{file}` 被读取了 {count} 次"),
            detail: phrase!("No file changed between these reads.", "这些读取之间没有文件发生变化。"),
            at: facts.at_calls(calls),
        }
    };
    most_reads.into_iter().map(found).collect()
}

fn file_read(call: &ToolCall, facts: &Facts) -> Option<String> {
    let (_, file) = match &facts.thresholds.file_reader_tools {
        Some(readers) => call.paths.iter().find(|(key, _)| readers.reads_from(&call.name, key))?,
        None => call.paths.first().filter(|_| call.kind == ToolKind::Read)?,
    };
    Some(path::resolve(&call.dir, file))
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    RULE.fires(
        Log::started().times(2, |log, _| log.read("a.js").read("/srv/app/a.js")),
        "repeated-file-read:a.js Info: `a.js` read 4 times",
    );
    let own_reader = Log::started().times(8, |log, _| log.call("view", json!({"file": "a.js"})));
    let readers = json!({"audit": {"thresholds": {"fileReaderTools": {"view": ["path", "file"]}}}});
    RULE.fires(own_reader.under(readers), "repeated-file-read:a.js Warning: `a.js` read 8 times");
    RULE.is_quiet(Log::started().times(5, |log, _| log.read("a.js").edit("a.js")));
}
