export const name: 'inquest-invariant'
export const inject: string[]
export function apply(ctx: any): Promise<() => void>
