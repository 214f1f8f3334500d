// Generated from js/schemas by __test__/addon/schemas.test.js.

export type Report = ReportTypes.Root
export namespace ReportTypes {
  /**
   * Text that may be shown. A stored report's text counts, since it was redacted when it was written.
   */
  export type Redacted = string
  export type Status = 'success' | 'error' | 'timeout' | 'blocked' | 'empty' | 'aborted' | 'interrupted'
  /**
   * Milliseconds. Wall clocks can run backwards, so a span is never negative.
   */
  export type Millis = number
  export type EventRecord = {
    /**
     * The event's number in the session's log.
     */
    seq: number
    time: number
  } & EventRecord1
  export type EventRecord1 =
    | {
        kind: 'turn_start'
        turn: number
      }
    | {
        kind: 'turn_end'
        turn: number
        reason: Redacted
        error: ErrorDetail | null
        /**
         * Who aborted the turn.
         */
        cause: Redacted | null
        latency_ms: Millis | null
        /**
         * Whether `reason` is `completed`.
         */
        complete: boolean
      }
    | {
        kind: 'step_start'
        turn: number
        step: number
      }
    | {
        kind: 'step_end'
        turn: number
        step: number
        latency_ms: Millis | null
      }
    | {
        kind: 'user_message'
        turn: number | null
        step: number | null
        text: Redacted
        reasoning: Redacted | null
        blocks: Blocks
      }
    | {
        kind: 'assistant_message'
        turn: number | null
        step: number | null
        provider: Redacted | null
        model: Redacted | null
        latency_ms: Millis | null
        usage: Usage | null
        text: Redacted
        reasoning: Redacted | null
        blocks: Blocks
        stream: StreamRecord | null
      }
    | {
        kind: 'tool_call'
        turn: number | null
        step: number | null
        call_id: Redacted
        tool: Redacted
        args_mode: ShownArgs
        /**
         * Null unless `args_mode` is `full`.
         */
        args: {
          [k: string]: unknown
        }
        args_summary: Redacted
        latency_ms: Millis | null
        undelivered: boolean
      }
    | {
        kind: 'tool_result'
        turn: number | null
        step: number | null
        call_id: Redacted
        /**
         * Null for a result whose call is not in the log.
         */
        tool: Redacted | null
        /**
         * `error` if the host flagged one; a command that exits non-zero is not flagged.
         */
        status: ResultStatus
        latency_ms: Millis | null
        text: Redacted
        blocks: Blocks
        error: ErrorDetail | null
        exit_code: number | null
        signal: Redacted | null
        timed_out: boolean
        denied: boolean
      }
    | {
        kind: 'todo_write'
        count: number
        todos: TodoRecord[]
      }
    | {
        kind: 'request_context'
        provider: Redacted | null
        model: Redacted | null
        context_window: number | null
      }
    | {
        kind: 'other'
        type: Redacted
      }
  export type ShownArgs = 'full' | 'truncate' | 'hidden'
  export type ResultStatus = 'success' | 'error'
  /**
   * `unknown` if the path was not looked up, which only a live run does.
   */
  export type ArtifactKind = 'file' | 'dir' | 'missing' | 'unknown'
  export type ProblemKind =
    ('corruption' | 'bad-row' | 'row-over-limit' | 'gap' | 'repeat' | 'overlap' | 'unknown-version') | 'internal'
  export type OutcomeKind = 'running' | 'finished' | 'threw' | 'incomplete'
  /**
   * The first part of the prompt that changed.
   */
  export type MissCause = 'model' | 'tools' | 'system' | 'history' | 'none'
  export type CheckType = 'test' | 'lint' | 'typecheck' | 'build'
  export type CheckState = 'passed' | 'failed' | 'killed' | 'unknown'
  /**
   * What shows a check's result: its exit status, or the runner's own summary.
   */
  export type Evidence = 'exit' | 'output'
  /**
   * Why the log cannot tell a check's result.
   */
  export type Doubt = 'status-hidden' | 'failed-chain' | 'background' | 'no-result'
  export type Severity = 'warning' | 'info'
  /**
   * One message in both languages. Files hold the English alone, so one read back has no Chinese.
   */
  export type Phrase = string
  export type VerdictStatus = 'fail' | 'unknown' | 'warn' | 'pass'
  export type GateId =
    | 'run-completed'
    | 'log-intact'
    | 'evidence-complete'
    | 'subagents-finished'
    | 'subagents-succeeded'
    | 'work-allowed'
    | 'checks-passed'
    | 'checks-known'
    | 'checks-fresh'
    | 'checks-run'
    | 'checks-required'
    | 'budget'
  export type Level = 'fail' | 'unknown' | 'warn' | 'off'
  export type GateLevel = 'fail' | 'warn' | 'off'

