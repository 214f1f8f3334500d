like: zig-test
commands: [zig build]
type: build
flags:
  idle: run
