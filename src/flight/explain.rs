//! `/flight explain`: what is notable about one request, and what to try. It states facts and claims no root cause.

use super::record::{Ending, Record, RecordedMiss};
use super::text::status;
use super::{MissCause, SLASH_NAME, View};
use crate::model::{FailureCode, Language, Millis, Phrase, duration, phrase, say};
use crate::options::Flight;

/// What was seen, and what to try.
type Note = (Phrase, Option<Phrase>);

pub fn explain(record: &Record, view: &View) -> Vec<String> {
    let (limits, language) = (view.limits, view.language);
    let mut notes: Vec<Note> = Vec::from_iter(ending(record));
    notes.extend(record.cache_miss.as_ref().map(cache_miss));
    let [first_token, total] = slowness(record, limits);
    let (first_limit, total_limit) = (limits.slow_first_chunk_ms, limits.slow_total_ms);
    notes.extend(first_token.map(|millis| {
        let fact = phrase!(
            "slow: the first token took {millis}ms (threshold {first_limit}ms)",
            "慢：首 token 用了 {millis}ms（阈值 {first_limit}ms）"
        );
        (
            fact,
            Some(phrase!(
                "Uncached input and a busy provider both delay it; `/flight stats` shows what is usual.",
                "未缓存的输入和繁忙的提供方都会拖慢它；可用 `/flight stats` 查看通常水平。"
            )),
        )
    }));
    notes.extend(total.map(|millis| {
        let fact = phrase!(
            "slow: it took {millis}ms in total (threshold {total_limit}ms)",
            "慢：总共用了 {millis}ms（阈值 {total_limit}ms）"
        );
        let was_streaming = first_token.is_none() && !record.outcome.failed();
        (
            fact,
            was_streaming.then(|| {
                phrase!(
                    "Time follows the output's length; a lower reasoning effort shortens it.",
                    "耗时随输出长度增长；降低推理强度可以缩短。"
                )
            }),
        )
    }));
    if let omitted @ 1.. = record.omissions.in_request() + record.omissions.in_prompt() {
        notes.push((
            phrase!(
                "the record is truncated: {omitted} names or schemas were past its limits",
                "记录不完整：{omitted} 个名称或 schema 超出限制"
            ),
            None,
        ));
    }
    if record.prompt_assembly.is_none() && !record.derived {
        notes.push((phrase!("the prompt's assembly was not observed", "没有观察到提示词的组装"), None));
    }
    let id = record.short_id();
    let mut facts = notes.iter().map(|(fact, _)| fact.get(language));
    let first = facts.next().unwrap_or(language.pick("nothing unusual was found", "没有发现异常"));
    let mut lines = vec![say!(language, "flight {id}: {first}", "飞行记录 {id}：{first}")];
    lines.extend(facts.map(|fact| format!("- {fact}")));
    lines.push(format!("{} {}", language.pick("outcome", "结果"), status(record, language)));
    lines.extend(
        notes
            .iter()
            .filter_map(|(_, advice)| advice.as_ref())
            .map(|advice| advice.get(language).replace(SLASH_NAME, view.name))
            .map(|advice| say!(language, "try: {advice}", "建议：{advice}")),
    );
    lines.extend(record.derived.then(|| say!(language, "derived from the session's log", "derived（由会话日志重建）")));
    lines
}

/// The first token's time and the total time, each only if it reached its threshold.
pub fn slowness(record: &Record, limits: &Flight) -> [Option<u64>; 2] {
    let Some(settled) = record.outcome.settled() else { return [None; 2] };
    [
        settled.first_chunk_ms.filter(|millis| *millis >= limits.slow_first_chunk_ms),
        settled.total_ms.filter(|millis| *millis >= limits.slow_total_ms),
    ]
}

fn ending(record: &Record) -> Option<Note> {
    let Some(settled) = record.outcome.settled() else {
        return Some((phrase!("the request is still running", "请求仍在进行"), None));
    };
    Some(match &settled.ending {
        Ending::Finished { finish } if finish.kind == "max-tokens" => (
            phrase!("the answer was cut off at the output limit", "回答在输出上限处被截断"),
            Some(phrase!("Raise maxTokens, or ask for less in one step.", "提高 maxTokens，或减少单步的输出量。")),
        ),
        Ending::Finished { .. } => return None,
        Ending::Incomplete { reason: "stream-ended-without-finish" } => (
            phrase!("the stream stopped with no finish", "流在结束标记之前中断"),
            Some(phrase!(
                "Check whether the process was stopped, or a proxy closed the connection.",
                "检查进程是否被终止，或连接是否被代理关闭。"
            )),
        ),
        Ending::Incomplete { .. } => (phrase!("the stream was cancelled before it finished", "流在结束前被取消"), None),
        Ending::Threw { failure: Some(failure), .. } => provider_failure(failure),
        Ending::Threw { error, failure: None } => {
            let kind = error.kind;
            (
                phrase!("the stream failed ({kind})", "流出错（{kind}）"),
                Some(phrase!(
                    "The turn's own error has the message, which is not kept here.",
                    "错误信息见该轮次自己的报错，这里不保存。"
                )),
            )
        }
    })
}

