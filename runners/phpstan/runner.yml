commands: [phpstan analyse, phpstan analyze, phpstan, psalm]
type: typecheck
flags:
  harmless_with_value: --memory-limit -c --configuration
  demands_with_value: -l --level
  synonyms: -l=--level
