commands: [sbt]
launches: targets