  /**
   * `report.json`. Times are Unix milliseconds.
   */
  export interface Root {
    schema_version: number
    plugin: Plugin
    /**
     * The time of the last event, never the clock's.
     */
    generated_at: number
    session: SessionInfo
    outcome: Outcome
    stats: Stats
    events: EventRecord[]
    events_truncated: Truncation | null
    artifacts: Artifact[]
    turns: TurnRecord[]
    subagents: Subagent[]
    totals: Totals
    overview: Overview
    /**
     * Null if no request reported its usage.
     */
    context: Context | null
    data_quality: DataQuality
    requests: RequestRecord[]
    requests_truncated: Truncation | null
    checks: Check[]
    signals: Signal[]
    verdict: Verdict
    /**
     * The settings that the verdict was reached under.
     */
    gate: GateSettings
  }
  export interface Plugin {
    name: Redacted
    version: Redacted
  }
  export interface SessionInfo {
    id: Redacted
    cwd: Redacted | null
    cwd_name: Redacted | null
    created_at: number | null
    started_at: number | null
    ended_at: number | null
    /**
     * The length of `events` before any trimming.
     */
    event_count: number
    parent_session: Redacted | null
    agent_preset: Redacted | null
    delegation_depth: number | null
  }
  export interface Outcome {
    status: Status
    exit_code: number
    /**
     * The last turn's own reason, `incomplete` if it never ended, or `empty`.
     */
    reason: Redacted
    /**
     * Whether the last turn ended, in any way.
     */
    complete: boolean
    /**
     * The ids of calls that got no result.
     */
    undelivered_tool_calls: Redacted[]
    error: ErrorDetail | null
  }
  export interface ErrorDetail {
    code: Redacted | null
    message: Redacted
    status?: number | null
  }
  /**
   * The optional figures are absent only where the input, such as an older report, does not have them.
   */
  export interface Stats {
    duration_ms: Millis
    /**
     * Turns that started.
     */
    turns: number
    /**
     * Steps that started.
     */
    steps: number
    assistant_messages: number
    /**
     * Text that the host injected counts too.
     */
    user_messages: number
    /**
     * Calls that the model made itself.
     */
    tool_calls: number
    /**
     * Calls that the host flagged as errors.
     */
    tool_errors: number
    /**
     * Calls that errored, exited non-zero, were killed, timed out or were denied.
     */
    tool_failures?: number | null
    /**
     * Calls that programs made in code mode.
     */
    nested_tool_calls?: number | null
    undelivered_tool_calls: number
    /**
     * Requests repeated within a step.
     */
    retries?: number | null
    chunk_count: number
    /**
     * Everything that the session was billed, failed requests and compaction included.
     */
    tokens: Usage
    tokens_compaction?: Usage | null
    timing?: Timing | null
    /**
     * By the log's own type names.
     */
    events_by_type: {
      [k: string]: number
    }
    by_tool: {
      [k: string]: ToolStats
    }
  }
  /**
   * Billed tokens. `input` leaves out cached input; `reasoning` is a part of `output`.
   */
  export interface Usage {
    input: number
    output: number
    cache_read: number
    cache_write: number
    reasoning: number
  }
  /**
   * The same figures as dsh's own `sessionStats`.
   */
  export interface Timing {
    llm_ms: Millis
    tool_ms: Millis
    ttft_ms: Millis
    ttft_steps: number
    decode_ms: Millis
    decode_tokens: number
  }
  export interface ToolStats {
    calls: number
    errors: number
    latency_ms_total: Millis
    latency_ms_max: Millis
  }
  /**
   * How many content blocks of each kind a message has.
   */
  export interface Blocks {
    text: number
    reasoning: number
    image: number
    other: number
  }
  export interface StreamRecord {
    chunk_count: number
    first_chunk_at: number | null
    last_chunk_at: number | null
  }
  export interface TodoRecord {
    content: Redacted
    status: Redacted
  }
  export interface Truncation {
    kept: number
    total: number
    dropped: number
  }
  /**
   * A path that a message or a tool result mentions.
   */
  export interface Artifact {
    path: Redacted
    kind: ArtifactKind
    size: number | null
    references: number
  }
  /**
   * Every turn is listed, however `events` is trimmed.
   */
  export interface TurnRecord {
    turn: number
    started_at: number
    /**
     * Null, like `reason`, for a turn that never ended.
     */
    latency_ms: Millis | null
    reason: Redacted | null
    error: ErrorDetail | null
  }
  export interface Subagent {
    id: Redacted
    parent: Redacted | null
    label: Redacted | null
    outcome: Outcome
    stats: Stats
    turns: TurnRecord[]
  }
  /**
   * Over a session and its subagents.
   */
  export interface Totals {
    steps: number
    tool_calls: number
    tool_failures: number
    tokens: Usage
  }
  /**
   * What an audit shows beyond `stats`.
   */
  export interface Overview {
    title: Redacted | null
    /**
     * Of the last request, like `model`.
     */
    provider: Redacted | null
    model: Redacted | null
    /**
     * Turns with a step that ended, as dsh counts them.
     */
    closed_turns: number
    closed_steps: number
    steps_with_usage: number
    failures_by_tool: {
      [k: string]: number
    }
    /**
     * From the first event to the last, subagents included.
     */
    run_duration_ms: Millis
    /**
     * False if the input does not record checks, so that an empty `checks` proves nothing.
     */
    knows_checks: boolean
  }
  /**
   * Sizes are the input tokens of a request, cached or not, as the provider reported them.
   */
  export interface Context {
    peak_tokens: number
    final_tokens: number
    /**
     * The model's context window at the peak, if the log names it.
     */
    window: number | null
    /**
     * The mean growth from one request to the next, leaving out those at which the prompt shrank.
     */
    growth_per_step: number
    /**
     * The tool results that added most, largest first.
     */
    largest_results: LargeResult[]
    /**
     * The request at the peak.
     */
    at: At[]
  }
  export interface LargeResult {
    tool: Redacted
    /**
     * Providers count tokens by request, so a single result is measured in bytes of text.
     */
    bytes: number
    at: At[]
  }
  /**
   * An event that shows a fact.
   */
  export interface At {
    session: Redacted
    seq: number
  }
  /**
   * Of the session and its subagents.
   */
  export interface DataQuality {
    format_version: number | null
    torn_tail: boolean
    unknown_event_types: {
      [k: string]: number
    }
    problems: ProblemRecord[]
    /**
     * Rows that could not be read, and results that belong to no call.
     */
    skipped_rows: number
    /**
     * What the format of another agent's log does not record.
     */
    not_recorded?: Redacted[]
  }
  export interface ProblemRecord {
    kind: ProblemKind
    /**
     * Such as `line 12`, `byte 4096` or `seq 40`.
     */
    at: Redacted
    message: Redacted
  }
  export interface RequestRecord {
    turn: number
    step: number
    /**
     * From 1 within the step.
     */
    attempt: number
    provider: Redacted
    model: Redacted
    /**
     * `incomplete` if the request was cancelled, or the log stops inside it.
     */
    outcome: OutcomeKind
    failure: FailureCode | null
    /**
     * The time to the first token; null if none came.
     */
    first_chunk_ms: Millis | null
    total_ms: Millis | null
    /**
     * Null if the provider reported none, which is not zero.
     */
    usage: Usage | null
    cache_miss: CacheMiss | null
  }
  /**
   * What may be kept of a failed request: no text that a provider wrote.
   */
  export interface FailureCode {
    code?: string | null
    status?: number | null
  }
  export interface CacheMiss {
    cause: MissCause
    /**
     * What the previous request sent, less what this one read from the cache.
     */
    tokens: number
  }
  /**
   * A runner, in one directory, with one selection of tests.
   */
  export interface Check {
    command: Redacted
    type: CheckType
    attempts: number
    ok_attempts: number
    failed_attempts: number
    /**
     * True only if `state` is `passed`.
     */
    last_ok: boolean
    dir: Redacted
    state: CheckState
    evidence: Evidence | null
    /**
     * Why the state is `unknown`.
     */
    reason: Doubt | null
    /**
     * Code under `dir` changed after the last pass.
     */
    stale: boolean
    /**
     * The calls that ran it, and then any wider pass that cleared it.
     */
    at: At[]
    /**
     * The end of what its command line printed, if it failed, was killed or was in a chain that failed.
     */
    output_tail: Redacted | null
  }
  export interface Signal {
    id: string
    /**
     * The id up to its first colon.
     */
    rule: string
    severity: Severity
    title: Phrase
    detail: Phrase
    at: At[]
  }
  export interface Verdict {
    /**
     * The worst level among the findings.
     */
    status: VerdictStatus
    /**
     * Worst first.
     */
    findings: Finding[]
  }
  export interface Finding {
    gate: GateId
    level: Level
    message: Phrase
    at: At[]
  }
  export interface GateSettings {
    /**
     * A gate's level, by its id. A gate that is off still lists its findings.
     */
    levels: {
      budget?: GateLevel
      'checks-fresh'?: GateLevel
      'checks-known'?: GateLevel
      'checks-passed'?: GateLevel
      'checks-required'?: GateLevel
      'checks-run'?: GateLevel
      'evidence-complete'?: GateLevel
      'log-intact'?: GateLevel
      'run-completed'?: GateLevel
      'subagents-finished'?: GateLevel
      'subagents-succeeded'?: GateLevel
      'work-allowed'?: GateLevel
    }
    /**
     * Make warnings fail.
     */
    strict: boolean
    /**
     * Make headless dsh itself exit with the code that `check` would give.
     */
    exit: boolean
    /**
     * The types of check that must have a fresh pass.
     */
    require: CheckType[]
    /**
     * The most tokens that the run and its subagents may use, cached input included.
     */
    max_tokens: number | null
    /**
     * The most steps that the run and its subagents may take.
     */
    max_steps: number | null
    /**
     * The most seconds that the run and its subagents may last.
     */
    max_seconds: number | null
  }
}

