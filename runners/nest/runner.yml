commands: [nest build]
type: build
