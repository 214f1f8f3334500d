name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: Test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 20
          package-manager-cache: false
      - run: .ci/run

  build:
    name: Build ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-latest, glibc: '.2.17', flags: --cross-compile }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm, glibc: '.2.17', flags: --cross-compile }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-latest, flags: --cross-compile }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm, flags: --cross-compile }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-latest }
          - { target: x86_64-pc-windows-msvc, os: windows-latest }
    runs-on: ${{ matrix.os }}
    env:
      RUST_TARGET: ${{ matrix.target }}
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 20
          package-manager-cache: false
      - run: rustup target add "$RUST_TARGET"
      - if: matrix.flags
        uses: mlugg/setup-zig@d1434d08867e3ee9daa34448df10607b98908d29 # v2.2.1
        with:
          version: 0.14.1
          use-cache: false
      - run: node scripts/build.js --target "$RUST_TARGET$GLIBC" ${FLAG:+"$FLAG"}
        env:
          GLIBC: ${{ matrix.glibc }}
          FLAG: ${{ matrix.flags }}
          INQUEST_PROFILE: dist
      - if: endsWith(matrix.target, 'gnu')
        run: scripts/check-glibc.sh js/native/*.node
      # The binary that is tested is the one that is published.
      - if: ${{ runner.os != 'Windows' && !endsWith(matrix.target, 'musl') }}
        run: node --test __test__/addon/*.test.js
      # The tests that play an agent need a Unix bash and git, so Windows and Alpine leave them out.
      - if: runner.os == 'Windows'
        run: grep -L support/agent.js __test__/addon/*.test.js | xargs node --test
      - if: endsWith(matrix.target, 'musl')
        run: >
          grep -L support/agent.js __test__/addon/*.test.js |
          xargs docker run --rm -v "$PWD:/checkout" -w /checkout node:20-alpine node --test
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.target }}
          path: js/native
          if-no-files-found: error

  pack:
    name: Pack
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, build]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: The tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: target/built
      - run: mkdir js/native && cp target/built/x86_64-unknown-linux-gnu/binding.* target/built/*/*.node js/native
      # Provenance needs each package to name its repository.
      - run: npm pkg set "repository=github:$GITHUB_REPOSITORY"
      - run: node scripts/pack-release.js | xargs -n 1 basename > order.txt && mv order.txt target/npm
        shell: bash
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: tarballs
          path: |
            target/npm/*.tgz
            target/npm/order.txt
            target/release-assets/*.tgz

  release:
    name: Release
    needs: pack
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the release and its files
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: tarballs
      - name: Attach the tarballs to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        # A tag that was made on GitHub has its release already.
        run: |
          if gh release view "$GITHUB_REF_NAME" > /dev/null; then
            gh release upload "$GITHUB_REF_NAME" --clobber release-assets/*.tgz
          else
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes release-assets/*.tgz
          fi

  publish:
    name: Publish
    needs: pack
    runs-on: ubuntu-latest
    permissions:
      id-token: write # for npm's provenance and trusted publishing
    steps:
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: tarballs
      # npm cannot create a package through OIDC, so a package's first release needs the secret NPM_TOKEN.
      # Then list this workflow as each package's trusted publisher on npm, and delete the secret.
      - name: Use the token, if there is one
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            registry="$(npm config get registry)"
            npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          fi
      # The main package comes last, so a platform's failure stops it. A second try skips what is out already.
      - name: Publish the packages
        working-directory: npm
        shell: bash
        run: |
          while read -r tarball; do
            release="$(tar -xOzf "$tarball" package/package.json | node -p 'const { name, version } = JSON.parse(fs.readFileSync(0)); name + "@" + version')"
            if [ -z "$(npm view "$release" version 2> /dev/null < /dev/null)" ]; then
              npm publish "./$tarball" --provenance --access public < /dev/null
            fi
          done < order.txt
