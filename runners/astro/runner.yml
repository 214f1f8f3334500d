commands: [astro build]
type: build
