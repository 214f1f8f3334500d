extensions: cs
imports: '^using [\w.]+;'
lines:
  comment: '^(//|/\*.*\*/$)'
  attribute: '^\[(Fact|Theory|Test|TestCase|TestMethod)\b'
  function: '\b(void|Task) +(?<name>\w+)'
  skips_next: '^\[(.*\bIgnore\b|.*\bSkip *=)'
  skips: '^Assert\.(Ignore|Skip|Inconclusive)\('
  assertion: '\b\w*Assert\.|\.Should\w*\('
suppressions:
  - { pattern: '#pragma warning disable|#nullable disable', runners: dotnet-build dotnet-format, covers_the_rest: true }
  - { pattern: '\[SuppressMessage', runners: dotnet-build dotnet-format }
tests:
  framework: '^using (Xunit|NUnit|Moq|Microsoft\.VisualStudio\.TestTools)\b'
