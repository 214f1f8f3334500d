commands: [pixi run, poe]
launches: tasks
flags:
  harmless: --locked --frozen
  demands_with_value: -e --environment
  synonyms: --environment=-e
