marks: [Cargo.toml]
separate_if: [{ files: Cargo.toml, with: '(?m)^\[workspace\]' }]
code: [src]
managers:
  - debian: [rustup]
    gitlab: [rustup default stable]
checks:
  # Without --no-fail-fast, one red test file hides the later ones.
  test: [{ run: cargo test --workspace --no-fail-fast }]
  lint:
    - run: cargo clippy --workspace
      when: ['{,.}clippy.toml', { files: '{Cargo.toml,.gitlab-ci.yml,.github/workflows/*}', with: clippy }]
