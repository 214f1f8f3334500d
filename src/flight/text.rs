//! Records, lists, diffs and health as lines. Each has its answer on the first line, which is all that the web UI shows at first.

use super::MissCause;
use super::diff::Change;
use super::record::{Contribution, Ending, Record};
use super::recorder::Health;
use crate::model::{Language, Usage, counted, say, wire_name};

pub fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// `word` is as a record has it. A provider's own codes stay as they are.
pub fn term(word: &str, language: Language) -> &str {
    let chinese = match word {
        "stop" => "正常结束",
        "tool-calls" => "调用工具",
        "max-tokens" => "输出 token 用尽",
        "consumer-returned" => "已取消",
        "stream-ended-without-finish" => "流提前中断",
        "error" => "出错",
        "model" => "模型",
        "tools" => "工具",
        "system" => "系统提示词",
        "history" => "历史",
        "cause unknown" => "原因不明",
        "missing signal" => "缺少信号",
        "missing pending" => "缺少待处理请求",
        "agent mismatch" => "Agent 不符",
        "session mismatch" => "会话不符",
        _ => word,
    };
    language.pick(word, chinese)
}

pub fn miss_cause(cause: MissCause, language: Language) -> String {
    let word = if cause == MissCause::None { "cause unknown".to_owned() } else { wire_name(&cause) };
    term(&word, language).to_owned()
}

/// `finished:stop`, `threw:error AUTH 401`
pub fn status(record: &Record, language: Language) -> String {
    match record.outcome.settled().map(|settled| &settled.ending) {
        None => say!(language, "running", "进行中"),
        // A stored report does not say how.
        Some(Ending::Finished { finish }) if finish.kind == "unknown" => language.pick("finished", "已完成").into(),
        Some(Ending::Finished { finish }) => {
            format!("{}:{}", language.pick("finished", "已完成"), term(finish.kind, language))
        }
        Some(Ending::Incomplete { reason }) => {
            format!("{}:{}", language.pick("incomplete", "未完成"), term(reason, language))
        }
        Some(Ending::Threw { error, failure }) => {
            let code = failure.iter().flat_map(|failure| {
                [failure.code.as_deref().map(str::to_owned), failure.status.map(|status| status.to_string())]
            });
            [format!("{}:{}", language.pick("threw", "失败"), term(error.kind, language))]
                .into_iter()
                .chain(code.flatten())
                .collect::<Vec<_>>()
                .join(" ")
        }
    }
}

pub fn tokens(usage: Usage, language: Language) -> String {
    let Usage { input, output, cache_read, cache_write, .. } = usage;
    let hit = cache_read as f64 * 100.0 / usage.sent().max(1) as f64;
    joined([
        Some(say!(language, "tokens {input} in / {output} out", "token 输入 {input} / 输出 {output}")),
        Some(say!(language, "cache {cache_read} read ({hit:.0}% hit)", "缓存读取 {cache_read}（命中 {hit:.0}%）")),
        (cache_write > 0).then(|| say!(language, "cache {cache_write} written", "缓存写入 {cache_write}")),
    ])
}

fn total(record: &Record, language: Language) -> Option<String> {
    record.outcome.settled()?.total_ms.map(|millis| say!(language, "total {millis}ms", "总耗时 {millis}ms"))
}

fn marks(record: &Record, language: Language) -> [Option<String>; 2] {
    let miss = record.cache_miss.as_ref().map(|miss| miss_cause(miss.cause, language));
    [
        miss.map(|cause| say!(language, "cache miss ({cause})", "缓存未命中（{cause}）")),
        record.derived.then(|| say!(language, "derived", "derived（由日志重建）")),
    ]
}

fn place(Record { turn, step, attempt, .. }: &Record, language: Language) -> String {
    say!(language, "turn {turn} · step {step} · attempt {attempt}", "轮次 {turn} · 步骤 {step} · 尝试 {attempt}")
}

fn names(names: impl IntoIterator<Item = String>) -> String {
    Some(names.into_iter().collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty()).unwrap_or("-".into())
}

pub fn record(record: &Record, language: Language) -> Vec<String> {
    let (id, request, status) = (record.short_id(), &record.request, status(record, language));
    let (provider, model) = (&request.provider, &request.model);
    let title = [Some(say!(language, "flight {id}", "飞行记录 {id}")), Some(status.clone()), total(record, language)];
    let mut lines = vec![
        joined(title.into_iter().chain(marks(record, language))),
        place(record, language),
        say!(language, "model {provider}/{model}", "模型 {provider}/{model}"),
    ];
    if !record.derived {
        let (message_count, characters, tool_count) =
            (request.messages.total, request.system_characters, request.tools.len());
        let plain = |count: u64, noun| counted(count, noun).replace(',', "");
        let (messages, tools) = (plain(message_count, "message"), plain(tool_count as u64, "tool"));
        lines.push(say!(
            language,
            "request {messages} · {characters} system chars · {tools}",
            "请求 {message_count} 条消息 · 系统提示词 {characters} 字符 · {tool_count} 个工具"
        ));
        let tools = names(request.tools.iter().map(|tool| format!("{}({})", tool.name, tool.parameter_nodes)));
        lines.push(say!(language, "tools {tools}", "工具 {tools}"));
        let prompt = record.prompt_assembly.as_ref();
        let parts =
            |parts: Option<&Vec<Contribution>>| names(parts.into_iter().flatten().map(|part| part.name.clone()));
        let (sections, contexts) =
            (parts(prompt.map(|prompt| &prompt.sections)), parts(prompt.map(|prompt| &prompt.contexts)));
        let variables = names(prompt.into_iter().flat_map(|prompt| prompt.variables.clone()));
        lines.push(say!(
            language,
            "prompt sections {sections} · contexts {contexts} · variables {variables}",
            "提示词 区段 {sections} · 上下文 {contexts} · 变量 {variables}"
        ));
    }
    let first_token = record
        .outcome
        .settled()
        .and_then(|settled| settled.first_chunk_ms)
        .map(|millis| say!(language, "ttft {millis}ms", "首 token {millis}ms"));
    lines.push(joined([
        Some(say!(language, "outcome {status}", "结果 {status}")),
        first_token,
        total(record, language),
        record.usage().map(|usage| tokens(usage, language)),
    ]));
    lines
}

