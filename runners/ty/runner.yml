commands: [ty check]
type: typecheck
