import { join } from 'node:path'
import { apply } from '../../js/index.js'
import { scratch } from '../../scripts/lib/dsh.js'

/** A gate decides the process's exit code by default, which here is the test runner's. */
function load(ctx, config) {
  apply(ctx, config)
  const ours = process.listeners('exit').find((listener) => Symbol.for('dsh-inquest.exit') in listener)
  if (ours && !config?.gate?.exit) process.off('exit', ours)
}

/** A stand-in for Cordis, for what real dsh cannot be made to do on demand. It proves nothing about mounting. */
export function mount(config, services = {}) {
  const [listeners, disposers, tools, sessions] = [new Map(), [], new Map(), new Map()]
  const commands = new Map()
  const all = {
    sessions: { list: () => [...sessions.values()], get: (id) => sessions.get(id) },
    sessionPersistence: { root: join(scratch(), 'sessions') },
    tools: { register: (tool) => tools.set(tool.name, tool) },
    commands: { register: (command) => commands.set(command.name, command) },
    ...services,
  }
  const ctx = {
    on(event, listener, { prepend } = {}) {
      const others = listeners.get(event) ?? []
      listeners.set(event, prepend ? [listener, ...others] : [...others, listener])
    },
    get: (name) => all[name],
    provide: (name, service) => (all[name] = service),
    inject: (names, use) => names.every((name) => name in all) && use(ctx),
    effect: (start) => disposers.push(start()),
  }
  load(ctx, config)
  const emit = (event, ...args) => {
    if (event !== 'tools/execute') return listeners.get(event)?.map((listener) => listener(...args))[0]
    const [call, run] = args
    return listeners.get(event).reduceRight((next, listener) => () => listener(call, next), run)()
  }
  return {
    emit,
    services: all,
    /** As the host does when the config is saved: sessions stay live, and are not announced again. */
    async reload(next) {
      listeners.clear()
      await Promise.all(disposers.splice(0).map((dispose) => dispose()))
      load(ctx, next)
    },
    dispose: () => Promise.all(disposers.map((dispose) => dispose())),
    call: (session, tool, input = {}) => tools.get(tool).execute(input, { agent: { session } }),
    command: (session, name, rawInput = '') => commands.get(name).handler({ agent: { session }, rawInput }),
    /** As the host does with a subagent that has finished. */
    end(session) {
      sessions.delete(session.id)
      return emit('session/disposed', session)
    },
    /** `events: undefined` makes a session that shows no history. */
    session(id, cwd, shape = { events: [] }) {
      let seq = shape.events?.length ?? 0
      const session = {
        id,
        ...shape,
        header: { version: 0, id, cwd, createdAt: 1, ...shape.header },
        append(type, data) {
          const event = { type, seq, time: shape.now?.() ?? 1000 + seq, data }
          seq++
          session.events?.push(event)
          emit('session/event', session, event)
        },
        turn(turn, reason = 'completed') {
          session.append('turn/start', { turn })
          if (reason) session.append('turn/end', { turn, reason: { kind: reason } })
        },
      }
      sessions.set(id, session)
      emit('session/created', session)
      return session
    },
  }
}