/// `shown` are the newest of `matching` records.
pub fn list(shown: &[&Record], matching: usize, language: Language) -> Vec<String> {
    let (count, requests, failed) =
        (shown.len(), counted(matching, "request"), shown.iter().filter(|record| record.outcome.failed()).count());
    let title = say!(
        language,
        "flight list · {count} of {requests}, newest first · {failed} failed",
        "飞行记录列表 · {matching} 个请求中最新的 {count} 个 · {failed} 个失败"
    );
    let rows = shown.iter().map(|record| {
        let cached = record
            .usage()
            .filter(|usage| usage.sent() > 0)
            .map(|usage| usage.cache_read as f64 * 100.0 / usage.sent() as f64);
        let parts = [
            Some(record.short_id().to_owned()),
            Some(place(record, language)),
            Some(format!("{}/{}", record.request.provider, record.request.model)),
            Some(status(record, language)),
            total(record, language),
            cached.map(|hit| say!(language, "cache {hit:.0}% hit", "缓存命中 {hit:.0}%")),
        ];
        joined(parts.into_iter().chain(marks(record, language)))
    });
    [title].into_iter().chain(rows).collect()
}

pub fn diff(from: &Record, to: &Record, language: Language) -> Vec<String> {
    let changes = super::diff::changes(from, to);
    let size = |size: &Option<u64>| size.map_or("∅".into(), |size| size.to_string());
    let value = |value: &serde_json::Value| {
        value.as_str().map_or_else(|| if value.is_null() { "∅".into() } else { value.to_string() }, str::to_owned)
    };
    let lines = changes.iter().map(|change| match change {
        Change::Value { field, before, after } => format!("{field}: {} → {}", value(before), value(after)),
        Change::Counter { field, key, before, after, delta } => {
            let (key, delta) = (key.as_ref().map(|key| format!("[{key}]")), delta.map(|delta| format!(" ({delta:+})")));
            format!(
                "{field}{}: {} → {}{}",
                key.unwrap_or_default(),
                size(before),
                size(after),
                delta.unwrap_or_default()
            )
        }
        Change::Named { field, name, change, before_size, after_size } => {
            let change = match (language, *change) {
                (Language::En, change) => change,
                (Language::Zh, "added") => "新增",
                (Language::Zh, "removed") => "移除",
                (Language::Zh, _) => "有变化",
            };
            format!("{field} {name}: {change} ({} → {})", size(before_size), size(after_size))
        }
    });
    let (from_id, to_id, count, changed) =
        (from.short_id(), to.short_id(), changes.len(), counted(changes.len(), "change"));
    let title = joined([
        Some(say!(language, "flight diff {from_id} → {to_id}", "飞行记录对比 {from_id} → {to_id}")),
        Some(if count == 0 {
            say!(language, "no changes", "没有变化")
        } else {
            say!(language, "{changed}", "{count} 处变化")
        }),
        (from.derived || to.derived)
            .then(|| say!(language, "derived, so structure is not compared", "derived（由日志重建），未对比结构")),
    ]);
    [title].into_iter().chain(lines).collect()
}

pub fn health(health: &Health, language: Language) -> Vec<String> {
    let Health {
        captured,
        completed,
        active,
        retained,
        evicted,
        truncated_records,
        correlation_misses,
        projection_failures,
        subscriber_failures,
        ..
    } = health;
    let state = if correlation_misses + projection_failures == 0 {
        language.pick("ok", "正常")
    } else {
        language.pick("some requests were missed", "有请求未被记录")
    };
    let reasons = health
        .correlation_misses_by_reason
        .iter()
        .map(|(reason, count)| Some(format!("{} {count}", term(&wire_name(reason).replace('-', " "), language))));
    vec![
        say!(
            language,
            "flight health · {state} · captured {captured} · completed {completed} · active {active}",
            "记录器状态 · {state} · 已捕获 {captured} · 已完成 {completed} · 进行中 {active}"
        ),
        say!(
            language,
            "retained {retained} · evicted {evicted} · truncated records {truncated_records}",
            "保留 {retained} · 淘汰 {evicted} · 有省略的记录 {truncated_records}"
        ),
        say!(
            language,
            "projection failures {projection_failures} · subscriber failures {subscriber_failures}",
            "采集失败 {projection_failures} · 订阅者失败 {subscriber_failures}"
        ),
        joined(
            [Some(say!(language, "correlation misses {correlation_misses}", "关联失败 {correlation_misses}"))]
                .into_iter()
                .chain(reasons),
        ),
    ]
}