export type StreamLine = StreamLineTypes.Root
export namespace StreamLineTypes {
  /**
   * A line of events.ndjson.
   */
  export type Root = EventRecord | SessionEnd
  export type EventRecord = {
    /**
     * The event's number in the session's log.
     */
    seq: number
    time: number
  } & EventRecord1
  export type EventRecord1 =
    | {
        kind: 'turn_start'
        turn: number
      }
    | {
        kind: 'turn_end'
        turn: number
        reason: Redacted
        error: ErrorDetail | null
        /**
         * Who aborted the turn.
         */
        cause: Redacted | null
        latency_ms: Millis | null
        /**
         * Whether `reason` is `completed`.
         */
        complete: boolean
      }
    | {
        kind: 'step_start'
        turn: number
        step: number
      }
    | {
        kind: 'step_end'
        turn: number
        step: number
        latency_ms: Millis | null
      }
    | {
        kind: 'user_message'
        turn: number | null
        step: number | null
        text: Redacted
        reasoning: Redacted | null
        blocks: Blocks
      }
    | {
        kind: 'assistant_message'
        turn: number | null
        step: number | null
        provider: Redacted | null
        model: Redacted | null
        latency_ms: Millis | null
        usage: Usage | null
        text: Redacted
        reasoning: Redacted | null
        blocks: Blocks
        stream: StreamRecord | null
      }
    | {
        kind: 'tool_call'
        turn: number | null
        step: number | null
        call_id: Redacted
        tool: Redacted
        args_mode: ShownArgs
        /**
         * Null unless `args_mode` is `full`.
         */
        args: {
          [k: string]: unknown
        }
        args_summary: Redacted
        latency_ms: Millis | null
        undelivered: boolean
      }
    | {
        kind: 'tool_result'
        turn: number | null
        step: number | null
        call_id: Redacted
        /**
         * Null for a result whose call is not in the log.
         */
        tool: Redacted | null
        /**
         * `error` if the host flagged one; a command that exits non-zero is not flagged.
         */
        status: ResultStatus
        latency_ms: Millis | null
        text: Redacted
        blocks: Blocks
        error: ErrorDetail | null
        exit_code: number | null
        signal: Redacted | null
        timed_out: boolean
        denied: boolean
      }
    | {
        kind: 'todo_write'
        count: number
        todos: TodoRecord[]
      }
    | {
        kind: 'request_context'
        provider: Redacted | null
        model: Redacted | null
        context_window: number | null
      }
    | {
        kind: 'other'
        type: Redacted
      }
  /**
   * Text that may be shown. A stored report's text counts, since it was redacted when it was written.
   */
  export type Redacted = string
  /**
   * Milliseconds. Wall clocks can run backwards, so a span is never negative.
   */
  export type Millis = number
  export type ShownArgs = 'full' | 'truncate' | 'hidden'
  export type ResultStatus = 'success' | 'error'
  export type Status = 'success' | 'error' | 'timeout' | 'blocked' | 'empty' | 'aborted' | 'interrupted'
  /**
   * `unknown` if the path was not looked up, which only a live run does.
   */
  export type ArtifactKind = 'file' | 'dir' | 'missing' | 'unknown'
  export type ProblemKind =
    ('corruption' | 'bad-row' | 'row-over-limit' | 'gap' | 'repeat' | 'overlap' | 'unknown-version') | 'internal'
  export type OutcomeKind = 'running' | 'finished' | 'threw' | 'incomplete'
  /**
   * The first part of the prompt that changed.
   */
  export type MissCause = 'model' | 'tools' | 'system' | 'history' | 'none'
  export type CheckType = 'test' | 'lint' | 'typecheck' | 'build'
  export type CheckState = 'passed' | 'failed' | 'killed' | 'unknown'
  /**
   * What shows a check's result: its exit status, or the runner's own summary.
   */
  export type Evidence = 'exit' | 'output'
  /**
   * Why the log cannot tell a check's result.
   */
  export type Doubt = 'status-hidden' | 'failed-chain' | 'background' | 'no-result'
  export type Severity = 'warning' | 'info'
  /**
   * One message in both languages. Files hold the English alone, so one read back has no Chinese.
   */
  export type Phrase = string
  export type VerdictStatus = 'fail' | 'unknown' | 'warn' | 'pass'
  export type GateId =
    | 'run-completed'
    | 'log-intact'
    | 'evidence-complete'
    | 'subagents-finished'
    | 'subagents-succeeded'
    | 'work-allowed'
    | 'checks-passed'
    | 'checks-known'
    | 'checks-fresh'
    | 'checks-run'
    | 'checks-required'
    | 'budget'
  export type Level = 'fail' | 'unknown' | 'warn' | 'off'
  export type GateLevel = 'fail' | 'warn' | 'off'

