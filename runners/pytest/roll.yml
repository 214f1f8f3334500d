# This serves every runner that Python runs: `sitecustomize` starts each `hook.py`. With PYTEST_PLUGINS, pytest
# would refuse to start wherever a script sets PYTHONPATH.
variables:
  PYTHONPATH: { folder: '{scratch}/any' }
shims:
  pytest/shim.sh: [python, python3, pytest, py.test, coverage, uv, poetry, pdm, pipenv, hatch]
# These build systems store where they found a program.
no_shims_beside: [CMakeLists.txt, meson.build, configure, configure.ac]
