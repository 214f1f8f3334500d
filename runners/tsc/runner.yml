commands: [tsc, tsgo]
languages: javascript typescript tsx svelte
type: typecheck
flags:
  harmless: --noEmit --incremental --declaration --force -f --noErrorTruncation --emitDeclarationOnly
  harmless_with_value: --pretty --outDir --target --module --moduleResolution --lib --jsx
  demands: --strict -b --build
  demands_with_value: -p --project
  idle: -v --init --showConfig --listFilesOnly --clean
  synonyms: --build=-b --project=-p
output:
  silent_on_success: true
  summary:
    - '^Found (?<failed>[1-9]\d*) errors? in (?:\d+ files\.|the same file, .*|\S+:\d+)$'
  failure:
    - '^(?<file>\S.*?)(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+: '
  problem:
    - '^error TS\d+: '
  no_tests:
    - '^error TS18003: No inputs were found'
  no_start:
    - '^error TS50(?:23|25|57|58): '
    - '^tsc: The TypeScript Compiler - Version '
    - 'This is not the tsc command you are looking for'
  when_failing:
    - '§(1,1): error TS0000: §'
  when_broken:
    - 'error TS5083: §'