  export interface ErrorDetail {
    code: Redacted | null
    message: Redacted
    status?: number | null
  }
  /**
   * How many content blocks of each kind a message has.
   */
  export interface Blocks {
    text: number
    reasoning: number
    image: number
    other: number
  }
  /**
   * Billed tokens. `input` leaves out cached input; `reasoning` is a part of `output`.
   */
  export interface Usage {
    input: number
    output: number
    cache_read: number
    cache_write: number
    reasoning: number
  }
  export interface StreamRecord {
    chunk_count: number
    first_chunk_at: number | null
    last_chunk_at: number | null
  }
  export interface TodoRecord {
    content: Redacted
    status: Redacted
  }
  /**
   * The last line: all of report.json but its events.
   */
  export interface SessionEnd {
    schema_version: number
    plugin: Plugin
    /**
     * The time of the last event, never the clock's.
     */
    generated_at: number
    session: SessionInfo
    outcome: Outcome
    stats: Stats
    artifacts: Artifact[]
    turns: TurnRecord[]
    subagents: Subagent[]
    totals: Totals
    overview: Overview
    /**
     * Null if no request reported its usage.
     */
    context: Context | null
    data_quality: DataQuality
    requests: RequestRecord[]
    requests_truncated: Truncation | null
    checks: Check[]
    signals: Signal[]
    verdict: Verdict
    /**
     * The settings that the verdict was reached under.
     */
    gate: GateSettings
    kind: 'session_end'
    session_id: string
  }
  export interface Plugin {
    name: Redacted
    version: Redacted
  }
  export interface SessionInfo {
    id: Redacted
    cwd: Redacted | null
    cwd_name: Redacted | null
    created_at: number | null
    started_at: number | null
    ended_at: number | null
    /**
     * The length of `events` before any trimming.
     */
    event_count: number
    parent_session: Redacted | null
    agent_preset: Redacted | null
    delegation_depth: number | null
  }
  export interface Outcome {
    status: Status
    exit_code: number
    /**
     * The last turn's own reason, `incomplete` if it never ended, or `empty`.
     */
    reason: Redacted
    /**
     * Whether the last turn ended, in any way.
     */
    complete: boolean
    /**
     * The ids of calls that got no result.
     */
    undelivered_tool_calls: Redacted[]
    error: ErrorDetail | null
  }
  /**
   * The optional figures are absent only where the input, such as an older report, does not have them.
   */
  export interface Stats {
    duration_ms: Millis
    /**
     * Turns that started.
     */
    turns: number
    /**
     * Steps that started.
     */
    steps: number
    assistant_messages: number
    /**
     * Text that the host injected counts too.
     */
    user_messages: number
    /**
     * Calls that the model made itself.
     */
    tool_calls: number
    /**
     * Calls that the host flagged as errors.
     */
    tool_errors: number
    /**
     * Calls that errored, exited non-zero, were killed, timed out or were denied.
     */
    tool_failures?: number | null
    /**
     * Calls that programs made in code mode.
     */
    nested_tool_calls?: number | null
    undelivered_tool_calls: number
    /**
     * Requests repeated within a step.
     */
    retries?: number | null
    chunk_count: number
    /**
     * Everything that the session was billed, failed requests and compaction included.
     */
    tokens: Usage
    tokens_compaction?: Usage | null
    timing?: Timing | null
    /**
     * By the log's own type names.
     */
    events_by_type: {
      [k: string]: number
    }
    by_tool: {
      [k: string]: ToolStats
    }
  }
  /**
   * The same figures as dsh's own `sessionStats`.
   */
  export interface Timing {
    llm_ms: Millis
    tool_ms: Millis
    ttft_ms: Millis
    ttft_steps: number
    decode_ms: Millis
    decode_tokens: number
  }
  export interface ToolStats {
    calls: number
    errors: number
    latency_ms_total: Millis
    latency_ms_max: Millis
  }
  /**
   * A path that a message or a tool result mentions.
   */
  export interface Artifact {
    path: Redacted
    kind: ArtifactKind
    size: number | null
    references: number
  }
  /**
   * Every turn is listed, however `events` is trimmed.
   */
  export interface TurnRecord {
    turn: number
    started_at: number
    /**
     * Null, like `reason`, for a turn that never ended.
     */
    latency_ms: Millis | null
    reason: Redacted | null
    error: ErrorDetail | null
  }
  export interface Subagent {
    id: Redacted
    parent: Redacted | null
    label: Redacted | null
    outcome: Outcome
    stats: Stats
    turns: TurnRecord[]
  }
  /**
   * Over a session and its subagents.
   */
  export interface Totals {
    steps: number
    tool_calls: number
    tool_failures: number
    tokens: Usage
  }
  /**
   * What an audit shows beyond `stats`.
   */
  export interface Overview {
    title: Redacted | null
    /**
     * Of the last request, like `model`.
     */
    provider: Redacted | null
    model: Redacted | null
    /**
     * Turns with a step that ended, as dsh counts them.
     */
    closed_turns: number
    closed_steps: number
    steps_with_usage: number
    failures_by_tool: {
      [k: string]: number
    }
    /**
     * From the first event to the last, subagents included.
     */
    run_duration_ms: Millis
    /**
     * False if the input does not record checks, so that an empty `checks` proves nothing.
     */
    knows_checks: boolean
  }
  /**
   * Sizes are the input tokens of a request, cached or not, as the provider reported them.
   */
  export interface Context {
    peak_tokens: number
    final_tokens: number
    /**
     * The model's context window at the peak, if the log names it.
     */
    window: number | null
    /**
     * The mean growth from one request to the next, leaving out those at which the prompt shrank.
     */
    growth_per_step: number
    /**
     * The tool results that added most, largest first.
     */
    largest_results: LargeResult[]
    /**
     * The request at the peak.
     */
    at: At[]
  }
  export interface LargeResult {
    tool: Redacted
    /**
     * Providers count tokens by request, so a single result is measured in bytes of text.
     */
    bytes: number
    at: At[]
  }
  /**
   * An event that shows a fact.
   */
  export interface At {
    session: Redacted
    seq: number
  }
  /**
   * Of the session and its subagents.
   */
  export interface DataQuality {
    format_version: number | null
    torn_tail: boolean
    unknown_event_types: {
      [k: string]: number
    }
    problems: ProblemRecord[]
    /**
     * Rows that could not be read, and results that belong to no call.
     */
    skipped_rows: number
    /**
     * What the format of another agent's log does not record.
     */
    not_recorded?: Redacted[]
  }
  export interface ProblemRecord {
    kind: ProblemKind
    /**
     * Such as `line 12`, `byte 4096` or `seq 40`.
     */
    at: Redacted
    message: Redacted
  }
  export interface RequestRecord {
    turn: number
    step: number
    /**
     * From 1 within the step.
     */
    attempt: number
    provider: Redacted
    model: Redacted
    /**
     * `incomplete` if the request was cancelled, or the log stops inside it.
     */
    outcome: OutcomeKind
    failure: FailureCode | null
    /**
     * The time to the first token; null if none came.
     */
    first_chunk_ms: Millis | null
    total_ms: Millis | null
    /**
     * Null if the provider reported none, which is not zero.
     */
    usage: Usage | null
    cache_miss: CacheMiss | null
  }
  /**
   * What may be kept of a failed request: no text that a provider wrote.
   */
  export interface FailureCode {
    code?: string | null
    status?: number | null
  }
  export interface CacheMiss {
    cause: MissCause
    /**
     * What the previous request sent, less what this one read from the cache.
     */
    tokens: number
  }
  export interface Truncation {
    kept: number
    total: number
    dropped: number
  }
  /**
   * A runner, in one directory, with one selection of tests.
   */
  export interface Check {
    command: Redacted
    type: CheckType
    attempts: number
    ok_attempts: number
    failed_attempts: number
    /**
     * True only if `state` is `passed`.
     */
    last_ok: boolean
    dir: Redacted
    state: CheckState
    evidence: Evidence | null
    /**
     * Why the state is `unknown`.
     */
    reason: Doubt | null
    /**
     * Code under `dir` changed after the last pass.
     */
    stale: boolean
    /**
     * The calls that ran it, and then any wider pass that cleared it.
     */
    at: At[]
    /**
     * The end of what its command line printed, if it failed, was killed or was in a chain that failed.
     */
    output_tail: Redacted | null
  }
  export interface Signal {
    id: string
    /**
     * The id up to its first colon.
     */
    rule: string
    severity: Severity
    title: Phrase
    detail: Phrase
    at: At[]
  }
  export interface Verdict {
    /**
     * The worst level among the findings.
     */
    status: VerdictStatus
    /**
     * Worst first.
     */
    findings: Finding[]
  }
  export interface Finding {
    gate: GateId
    level: Level
    message: Phrase
    at: At[]
  }
  export interface GateSettings {
    /**
     * A gate's level, by its id. A gate that is off still lists its findings.
     */
    levels: {
      budget?: GateLevel
      'checks-fresh'?: GateLevel
      'checks-known'?: GateLevel
      'checks-passed'?: GateLevel
      'checks-required'?: GateLevel
      'checks-run'?: GateLevel
      'evidence-complete'?: GateLevel
      'log-intact'?: GateLevel
      'run-completed'?: GateLevel
      'subagents-finished'?: GateLevel
      'subagents-succeeded'?: GateLevel
      'work-allowed'?: GateLevel
    }
    /**
     * Make warnings fail.
     */
    strict: boolean
    /**
     * Make headless dsh itself exit with the code that `check` would give.
     */
    exit: boolean
    /**
     * The types of check that must have a fresh pass.
     */
    require: CheckType[]
    /**
     * The most tokens that the run and its subagents may use, cached input included.
     */
    max_tokens: number | null
    /**
     * The most steps that the run and its subagents may take.
     */
    max_steps: number | null
    /**
     * The most seconds that the run and its subagents may last.
     */
    max_seconds: number | null
  }
}

