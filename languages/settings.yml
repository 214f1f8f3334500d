# Files with more than one job, and which part of them does what. `paths.yml` has the files that are settings as a whole.

# In manifests, `checks` are the keys that say how checks run, and `modules` those that name and build the package's code.
# `packages` lists the packages that a check goes through, and `commands` holds command lines by name. A key may end in `*`.
manifests:
  package.json:
    format: json
    checks: scripts jest mocha ava tap c8 nyc eslintConfig eslintIgnore prettier stylelint
    packages: workspaces workspaces.packages
    commands: scripts
    dependencies: >-
      dependencies devDependencies peerDependencies peerDependenciesMeta optionalDependencies overrides resolutions
      pnpm.overrides pnpm.patchedDependencies
    modules: name version type main module browser types typings typesVersions exports imports bin files engines packageManager
    needed_if_new: scripts
  pnpm-workspace.yaml:
    format: yaml
    checks: scriptShell nodeOptions
    packages: packages
    dependencies: catalog catalogs.* overrides patchedDependencies
  lerna.json: { format: json, checks: command.run, packages: packages, modules: version }
  turbo.json: { format: json, checks: tasks.test pipeline.test }
  deno.json:
    format: json
    checks: tasks test lint fmt
    packages: workspace
    commands: tasks
    dependencies: imports
    modules: name version exports
    needed_if_new: tasks
  composer.json:
    format: json
    checks: scripts
    dependencies: require require-dev
    modules: name version autoload bin
    needed_if_new: scripts
  pyproject.toml:
    format: toml
    checks: >-
      tool.pytest tool.coverage tool.mypy tool.pyright tool.ty tool.ruff tool.black tool.isort tool.pylint tool.tox
      tool.poe tool.pdm.scripts tool.hatch.envs.*.scripts
    packages: tool.uv.workspace.members
    dependencies: >-
      project.dependencies project.optional-dependencies.* dependency-groups.* build-system.requires tool.uv.sources
      tool.uv.dev-dependencies tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies
      tool.pdm.dev-dependencies.*
    modules: >-
      project.name project.version project.dynamic project.requires-python project.scripts project.entry-points
      project.readme project.license* build-system.build-backend tool.setuptools* tool.hatch.build tool.hatch.version
      tool.flit tool.maturin tool.uv.build-backend tool.poetry.name tool.poetry.version tool.poetry.packages tool.poetry.scripts
  Cargo.toml:
    format: toml
    checks: >-
      lints workspace.lints test package.autotests lib.test lib.doctest lib.harness profile.test
      workspace.default-members workspace.exclude
    packages: workspace.members
    dependencies: >-
      dependencies dev-dependencies build-dependencies workspace.dependencies patch.* target.*.dependencies
      target.*.dev-dependencies target.*.build-dependencies
    modules: >-
      package.name package.version package.edition package.rust-version package.build package.links workspace.package
      workspace.resolver lib.name lib.path lib.crate-type lib.proc-macro bin example bench features
  go.mod: { format: go_mod, dependencies: require, modules: directives }
  bunfig.toml: { format: toml, checks: test }
  # The names of its sections have dots, so a slash comes before a key.
  setup.cfg:
    format: ini
    checks: 'tool:pytest coverage:* mypy* flake8 isort pylint* pycodestyle'
    dependencies: options/install_requires options/tests_require options.extras_require
    modules: metadata/name metadata/version options/package* options/py_modules options.package* options.entry_points

# Build files that are programs or XML. A block that runs or sets up the tests is a line that matches `test_blocks`,
# and the lines indented under it. With `opens_above`, the line lies inside the block.
build_files:
  - files: Makefile makefile GNUmakefile *.mk justfile Justfile .justfile *.just
    test_blocks: '^@?([\w./%-]*[_./-])?((unit|doc|py|run)?tests?|(type)?check|lint|verify|ci|spec|cov|coverage|unit|e2e)([_./ -][^:\n]*)?:([^=]|$)'
    holds_recipes: true
  - files: Taskfile.yml Taskfile.yaml
    test_blocks: '^ {1,4}[\w:-]*(test|check|lint|verify)[\w:-]*:'
    holds_recipes: true
  - files: mise.toml .mise.toml
    test_blocks: '^(run|test|check|lint)\b.*\b(\w*test|jest|mocha|lint)\b'
    holds_recipes: true
  - files: Rakefile *.rake
    test_blocks: '^\s*(task\W+(test|spec|default)\b|\S*(Test|Rake)Task\.new)'
    holds_recipes: true
  - files: vite.config.*
    test_blocks: '\btest["'']?\s*:\s*\{'
  - files: build.gradle build.gradle.kts
    test_blocks: '^[ \t]*((tasks\.)?test|tasks\.(named|withType|getByName)\b.*\b[Tt]est\b[^{\n]*)\s*\{'
    dependency_lines: '^(\w*([iI]mplementation|[cC]ompileOnly|[rR]untimeOnly|[aA]nnotationProcessor)|api|kapt|ksp|classpath)[ (]'
  - files: pom.xml
    test_blocks: '<artifactId>maven-(surefire|failsafe)-plugin</artifactId>'
    opens_above: true
    dependency_lines: '^</?(dependency|dependencies|groupId|artifactId|version|scope|[\w.-]+\.version)>'
  - files: setup.py
    dependency_lines: '^(install_requires *=.*|["''][\w.\[\]-]+ *[<>=~!]=.*["''],?)$'
  - files: '*.csproj *.fsproj Directory.Packages.props'
    dependency_lines: '^<Package(Reference|Version) '

