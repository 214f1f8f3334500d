extensions: ex exs
imports: '^(alias|import)\b'
lines:
  comment: '^#'
  test: '^test[ (]+"(?<name>[^"]*)'
  skips_next: '^@tag +(:skip\b|skip:)'
  assertion: '^(assert|refute)'
tests:
  framework: '^\s*use ExUnit\.'
  file_skips: '^\s*@moduletag +(:skip\b|skip:)'
detects_runner: 'Mix\.env(\(\))? *[!=]= *:test'