export type Audit = AuditTypes.Root
export namespace AuditTypes {
  export type VerdictStatus = 'fail' | 'unknown' | 'warn' | 'pass'
  export type GateId =
    | 'run-completed'
    | 'log-intact'
    | 'evidence-complete'
    | 'subagents-finished'
    | 'subagents-succeeded'
    | 'work-allowed'
    | 'checks-passed'
    | 'checks-known'
    | 'checks-fresh'
    | 'checks-run'
    | 'checks-required'
    | 'budget'
  export type Level = 'fail' | 'unknown' | 'warn' | 'off'
  /**
   * One message in both languages. Files hold the English alone, so one read back has no Chinese.
   */
  export type Phrase = string
  /**
   * Text that may be shown. A stored report's text counts, since it was redacted when it was written.
   */
  export type Redacted = string
  /**
   * Milliseconds. Wall clocks can run backwards, so a span is never negative.
   */
  export type Millis = number
  export type Severity = 'warning' | 'info'
  export type CheckType = 'test' | 'lint' | 'typecheck' | 'build'
  export type CheckState = 'passed' | 'failed' | 'killed' | 'unknown'
  /**
   * What shows a check's result: its exit status, or the runner's own summary.
   */
  export type Evidence = 'exit' | 'output'
  /**
   * Why the log cannot tell a check's result.
   */
  export type Doubt = 'status-hidden' | 'failed-chain' | 'background' | 'no-result'
  export type Status = 'success' | 'error' | 'timeout' | 'blocked' | 'empty' | 'aborted' | 'interrupted'

