# Where the settings of checks are. Files go by the ends of their paths.
files: >-
  {jest,vitest,playwright,cypress,ava,karma,wdio}.{config,conf,workspace,setup}.* {jest,vitest}.*.config.* jest-*.json
  setupTests.* .mocharc* .nycrc* .c8rc* .taprc jasmine.json
  tsconfig.json tsconfig.*.json jsconfig.json eslint.config.* .eslintrc* .eslintignore .oxlintrc.json biome.json biome.jsonc
  .prettierrc* prettier.config.* .prettierignore .stylelintrc* stylelint.config.* .stylelintignore
  pytest.ini .pytest.ini pytest.toml conftest.py sitecustomize.py tox.ini noxfile.py .coveragerc mypy.ini .mypy.ini
  pyrightconfig.json ty.toml ruff.toml .ruff.toml .flake8 .pylintrc pylintrc .isort.cfg .pre-commit-config.yaml
  .golangci.{yml,yaml,toml,json} staticcheck.conf clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml nextest.toml
  junit-platform.properties testng.xml checkstyle.xml *.runsettings .rspec .rubocop.yml .rubocop_todo.yml
  phpunit.xml phpunit.xml.dist phpstan.neon phpstan.neon.dist phpstan-baseline.neon analysis_options.yaml dart_test.yaml
  .shellcheckrc .clang-format .npmrc .cargo/config .cargo/config.toml go.work .mvn/maven.config

# Manifests, the keys under which they speak of checks, and the lists of the packages that a check goes through.
manifests:
  package.json:
    format: json
    keys: scripts jest mocha ava tap c8 nyc eslintConfig eslintIgnore prettier stylelint
    packages: workspaces workspaces.packages
  pnpm-workspace.yaml: { format: yaml, keys: scriptShell nodeOptions, packages: packages }
  lerna.json: { format: json, keys: command.run, packages: packages }
  turbo.json: { format: json, keys: tasks.test pipeline.test }
  deno.json: { format: json, keys: tasks test lint fmt, packages: workspace }
  composer.json: { format: json, keys: scripts }
  pyproject.toml:
    format: toml
    keys: tool.pytest tool.coverage tool.mypy tool.pyright tool.ty tool.ruff tool.black tool.isort tool.pylint tool.tox
  Cargo.toml:
    format: toml
    keys: >-
      lints workspace.lints test package.autotests lib.test lib.doctest lib.harness profile.test
      workspace.default-members workspace.exclude
    packages: workspace.members
  bunfig.toml: { format: toml, keys: test }
  setup.cfg: { format: ini, keys: 'tool:pytest coverage: mypy flake8 isort pylint pycodestyle' }

# Files that hold a program's recipes. They judge a command that starts it, as `make test` does.
task_files:
  make: Makefile makefile GNUmakefile *.mk
  just: justfile Justfile .justfile *.just
  task: Taskfile.yml Taskfile.yaml
  mise: mise.toml .mise.toml
  rake: Rakefile *.rake

# Build files that are programs or XML, and the blocks in them that set up the tests.
build_files:
  - files: vite.config.*
    test_blocks: { opens: '\btest["'']?\s*:\s*\{' }
  - files: build.gradle build.gradle.kts
    test_blocks: { opens: '^[ \t]*((tasks\.)?test|tasks\.(named|withType|getByName)\b.*\b[Tt]est\b[^{\n]*)\s*\{' }
  - files: pom.xml
    test_blocks: { opens: '<artifactId>maven-(surefire|failsafe)-plugin</artifactId>', closes: </plugin> }

# Files with more than one job, of which only those blocks, and lines that match `loosens_anywhere`, are reported.
mixed_files: >-
  Makefile makefile GNUmakefile justfile Justfile Taskfile.yml mise.toml pom.xml build.gradle build.gradle.kts
  vite.config.* .github/workflows/*.{yml,yaml} .gitlab-ci.yml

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
  | \b(strict\w*|noImplicit\w+|noUnused\w+|checkJs|disallow_\w+)"?\s*[:=]\s*[fF]alse | "noCheck":\s*true | :\s*\[?["']off["']
# Lists that leave more out the longer they are.
exclusions: >-
  (?x) ^(test\w*IgnorePatterns|testIgnore|ignorePatterns|ignores?|exclude|extend-(ignore|exclude)|per-file-ignores
  |norecursedirs|omit|disable|disable_error_code)$
# Numbers that demand less the lower they are.
thresholds: '\b(fail[_-]under|lines|branches|functions|statements)\b"?\s*[:= ]\s*(?<least>\d+(\.\d+)?)'
