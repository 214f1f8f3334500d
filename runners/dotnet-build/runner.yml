commands: [dotnet build]
languages: csharp
type: build
compiles: only
flags:
  skips_build: --no-build
  harmless: --nologo -nologo --no-restore --no-incremental --no-build --tl* -m -maxcpucount --blame
  harmless_with_value: -c --configuration -v --verbosity -l --logger -o --output --collect --results-directory -clp
  narrows_with_value: -f --framework
  demands: -warnaserror --warnaserror
  synonyms: -f=--framework
output:
  # Its words are translated, and its layout is not: the counts of warnings and of errors, and then the time.
  summary:
    - '^ {4}\d+ \S.{1,30}\n {4}(?<failed>\d+) \S.{1,30}\n\n?\S.{1,40} 00:\d\d:\d\d[.,]\d\d$'
    - '^ {4}(?<failed>\d+) (?:Error\(s\)|Erro\(s\)|Erreur\(s\)|Errores|Errori|Fehler|个错误|個錯誤|エラー)$'
    - '^Build (?:succeeded|(?<bad>failed))(?: with .*)? in [\d.]+s$'
  failure:
    - '^ *(?<file>\S.*?\.(?:cs|fs|vb|razor|cshtml|xaml))\(\d+,\d+(?:,\d+,\d+)?\): error [A-Z]+\d+: '
    - ' : error (?:NU|MSB|CS|NETSDK)\d+: '
  no_start:
    - '^MSBUILD : error MSB10(?:01|03|08|09|11): '
  when_failing:
    - "§.cs(1,30): error CS0000: §\n    1 Error(s)\n    1 Erro(s)"
  when_broken:
    - '§.csproj : error NU1101: §'
