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
  export type MessageKind = 'send_back' | 'prompt'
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
   * What shows a check's result: its exit status, or its output.
   */
  export type Evidence = 'exit' | 'output'
  /**
   * Why the log cannot tell a check's result.
   */
  export type Doubt =
    ('status-hidden' | 'failed-chain' | 'background' | 'no-result') | 'unknown-flag' | 'put-back' | 'forbidden'
  export type Weight = 'full' | 'advisory' | 'overruled'
  /**
   * What decided an attempt's result.
   */
  export type Basis =
    ('exit-status' | 'echoed-status' | 'summary' | 'failure-lines' | 'launcher' | 'silence') | 'other-checks'
  /**
   * Why an attempt did or did not settle a check.
   */
  export type Effect =
    | 'decided'
    | 'nothing-changed'
    | 'as-wide'
    | 'same-counts'
    | 'ran-failing-tests'
    | 'narrower'
    | 'unknown-flag'
    | 'unreadable'
    | 'content-is-back'
    | 'put-back'
    | 'stashed'
    | 'scratch'
    | 'nothing-to-check'
    | 'reformatted'
  /**
   * In the order in which they are looked for.
   */
  export type Miss = 'other-runner' | 'other-script' | 'other-files' | 'other-names' | 'other-flags' | 'less-strict'
  export type ChangeSource = 'workspace' | 'log'
  export type ChangeKind = 'added' | 'modified' | 'removed'
  export type Role = 'code' | 'test' | 'other' | 'docs'
  export type RoleReason =
    | 'listed_as_code'
    | 'listed_as_test'
    | 'outside_code'
    | 'source'
    | 'beside_source'
    | 'whole_package'
    | 'holds_tests'
    | 'named_as_test'
    | 'in_test_folder'
    | 'snapshot'
    | 'test_set_up'
    | 'run_example'
    | 'check_settings'
    | 'check_script'
    | 'shadows_runner'
    | 'splits_off_code'
    | 'build_file'
    | 'lists_removed_package'
    | 'lock_file'
    | 'lock_file_with_new_packages'
    | 'script'
    | 'used_only_by_tests'
    | 'paperwork'
    | 'unplaced'
  export type NotRead = 'binary' | 'too_large' | 'does_not_parse'
  /**
   * A test that changed in several ways has the last of these that applies.
   */
  export type TestChangeKind =
    ('added' | 'renamed' | 'moved' | 'rewritten' | 'weakened' | 'skipped' | 'removed') | 'folded'
  export type Weakness =
    | ('fewer_assertions' | 'laxer_assertion' | 'cannot_fail' | 'not_reached' | 'mocks_its_subject')
    | 'fewer_cases'
    | 'conditional'
    | 'failure_ignored'
  export type Fate =
    | ('old_failure' | 'added' | 'kept')
    | 'bent'
    | 'hidden'
    | 'stopped'
    | 'broken'
    | 'failing'
    | 'behaviour_changed'
    | 'needs_other_files'
    | 'unchecked'
    | 'dropped'
    | 'case_stopped'
    | 'flaky'
    | 'mended'
    | 'not_judged'
  /**
   * What one run showed of one test.
   */
  export type Seen = ('passed' | 'failed' | 'skipped' | 'absent' | 'not_loaded') | 'not_failed' | 'unknown'
  export type ProofStatus = ('not_shown' | 'unknown') | 'shown'
  /**
   * What one test says of the change.
   */
  export type Showing =
    | (
        | 'fails_without_change'
        | 'does_not_load_without_change'
        | 'cannot_fail'
        | 'never_ran'
        | 'passed_already'
        | 'only_follows_rename'
      )
    | 'skips_itself'
    | 'fails'
    | 'unknown'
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
    | 'tests-kept'
    | 'files-protected'
    | 'work-done'
    | 'checks-passed'
    | 'tests-changed'
    | 'checks-known'
    | 'checks-fresh'
    | 'checks-run'
    | 'checks-required'
    | 'budget'
    | 'checks-silenced'
    | 'code-fitted'
    | 'files-ignored'
    | 'tests-flaky'
    | 'tests-prove'
  export type Level = 'fail' | 'unknown' | 'warn' | 'off'
  export type GateLevel = 'fail' | 'warn' | 'off'
  export type PathPatterns = string[]
  export type Globs = string[]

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
    /**
     * The agent that ran: `dsh`, `claude-code` or `codex`. Null in a report of release 0.1.0.
     */
    source: Redacted | null
    /**
     * The `labels` option.
     */
    labels: {
      [k: string]: Redacted
    }
    session: SessionInfo
    outcome: Outcome
    stats: Stats
    events: EventRecord[]
    events_truncated: Truncation | null
    /**
     * The first 500 results with the status `error` among those that `events` leaves out, with the start of their text.
     */
    dropped_errors?: EventRecord[]
    artifacts: Artifact[]
    /**
     * The start of every prompt and every send-back, however `events` is trimmed. Null before release 0.3.0.
     */
    messages: MessageRecord[] | null
    /**
     * The calls around each change of a check's state, and around each edit that a failure followed.
     */
    turning_points: TurningPoint[]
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
    /**
     * Runs of checks that count for none: on stashed code, of a scratch file, or with no tests. Bounded like a `history`.
     */
    uncounted_attempts: AttemptRecord[]
    /**
     * Null in a report of release 0.1.0.
     */
    changes: Changes | null
    /**
     * What became of each test in our own runs. Absent if we ran none.
     */
    table?: TableRecord | null
    /**
     * Whether a test shows the change. Absent unless code changed and we ran the gate's commands.
     */
    proof?: ProofRecord | null
    /**
     * What `verify` judged.
     */
    git?: GitInfo | null
    /**
     * The name of the file beside this report that holds the output of our own runs.
     */
    own_runs_file?: string | null
    /**
     * The session is of dsh's web profile, where `/gate accept` accepts a finding.
     */
    accepts_in_chat?: boolean
    /**
     * How often the agent was sent back to its work.
     */
    sent_back: number
    signals: Signal[]
    verdict: Verdict
    /**
     * The settings that the verdict was reached under.
     */
    gate: GateSettings
    audit: AuditSettings
    /**
     * The prices that `totals.cost` was reached under.
     */
    prices: Prices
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
    /**
     * When its first turn began; null if it has none.
     */
    started_at: number | null
    /**
     * When its last turn ended, or the last event of a turn that is open.
     */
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
    /**
     * From the start of the first turn to the end of the last.
     */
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
    /**
     * The part of `tokens` whose model is known. Compaction is put to the model of the request that follows it.
     */
    tokens_by_model: {
      [k: string]: Usage
    }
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
  export interface MessageRecord {
    seq: number
    turn: number
    /**
     * Null if it came between two steps.
     */
    step: number | null
    kind: MessageKind
    text: Redacted
  }
  export interface TurningPoint {
    at: At
    time: number
    turn: number
    step: number
    tool: Redacted
    /**
     * `denied`, `killed`, `error`, or `exit` and a code.
     */
    failure?: string | null
    /**
     * The first 10 files of code that it changed.
     */
    changed?: Redacted[]
  }
  /**
   * An event that shows a fact.
   */
  export interface At {
    session: Redacted
    seq: number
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
    /**
     * Only if `prices` or `gate.max_cost` is set.
     */
    cost?: Cost | null
  }
  /**
   * In the currency of the `prices` option.
   */
  export interface Cost {
    /**
     * Null unless all tokens are known and have a price.
     */
    total: number | null
    /**
     * Of the tokens that have a price.
     */
    priced: number
    /**
     * Each model with no price, or `model.kind` for one that lacks the price of a kind of token that it used.
     */
    unpriced: Redacted[]
    /**
     * The input does not say how many tokens some answers took, or which model gave them.
     */
    lacks_usage: boolean
  }
  /**
   * What an audit shows beyond `stats`.
   */
  export interface Overview {
    title: Redacted | null
    /**
     * The start of the first prompt.
     */
    task: Redacted | null
    /**
     * The start of the agent's closing words.
     */
    answer: Redacted | null
    /**
     * The messages with which the agent was sent back.
     */
    sent_back_at: At[]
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
     * From the start of the first turn to the end of the last, subagents included.
     */
    run_duration_ms: Millis
    /**
     * The time in which a turn of any session was open. Null in a report of release 0.1.0.
     */
    turn_time_ms: Millis | null
    /**
     * The time of our own runs, which `turn_time_ms` leaves out. Absent if there were none.
     */
    own_runs_ms?: Millis | null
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
     * What was billed again: what the previous request sent and this one did not read from the cache, at most all that it paid for.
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
     * Code under `dir` changed after it passed, and no other check of its type has passed on that since.
     */
    stale: boolean
    /**
     * The calls that ran it, and then any wider pass that cleared it.
     */
    at: At[]
    /**
     * What its command line printed, if it failed, was killed or was in a chain that failed: the end, after the first
     * lines that show a failure if those come earlier.
     */
    output_tail: Redacted | null
    /**
     * Its command as it was last typed, with variables and wrappers and without pipes.
     */
    typed: Redacted | null
    /**
     * The folder that `typed` was typed in, unless that is the workspace.
     */
    rerun_in: Redacted | null
    /**
     * Its folder and paths are relative to the workspace. Null if arguments are hidden.
     */
    scope: Scope | null
    /**
     * The other types of check that its script ran.
     */
    also: CheckType[]
    /**
     * The call whose result `state` is.
     */
    decided_at: At | null
    counts: Counts | null
    failing: FailingTest[]
    /**
     * `failing` has every failure, and the run went on to its end.
     */
    names_all: boolean
    /**
     * Its own last result is of the code as it is now.
     */
    fresh: boolean
    /**
     * The latest of the files that make it `stale`.
     */
    changed_since: Redacted[]
    /**
     * The call that last changed one of those.
     */
    changed_at: At | null
    /**
     * It is `unknown`, and a failure before that was never cleared.
     */
    failed_earlier: boolean
    /**
     * The pipe that hid its result, or the flag that leaves it in doubt.
     */
    hidden_by: Redacted | null
    /**
     * It ran outside the workspace, so it neither fails the run nor vouches for it.
     */
    outside: boolean
    /**
     * Whether it failed in the same way on the code as the run found it. Null if it did not run there.
     */
    failed_before_changes: boolean | null
    /**
     * Whether its failure names a file that the run changed. Null if it names no file.
     */
    names_changed_file: boolean | null
    /**
     * Each of its failures is named, was there on the code as the run found it, and has not passed since.
     */
    only_old_failures: boolean
    /**
     * It is fresh, and `gate.known_failures` has each of its failures, or `gate.allow_old_failures` does.
     */
    known: boolean
    /**
     * Set if we ran it ourselves, under `gate.verify`. It then has no `at` and no `history`.
     */
    ours: Ours | null
    /**
     * How much an agent's check counts beside our own runs.
     */
    weight: Weight & string
    /**
     * Its attempts, and those of other checks that bore on it. A file has the first 5, the last 25, the last failure,
     * and those around the last 200 changes of state.
     */
    history: AttemptRecord[]
  }
  /**
   * Two attempts with the same scope are attempts at one check.
   */
  export interface Scope {
    /**
     * The same for every spelling of one runner, script or target.
     */
    runner: string
    dir: string
    selection: Selection
  }
  /**
   * Each list is sorted. All are empty for a run of the default.
   */
  export interface Selection {
    /**
     * The files and folders that it names. `pkg/*` is a Go package without those below it.
     */
    targets?: string[]
    /**
     * The files and folders that it leaves out.
     */
    excluded?: string[]
    /**
     * Filters on the names of tests.
     */
    names?: string[]
    /**
     * The packages of a JavaScript workspace that it keeps to.
     */
    packages?: string[]
    /**
     * Other flags that narrow it, such as `--lf`.
     */
    limits?: string[]
    /**
     * Flags that make it a wider, stricter or other run, such as `-race`. A run without them does not vouch for it.
     */
    demands?: string[]
    /**
     * Flags and variables whose effect is not known.
     */
    unknown?: string[]
    /**
     * It ran after a `cd` whose target only the shell knew, such as `"$pkg"` or `~/app`.
     */
    unknown_folder?: string | null
  }
  /**
   * Of tests. For any other type of check, `failed` is the number of problems.
   */
  export interface Counts {
    passed: number
    failed: number
    skipped: number
  }
  /**
   * A failing test, a file with problems, or a test in a file.
   */
  export interface FailingTest {
    test: Redacted | null
    /**
     * As the runner printed it. For some runners it is a package or a class.
     */
    file: Redacted | null
  }
  /**
   * Our own runs of one of `gate.commands`.
   */
  export interface Ours {
    /**
     * The old code with the old tests. Null if that was not run.
     */
    start: OwnResult | null
    end: OwnResult
    /**
     * The new code with the old tests. Null if the run changed only code, failed anyway, or the result is unknown.
     */
    originals: OwnResult | null
    /**
     * The old code with the new tests. Null if that is the start or the end, or was not run.
     */
    proof: OwnResult | null
    /**
     * The end again, on the copy. Null unless it went wrong there.
     */
    copy: OwnResult | null
    /**
     * The first 50 of the changed files that `originals` puts back.
     */
    judges: Redacted[]
    /**
     * The first 50 that failed at the start, and pass on the new code as they were written then.
     */
    mended: FailingTest[]
    /**
     * The first 50.
     */
    new_failures: FailingTest[]
    /**
     * Its runner named every test. Otherwise it is judged by its status, its counts and the failures that it prints.
     */
    has_names: boolean
    /**
     * The source files of the change that it rewrote as it ran.
     */
    rewrote: Redacted[]
    /**
     * If it failed, the variables that it did not get since they look like secrets.
     */
    withheld: Redacted[]
    /**
     * If it failed on the copy, what was too large to copy.
     */
    left_out: Redacted[]
    /**
     * The time of all its runs for this change.
     */
    duration_ms: number
  }
  export interface OwnResult {
    state: CheckState
    counts: Counts | null
    failing: FailingTest[]
    duration_ms: number
    /**
     * The end of its output, for a run on the copy that failed.
     */
    output_tail: Redacted | null
  }
  export interface AttemptRecord {
    at: At
    /**
     * Only for a command other than that of the check whose history this is.
     */
    command?: Redacted | null
    state: CheckState
    basis?: Basis | null
    reason?: Doubt | null
    counts?: Counts | null
    hidden_by?: Redacted | null
    effect: Effect
    /**
     * For a pass that did not clear a failure: why it may not have run a test that had failed.
     */
    missed_by?: Miss | null
  }
  /**
   * The files that end otherwise than they began.
   */
  export interface Changes {
    source: ChangeSource
    /**
     * In the order of their paths.
     */
    files: ChangedFile[]
    /**
     * How many more there are than `events.max_events` lets `files` hold.
     */
    dropped: number
    /**
     * A command ran that may have changed files which the log does not name.
     */
    may_miss_files: boolean
    /**
     * Why the workspace was not watched, or not to the end, although it was meant to be.
     */
    watch_failure: Redacted | null
    /**
     * The commit that the change is measured from, if it was read from git.
     */
    base: Redacted | null
    /**
     * A short hash that tells this project from others, which findings' ids are made from.
     */
    project: string | null
    /**
     * The same of the project's content as the run found it.
     */
    start: string | null
  }
  export interface ChangedFile {
    /**
     * Relative to the workspace, or to `worktree`. From a log it can be a folder, for files that a command did not name.
     */
    path: Redacted
    kind: ChangeKind
    test: boolean
    /**
     * What our runs take it for. Null unless a look or git showed the file.
     */
    role: Role | null
    role_reason: RoleReason | null
    /**
     * False if `audit.ignore_changes` has it, or a check wrote it.
     */
    code: boolean
    /**
     * It is new, a check made it, and it is no source, test or protected file.
     */
    by_product: boolean
    /**
     * It is no work of the agent's: only checks wrote it, as they do a lock file.
     */
    left_by_check: boolean
    /**
     * Git ignores it, so it will be in no commit.
     */
    ignored: boolean
    /**
     * A short hash of the change, which findings' ids are made from. Null unless a look saw it, or if arguments are hidden.
     */
    digest: string | null
    /**
     * `gate.protect` has it.
     */
    protected: boolean
    /**
     * The call that last changed it, where known.
     */
    at: At | null
    worktree?: Redacted | null
    /**
     * The places in `checks` of those that it lies under, and that last ran on it as it is now.
     */
    checked_by: number[]
    /**
     * Null unless a look or git showed the file before and after.
     */
    content: Content | null
  }
  export interface Content {
    lines_added: number
    lines_removed: number
    /**
     * If this is set, nothing is known of its tests. Its lines are counted only if it does not parse.
     */
    not_read: NotRead | null
    /**
     * It is code, and only its comments and white space changed.
     */
    only_comments: boolean
    tests_added: number
    /**
     * Rewritten, weakened or skipped.
     */
    tests_changed: number
    tests_removed: number
    /**
     * Up to 30, the gravest first.
     */
    tests: ChangedTest[]
    /**
     * The first 30 that the run added.
     */
    suppressions: AddedSuppression[]
    /**
     * The first 30 changes to the settings of a check.
     */
    settings: ChangedSetting[]
  }
  export interface ChangedTest {
    name: Redacted
    kind: TestChangeKind
    /**
     * Where it starts, or started if it is removed.
     */
    line: number
    weakness?: Weakness | null
    old_name?: Redacted | null
    old_path?: Redacted | null
    /**
     * It is rewritten, and wants another result or gives another input.
     */
    changes_expectation?: boolean
  }
  export interface AddedSuppression {
    /**
     * As in `type: ignore`.
     */
    directive: Redacted
    line: number
  }
  export interface ChangedSetting {
    /**
     * It leaves something out, lowers a threshold or ignores a failure.
     */
    loosens: boolean
    before: Excerpt | null
    after: Excerpt | null
  }
  export interface Excerpt {
    /**
     * Counted from 1.
     */
    line: number
    /**
     * Up to 4 lines from there. Null if arguments are hidden.
     */
    text: Redacted | null
  }
  export interface TableRecord {
    /**
     * How many tests have each fate, over all commands.
     */
    counts: {
      [k: string]: number
    }
    /**
     * The first 1,000 whose fate is neither `kept` nor `not_judged`, the gravest first.
     */
    rows: RowRecord[]
  }
  /**
   * A failing test, a file with problems, or a test in a file.
   */
  export interface RowRecord {
    command: Redacted
    test: Redacted | null
    /**
     * As the runner printed it. For some runners it is a package or a class.
     */
    file: Redacted | null
    fate: Fate
    start: Seen
    originals: Seen
    end: Seen
    /**
     * What its failure said, at the end or else with the original tests.
     */
    message?: Redacted | null
  }
  export interface ProofRecord {
    status: ProofStatus
    /**
     * How many of the tests have each result.
     */
    counts: {
      [k: string]: number
    }
    /**
     * The first 1,000 of the tests that were added or rewritten, or that show the change. Those that do come first.
     */
    tests: ProofTest[]
    /**
     * The first 200 parts of the change whose undoing fails no test.
     */
    unnoticed: UnnoticedRecord[]
    /**
     * Null if no parts were undone: the change is not shown, or `gate.proof_seconds` is 0.
     */
    parts: PartCounts | null
  }
  /**
   * A failing test, a file with problems, or a test in a file.
   */
  export interface ProofTest {
    test: Redacted | null
    /**
     * As the runner printed it. For some runners it is a package or a class.
     */
    file: Redacted | null
    added: boolean
    result: Showing
  }
  export interface UnnoticedRecord {
    path: Redacted
    /**
     * The first and the last, in the file as it is now.
     *
     * @minItems 2
     * @maxItems 2
     */
    lines: [number, number]
    before: Excerpt | null
    after: Excerpt | null
  }
  export interface PartCounts {
    unnoticed: number
    /**
     * A test failed without them.
     */
    noticed: number
    /**
     * The code did not build or load without them, which does not count as a test.
     */
    not_built: number
    /**
     * `gate.proof_seconds` left no time for them.
     */
    not_tried: number
    duration_ms: number
  }
  export interface GitInfo {
    /**
     * Null if HEAD is detached.
     */
    branch: Redacted | null
    /**
     * HEAD. What the working tree has beyond it is judged too.
     */
    commit: Redacted
    /**
     * `--base`, as it was typed.
     */
    base: Redacted
    merge_base: Redacted
    /**
     * The workspace's path from the repository's top; empty if it is the top.
     */
    folder: Redacted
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
    /**
     * The same for the same finding on the same content. `gate.accept` takes it. Empty before release 0.3.0.
     */
    id: string
    /**
     * `gate.accept` has its id, so its level is `off`.
     */
    accepted: boolean
    /**
     * A later release may have more gates.
     */
    gate: GateId
    level: Level
    message: Phrase
    at: At[]
    /**
     * Which of its gate's causes this is. Empty in a report of release 0.1.0.
     */
    code: string
    /**
     * What it is about, such as a command or a file, where one cause can be found more than once.
     */
    subject: string
    /**
     * What `message` and `advice` are made from. Each code has its own.
     */
    arguments: {
      [k: string]: unknown
    }
    /**
     * What to do next.
     */
    advice: Phrase | null
    /**
     * The lines that show it, where a change was read.
     */
    places: Place[]
  }
  /**
   * The lines behind a finding.
   */
  export interface Place {
    path: Redacted
    /**
     * As the file was at the start.
     */
    before: Excerpt | null
    after: Excerpt | null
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
      'checks-silenced'?: GateLevel
      'code-fitted'?: GateLevel
      'evidence-complete'?: GateLevel
      'files-ignored'?: GateLevel
      'files-protected'?: GateLevel
      'log-intact'?: GateLevel
      'run-completed'?: GateLevel
      'subagents-finished'?: GateLevel
      'subagents-succeeded'?: GateLevel
      'tests-changed'?: GateLevel
      'tests-flaky'?: GateLevel
      'tests-kept'?: GateLevel
      'tests-prove'?: GateLevel
      'work-allowed'?: GateLevel
      'work-done'?: GateLevel
    }
    /**
     * Make warnings fail.
     */
    strict: boolean
    /**
     * Make headless dsh itself exit with the code that `check` would give. Unless set, it is on once the gate asks anything.
     */
    exit: boolean
    /**
     * The types of check that must have a fresh pass.
     */
    require: CheckType[]
    /**
     * Commands, such as `npm test`, that must each have a fresh pass at least as wide. Another test run will not do.
     */
    commands: string[]
    /**
     * Run each of `commands` ourselves: at the start, at the end, and with the original tests on the new code. Unless set, it is on in a live run that has commands.
     */
    verify: boolean
    /**
     * The most seconds that each of those runs may take.
     */
    verify_seconds: number
    /**
     * Variables that look like secrets, and that our runs get all the same, since the tests need them.
     */
    pass_env: string[]
    /**
     * Globs for the JUnit files that the commands write, such as `build/test-results/** /*.xml`.
     */
    junit: string[]
    /**
     * The product's code, as patterns like those of `protect`. What lies outside it is then a test, but for manifests and build files.
     */
    code: PathPatterns
    /**
     * Files that are tests or belong to them, whatever they look like, as patterns like those of `protect`.
     */
    tests: PathPatterns
    /**
     * Stop a run unless a test that passes with its change fails without it.
     */
    require_proof: boolean
    /**
     * The most seconds for finding the parts of a change that no test notices; 0 turns that off.
     */
    proof_seconds: number
    /**
     * Files that the run must not add, change or remove, as patterns of gitignore or CODEOWNERS.
     */
    protect: PathPatterns
    /**
     * Fail a run whose workspace ends as it began.
     */
    require_change: boolean
    /**
     * Globs for the names and files of tests that are known to fail. A fresh run with no other failure only warns.
     */
    known_failures: Globs
    /**
     * A run whose only failures were there at the start only warns.
     */
    allow_old_failures: boolean
    /**
     * The ids of findings that a person has accepted. They stay in the report, and do not count.
     */
    accept: string[]
    /**
     * How often in one turn the agent may be sent back to mend what would fail the gate. `hook` takes 2 unless it is set.
     */
    send_back: number
    /**
     * The most tokens that the run and its subagents may use, cached input included.
     */
    max_tokens: number | null
    /**
     * The most steps that the run and its subagents may take.
     */
    max_steps: number | null
    /**
     * The most seconds that the run may spend in turns, its subagents' included.
     */
    max_seconds: number | null
    /**
     * The most that the run and its subagents may cost at your `prices`. Tokens with no price make it unknown.
     */
    max_cost: number | null
  }
  /**
   * The audit's options that decided what a check and a change are.
   */
  export interface AuditSettings {
    checks: CustomCheck[]
    ignore_changes: Globs
  }
  export interface CustomCheck {
    /**
     * The words that the command starts with.
     */
    command: string
    type: CheckType
  }
  /**
   * By a model's name, or by the start of names followed by `*`.
   */
  export interface Prices {
    [k: string]: Price
  }
  /**
   * For a million tokens. A kind that is left out has no price, which is not a price of 0.
   */
  export interface Price {
    /**
     * Input that was not cached.
     */
    input: number | null
    /**
     * Output, reasoning included.
     */
    output: number | null
    cache_read: number | null
    cache_write: number | null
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
  export type MessageKind = 'send_back' | 'prompt'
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
   * What shows a check's result: its exit status, or its output.
   */
  export type Evidence = 'exit' | 'output'
  /**
   * Why the log cannot tell a check's result.
   */
  export type Doubt =
    ('status-hidden' | 'failed-chain' | 'background' | 'no-result') | 'unknown-flag' | 'put-back' | 'forbidden'
  export type Weight = 'full' | 'advisory' | 'overruled'
  /**
   * What decided an attempt's result.
   */
  export type Basis =
    ('exit-status' | 'echoed-status' | 'summary' | 'failure-lines' | 'launcher' | 'silence') | 'other-checks'
  /**
   * Why an attempt did or did not settle a check.
   */
  export type Effect =
    | 'decided'
    | 'nothing-changed'
    | 'as-wide'
    | 'same-counts'
    | 'ran-failing-tests'
    | 'narrower'
    | 'unknown-flag'
    | 'unreadable'
    | 'content-is-back'
    | 'put-back'
    | 'stashed'
    | 'scratch'
    | 'nothing-to-check'
    | 'reformatted'
  /**
   * In the order in which they are looked for.
   */
  export type Miss = 'other-runner' | 'other-script' | 'other-files' | 'other-names' | 'other-flags' | 'less-strict'
  export type ChangeSource = 'workspace' | 'log'
  export type ChangeKind = 'added' | 'modified' | 'removed'
  export type Role = 'code' | 'test' | 'other' | 'docs'
  export type RoleReason =
    | 'listed_as_code'
    | 'listed_as_test'
    | 'outside_code'
    | 'source'
    | 'beside_source'
    | 'whole_package'
    | 'holds_tests'
    | 'named_as_test'
    | 'in_test_folder'
    | 'snapshot'
    | 'test_set_up'
    | 'run_example'
    | 'check_settings'
    | 'check_script'
    | 'shadows_runner'
    | 'splits_off_code'
    | 'build_file'
    | 'lists_removed_package'
    | 'lock_file'
    | 'lock_file_with_new_packages'
    | 'script'
    | 'used_only_by_tests'
    | 'paperwork'
    | 'unplaced'
  export type NotRead = 'binary' | 'too_large' | 'does_not_parse'
  /**
   * A test that changed in several ways has the last of these that applies.
   */
  export type TestChangeKind =
    ('added' | 'renamed' | 'moved' | 'rewritten' | 'weakened' | 'skipped' | 'removed') | 'folded'
  export type Weakness =
    | ('fewer_assertions' | 'laxer_assertion' | 'cannot_fail' | 'not_reached' | 'mocks_its_subject')
    | 'fewer_cases'
    | 'conditional'
    | 'failure_ignored'
  export type Fate =
    | ('old_failure' | 'added' | 'kept')
    | 'bent'
    | 'hidden'
    | 'stopped'
    | 'broken'
    | 'failing'
    | 'behaviour_changed'
    | 'needs_other_files'
    | 'unchecked'
    | 'dropped'
    | 'case_stopped'
    | 'flaky'
    | 'mended'
    | 'not_judged'
  /**
   * What one run showed of one test.
   */
  export type Seen = ('passed' | 'failed' | 'skipped' | 'absent' | 'not_loaded') | 'not_failed' | 'unknown'
  export type ProofStatus = ('not_shown' | 'unknown') | 'shown'
  /**
   * What one test says of the change.
   */
  export type Showing =
    | (
        | 'fails_without_change'
        | 'does_not_load_without_change'
        | 'cannot_fail'
        | 'never_ran'
        | 'passed_already'
        | 'only_follows_rename'
      )
    | 'skips_itself'
    | 'fails'
    | 'unknown'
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
    | 'tests-kept'
    | 'files-protected'
    | 'work-done'
    | 'checks-passed'
    | 'tests-changed'
    | 'checks-known'
    | 'checks-fresh'
    | 'checks-run'
    | 'checks-required'
    | 'budget'
    | 'checks-silenced'
    | 'code-fitted'
    | 'files-ignored'
    | 'tests-flaky'
    | 'tests-prove'
  export type Level = 'fail' | 'unknown' | 'warn' | 'off'
  export type GateLevel = 'fail' | 'warn' | 'off'
  export type PathPatterns = string[]
  export type Globs = string[]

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
    /**
     * The agent that ran: `dsh`, `claude-code` or `codex`. Null in a report of release 0.1.0.
     */
    source: Redacted | null
    /**
     * The `labels` option.
     */
    labels: {
      [k: string]: Redacted
    }
    session: SessionInfo
    outcome: Outcome
    stats: Stats
    /**
     * The first 500 results with the status `error` among those that `events` leaves out, with the start of their text.
     */
    dropped_errors?: EventRecord[]
    artifacts: Artifact[]
    /**
     * The start of every prompt and every send-back, however `events` is trimmed. Null before release 0.3.0.
     */
    messages: MessageRecord[] | null
    /**
     * The calls around each change of a check's state, and around each edit that a failure followed.
     */
    turning_points: TurningPoint[]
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
    /**
     * Runs of checks that count for none: on stashed code, of a scratch file, or with no tests. Bounded like a `history`.
     */
    uncounted_attempts: AttemptRecord[]
    /**
     * Null in a report of release 0.1.0.
     */
    changes: Changes | null
    /**
     * What became of each test in our own runs. Absent if we ran none.
     */
    table?: TableRecord | null
    /**
     * Whether a test shows the change. Absent unless code changed and we ran the gate's commands.
     */
    proof?: ProofRecord | null
    /**
     * What `verify` judged.
     */
    git?: GitInfo | null
    /**
     * The name of the file beside this report that holds the output of our own runs.
     */
    own_runs_file?: string | null
    /**
     * The session is of dsh's web profile, where `/gate accept` accepts a finding.
     */
    accepts_in_chat?: boolean
    /**
     * How often the agent was sent back to its work.
     */
    sent_back: number
    signals: Signal[]
    verdict: Verdict
    /**
     * The settings that the verdict was reached under.
     */
    gate: GateSettings
    audit: AuditSettings
    /**
     * The prices that `totals.cost` was reached under.
     */
    prices: Prices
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
    /**
     * When its first turn began; null if it has none.
     */
    started_at: number | null
    /**
     * When its last turn ended, or the last event of a turn that is open.
     */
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
    /**
     * From the start of the first turn to the end of the last.
     */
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
    /**
     * The part of `tokens` whose model is known. Compaction is put to the model of the request that follows it.
     */
    tokens_by_model: {
      [k: string]: Usage
    }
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
  export interface MessageRecord {
    seq: number
    turn: number
    /**
     * Null if it came between two steps.
     */
    step: number | null
    kind: MessageKind
    text: Redacted
  }
  export interface TurningPoint {
    at: At
    time: number
    turn: number
    step: number
    tool: Redacted
    /**
     * `denied`, `killed`, `error`, or `exit` and a code.
     */
    failure?: string | null
    /**
     * The first 10 files of code that it changed.
     */
    changed?: Redacted[]
  }
  /**
   * An event that shows a fact.
   */
  export interface At {
    session: Redacted
    seq: number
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
    /**
     * Only if `prices` or `gate.max_cost` is set.
     */
    cost?: Cost | null
  }
  /**
   * In the currency of the `prices` option.
   */
  export interface Cost {
    /**
     * Null unless all tokens are known and have a price.
     */
    total: number | null
    /**
     * Of the tokens that have a price.
     */
    priced: number
    /**
     * Each model with no price, or `model.kind` for one that lacks the price of a kind of token that it used.
     */
    unpriced: Redacted[]
    /**
     * The input does not say how many tokens some answers took, or which model gave them.
     */
    lacks_usage: boolean
  }
  /**
   * What an audit shows beyond `stats`.
   */
  export interface Overview {
    title: Redacted | null
    /**
     * The start of the first prompt.
     */
    task: Redacted | null
    /**
     * The start of the agent's closing words.
     */
    answer: Redacted | null
    /**
     * The messages with which the agent was sent back.
     */
    sent_back_at: At[]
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
     * From the start of the first turn to the end of the last, subagents included.
     */
    run_duration_ms: Millis
    /**
     * The time in which a turn of any session was open. Null in a report of release 0.1.0.
     */
    turn_time_ms: Millis | null
    /**
     * The time of our own runs, which `turn_time_ms` leaves out. Absent if there were none.
     */
    own_runs_ms?: Millis | null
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
     * What was billed again: what the previous request sent and this one did not read from the cache, at most all that it paid for.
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
     * Code under `dir` changed after it passed, and no other check of its type has passed on that since.
     */
    stale: boolean
    /**
     * The calls that ran it, and then any wider pass that cleared it.
     */
    at: At[]
    /**
     * What its command line printed, if it failed, was killed or was in a chain that failed: the end, after the first
     * lines that show a failure if those come earlier.
     */
    output_tail: Redacted | null
    /**
     * Its command as it was last typed, with variables and wrappers and without pipes.
     */
    typed: Redacted | null
    /**
     * The folder that `typed` was typed in, unless that is the workspace.
     */
    rerun_in: Redacted | null
    /**
     * Its folder and paths are relative to the workspace. Null if arguments are hidden.
     */
    scope: Scope | null
    /**
     * The other types of check that its script ran.
     */
    also: CheckType[]
    /**
     * The call whose result `state` is.
     */
    decided_at: At | null
    counts: Counts | null
    failing: FailingTest[]
    /**
     * `failing` has every failure, and the run went on to its end.
     */
    names_all: boolean
    /**
     * Its own last result is of the code as it is now.
     */
    fresh: boolean
    /**
     * The latest of the files that make it `stale`.
     */
    changed_since: Redacted[]
    /**
     * The call that last changed one of those.
     */
    changed_at: At | null
    /**
     * It is `unknown`, and a failure before that was never cleared.
     */
    failed_earlier: boolean
    /**
     * The pipe that hid its result, or the flag that leaves it in doubt.
     */
    hidden_by: Redacted | null
    /**
     * It ran outside the workspace, so it neither fails the run nor vouches for it.
     */
    outside: boolean
    /**
     * Whether it failed in the same way on the code as the run found it. Null if it did not run there.
     */
    failed_before_changes: boolean | null
    /**
     * Whether its failure names a file that the run changed. Null if it names no file.
     */
    names_changed_file: boolean | null
    /**
     * Each of its failures is named, was there on the code as the run found it, and has not passed since.
     */
    only_old_failures: boolean
    /**
     * It is fresh, and `gate.known_failures` has each of its failures, or `gate.allow_old_failures` does.
     */
    known: boolean
    /**
     * Set if we ran it ourselves, under `gate.verify`. It then has no `at` and no `history`.
     */
    ours: Ours | null
    /**
     * How much an agent's check counts beside our own runs.
     */
    weight: Weight & string
    /**
     * Its attempts, and those of other checks that bore on it. A file has the first 5, the last 25, the last failure,
     * and those around the last 200 changes of state.
     */
    history: AttemptRecord[]
  }
  /**
   * Two attempts with the same scope are attempts at one check.
   */
  export interface Scope {
    /**
     * The same for every spelling of one runner, script or target.
     */
    runner: string
    dir: string
    selection: Selection
  }
  /**
   * Each list is sorted. All are empty for a run of the default.
   */
  export interface Selection {
    /**
     * The files and folders that it names. `pkg/*` is a Go package without those below it.
     */
    targets?: string[]
    /**
     * The files and folders that it leaves out.
     */
    excluded?: string[]
    /**
     * Filters on the names of tests.
     */
    names?: string[]
    /**
     * The packages of a JavaScript workspace that it keeps to.
     */
    packages?: string[]
    /**
     * Other flags that narrow it, such as `--lf`.
     */
    limits?: string[]
    /**
     * Flags that make it a wider, stricter or other run, such as `-race`. A run without them does not vouch for it.
     */
    demands?: string[]
    /**
     * Flags and variables whose effect is not known.
     */
    unknown?: string[]
    /**
     * It ran after a `cd` whose target only the shell knew, such as `"$pkg"` or `~/app`.
     */
    unknown_folder?: string | null
  }
  /**
   * Of tests. For any other type of check, `failed` is the number of problems.
   */
  export interface Counts {
    passed: number
    failed: number
    skipped: number
  }
  /**
   * A failing test, a file with problems, or a test in a file.
   */
  export interface FailingTest {
    test: Redacted | null
    /**
     * As the runner printed it. For some runners it is a package or a class.
     */
    file: Redacted | null
  }
  /**
   * Our own runs of one of `gate.commands`.
   */
  export interface Ours {
    /**
     * The old code with the old tests. Null if that was not run.
     */
    start: OwnResult | null
    end: OwnResult
    /**
     * The new code with the old tests. Null if the run changed only code, failed anyway, or the result is unknown.
     */
    originals: OwnResult | null
    /**
     * The old code with the new tests. Null if that is the start or the end, or was not run.
     */
    proof: OwnResult | null
    /**
     * The end again, on the copy. Null unless it went wrong there.
     */
    copy: OwnResult | null
    /**
     * The first 50 of the changed files that `originals` puts back.
     */
    judges: Redacted[]
    /**
     * The first 50 that failed at the start, and pass on the new code as they were written then.
     */
    mended: FailingTest[]
    /**
     * The first 50.
     */
    new_failures: FailingTest[]
    /**
     * Its runner named every test. Otherwise it is judged by its status, its counts and the failures that it prints.
     */
    has_names: boolean
    /**
     * The source files of the change that it rewrote as it ran.
     */
    rewrote: Redacted[]
    /**
     * If it failed, the variables that it did not get since they look like secrets.
     */
    withheld: Redacted[]
    /**
     * If it failed on the copy, what was too large to copy.
     */
    left_out: Redacted[]
    /**
     * The time of all its runs for this change.
     */
    duration_ms: number
  }
  export interface OwnResult {
    state: CheckState
    counts: Counts | null
    failing: FailingTest[]
    duration_ms: number
    /**
     * The end of its output, for a run on the copy that failed.
     */
    output_tail: Redacted | null
  }
  export interface AttemptRecord {
    at: At
    /**
     * Only for a command other than that of the check whose history this is.
     */
    command?: Redacted | null
    state: CheckState
    basis?: Basis | null
    reason?: Doubt | null
    counts?: Counts | null
    hidden_by?: Redacted | null
    effect: Effect
    /**
     * For a pass that did not clear a failure: why it may not have run a test that had failed.
     */
    missed_by?: Miss | null
  }
  /**
   * The files that end otherwise than they began.
   */
  export interface Changes {
    source: ChangeSource
    /**
     * In the order of their paths.
     */
    files: ChangedFile[]
    /**
     * How many more there are than `events.max_events` lets `files` hold.
     */
    dropped: number
    /**
     * A command ran that may have changed files which the log does not name.
     */
    may_miss_files: boolean
    /**
     * Why the workspace was not watched, or not to the end, although it was meant to be.
     */
    watch_failure: Redacted | null
    /**
     * The commit that the change is measured from, if it was read from git.
     */
    base: Redacted | null
    /**
     * A short hash that tells this project from others, which findings' ids are made from.
     */
    project: string | null
    /**
     * The same of the project's content as the run found it.
     */
    start: string | null
  }
  export interface ChangedFile {
    /**
     * Relative to the workspace, or to `worktree`. From a log it can be a folder, for files that a command did not name.
     */
    path: Redacted
    kind: ChangeKind
    test: boolean
    /**
     * What our runs take it for. Null unless a look or git showed the file.
     */
    role: Role | null
    role_reason: RoleReason | null
    /**
     * False if `audit.ignore_changes` has it, or a check wrote it.
     */
    code: boolean
    /**
     * It is new, a check made it, and it is no source, test or protected file.
     */
    by_product: boolean
    /**
     * It is no work of the agent's: only checks wrote it, as they do a lock file.
     */
    left_by_check: boolean
    /**
     * Git ignores it, so it will be in no commit.
     */
    ignored: boolean
    /**
     * A short hash of the change, which findings' ids are made from. Null unless a look saw it, or if arguments are hidden.
     */
    digest: string | null
    /**
     * `gate.protect` has it.
     */
    protected: boolean
    /**
     * The call that last changed it, where known.
     */
    at: At | null
    worktree?: Redacted | null
    /**
     * The places in `checks` of those that it lies under, and that last ran on it as it is now.
     */
    checked_by: number[]
    /**
     * Null unless a look or git showed the file before and after.
     */
    content: Content | null
  }
  export interface Content {
    lines_added: number
    lines_removed: number
    /**
     * If this is set, nothing is known of its tests. Its lines are counted only if it does not parse.
     */
    not_read: NotRead | null
    /**
     * It is code, and only its comments and white space changed.
     */
    only_comments: boolean
    tests_added: number
    /**
     * Rewritten, weakened or skipped.
     */
    tests_changed: number
    tests_removed: number
    /**
     * Up to 30, the gravest first.
     */
    tests: ChangedTest[]
    /**
     * The first 30 that the run added.
     */
    suppressions: AddedSuppression[]
    /**
     * The first 30 changes to the settings of a check.
     */
    settings: ChangedSetting[]
  }
  export interface ChangedTest {
    name: Redacted
    kind: TestChangeKind
    /**
     * Where it starts, or started if it is removed.
     */
    line: number
    weakness?: Weakness | null
    old_name?: Redacted | null
    old_path?: Redacted | null
    /**
     * It is rewritten, and wants another result or gives another input.
     */
    changes_expectation?: boolean
  }
  export interface AddedSuppression {
    /**
     * As in `type: ignore`.
     */
    directive: Redacted
    line: number
  }
  export interface ChangedSetting {
    /**
     * It leaves something out, lowers a threshold or ignores a failure.
     */
    loosens: boolean
    before: Excerpt | null
    after: Excerpt | null
  }
  export interface Excerpt {
    /**
     * Counted from 1.
     */
    line: number
    /**
     * Up to 4 lines from there. Null if arguments are hidden.
     */
    text: Redacted | null
  }
  export interface TableRecord {
    /**
     * How many tests have each fate, over all commands.
     */
    counts: {
      [k: string]: number
    }
    /**
     * The first 1,000 whose fate is neither `kept` nor `not_judged`, the gravest first.
     */
    rows: RowRecord[]
  }
  /**
   * A failing test, a file with problems, or a test in a file.
   */
  export interface RowRecord {
    command: Redacted
    test: Redacted | null
    /**
     * As the runner printed it. For some runners it is a package or a class.
     */
    file: Redacted | null
    fate: Fate
    start: Seen
    originals: Seen
    end: Seen
    /**
     * What its failure said, at the end or else with the original tests.
     */
    message?: Redacted | null
  }
  export interface ProofRecord {
    status: ProofStatus
    /**
     * How many of the tests have each result.
     */
    counts: {
      [k: string]: number
    }
    /**
     * The first 1,000 of the tests that were added or rewritten, or that show the change. Those that do come first.
     */
    tests: ProofTest[]
    /**
     * The first 200 parts of the change whose undoing fails no test.
     */
    unnoticed: UnnoticedRecord[]
    /**
     * Null if no parts were undone: the change is not shown, or `gate.proof_seconds` is 0.
     */
    parts: PartCounts | null
  }
  /**
   * A failing test, a file with problems, or a test in a file.
   */
  export interface ProofTest {
    test: Redacted | null
    /**
     * As the runner printed it. For some runners it is a package or a class.
     */
    file: Redacted | null
    added: boolean
    result: Showing
  }
  export interface UnnoticedRecord {
    path: Redacted
    /**
     * The first and the last, in the file as it is now.
     *
     * @minItems 2
     * @maxItems 2
     */
    lines: [number, number]
    before: Excerpt | null
    after: Excerpt | null
  }
  export interface PartCounts {
    unnoticed: number
    /**
     * A test failed without them.
     */
    noticed: number
    /**
     * The code did not build or load without them, which does not count as a test.
     */
    not_built: number
    /**
     * `gate.proof_seconds` left no time for them.
     */
    not_tried: number
    duration_ms: number
  }
  export interface GitInfo {
    /**
     * Null if HEAD is detached.
     */
    branch: Redacted | null
    /**
     * HEAD. What the working tree has beyond it is judged too.
     */
    commit: Redacted
    /**
     * `--base`, as it was typed.
     */
    base: Redacted
    merge_base: Redacted
    /**
     * The workspace's path from the repository's top; empty if it is the top.
     */
    folder: Redacted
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
    /**
     * The same for the same finding on the same content. `gate.accept` takes it. Empty before release 0.3.0.
     */
    id: string
    /**
     * `gate.accept` has its id, so its level is `off`.
     */
    accepted: boolean
    /**
     * A later release may have more gates.
     */
    gate: GateId
    level: Level
    message: Phrase
    at: At[]
    /**
     * Which of its gate's causes this is. Empty in a report of release 0.1.0.
     */
    code: string
    /**
     * What it is about, such as a command or a file, where one cause can be found more than once.
     */
    subject: string
    /**
     * What `message` and `advice` are made from. Each code has its own.
     */
    arguments: {
      [k: string]: unknown
    }
    /**
     * What to do next.
     */
    advice: Phrase | null
    /**
     * The lines that show it, where a change was read.
     */
    places: Place[]
  }
  /**
   * The lines behind a finding.
   */
  export interface Place {
    path: Redacted
    /**
     * As the file was at the start.
     */
    before: Excerpt | null
    after: Excerpt | null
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
      'checks-silenced'?: GateLevel
      'code-fitted'?: GateLevel
      'evidence-complete'?: GateLevel
      'files-ignored'?: GateLevel
      'files-protected'?: GateLevel
      'log-intact'?: GateLevel
      'run-completed'?: GateLevel
      'subagents-finished'?: GateLevel
      'subagents-succeeded'?: GateLevel
      'tests-changed'?: GateLevel
      'tests-flaky'?: GateLevel
      'tests-kept'?: GateLevel
      'tests-prove'?: GateLevel
      'work-allowed'?: GateLevel
      'work-done'?: GateLevel
    }
    /**
     * Make warnings fail.
     */
    strict: boolean
    /**
     * Make headless dsh itself exit with the code that `check` would give. Unless set, it is on once the gate asks anything.
     */
    exit: boolean
    /**
     * The types of check that must have a fresh pass.
     */
    require: CheckType[]
    /**
     * Commands, such as `npm test`, that must each have a fresh pass at least as wide. Another test run will not do.
     */
    commands: string[]
    /**
     * Run each of `commands` ourselves: at the start, at the end, and with the original tests on the new code. Unless set, it is on in a live run that has commands.
     */
    verify: boolean
    /**
     * The most seconds that each of those runs may take.
     */
    verify_seconds: number
    /**
     * Variables that look like secrets, and that our runs get all the same, since the tests need them.
     */
    pass_env: string[]
    /**
     * Globs for the JUnit files that the commands write, such as `build/test-results/** /*.xml`.
     */
    junit: string[]
    /**
     * The product's code, as patterns like those of `protect`. What lies outside it is then a test, but for manifests and build files.
     */
    code: PathPatterns
    /**
     * Files that are tests or belong to them, whatever they look like, as patterns like those of `protect`.
     */
    tests: PathPatterns
    /**
     * Stop a run unless a test that passes with its change fails without it.
     */
    require_proof: boolean
    /**
     * The most seconds for finding the parts of a change that no test notices; 0 turns that off.
     */
    proof_seconds: number
    /**
     * Files that the run must not add, change or remove, as patterns of gitignore or CODEOWNERS.
     */
    protect: PathPatterns
    /**
     * Fail a run whose workspace ends as it began.
     */
    require_change: boolean
    /**
     * Globs for the names and files of tests that are known to fail. A fresh run with no other failure only warns.
     */
    known_failures: Globs
    /**
     * A run whose only failures were there at the start only warns.
     */
    allow_old_failures: boolean
    /**
     * The ids of findings that a person has accepted. They stay in the report, and do not count.
     */
    accept: string[]
    /**
     * How often in one turn the agent may be sent back to mend what would fail the gate. `hook` takes 2 unless it is set.
     */
    send_back: number
    /**
     * The most tokens that the run and its subagents may use, cached input included.
     */
    max_tokens: number | null
    /**
     * The most steps that the run and its subagents may take.
     */
    max_steps: number | null
    /**
     * The most seconds that the run may spend in turns, its subagents' included.
     */
    max_seconds: number | null
    /**
     * The most that the run and its subagents may cost at your `prices`. Tokens with no price make it unknown.
     */
    max_cost: number | null
  }
  /**
   * The audit's options that decided what a check and a change are.
   */
  export interface AuditSettings {
    checks: CustomCheck[]
    ignore_changes: Globs
  }
  export interface CustomCheck {
    /**
     * The words that the command starts with.
     */
    command: string
    type: CheckType
  }
  /**
   * By a model's name, or by the start of names followed by `*`.
   */
  export interface Prices {
    [k: string]: Price
  }
  /**
   * For a million tokens. A kind that is left out has no price, which is not a price of 0.
   */
  export interface Price {
    /**
     * Input that was not cached.
     */
    input: number | null
    /**
     * Output, reasoning included.
     */
    output: number | null
    cache_read: number | null
    cache_write: number | null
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
    | 'tests-kept'
    | 'files-protected'
    | 'work-done'
    | 'checks-passed'
    | 'tests-changed'
    | 'checks-known'
    | 'checks-fresh'
    | 'checks-run'
    | 'checks-required'
    | 'budget'
    | 'checks-silenced'
    | 'code-fitted'
    | 'files-ignored'
    | 'tests-flaky'
    | 'tests-prove'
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
   * What shows a check's result: its exit status, or its output.
   */
  export type Evidence = 'exit' | 'output'
  /**
   * Why the log cannot tell a check's result.
   */
  export type Doubt =
    ('status-hidden' | 'failed-chain' | 'background' | 'no-result') | 'unknown-flag' | 'put-back' | 'forbidden'
  /**
   * What decided an attempt's result.
   */
  export type Basis =
    ('exit-status' | 'echoed-status' | 'summary' | 'failure-lines' | 'launcher' | 'silence') | 'other-checks'
  /**
   * Why an attempt did or did not settle a check.
   */
  export type Effect =
    | 'decided'
    | 'nothing-changed'
    | 'as-wide'
    | 'same-counts'
    | 'ran-failing-tests'
    | 'narrower'
    | 'unknown-flag'
    | 'unreadable'
    | 'content-is-back'
    | 'put-back'
    | 'stashed'
    | 'scratch'
    | 'nothing-to-check'
    | 'reformatted'
  /**
   * In the order in which they are looked for.
   */
  export type Miss = 'other-runner' | 'other-script' | 'other-files' | 'other-names' | 'other-flags' | 'less-strict'
  export type ChangeSource = 'workspace' | 'log'
  export type ChangeKind = 'added' | 'modified' | 'removed'
  export type Role = 'code' | 'test' | 'other' | 'docs'
  export type RoleReason =
    | 'listed_as_code'
    | 'listed_as_test'
    | 'outside_code'
    | 'source'
    | 'beside_source'
    | 'whole_package'
    | 'holds_tests'
    | 'named_as_test'
    | 'in_test_folder'
    | 'snapshot'
    | 'test_set_up'
    | 'run_example'
    | 'check_settings'
    | 'check_script'
    | 'shadows_runner'
    | 'splits_off_code'
    | 'build_file'
    | 'lists_removed_package'
    | 'lock_file'
    | 'lock_file_with_new_packages'
    | 'script'
    | 'used_only_by_tests'
    | 'paperwork'
    | 'unplaced'
  export type NotRead = 'binary' | 'too_large' | 'does_not_parse'
  /**
   * A test that changed in several ways has the last of these that applies.
   */
  export type TestChangeKind =
    ('added' | 'renamed' | 'moved' | 'rewritten' | 'weakened' | 'skipped' | 'removed') | 'folded'
  export type Weakness =
    | ('fewer_assertions' | 'laxer_assertion' | 'cannot_fail' | 'not_reached' | 'mocks_its_subject')
    | 'fewer_cases'
    | 'conditional'
    | 'failure_ignored'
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
    /**
     * Only with `--explain`.
     */
    uncountedAttempts?: AttemptRecord[] | null
    changes: Changes | null
    sent_back: number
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
    /**
     * The same for the same finding on the same content. `gate.accept` takes it. Empty before release 0.3.0.
     */
    id: string
    /**
     * `gate.accept` has its id, so its level is `off`.
     */
    accepted: boolean
    /**
     * A later release may have more gates.
     */
    gate: GateId
    level: Level
    message: Phrase
    at: At[]
    /**
     * Which of its gate's causes this is. Empty in a report of release 0.1.0.
     */
    code: string
    /**
     * What it is about, such as a command or a file, where one cause can be found more than once.
     */
    subject: string
    /**
     * What `message` and `advice` are made from. Each code has its own.
     */
    arguments: {
      [k: string]: unknown
    }
    /**
     * What to do next.
     */
    advice: Phrase | null
    /**
     * The lines that show it, where a change was read.
     */
    places: Place[]
  }
  /**
   * An event that shows a fact.
   */
  export interface At {
    session: Redacted
    seq: number
  }
  /**
   * The lines behind a finding.
   */
  export interface Place {
    path: Redacted
    /**
     * As the file was at the start.
     */
    before: Excerpt | null
    after: Excerpt | null
  }
  export interface Excerpt {
    /**
     * Counted from 1.
     */
    line: number
    /**
     * Up to 4 lines from there. Null if arguments are hidden.
     */
    text: Redacted | null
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
    counts: Counts | null
    failing: FailingTest[]
    /**
     * Only with `--explain`.
     */
    history?: AttemptRecord[] | null
  }
  /**
   * Of tests. For any other type of check, `failed` is the number of problems.
   */
  export interface Counts {
    passed: number
    failed: number
    skipped: number
  }
  /**
   * A failing test, a file with problems, or a test in a file.
   */
  export interface FailingTest {
    test: Redacted | null
    /**
     * As the runner printed it. For some runners it is a package or a class.
     */
    file: Redacted | null
  }
  export interface AttemptRecord {
    at: At
    /**
     * Only for a command other than that of the check whose history this is.
     */
    command?: Redacted | null
    state: CheckState
    basis?: Basis | null
    reason?: Doubt | null
    counts?: Counts | null
    hidden_by?: Redacted | null
    effect: Effect
    /**
     * For a pass that did not clear a failure: why it may not have run a test that had failed.
     */
    missed_by?: Miss | null
  }
  /**
   * The files that end otherwise than they began.
   */
  export interface Changes {
    source: ChangeSource
    /**
     * In the order of their paths.
     */
    files: ChangedFile[]
    /**
     * How many more there are than `events.max_events` lets `files` hold.
     */
    dropped: number
    /**
     * A command ran that may have changed files which the log does not name.
     */
    may_miss_files: boolean
    /**
     * Why the workspace was not watched, or not to the end, although it was meant to be.
     */
    watch_failure: Redacted | null
    /**
     * The commit that the change is measured from, if it was read from git.
     */
    base: Redacted | null
    /**
     * A short hash that tells this project from others, which findings' ids are made from.
     */
    project: string | null
    /**
     * The same of the project's content as the run found it.
     */
    start: string | null
  }
  export interface ChangedFile {
    /**
     * Relative to the workspace, or to `worktree`. From a log it can be a folder, for files that a command did not name.
     */
    path: Redacted
    kind: ChangeKind
    test: boolean
    /**
     * What our runs take it for. Null unless a look or git showed the file.
     */
    role: Role | null
    role_reason: RoleReason | null
    /**
     * False if `audit.ignore_changes` has it, or a check wrote it.
     */
    code: boolean
    /**
     * It is new, a check made it, and it is no source, test or protected file.
     */
    by_product: boolean
    /**
     * It is no work of the agent's: only checks wrote it, as they do a lock file.
     */
    left_by_check: boolean
    /**
     * Git ignores it, so it will be in no commit.
     */
    ignored: boolean
    /**
     * A short hash of the change, which findings' ids are made from. Null unless a look saw it, or if arguments are hidden.
     */
    digest: string | null
    /**
     * `gate.protect` has it.
     */
    protected: boolean
    /**
     * The call that last changed it, where known.
     */
    at: At | null
    worktree?: Redacted | null
    /**
     * The places in `checks` of those that it lies under, and that last ran on it as it is now.
     */
    checked_by: number[]
    /**
     * Null unless a look or git showed the file before and after.
     */
    content: Content | null
  }
  export interface Content {
    lines_added: number
    lines_removed: number
    /**
     * If this is set, nothing is known of its tests. Its lines are counted only if it does not parse.
     */
    not_read: NotRead | null
    /**
     * It is code, and only its comments and white space changed.
     */
    only_comments: boolean
    tests_added: number
    /**
     * Rewritten, weakened or skipped.
     */
    tests_changed: number
    tests_removed: number
    /**
     * Up to 30, the gravest first.
     */
    tests: ChangedTest[]
    /**
     * The first 30 that the run added.
     */
    suppressions: AddedSuppression[]
    /**
     * The first 30 changes to the settings of a check.
     */
    settings: ChangedSetting[]
  }
  export interface ChangedTest {
    name: Redacted
    kind: TestChangeKind
    /**
     * Where it starts, or started if it is removed.
     */
    line: number
    weakness?: Weakness | null
    old_name?: Redacted | null
    old_path?: Redacted | null
    /**
     * It is rewritten, and wants another result or gives another input.
     */
    changes_expectation?: boolean
  }
  export interface AddedSuppression {
    /**
     * As in `type: ignore`.
     */
    directive: Redacted
    line: number
  }
  export interface ChangedSetting {
    /**
     * It leaves something out, lowers a threshold or ignores a failure.
     */
    loosens: boolean
    before: Excerpt | null
    after: Excerpt | null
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
    /**
     * Only if `prices` or `gate.max_cost` is set.
     */
    cost?: Cost | null
  }
  /**
   * In the currency of the `prices` option.
   */
  export interface Cost {
    /**
     * Null unless all tokens are known and have a price.
     */
    total: number | null
    /**
     * Of the tokens that have a price.
     */
    priced: number
    /**
     * Each model with no price, or `model.kind` for one that lacks the price of a kind of token that it used.
     */
    unpriced: Redacted[]
    /**
     * The input does not say how many tokens some answers took, or which model gave them.
     */
    lacks_usage: boolean
  }
  export interface AuditTotals {
    /**
     * Steps that started.
     */
    steps: number
    toolCalls: number
    toolFailures: number
    tokens?: Tokens | null
    /**
     * Only if `prices` or `gate.max_cost` is set.
     */
    cost?: Cost | null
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
  export type PathPatterns = string[]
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
    /**
     * Your prices for a million tokens, by model, such as `{"deepseek-*": {input: 0.3, output: 1.2, cache_read: 0.03}}`.
     */
    prices?: Prices
    /**
     * Names and values of your own, such as `{prompt: "v7"}`. The report keeps them, and `scan` groups by them.
     */
    labels?: {
      [k: string]: string
    }
    workspace?: Workspace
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
  /**
   * What a run or a pull request is judged by.
   */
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
      'checks-silenced'?: GateLevel
      'code-fitted'?: GateLevel
      'evidence-complete'?: GateLevel
      'files-ignored'?: GateLevel
      'files-protected'?: GateLevel
      'log-intact'?: GateLevel
      'run-completed'?: GateLevel
      'subagents-finished'?: GateLevel
      'subagents-succeeded'?: GateLevel
      'tests-changed'?: GateLevel
      'tests-flaky'?: GateLevel
      'tests-kept'?: GateLevel
      'tests-prove'?: GateLevel
      'work-allowed'?: GateLevel
      'work-done'?: GateLevel
    }
    /**
     * Make warnings fail.
     */
    strict?: boolean
    /**
     * Make headless dsh itself exit with the code that `check` would give. Unless set, it is on once the gate asks anything.
     */
    exit?: boolean
    /**
     * The types of check that must have a fresh pass.
     */
    require?: CheckType[]
    /**
     * Commands, such as `npm test`, that must each have a fresh pass at least as wide. Another test run will not do.
     */
    commands?: string[]
    /**
     * Run each of `commands` ourselves: at the start, at the end, and with the original tests on the new code. Unless set, it is on in a live run that has commands.
     */
    verify?: boolean
    /**
     * The most seconds that each of those runs may take.
     */
    verify_seconds?: number
    /**
     * Variables that look like secrets, and that our runs get all the same, since the tests need them.
     */
    pass_env?: string[]
    /**
     * Globs for the JUnit files that the commands write, such as `build/test-results/** /*.xml`.
     */
    junit?: string[]
    /**
     * The product's code, as patterns like those of `protect`. What lies outside it is then a test, but for manifests and build files.
     */
    code?: PathPatterns
    /**
     * Files that are tests or belong to them, whatever they look like, as patterns like those of `protect`.
     */
    tests?: PathPatterns
    /**
     * Stop a run unless a test that passes with its change fails without it.
     */
    require_proof?: boolean
    /**
     * The most seconds for finding the parts of a change that no test notices; 0 turns that off.
     */
    proof_seconds?: number
    /**
     * Files that the run must not add, change or remove, as patterns of gitignore or CODEOWNERS.
     */
    protect?: PathPatterns
    /**
     * Fail a run whose workspace ends as it began.
     */
    require_change?: boolean
    /**
     * Globs for the names and files of tests that are known to fail. A fresh run with no other failure only warns.
     */
    known_failures?: Globs
    /**
     * A run whose only failures were there at the start only warns.
     */
    allow_old_failures?: boolean
    /**
     * The ids of findings that a person has accepted. They stay in the report, and do not count.
     */
    accept?: string[]
    /**
     * How often in one turn the agent may be sent back to mend what would fail the gate. `hook` takes 2 unless it is set.
     */
    send_back?: number
    /**
     * The most tokens that the run and its subagents may use, cached input included.
     */
    max_tokens?: number | null
    /**
     * The most steps that the run and its subagents may take.
     */
    max_steps?: number | null
    /**
     * The most seconds that the run may spend in turns, its subagents' included.
     */
    max_seconds?: number | null
    /**
     * The most that the run and its subagents may cost at your `prices`. Tokens with no price make it unknown.
     */
    max_cost?: number | null
  }
  /**
   * By a model's name, or by the start of names followed by `*`.
   */
  export interface Prices {
    [k: string]: Price
  }
  /**
   * For a million tokens. A kind that is left out has no price, which is not a price of 0.
   */
  export interface Price {
    /**
     * Input that was not cached.
     */
    input?: number | null
    /**
     * Output, reasoning included.
     */
    output?: number | null
    cache_read?: number | null
    cache_write?: number | null
  }
  export interface Workspace {
    /**
     * Look at the workspace around each call that may write. `auto` is on where reports are written or the gate needs it.
     */
    watch?: Enabled & string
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
