like: bazel-test
commands: [bazel build, bazelisk build]
type: build
