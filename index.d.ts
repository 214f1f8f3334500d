import type { Options, Report } from './js/types/schemas.js'

export type { Audit, Options, Report, StreamLine } from './js/types/schemas.js'
export type * from './js/types/flight.js'
export {
  FLIGHT_LIMITS,
  FLIGHT_RECORDER_PROTOCOL_VERSION,
  FLIGHT_RECORD_SCHEMA_VERSION,
  RequestAttemptId,
} from './js/types/flight.js'

export interface ReadOptions extends Options {
  /** The dsh home in which a session id is looked up. By default `$DSH_HOME`, else `~/.dsh`. */
  home?: string
}

/**
 * Reads a run into its report, off the event loop. A log inside a sessions root brings its subagents.
 * Rejects, naming the cause, if an option is wrong or the input is missing or is no log.
 * Damage inside a log is no error: `data_quality` lists it.
 *
 * @param input A log, `report.json` or `events.ndjson`; a session's folder; or a session's id or a unique prefix.
 */
export function readReport(input: string, options?: ReadOptions): Promise<Report>

/** The Cordis plugin. dsh loads these three itself. */
export const name: 'inquest'
export const inject: string[]
export function apply(ctx: any, config?: Options | null): void
