name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: .ci/run

  build:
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
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: rustup target add ${{ matrix.target }}
      - if: matrix.flags
        uses: mlugg/setup-zig@v2
        with:
          version: 0.14.1
      - run: node scripts/build.js --target ${{ matrix.target }}${{ matrix.glibc }} ${{ matrix.flags }}
        env:
          INQUEST_PROFILE: dist
      - if: endsWith(matrix.target, 'gnu')
        run: scripts/check-glibc.sh js/native/*.node
      # The binary that is tested is the one that is published.
      - if: ${{ !endsWith(matrix.target, 'musl') }}
        run: node --test __test__/addon/*.test.js
      - if: endsWith(matrix.target, 'musl')
        run: docker run --rm -v "$PWD:/checkout" -w /checkout node:20-alpine node --test __test__/addon/*.test.js
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: js/native
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: The tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - uses: actions/download-artifact@v8
        with:
          path: target/built
      - run: mkdir js/native && cp target/built/x86_64-unknown-linux-gnu/binding.* target/built/*/*.node js/native
      # Provenance needs each package to name its repository.
      - run: npm pkg set "repository=github:$GITHUB_REPOSITORY"
      - run: node scripts/pack-release.js > tarballs.txt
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
      - run: xargs -n 1 npm publish --provenance --access public < tarballs.txt
