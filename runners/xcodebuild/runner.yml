like: xcodebuild-test
commands: [xcodebuild build]
type: build
