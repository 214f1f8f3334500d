// The parts of dsh and Cordis that the shim uses, over both supported hosts.
// They are written out here because a dependency on any @deepseek-ai package would break the host's tools.

export interface Context {
  on(event: string, listener: (...args: any[]) => unknown, options?: { prepend: boolean }): unknown
  get(service: string): any
  inject(services: string[], use: (ctx: Context) => void): unknown
  effect(start: () => () => unknown): unknown
  provide(service: string, value: unknown): unknown
}

export interface SessionEvent {
  type: string
  seq: number
  time: number
  data?: { chunk?: { type?: string; text?: string; argumentsDelta?: string } }
}

export interface Session {
  id: string
  header: { version?: number; cwd?: string; parentSession?: string; origin?: string; seedLength?: number }
  /** From dsh 0.1.2, in place of `header.seedLength`. */
  inheritedEventCount?: number
  /** Up to dsh 0.1.1. */
  events?: readonly SessionEvent[]
  snapshotEvents?(): readonly SessionEvent[]
}

export interface Agent {
  session: Session
  whenIdle(): Promise<unknown>
  steer(message: unknown): void
}

export interface Execution {
  callId: string
  name: string
  signal?: AbortSignal
  agent?: Agent
  arguments?: { command?: unknown } | null
}

export interface Block {
  type: string
  text?: string
  content?: Block[]
}

export interface Message {
  id?: string
  role: string
  source?: { kind: string; form?: string }
  content: Block[]
}

export interface ModelRequest {
  provider: string
  model: string
  sessionId?: string
  purpose?: string
  signal?: AbortSignal
  system?: string
  messages: Message[]
  tools?: { name: string; parameters?: unknown }[]
  reasoningEffort?: unknown
  temperature?: number
  maxTokens?: number
  stop?: unknown[]
}

export interface PromptAssembly {
  sections: { name: string; text: string }[]
  contexts: { name: string; text: string }[]
  tools: { name: string }[]
  variables: Record<string, unknown>
}

export interface Chunk {
  type: string
  usage?: unknown
  reason?: { kind: string; failure?: { code?: unknown; status?: unknown } }
}

export interface Invocation {
  agent: Agent
  rawInput: string
}
