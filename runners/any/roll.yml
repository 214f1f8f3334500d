# The keys are described in src/roll_call/settings.rs.
variables:
  PATH: { folder: '{scratch}/bin' }
scripts: ['{M,m,GNUm}akefile', '*.mk', '{j,J}ustfile', 'Taskfile.{yml,yaml}', package.json, '*.{sh,bash}', test]
expects_empty:
  - '([A-Z_]+)[ \t]*\?=' # PYTHONPATH ?= src
  - 'ifndef +([A-Z_]+)'
  - '\$\{([A-Z_]+):?[-=]' # ${PYTHONPATH:-src}
  - '-z +"?\$\{?([A-Z_]+)'
  # An empty entry stands for the current folder, as in PYTHONPATH=$PYTHONPATH:src
  - '\$[{(]?([A-Z_]+)[})]?"?:[^+]'
  - ':"?\$[{(]?([A-Z_]+)'
junit_otherwise:
  - '**/{junit,JUnit,TEST-,test-result,test_result,test-report,test_report}*.xml'
  - '**/*{.,-,_}junit.xml'
  - '**/{report,results,rspec}.xml'
  - '**/{junit,reports,test-reports,test-results,test_results,TestResults}/**/*.xml'
not_searched:
  [node_modules, vendor, site-packages, __pycache__, deps, incremental, classes, test-classes, intermediates]
unstable:
  - '( at 0x)[0-9a-fA-F]{6,}' # Python's `<Cart object at 0x7f3a2c1d9e50>`
  - '(0x)c0[0-9a-f]{8}' # A pointer in Go
  - '([A-Z\]][0-9A-Za-z_$;/]*@|\[[A-Z]@)[0-9a-f]{5,8}(?-u:\b)' # Java's `Cart@1b6d3586`