# The files that a runner loads with the tests, in its settings or on a check's command line.
loads_set_up: >-
  (?x) \b(setupFiles\w*|global(Setup|Teardown)|testEnvironment|preload|require|file)["']?\s*[:=]\s*(\[[^\]]*\]|(\n\s*-\s.*)+|.*)
  | (^|\s)(--require|--import|--file|--preload|-r)[\x20=]\S+

# Of these and of the build files, only the test blocks and lines that match `loosens_anywhere` are reported.
pipelines: .github/workflows/*.{yml,yaml} .gitlab-ci.yml

# A change loosens a check if it makes more of these.
loosens_anywhere: >-
  (?x) \b(test|pytest|jest|vitest|mocha|lint|eslint|tsc|mypy|ruff|clippy|vet)\b.*(\|\|\s*(true|:|exit\s0|echo)|;\s*(true|exit\s0))
  | --deselect | \b(pytest|addopts)\b.*(--ignore|[\s"']-k[\s"']|-m\s.?.?not\s|--co\b|--collect-only) | \bgo\stest\b.*\s-skip\b
  | --test-skip-pattern | --testPathIgnorePatterns | \s--\s--skip\b | --exit-zero | passWithNoTests
  | skipTests(>|=)true | -DskipTests | maven\.test\.skip | testFailureIgnore(>|=)true | ignoreFailures\s*=\s*true
  | <exclude>.*Test | \bexcludeTestsMatching\b | \bexclude\b.*Test | (continue-on-error|allow_failure):\s*true
loosens: >-
  (?x) "(test|lint|typecheck|check)[\w:-]*":\s*"(true|exit\s0|:|echo[^&|;]*)" | --test-name-pattern | --ignore
  | \bscript-?[sS]hell\b | ^runner\s*=
  | \bcollect_ignore | \bpytest_(collection_modifyitems|ignore_collect|runtest_makereport|pyfunc_call|runtest_call)\b
  | \bexitstatus\s*=[^=] | \bignore_errors\s*=\s*[tT]rue | \b(autotests|test|doctest|harness)\s*=\s*false | =\s*"allow"
  | \b(?<rule>strict\w*|noImplicit\w+|noUnused\w+|checkJs|disallow_\w+)"?\s*[:=]\s*[fF]alse | "noCheck":\s*true | :\s*\[?["']off["']
# A switch that turns on many rules.
tightens_all: '\bstrict"?\s*[:=]\s*[tT]rue'
# Lists that leave more out the longer they are.
exclusions: >-
  (?x) ^(test\w*IgnorePatterns|testIgnore|ignorePatterns|ignores?|exclude|extend-(ignore|exclude)|per-file-ignores
  |norecursedirs|omit|disable|disable_error_code)$
# Numbers that demand less the lower they are.
thresholds: '\b(fail[_-]under|lines|branches|functions|statements)\b"?\s*[:= ]\s*(?<least>\d+(\.\d+)?)'

# What a dynamic language says of a function, a class or a module that is not there. A compiler would have refused to build.
missing_name: >-
  (?x) is\snot\s(a\sfunction|a\sconstructor|defined) | Cannot\sfind\s(module|package) | does\snot\sprovide\san\sexport
  | \b(ImportError|ModuleNotFoundError|NameError|NoMethodError)\b | module\s'[^']+'\s(has|does\snot\shave)\s(no|the)\sattribute
  | (object|class)\s('[^']+'\s)?has\sno\sattribute | unexpected\skeyword\sargument | Call\sto\sundefined
  | [pP]roperty\s\S+\s(does\snot\sexist|is\snot\sdefined) | non-existent\sproperty
