commands: [deno task]
launches: tasks