  /**
   * The session's own figures, but for `verification`, `verdict` and `totals`, which cover its subagents too.
   */
  export interface Root {
    schemaVersion: string
    /**
     * The time of the last event.
     */
    generatedAt: string
    verdict: Verdict
    session: AuditSession
    execution: Execution
    tools: Tools
    /**
     * Absent if the provider reported none.
     */
    tokens?: Tokens | null
    context?: AuditContext | null
    signals: Signal[]
    verification: Verification[]
    subagents: AuditSubagent[]
    totals: AuditTotals
  }
  export interface Verdict {
    /**
     * The worst level among the findings.
     */
    status: VerdictStatus
    /**
     * Worst first.
     */
    findings: Finding[]
  }
  export interface Finding {
    gate: GateId
    level: Level
    message: Phrase
    at: At[]
  }
  /**
   * An event that shows a fact.
   */
  export interface At {
    session: Redacted
    seq: number
  }
  export interface AuditSession {
    id: Redacted
    title: Redacted | null
    startedAt: string | null
    lastEventAt: string | null
    durationMs: Millis
    model: Redacted | null
    provider: Redacted | null
    cwd: Redacted | null
  }
  export interface Execution {
    /**
     * Turns with a step that ended.
     */
    turns: number
    /**
     * Steps that ended.
     */
    steps: number
    assistantMessages: number
    openTurn: boolean
    turnEndReasons: {
      [k: string]: number
    }
    dataQuality: AuditQuality
  }
  export interface AuditQuality {
    skippedEvents: number
    unknownEventTypes: Redacted[]
    truncatedFrames: number
  }
  export interface Tools {
    totalCalls: number
    resolvedCalls: number
    successfulCalls: number
    failedCalls: number
    unresolvedCalls: number
    /**
     * Of the resolved calls, from 0 to 1.
     */
    failureRate: number
    /**
     * The most called first.
     */
    byTool: ToolCount[]
  }
  export interface ToolCount {
    name: Redacted
    calls: number
    failed: number
  }
  export interface Tokens {
    inputTokens: number
    outputTokens: number
    cacheReadTokens: number
    cacheWriteTokens: number
    /**
     * A part of the output.
     */
    reasoningTokens: number
    totalTokens: number
    stepsWithUsage?: number | null
  }
  export interface AuditContext {
    peakTokens: number
    finalTokens: number
    window: number | null
    growthPerStep: number
    largestResults: LargeResult[]
  }
  export interface LargeResult {
    tool: Redacted
    /**
     * Providers count tokens by request, so a single result is measured in bytes of text.
     */
    bytes: number
    at: At[]
  }
  export interface Signal {
    id: string
    /**
     * The id up to its first colon.
     */
    rule: string
    severity: Severity
    title: Phrase
    detail: Phrase
    at: At[]
  }
  export interface Verification {
    command: Redacted
    type: CheckType
    attempts: number
    okAttempts: number
    failedAttempts: number
    lastOk: boolean
    dir: Redacted
    state: CheckState
    evidence: Evidence | null
    reason: Doubt | null
    stale: boolean
    at: At[]
  }
  export interface AuditSubagent {
    id: Redacted
    parent: Redacted | null
    label: Redacted | null
    outcome: Status
    /**
     * Steps that started.
     */
    steps: number
    toolCalls: number
    toolFailures: number
    tokens?: Tokens | null
  }
  export interface AuditTotals {
    /**
     * Steps that started.
     */
    steps: number
    toolCalls: number
    toolFailures: number
    tokens?: Tokens | null
  }
}

