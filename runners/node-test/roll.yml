# This serves every runner that Node runs: the preload starts each `hook.cjs`.
variables:
  NODE_OPTIONS: { option: '--require "{quoted scratch}/any/preload.cjs"' }
shims:
  node-test/shim.sh: [node]
# These build systems store where they found a program.
no_shims_beside: [CMakeLists.txt, meson.build, configure, configure.ac]
