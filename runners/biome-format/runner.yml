like: biome
commands: [biome format]
includes: []
