like: unittest
commands: [manage.py test, django-admin test, django test]
project_scripts: { runtests.py: tests }
lends_flags_to: py
flags:
  harmless: -b -r -d --buffer --noinput --no-input --keepdb --reverse --debug-sql --debug-mode --timing --no-colors
  harmless_with_value: -v --verbosity --settings --parallel --shuffle --pythonpath
  narrows_with_value: --tag --exclude-tag -p --pattern
  synonyms: --pattern=-p
