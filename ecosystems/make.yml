marks: [&makefile '{GNUmakefile,Makefile,makefile}']
wraps_others: true
scripts: { format: makefile, files: *makefile }
code: [src, include, lib]
managers:
  - words: { script: 'make {name}' }
checks:
  # A recipe may set up what the runner alone lacks.
  test: [{ scripts: [test, tests, check], also_if_red: true }]
  lint: [{ scripts: [lint] }]
  typecheck: [{ scripts: [typecheck, type-check] }]
