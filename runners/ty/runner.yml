commands: [ty check]
languages: python
type: typecheck
