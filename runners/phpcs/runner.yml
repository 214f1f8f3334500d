commands: [phpcs]
type: lint
