commands: [dotnet format]
type: lint
writes: true
flags:
  harmless: --no-restore
  only_checks: --verify-no-changes
