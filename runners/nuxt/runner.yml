commands: [nuxt build]
type: build
