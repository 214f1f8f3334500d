# .NET. conda-forge has dotnet-sdk.

dotnet_languages='de pt-BR zh-Hans'

# dotnet_project [more XML]
dotnet_project() {
  needs dotnet
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_HOME=$scratch/dotnet \
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
    MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
  write nuget.config '<configuration><packageSources><clear /></packageSources></configuration>'
  write Demo.csproj '<Project Sdk="Microsoft.NET.Sdk">' \
    "<PropertyGroup><TargetFramework>net$(dotnet --version | cut -d. -f1).0</TargetFramework></PropertyGroup>" \
    "${1:-}" '</Project>'
}

# dotnet_record <case> <truth> <command>: in English and translated.
dotnet_record() {
  local language
  record "$@"
  for language in $dotnet_languages; do
    record "$1-${language,,}" "$2" "DOTNET_CLI_UI_LANGUAGE=$language $3"
  done
}

tool_dotnet-build() {
  dotnet_project
  write Good.cs 'public class Good {}'
  dotnet_record passed '{}' 'dotnet build'
  record passed-quiet '{}' 'dotnet build -v q'
  record passed-terminal '{}' 'dotnet build --tl:on'
  record usage '{}' 'dotnet build --no-such-flag'
  write Bad.cs 'public class Bad { void Run() { int unused; } }'
  record passed-warnings '{}' 'dotnet build'
  write Bad.cs 'public class Bad { int one = ""; }'
  dotnet_record failed "$(fault_in Bad.cs)" 'dotnet build'
  record failed-quiet "$(fault_in Bad.cs)" 'dotnet build -v q'
  record failed-terminal "$(fault_in Bad.cs)" 'dotnet build --tl:on'
}

# The SDK's own VSTest prints the results. A small adapter stands in for xUnit, NUnit or MSTest,
# so that no NuGet package is needed; the lines that those frameworks add are therefore absent.
tool_dotnet-test() {
  dotnet_project '<PropertyGroup><IsTestProject>true</IsTestProject><AssemblyName>Demo.TestAdapter</AssemblyName>
    <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles></PropertyGroup>
    <ItemGroup><Reference Include="$(MSBuildToolsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
    <Reference Include="$(MSBuildToolsPath)/testhost.dll" /></ItemGroup>'
  write Adapter.cs <<'CS'
using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri("executor://demo"), ExtensionUri("executor://demo")]
public class Adapter : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    foreach (var method in typeof(Demo.CalcTests).GetMethods().Where(m => m.IsStatic)) {
      var test = new TestCase("Demo.CalcTests." + method.Name, new Uri("executor://demo"), sources.First());
      var result = new TestResult(test) { Outcome = TestOutcome.Passed, Duration = TimeSpan.FromMilliseconds(2) };
      try { method.Invoke(null, null); }
      catch (Exception e) when (e.InnerException is NotImplementedException) { result.Outcome = TestOutcome.Skipped; }
      catch (Exception e) {
        result.Outcome = TestOutcome.Failed;
        result.ErrorMessage = e.InnerException.Message;
        result.ErrorStackTrace = e.InnerException.StackTrace;
      }
      handle.RecordResult(result);
    }
  }
}
CS
  local passing='public static void Adds() {} public static void Multiplies() {}'
  local skipped='public static void Divides() { throw new System.NotImplementedException(); }'
  local failing='public static void Subtracts() { throw new System.Exception("got 1, want 0"); }'
  with_tests() { write CalcTests.cs 'namespace Demo;' 'public class CalcTests {' "$@" '}'; }
  with_tests "$passing" "$skipped"
  dotnet_record passed "$PASSED" 'dotnet test'
  record passed-verbose "$PASSED" 'dotnet test --logger "console;verbosity=normal"'
  record passed-terminal "$PASSED" 'dotnet test --tl:on'
  record usage '{}' 'dotnet test --no-such-flag'
  with_tests "$passing" "$skipped" "$failing"
  dotnet_record failed "$(one_failed Subtracts)" 'dotnet test'
  record failed-verbose "$(one_failed Subtracts)" 'dotnet test --logger "console;verbosity=normal"'
  record failed-terminal "$(one_failed Subtracts)" 'dotnet test --tl:on'
  with_tests "$skipped"
  dotnet_record empty-skipped "$ALL_SKIPPED" 'dotnet test'
  with_tests
  dotnet_record empty "$NO_TESTS" 'dotnet test'
  with_tests 'int one = "";'
  record failed-build "$(fault_in CalcTests.cs)" 'dotnet test'
  rm Adapter.cs CalcTests.cs
  dotnet_project
  record empty-no-test-project "$NO_TESTS" 'dotnet test'
}
