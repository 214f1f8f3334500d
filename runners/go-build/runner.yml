commands: [go build]
languages: go c
type: build
operands: packages
flags:
  harmless: -v -x -a -trimpath -buildvcs -json
  harmless_with_value: -o -p -ldflags -gcflags -mod
  demands: -race
  demands_with_value: -tags
  idle: -n
output:
  silent_on_success: true
  problem:
    - '^go: build output .* already exists'
    - '^(?:vet: )?(?<file>\S+\.go):\d+:\d+: '
  no_start:
    - '^go: warning: "\S+" matched no packages$'
    - '^pattern \S+: (?:lstat|directory prefix)'
    - '^go: (?:go\.mod file not found|cannot find main module|-race requires cgo)'
    - 'does not contain main module or its selected dependencies$'
    - '^stat \S+: directory not found$'
    - '^no Go files in '
  when_failing:
    - '§.go:1:1: §'
  when_broken:
    - '§.go:2:8: §'
