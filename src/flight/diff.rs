//! What differs between two records, in a fixed order.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::record::{Assembly, Contribution, Ending, Record};

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Change {
    Value { field: &'static str, before: Value, after: Value },
    Counter { field: &'static str, key: Option<String>, before: Option<u64>, after: Option<u64>, delta: Option<i64> },
    Named { field: &'static str, name: String, change: &'static str, before_size: Option<u64>, after_size: Option<u64> },
}

type Sizes<'a> = BTreeMap<&'a str, Option<u64>>;

struct Differ<'a> {
    from: &'a Record,
    to: &'a Record,
    changes: Vec<Change>,
}

pub fn changes(from: &Record, to: &Record) -> Vec<Change> {
    let mut differ = Differ { from, to, changes: Vec::new() };
    // A derived record does not know what its request held, which is not the same as holding nothing.
    let both_live = !from.derived && !to.derived;
    differ.value("request.provider", |record| json!(record.request.provider));
    differ.value("request.model", |record| json!(record.request.model));
    if both_live {
        differ.value("request.reasoningEffort", |record| json!(record.request.settings.reasoning_effort));
        differ.value("request.temperature", |record| json!(record.request.settings.temperature));
        differ.value("request.maxTokens", |record| json!(record.request.settings.max_tokens));
    }
    differ.value("outcome.kind", |record| json!(record.outcome.kind()));
    differ.value("outcome.finish", |record| match record.outcome.settled().map(|settled| &settled.ending) {
        Some(Ending::Finished { finish }) => json!(finish.kind),
        _ => Value::Null,
    });
    if both_live {
        differ.counter("request.systemCharacters", None, |record| Some(record.request.system_characters));
        differ.counter("messages.total", None, |record| Some(record.request.messages.total));
        differ.counters("messages.byRole", |record| &record.request.messages.by_role);
        differ.counters("messages.bySource", |record| &record.request.messages.by_source);
        differ.counters("messages.byBlockType", |record| &record.request.messages.by_block_type);
    }
    differ.counter("timing.firstChunkMs", None, |record| record.outcome.settled()?.first_chunk_ms);
    differ.counter("timing.totalMs", None, |record| record.outcome.settled()?.total_ms);
    differ.counter("usage.inputTokens", None, |record| Some(record.usage()?.input));
    differ.counter("usage.outputTokens", None, |record| Some(record.usage()?.output));
    differ.counter("usage.cacheReadTokens", None, |record| Some(record.usage()?.cache_read));
    if both_live {
        differ.named("tools", |record| {
            record.request.tools.iter().map(|tool| (tool.name.as_str(), Some(tool.parameter_nodes))).collect()
        });
        differ.named("prompt.sections", |record| sizes(record, |assembly| &assembly.sections));
        differ.named("prompt.contexts", |record| sizes(record, |assembly| &assembly.contexts));
        differ.named("prompt.variables", |record| {
            record
                .prompt_assembly
                .iter()
                .flat_map(|assembly| &assembly.variables)
                .map(|name| (name.as_str(), None))
                .collect()
        });
    }
    differ.changes
}

fn sizes(record: &Record, parts: fn(&Assembly) -> &Vec<Contribution>) -> Sizes<'_> {
    record.prompt_assembly.iter().flat_map(parts).map(|part| (part.name.as_str(), Some(part.characters))).collect()
}

impl Differ<'_> {
    fn value(&mut self, field: &'static str, read: impl Fn(&Record) -> Value) {
        let (before, after) = (read(self.from), read(self.to));
        if before != after {
            self.changes.push(Change::Value { field, before, after });
        }
    }

    fn counter(&mut self, field: &'static str, key: Option<&str>, read: impl Fn(&Record) -> Option<u64>) {
        let (before, after) = (read(self.from), read(self.to));
        if before != after {
            let delta = before.zip(after).map(|(before, after)| after.wrapping_sub(before) as i64);
            self.changes.push(Change::Counter { field, key: key.map(str::to_owned), before, after, delta });
        }
    }

    fn counters(&mut self, field: &'static str, read: fn(&Record) -> &indexmap::IndexMap<String, u64>) {
        for key in read(self.from).keys().chain(read(self.to).keys()).collect::<BTreeSet<_>>() {
            self.counter(field, Some(key), |record| Some(read(record).get(key).copied().unwrap_or_default()));
        }
    }

    fn named(&mut self, field: &'static str, read: fn(&Record) -> Sizes) {
        let (before, after) = (read(self.from), read(self.to));
        for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let (was, is) = (before.get(name).copied(), after.get(name).copied());
            let change = match (was, is) {
                _ if was == is => continue,
                (None, _) => "added",
                (_, None) => "removed",
                _ => "changed",
            };
            self.changes.push(Change::Named {
                field,
                name: (*name).to_owned(),
                change,
                before_size: was.flatten(),
                after_size: is.flatten(),
            });
        }
    }
}
