// `ctx.requestFlightRecorder`. The names are dsh-request-flight-recorder's, so that code written for it compiles here.

export const FLIGHT_RECORDER_PROTOCOL_VERSION: 1
export const FLIGHT_RECORD_SCHEMA_VERSION: 1
export const FLIGHT_LIMITS: Readonly<{
  nameCharacters: 256
  tools: 128
  promptSections: 256
  promptContexts: 256
  promptVariables: 256
  messageCounterKeys: 64
  toolSchemaNodes: 4096
}>

export type RequestAttemptId = string
export function RequestAttemptId(value: string): RequestAttemptId

type Counts<Key extends string = string> = Readonly<Record<Key, number>>

export type FlightEvidenceKind = 'exact' | 'derived' | 'inferred'
export type FlightEvidence = Readonly<{
  kind: FlightEvidenceKind
  source: 'llm/stream' | 'agent/request' | 'system-prompt/assemble'
}>
export type MessageSummary = Readonly<{ total: number; byRole: Counts; bySource: Counts; byBlockType: Counts }>
export type ToolSummary = Readonly<{ name: string; parameterNodes: number }>
export type PromptContributionSummary = Readonly<{ name: string; characters: number }>

export type RequestSummary = Readonly<{
  provider: string
  model: string
  reasoningEffort?: string
  temperature?: number
  maxTokens?: number
  stopCount?: number
  messages: MessageSummary
  systemCharacters: number
  tools: readonly ToolSummary[]
}>

export type PromptAssemblySummary = Readonly<
  Record<'sections' | 'contexts', readonly PromptContributionSummary[]> &
    Record<'tools' | 'variables', readonly string[]>
>

/** How many observations were past {@link FLIGHT_LIMITS}. */
export type FlightRecordOmissions = Counts<
  | 'requestTools'
  | `prompt${'Tools' | 'Sections' | 'Contexts' | 'Variables'}`
  | `message${'Roles' | 'Sources' | 'BlockTypes'}`
  | 'oversizedNames'
  | 'truncatedToolSchemas'
>

export type FlightErrorKind =
  | 'error'
  | `${'type' | 'range' | 'syntax' | 'reference' | 'uri' | 'eval' | 'aggregate' | 'abort' | 'timeout'}-error`
  | 'non-error-thrown'
export type FlightErrorSummary = Readonly<{ kind: FlightErrorKind }>

type Settled<Ending> = Readonly<
  Ending & {
    /** The time to the first token, in whole milliseconds; absent if none came. */
    firstChunkMs?: number
    totalMs: number
    usage?: Counts<'inputTokens' | 'outputTokens'> &
      Partial<Counts<`${'cacheRead' | 'cacheWrite' | 'reasoning' | 'total'}Tokens`>>
  }
>

export type RunningFlightOutcome = Readonly<{ kind: 'running' }>
export type FinishedFlightOutcome = Settled<{
  kind: 'finished'
  finish: Readonly<{ kind: 'stop' | 'tool-calls' | 'max-tokens' }>
}>
/** `failure.code` is kept only if it is a short upper-case identifier. */
export type ThrewFlightOutcome = Settled<{
  kind: 'threw'
  error: FlightErrorSummary
  failure?: Readonly<{ code?: string; status?: number }>
}>
export type IncompleteFlightOutcome = Settled<{
  kind: 'incomplete'
  reason: 'stream-ended-without-finish' | 'consumer-returned' | 'consumer-threw'
}>
export type FlightOutcome = RunningFlightOutcome | FinishedFlightOutcome | ThrewFlightOutcome | IncompleteFlightOutcome

export type FlightRecord = Readonly<{
  schemaVersion: 1
  id: RequestAttemptId
  sessionId: string
  turn: number
  step: number
  attempt: number
  startedAt: number
  request: RequestSummary
  promptAssembly?: PromptAssemblySummary
  outcome: FlightOutcome
  evidence: readonly FlightEvidence[]
  omissions: FlightRecordOmissions
  /** Present if the request read far less from the cache than the previous one sent. `name` is the tool or prompt section. */
  cacheMiss?: Readonly<{
    cause: 'model' | 'tools' | 'system' | 'history' | 'none'
    tokens: number
    name?: string
    idleMs?: number
  }>
}>

