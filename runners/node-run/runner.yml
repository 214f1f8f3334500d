like: npm
commands: [node --run, composer]
