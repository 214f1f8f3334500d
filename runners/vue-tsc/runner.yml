like: tsc
commands: [vue-tsc]