fn provider_failure(failure: &FailureCode) -> Note {
    let name = [failure.code.as_deref().map(str::to_owned), failure.status.map(|status| status.to_string())]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ");
    let (meaning, advice) = match (failure.code.as_deref().unwrap_or_default(), failure.status.unwrap_or_default()) {
        ("ABORTED", _) => return (phrase!("the stream was cancelled before it finished", "流在结束前被取消"), None),
        ("QUOTA", _) | (_, 402) => (
            phrase!("the account is out of credit", "账户余额或额度不足"),
            phrase!("Top up the account, or use another key.", "充值或更换密钥。"),
        ),
        ("AUTH" | "MISSING_CREDENTIAL" | "INVALID_CREDENTIAL", _) | (_, 401 | 403) => (
            phrase!("the API key is missing or was refused", "API 密钥缺失或被拒绝"),
            phrase!(
                "Check the API key and that it may use this model; a retry will not help.",
                "检查 API 密钥及其对该模型的权限；重试无效。"
            ),
        ),
        ("RATE_LIMIT", _) | (_, 429) => (
            phrase!("the provider's rate limit was hit", "触发了提供方的限流"),
            phrase!("Wait, or run fewer agents at once.", "稍后再试，或减少并发的 Agent。"),
        ),
        ("CONTEXT_WINDOW_EXCEEDED", _) => (
            phrase!("the prompt is larger than the model's window", "提示词超出了模型的窗口"),
            phrase!("Run /compact, or start a new session.", "运行 /compact，或新建会话。"),
        ),
        ("SERVER", _) | (_, 500..) => (
            phrase!("the provider had a server error", "提供方服务器出错"),
            phrase!(
                "dsh retries these; if they go on, check the provider's status.",
                "dsh 会自动重试；若持续出现，请查看提供方的服务状态。"
            ),
        ),
        ("TIMEOUT", _) | (_, 408) => (
            phrase!("the provider did not answer in time", "提供方未及时响应"),
            phrase!("Retry, and check the network and any proxy.", "重试，并检查网络和代理。"),
        ),
        ("TRANSPORT" | "STREAM_CLOSED", _) => (
            phrase!("the connection failed or was cut", "连接失败或被中断"),
            phrase!("Check the base URL, the network and any proxy.", "检查 base URL、网络和代理。"),
        ),
        ("EMPTY_RESPONSE", _) => (
            phrase!("the model sent nothing", "模型没有返回内容"),
            phrase!(
                "dsh retries these; if they go on, try another model.",
                "dsh 会自动重试；若持续出现，请换一个模型。"
            ),
        ),
        ("INVALID_REQUEST", _) | (_, 400..) => (
            phrase!("the provider refused the request", "提供方拒绝了该请求"),
            phrase!(
                "Check the model's name; `/flight diff` shows what changed.",
                "检查模型名称；用 `/flight diff` 查看有何变化。"
            ),
        ),
        _ => (
            phrase!("the request failed", "请求失败"),
            phrase!("Look the code up in the provider's documentation.", "在提供方的文档中查找该错误码。"),
        ),
    };
    let (en, zh) = (meaning.get(Language::En), meaning.get(Language::Zh));
    (phrase!("{name}, {en}", "{name}，{zh}"), Some(advice))
}

fn cache_miss(miss: &RecordedMiss) -> Note {
    let (tokens, name) = (miss.tokens, miss.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default());
    match miss.cause {
        MissCause::Model => (
            phrase!(
                "cache miss of {tokens} tokens: the model changed",
                "缓存未命中 {tokens} 个 token：模型（model）变了"
            ),
            Some(phrase!(
                "Each model has its own cache, so switch early in a session.",
                "每个模型有各自的缓存，切换宜在会话早期进行。"
            )),
        ),
        MissCause::Tools => (
            phrase!(
                "cache miss of {tokens} tokens: the tools changed{name}",
                "缓存未命中 {tokens} 个 token：工具（tools）变了{name}"
            ),
            Some(phrase!(
                "Load plugins and MCP servers before the session starts.",
                "在会话开始前加载插件和 MCP 服务器。"
            )),
        ),
        MissCause::System => (
            phrase!(
                "cache miss of {tokens} tokens: the system prompt changed{name}",
                "缓存未命中 {tokens} 个 token：系统提示词（system）变了{name}"
            ),
            Some(phrase!(
                "Keep text that changes, such as the time, out of the system prompt.",
                "不要把时间等会变化的文本放进系统提示词。"
            )),
        ),
        MissCause::History => (
            phrase!(
                "cache miss of {tokens} tokens: compaction or pruning rewrote the history",
                "缓存未命中 {tokens} 个 token：压缩或裁剪改写了历史（history）"
            ),
            None,
        ),
        MissCause::None => {
            let idle = miss.idle_ms.map_or("?".into(), |idle| duration(Millis(idle as f64)));
            (
                phrase!(
                    "cache miss of {tokens} tokens: nothing changed on our side (idle {idle})",
                    "缓存未命中 {tokens} 个 token：我们这边没有变化（空闲 {idle}）"
                ),
                Some(phrase!("A provider drops its cache after a pause.", "提供方会在一段空闲后丢弃缓存。")),
            )
        }
    }
}
