// Tells dsh's invariant registry that this package exists. It has nothing to check at run time:
// the ring bounds itself, and there is no second source of events to compare it with.

export const name = 'inquest-invariant'
export const inject = ['invariants']

/**
 * @param {{ invariants: { register(packageName: string, install: () => void): () => void } }} ctx
 */
export async function apply(ctx) {
  return ctx.invariants.register('dsh-inquest', () => {})
}
