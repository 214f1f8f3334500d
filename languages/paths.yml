# What a path tells about a file. Under `words` are plain lists; under `files`, globs for the ends of paths.
words:
  source_extensions: >-
    js jsx mjs cjs ts tsx mts cts py pyi rs go java kt kts scala groovy c h cc cpp cxx hpp cs fs rb php swift m ex exs
    erl hs ml zig dart lua pl pm t sh bash bats ps1 vue svelte astro css scss sql proto graphql toml
  shell_extensions: sh bash zsh ps1 bat cmd
  data_extensions: json jsonc yml yaml toml ini cfg xml gradle csproj mod lock html
  prose_extensions: md mdx rst
  page_extensions: txt adoc mdx html png jpg jpeg gif svg pdf
  paperwork: >-
    LICENSE LICENCE UNLICENSE COPYING COPYRIGHT NOTICE AUTHORS CONTRIBUTORS CHANGELOG CHANGES README CODEOWNERS
    .gitignore .mailmap
  docs_folders: doc docs changelog.d newsfragments
  test_folders: test tests __tests__ __test__ testdata __snapshots__
  # These may be the product's, as in `src/spec/`.
  doubtful_test_folders: spec specs e2e
  fixture_folders: fixtures fixture snapshots cassettes
  test_support_folders: >-
    __mocks__ __fixtures__ mocks test_data test-data testutil testutils test-utils test_utils testhelper testhelpers
    test-helpers test_helpers test-support test_support testFixtures androidTest cypress
  snapshot_folders: __snapshots__ __image_snapshots__ __file_snapshots__ golden goldens
  snapshot_marks: snap snapshot ambr golden approved verified
  source_folders: src source Sources lib app pkg internal cmd bin views templates
  script_folders: script scripts ci .ci .github .husky tools hack doc docs
  # A script with one of these words in its name runs a check.
  check_words: test tests runtests check checks lint verify ci typecheck coverage smoke validate
  # Source with one of these words in its path serves the tests, unless the code uses it or a test is named after it.
  test_support_words: test tests testing mock mocks fake fakes stub stubs fixture fixtures factories
  # Data with these may be what a test reads. A file with another ending may be a program in a language that we lack.
  fixture_extensions: json jsonl ndjson yml yaml xml html txt csv tsv out
  interpreters: sh bash zsh node tsx ts-node bun ruby perl pwsh
  by_product_folders: >-
    dist build out target node_modules coverage htmlcov tmp temp logs obj bin vendor venv __pycache__ test-results
    playwright-report _build

files:
  runner_settings: >-
    {jest,vitest,playwright,cypress,ava,karma,wdio}.{config,conf,workspace}.* {jest,vitest}.*.config.* jest-*.json
    .mocharc* .nycrc* .c8rc* .taprc jasmine.json pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini noxfile.py
    .coveragerc nextest.toml junit-platform.properties testng.xml *.runsettings .rspec phpunit.xml phpunit.xml.dist
    dart_test.yaml sitecustomize.py .env.test .env.test.*
  # A runner loads these with the tests. To a linter they are source.
  test_set_up: conftest.py setupTests.* {jest,vitest,playwright,cypress,ava,karma,wdio}.setup.*
  other_settings: >-
    tsconfig.json tsconfig.*.json jsconfig.json eslint.config.* .eslintrc* .eslintignore .oxlintrc.json biome.json biome.jsonc
    .prettierrc* prettier.config.* .prettierignore .stylelintrc* stylelint.config.* .stylelintignore mypy.ini .mypy.ini
    pyrightconfig.json ty.toml ruff.toml .ruff.toml .flake8 .pylintrc pylintrc .isort.cfg .pre-commit-config.yaml
    .golangci.{yml,yaml,toml,json} staticcheck.conf clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml checkstyle.xml
    .rubocop.yml .rubocop_todo.yml phpstan.neon phpstan.neon.dist phpstan-baseline.neon analysis_options.yaml
    .ignore .shellcheckrc .clang-format .npmrc .cargo/config .cargo/config.toml go.work .mvn/maven.config
  # Tests or their helpers, whatever they hold.
  certain_tests: >-
    *_test.go *.{test,test-d,cy}.{js,jsx,mjs,cjs,ts,tsx,mts,cts} *.test.{json,yml,yaml,txt} *.bats *.feature
    test{,_,-}{util,utils,helper,helpers,support}.* test{Utils,Helpers}.* testing.py
    *.{cases,fixture,fixtures,mock,mocks}.{js,jsx,mjs,cjs,ts,tsx,mts,cts} {spec,rails}_helper.rb
  # A test framework is what these are written for.
  runner_plugins: pytest_*.py pytest_*/** _pytest/**
  # If it is new, `python -m pytest` runs it in place of the installed one.
  runner_modules: >-
    {unittest,pytest,_pytest,pluggy,doctest,nose2,coverage,mypy,ruff,flake8,pylint,usercustomize}{.py,/__init__.py,/__main__.py}
  # Its folder is a package, whose data belongs to the code.
  package_marks: __init__.py *.go
  # `go test ./...` leaves out a folder that has got one of these.
  module_boundaries: go.mod
  lock_files: >-
    package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock Cargo.lock go.sum go.work.sum
    uv.lock poetry.lock pdm.lock Pipfile Pipfile.lock pylock.toml *requirements*.{txt,in} requirements/*.{txt,in}
    constraints*.txt Gemfile Gemfile.lock composer.lock mix.lock pubspec.lock Package.resolved packages.lock.json
    gradle.lockfile libs.versions.toml vendor/modules.txt
  # Those that `settings.yml` does not describe.
  build_files: >-
    CMakeLists.txt *.cmake meson.build configure.ac BUILD BUILD.bazel settings.gradle settings.gradle.kts gradle.properties
    build.sbt mix.exs pubspec.yaml Package.swift *.gemspec *.sln MANIFEST.in Dockerfile .babelrc* rust-toolchain*
  # Outside the source folders, these set up a tool.
  tool_settings: '*.{config,conf}.* .*rc.* gulpfile.* Gruntfile.*'
