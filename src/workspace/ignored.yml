# What lies in the files that git ignores. Names are globs.

# Folders of installed packages. An installer ends by writing a receipt that names each package.
package_folders:
  node_modules:
    receipts: [.package-lock.json, .modules.yaml, .pnpm/lock.yaml, .yarn-integrity, .yarn-state.yml]
    # An installer writes this file of a package whenever it writes any other.
    manifest: package.json
    # Other folders with a dot in front are caches and generated code.
    stores: [.pnpm, .bun, .store]
  site-packages:
    receipts: ['*.dist-info/RECORD', '*.egg-info/installed-files.txt', easy-install.pth]
  vendor:
    receipts: [modules.txt, composer/installed.json, '*/.cargo-checksum.json']

# A folder with one of these in it is an environment, in which only packages matter; or a build's, in which nothing does.
environment_marks: [pyvenv.cfg, conda-meta]
build_marks: [CACHEDIR.TAG, CMakeCache.txt]

# A project's own patches, which are put onto a package after each install.
patch_folders: [patches, .yarn/patches]

env_files: [.env, .env.*, '*.env']

# Near its start, a file that a tool wrote says so.
generated: '(?i)generated|do not edit|should not be edited|sourceMappingURL'

# A job may build into these in one step, and have its tests load the result in the next.
build_folders: [dist, build, lib, out]
built_extensions: [js, mjs, cjs]
