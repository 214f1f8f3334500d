like: biome
commands: [biome lint]
includes: []
