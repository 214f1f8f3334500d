commands: [nox]
type: test
launches: others
flags:
  harmless: -r -R
  narrows_with_value: -s -k -t --session
  idle: -l --list
  synonyms: --session=-s
