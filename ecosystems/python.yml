marks:
  - '{pyproject.toml,setup.py,setup.cfg,pytest.ini,tox.ini,manage.py}'
  - '{requirements*.txt,test_*.py,*_test.py}'
  - '{test,tests}/**/{test_*,*_test}.py'
separate_if: ['{uv,poetry}.lock', { ignored: .venv/pyvenv.cfg }]
code: [src]
package_mark: __init__.py
values:
  python_version: { from: { files: .python-version, with: '^(3\.\d+)' }, or: '3.13' }
dependency_lists:
  file: pyproject.toml
  always_installed: [/project/dependencies, /dependency-groups/dev]
  tables: { from_group: /dependency-groups, from_extra: /project/optional-dependencies }

managers:
  # Without --frozen, a run may rewrite uv.lock.
  - when: [uv.lock]
    program: uv
    words:
      run: 'uv run --frozen {list} '
      python: python
      from_group: --group {name}
      from_extra: --extra {name}
    # The gate's run on the workspace installs what is lacking, so a trial must too.
    trial_variables: { UV_NO_SYNC: '0' }
    install: ['uv sync --frozen --inexact {list}']
    github: |
      - uses: astral-sh/setup-uv@fac544c07dec837d0ccb6301d7b5580bf5edae39 # v8.2.0
        with:
          enable-cache: false
    debian: &pipx [pipx]
    gitlab: [pipx install --global uv]
  - when: [poetry.lock]
    program: poetry
    words: { run: 'poetry run ', python: python }
    tools: [pipx install poetry, 'export PATH="$PATH:$HOME/.local/bin"']
    install: [poetry install --all-extras]
    github: &setup_python |
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: '{python_version}'
    debian: *pipx
  - when: [{ ignored: .venv/bin/python }]
    words: { run: .venv/bin/, python: python, venv: .venv, from_group: '--group {name}', from_extra: "-e '.[{name}]'" }
    install: &into_venv
      - python3 -m venv {venv}
      - '{run}python -m pip install --quiet --upgrade pip'
      - run: '{run}python -m pip install --quiet -e .'
        when: &is_package [setup.py, { files: pyproject.toml, with: '(?m)^\[build-system\]' }]
      - run: '{run}python -m pip install --quiet -r {file}'
        for_each: &requirements '{requirements.txt,requirements[-_]{dev,test}*.txt,{dev,test}[-_]requirements.txt,requirements/{dev,test}*.txt}'
      - '{run}python -m pip install --quiet {list} {package}'
    github: *setup_python
    debian: &python [python3-venv, python3-dev]
  - when: [{ ignored: venv/bin/python }]
    words: { run: venv/bin/, python: python, venv: venv, from_group: '--group {name}', from_extra: "-e '.[{name}]'" }
    install: *into_venv
    github: *setup_python
    debian: *python
  - words: { run: '', python: python3, from_group: '--group {name}', from_extra: "-e '.[{name}]'" }
    install:
      - python3 -m pip install --quiet --upgrade pip
      - { run: python3 -m pip install --quiet -e ., when: *is_package }
      - { run: 'python3 -m pip install --quiet -r {file}', for_each: *requirements }
      - python3 -m pip install --quiet {list} {package}
    github: *setup_python
    debian: *python
    gitlab: [python3 -m venv /opt/venv, 'export PATH="/opt/venv/bin:$PATH"']

checks:
  test:
    - run: '{run}{python} manage.py test'
      when: [manage.py]
      unless: &names_pytest
        - '{pytest.ini,pytest.toml,**/conftest.py}'
        - { files: '{pyproject.toml,setup.cfg,setup.py,tox.ini,*requirements*.txt,requirements/*.txt}', with: pytest }
    - run: '{run}pytest'
      package: pytest
      when: &has_tests ['**/{test_*,*_test}.py', pytest.ini, { files: pyproject.toml, with: 'tool\.pytest' }]
    # It also finds modules in the current folder.
    - { run: '{run}{python} -m pytest', package: pytest, when: *has_tests, also_if_red: true }
    - run: '{run}{python} -m unittest'
      when: [{ files: '**/test*.py', with: 'unittest\.TestCase|import TestCase' }]
      unless: *names_pytest
  lint:
    # `fix = true` in its settings would make it rewrite files.
    - run: '{run}ruff check --no-fix'
      package: ruff
      when: ['{,.}ruff.toml', { files: pyproject.toml, with: '(?m)^\[tool\.ruff' }]
    - run: '{run}flake8 --extend-exclude .venv,venv'
      package: flake8
      when: [.flake8, { files: '{setup.cfg,tox.ini}', with: '(?m)^\[flake8\]' }]
  typecheck:
    - run: '{run}mypy'
      package: mypy
      when:
        - files: '{pyproject.toml,setup.cfg,mypy.ini,.mypy.ini}'
          with: '(?m)^\[(?:tool\.)?mypy\]\s*\n(?:(?:[^\[\n].*)?\n)*?(?:files|packages|modules) *='
    - run: '{run}mypy .'
      package: mypy
      when: ['{,.}mypy.ini', { files: '{pyproject.toml,setup.cfg}', with: '(?m)^\[(?:tool\.)?mypy\]' }]
    - run: '{run}pyright'
      package: pyright
      when: [pyrightconfig.json, { files: pyproject.toml, with: '(?m)^\[tool\.pyright\]' }]
