commands: [cargo build, cargo b]
languages: rust c
type: build
flags:
  harmless: --release -r --locked --frozen --keep-going --allow-dirty --allow-staged --allow-no-vcs --no-deps
  harmless_with_value: --target-dir --profile -j --jobs --color --message-format --config -Z -W -A
  narrows: --lib --bins --examples --no-default-features
  narrows_with_value: -p --package --test --bin --example --bench --exclude
  demands: --all-features --all-targets --tests --benches
  demands_with_value: --features -F -D --deny --target
  all_packages: --workspace --all
  folder: --manifest-path
  fixes: --fix
  quiet: -q --quiet
  synonyms: --package=-p -F=--features --deny=-D
output:
  summary:
    - '^ +Finished .*target\(s\) in '
  failure:
    - '^error(?:\[E\d+\])?: .*\n +--> (?<file>\S+\.rs):\d+'
    - '^error\[E\d+\]: '
    - '^error: could not compile '
  problem:
    - '^(?<file>\S+\.rs):\d+:\d+: error'
    - '^error: '
  no_start:
    - '^error: could not find `Cargo\.toml`'
    - '^error: no such command: '
    - '^error: ''cargo-\S+'' is not installed'
    - '^error: package ID specification .* did not match any packages'
    - '^error: (?:no (?:library targets found|\w+ target named)|none of the selected packages contains|the package .* does not contain this feature)'
  changed:
    - '^ +Fixed (?<file>\S+) \(\d+ fix'
  when_failing:
    - "error: could not compile `§` (lib) due to 1 previous error\nerror[E0308]: §"
  when_broken:
    - 'error: §'
