# What the watch and the copy know of tools. A glob matches a whole path, unless its key says "names".

# Names of files that tools also look for in the folders above the workspace.
settings_names:
  - '*.{ini,cfg,toml,json,jsonc,yml,yaml,mk,gradle,kts,props,targets}'
  - '*.{config,workspace,setup,preset}.*'
  - '.*rc'
  - '.*rc.*'
  - '{conftest.py,noxfile.py,setup.py,go.mod,go.work,pom.xml,gradle.properties,.rspec}'
  - '{Makefile,makefile,GNUmakefile,justfile,Justfile,Rakefile,CMakeLists.txt}'

# Names of caches that could answer for a run. They are not copied, and are removed before each run.
result_cache_names: [.pytest_cache, .testmondata, .eslintcache, .turbo, .nx, .vitest]

# Caches that are only right at the path where they were made.
not_copied:
  - '**/{.vite,.vite-temp,.mypy_cache,.ruff_cache}'
  - '**/{debug,release}/incremental'
  # pytest's compiled tests name the real file, which a snapshot library would then rewrite.
  - '**/__pycache__/*-pytest-*.pyc'
  - '**/.git/index.lock'

# Text files in which a tool wrote the workspace's path. Others are left alone, since `/app` may also be a URL's path.
path_holders:
  - '**/{.git,.git/config,config.worktree,worktrees/*/gitdir,worktrees/*/commondir}'
  - '**/{.env,.env.*,.envrc}'
  - '**/{*.pth,*.egg-link,__editable__*.py,_editable_impl_*.py,_*_editable.py,_*_editable_loader.py}'
  - '**/{*.dist-info/direct_url.json,pyvenv.cfg}'
  - '**/node_modules/{.bin/*,.modules.yaml,.pnpm-workspace-state*.json}'
  - '**/{.cargo/config.toml,.cargo/config,.bundle/config,.dart_tool/package_config.json}'
  - '**/obj/{project.assets.json,*.nuget.*}'

# In a folder that has the mark, the text files under `within` hold the workspace's path too.
marked_path_holders:
  - { mark: pyvenv.cfg, within: bin }
  - { mark: pyvenv.cfg, within: Scripts }
  - { mark: conda-meta, within: bin }
  - { mark: CMakeCache.txt, within: '' }
  - { mark: meson-private, within: '' }

# A compiler's note that an output has a path built in, as from `env!("CARGO_MANIFEST_DIR")`. Cargo would take that
# output for fresh, so the files that share the note's stem are not copied.
built_in_paths:
  extension: d
  lines: ['# env-dep:CARGO_MANIFEST_', '# env-dep:CARGO_BIN_EXE_', '# env-dep:CARGO_TARGET_TMPDIR']

# Outputs that keep what was made of a file after it is removed.
stale_after_removal:
  - { manifest: pom.xml, outputs: [target/classes, target/test-classes] }

# Cargo reads its own folder anyway. Found above the copy too, its flags would count twice and rebuild everything.
not_linked: ['~/.cargo']

# Jest matches its ignore patterns against the whole path, so the copy avoids a folder that these files name.
path_filter_names: [package.json, 'jest.config.*']

# These would install again what the run on the workspace has just installed.
variables:
  UV_NO_SYNC: '1'
  pnpm_config_verify_deps_before_run: 'false'

# Build folders that may lie outside the repository. The first variable moves one.
build_folders:
  - manifest: Cargo.toml
    usual: target
    variables: [CARGO_TARGET_DIR, CARGO_BUILD_TARGET_DIR]
    setting: [build, target-dir]
    settings: &cargo { folder: .cargo, home_variable: CARGO_HOME, files: [config, config.toml] }
  - manifest: Cargo.toml
    variables: [CARGO_BUILD_BUILD_DIR]
    setting: [build, build-dir]
    settings: *cargo

# Environments outside the repository into which it may be installed. One with the mark is copied.
environments:
  mark: pyvenv.cfg
  variables: [VIRTUAL_ENV, UV_PROJECT_ENVIRONMENT, CONDA_PREFIX]
  places: ['/*', '/opt/*', '~/.virtualenvs/*', '~/.venvs/*']
  # Poetry and Pipenv find theirs by the project's path, unless the first variable names one.
  managed_places:
    - '~/.cache/pypoetry/virtualenvs/*'
    - '~/Library/Caches/pypoetry/virtualenvs/*'
    - '~/.local/share/virtualenvs/*'
  packages: ['lib/*/site-packages', 'lib/*/dist-packages', 'Lib/site-packages']
  # The files there that say where an install came from.
  records: ['*.pth', '*.egg-link', '__editable__*.py', '*.dist-info/direct_url.json']
  # One without the mark, such as the system's, is shared: imports are led to the copy, and nothing is installed.
  shared_places: ['/usr/local', '~/.local', '~/.pyenv/versions/*', '~/.asdf/installs/python/*']
  import_path: PYTHONPATH
  shared_variables: { PIP_DRY_RUN: '1' }
  # If no install is found, imports are led to where a project with one of these usually keeps its packages.
  manifests: [pyproject.toml, setup.py]
  source_folder: src
  package_mark: __init__.py
