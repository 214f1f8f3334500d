commands: [svelte-check]
type: typecheck