export type Options = OptionsTypes.Root
export namespace OptionsTypes {
  export type Enabled = Auto | boolean
  export type Auto = 'auto'
  export type JunitCases = 'all' | 'verdict'
  /**
   * From the loosest to the tightest.
   */
  export type ArgsMode = 'full' | 'truncate' | 'hide'
  export type PathsMode = 'relative' | 'absolute'
  export type Pattern = string
  export type Trim = 'head' | 'balanced'
  export type FileReaders =
    | string[]
    | {
        [k: string]: string[]
      }
  export type CheckType = 'test' | 'lint' | 'typecheck' | 'build'
  export type Globs = string[]
  export type GateLevel = 'fail' | 'warn' | 'off'
  export type Locale = 'auto' | 'en' | 'zh'

  /**
   * The `config` of the `inquest` row, `--config` and `--set`.
   */
  export interface Root {
    output?: Output
    redact?: Redact
    artifacts?: Artifacts
    events?: Events
    exit?: ExitCodes
    capture?: Capture
    flight?: Flight
    audit?: AuditOptions
    gate?: GateSettings
    tools?: Tools
    /**
     * The language of text for people. `auto` follows dsh's preference, then the system's.
     */
    locale?: Locale & string
  }
  export interface Output {
    /**
     * Whether files are written. `auto` is on, except in a profile that serves the web UI.
     */
    enabled?: Enabled & string
    /**
     * The report folder, relative to the session's workspace.
     */
    dir?: string
    /**
     * Write the JSON report.
     */
    json?: boolean
    /**
     * Write the JUnit report.
     */
    junit?: boolean
    /**
     * Write each event as it happens, one JSON line each.
     */
    ndjson?: boolean
    /**
     * Write the HTML report.
     */
    html?: boolean
    /**
     * The JSON report's name. In any file name, `{session}` stands for the session's id.
     */
    json_file?: string
    /**
     * The JUnit report's name.
     */
    junit_file?: string
    /**
     * The event stream's name.
     */
    ndjson_file?: string
    /**
     * The HTML report's name.
     */
    html_file?: string
    /**
     * Write reports for a session with no events.
     */
    write_empty?: boolean
    /**
     * Indent the JSON report.
     */
    pretty?: boolean
    /**
     * `verdict` keeps only the run, checks and gates, for builds that turn red on any failed case.
     */
    junit_cases?: JunitCases & string
  }
  export interface Redact {
    /**
     * The most characters of any one text; 0 for no limit.
     */
    text_length?: number
    /**
     * The most characters of a tool call's argument summary; 0 for no limit.
     */
    arg_length?: number
    /**
     * Tool arguments as a parsed object, as a summary, or not at all.
     */
    args?: ArgsMode & string
    /**
     * `relative` takes the workspace, and the home folder that it lies in, out of paths and text.
     */
    paths?: PathsMode & string
    /**
     * Mask keys, tokens and passwords.
     */
    secrets?: boolean
    /**
     * More regular expressions to mask. Look-around and back-references are not supported.
     */
    secret_patterns?: Pattern[]
  }
  export interface Artifacts {
    /**
     * List the paths that messages and tool results mention.
     */
    collect?: boolean
    /**
     * In a live run, look up each path's kind and size.
     */
    check_exists?: boolean
    /**
     * The most paths listed; the first ones mentioned are kept.
     */
    max_entries?: number
    /**
     * More regular expressions whose matches count as paths.
     */
    pattern_extras?: Pattern[]
  }
  export interface Events {
    /**
     * The most events, and the most requests, that a report lists; 0 for no limit. Statistics always cover all.
     */
    max_events?: number
    /**
     * `head` keeps the first events; `balanced` keeps the first and the last.
     */
    trim?: Trim & string
    /**
     * List bookkeeping events too, with the kind `other`.
     */
    include_log_only?: boolean
  }
  export interface ExitCodes {
    /**
     * The last turn completed.
     */
    success?: number
    /**
     * The last turn failed, or never ended.
     */
    error?: number
    /**
     * The model ran out of output tokens.
     */
    timeout?: number
    /**
     * The last turn was refused before its first step.
     */
    blocked?: number
    /**
     * The session has no events.
     */
    empty?: number
    /**
     * The run was cancelled, or got SIGINT or SIGTERM.
     */
    aborted?: number
    /**
     * The run crashed, and dsh closed its turn later.
     */
    interrupted?: number
  }
  export interface Capture {
    /**
     * The most characters of any one text held in memory.
     */
    text_cap?: number
  }
  export interface Flight {
    /**
     * How many requests the flight recorder holds, over all sessions.
     */
    capacity?: number
    /**
     * A request is slow if its first token takes this many milliseconds.
     */
    slowFirstChunkMs?: number
    /**
     * A request is slow if it takes this many milliseconds in all.
     */
    slowTotalMs?: number
  }
  export interface AuditOptions {
    thresholds?: Thresholds
    /**
     * A project's own checks, such as `[{command: "./scripts/ci.sh", type: "test"}]`.
     */
    checks?: CustomCheck[]
    /**
     * Globs for files that are not code, matched against the path in the workspace.
     */
    ignore_changes?: Globs
  }
  export interface Thresholds {
    /**
     * Calls of one tool that get a note.
     */
    toolCallsInfo?: number
    /**
     * Calls of one tool that get a warning.
     */
    toolCallsWarning?: number
    /**
     * Identical calls, with no file changed between them, that get a warning.
     */
    duplicateToolCallMin?: number
    /**
     * Reads of one file, with no file changed between them, that get a note. Twice as many get a warning.
     */
    repeatedFileReadMin?: number
    /**
     * The share of failed calls that gets a warning.
     */
    failureRateWarning?: number
    /**
     * Calls with a result that the failure rate needs.
     */
    failureRateMinSamples?: number
    /**
     * Failed calls in a row that get a warning.
     */
    consecutiveFailuresWarning?: number
    /**
     * Failures of one check, with no pass after them, that get a warning.
     */
    consecutiveVerificationFailuresWarning?: number
    /**
     * The tools that read a file, in place of the agent's own: names, or each name with its path arguments.
     */
    fileReaderTools?: FileReaders | null
    /**
     * The tools that run their `command` argument in a shell, in place of the agent's own.
     */
    shellTools?: string[] | null
  }
  export interface CustomCheck {
    /**
     * The words that the command starts with.
     */
    command: string
    type: CheckType
  }
  export interface GateSettings {
    /**
     * A gate's level, by its id. A gate that is off still lists its findings.
     */
    levels?: {
      budget?: GateLevel
      'checks-fresh'?: GateLevel
      'checks-known'?: GateLevel
      'checks-passed'?: GateLevel
      'checks-required'?: GateLevel
      'checks-run'?: GateLevel
      'evidence-complete'?: GateLevel
      'log-intact'?: GateLevel
      'run-completed'?: GateLevel
      'subagents-finished'?: GateLevel
      'subagents-succeeded'?: GateLevel
      'work-allowed'?: GateLevel
    }
    /**
     * Make warnings fail.
     */
    strict?: boolean
    /**
     * Make headless dsh itself exit with the code that `check` would give.
     */
    exit?: boolean
    /**
     * The types of check that must have a fresh pass.
     */
    require?: CheckType[]
    /**
     * The most tokens that the run and its subagents may use, cached input included.
     */
    max_tokens?: number | null
    /**
     * The most steps that the run and its subagents may take.
     */
    max_steps?: number | null
    /**
     * The most seconds that the run and its subagents may last.
     */
    max_seconds?: number | null
  }
  export interface Tools {
    /**
     * Register the agent's tools. Turn it off where the prompt must stay unchanged.
     */
    enabled?: boolean
    /**
     * Let `set_options` loosen redaction, move or turn off an output, or change an exit code.
     */
    allow_loosening?: boolean
  }
}