/** A record must match every field that is given. */
export type FlightRecordQuery = Readonly<
  Partial<{
    sessionId: string
    turn: number
    step: number
    provider: string
    model: string
    outcome: FlightOutcome['kind']
    limit: number
  }>
>

export type CorrelationMissReason = `missing-${'signal' | 'pending'}` | `${'agent' | 'session'}-mismatch`
export type FlightRecorderHealth = Counts<
  | 'captured'
  | 'completed'
  | 'active'
  | 'retained'
  | 'evicted'
  | 'truncatedRecords'
  | 'correlationMisses'
  | 'projectionFailures'
  | 'subscriberFailures'
> &
  Readonly<{ correlationMissesByReason: Counts<CorrelationMissReason> }>

export type FlightRecorderInfo = Readonly<{
  protocolVersion: 1
  recordSchemaVersion: 1
  capabilities: readonly ['diff', 'health', 'query', 'snapshot', 'subscribe']
}>
export type FlightRecorderCapability = FlightRecorderInfo['capabilities'][number]
export type FlightRecorderSnapshot = Readonly<{
  info: FlightRecorderInfo
  revision: number
  health: FlightRecorderHealth
  records: readonly FlightRecord[]
}>
export type FlightRecorderChange = Readonly<{ revision: number }>
export type FlightRecorderListener = (change: FlightRecorderChange) => unknown

export type FlightScalarField =
  `request.${'provider' | 'model' | 'reasoningEffort' | 'temperature' | 'maxTokens'}` | `outcome.${'kind' | 'finish'}`
export type FlightCounterField =
  | 'request.systemCharacters'
  | `messages.${keyof MessageSummary}`
  | `timing.${'firstChunkMs' | 'totalMs'}`
  | `usage.${'input' | 'output' | 'cacheRead'}Tokens`
export type FlightNamedField = 'tools' | `prompt.${'sections' | 'contexts' | 'variables'}`
export type FlightScalarValue = string | number | null
export type FlightValueChange = Readonly<
  { kind: 'value'; field: FlightScalarField } & Record<'before' | 'after', FlightScalarValue>
>
export type FlightCounterChange = Readonly<
  { kind: 'counter'; field: FlightCounterField; key: string | null } & Record<
    'before' | 'after' | 'delta',
    number | null
  >
>
export type FlightNamedChange = Readonly<
  { kind: 'named'; field: FlightNamedField; name: string; change: 'added' | 'removed' | 'changed' } & Record<
    'beforeSize' | 'afterSize',
    number | null
  >
>
export type FlightChange = FlightValueChange | FlightCounterChange | FlightNamedChange
export type FlightRecordDiff = Readonly<{
  fromId: RequestAttemptId
  toId: RequestAttemptId
  changed: boolean
  changes: readonly FlightChange[]
}>
export type FlightDiffResult = Readonly<
  { kind: 'ok'; diff: FlightRecordDiff } | { kind: 'missing'; ids: readonly RequestAttemptId[] }
>

/** Every result is deeply frozen, and lists are newest first. */
export interface FlightRecorderReader {
  info(): FlightRecorderInfo
  snapshot(query?: FlightRecordQuery): FlightRecorderSnapshot
  /** Returns the function that unsubscribes. */
  subscribe(listener: FlightRecorderListener): () => void
  list(query?: FlightRecordQuery): readonly FlightRecord[]
  get(id: RequestAttemptId): FlightRecord | undefined
  latest(sessionId?: string): FlightRecord | undefined
  diff(fromId: RequestAttemptId, toId: RequestAttemptId): FlightDiffResult
  health(): FlightRecorderHealth
}

export type RequestFlightRecorderConfig = Record<'capacity' | 'slowFirstChunkMs' | 'slowTotalMs', number>

// @ts-ignore: Cordis is installed only beside a plugin that consumes the service.
declare module '@deepseek-ai/cordis' {
  interface Context {
    requestFlightRecorder: FlightRecorderReader
  }
}
