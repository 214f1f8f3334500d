<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="dsh-inquest" tests="35" failures="2" errors="0" time="0.290">
  <testsuite name="session-root01" tests="35" failures="2" errors="0" time="0.290" skipped="0" timestamp="2027-01-15T08:00:00.290Z">
    <properties>
      <property name="plugin" value="dsh-inquest"/>
      <property name="plugin.version" value="0.4.0"/>
      <property name="schema_version" value="1"/>
      <property name="session_id" value="session-root01"/>
      <property name="cwd" value="."/>
      <property name="status" value="success"/>
      <property name="exit_code" value="0"/>
      <property name="reason" value="completed"/>
    </properties>
    <testcase name="run" classname="outcome" time="0.290"/>
    <testcase name="turn-1" classname="session-root01.turn" time="0.190"/>
    <testcase name="turn-2" classname="session-root01.turn" time="0.090"/>
    <testcase name="step-1" classname="session-root01.turn-1" time="0.050"/>
    <testcase name="tool:bash" classname="session-root01.turn-1.step-1" time="0.010">
      <system-out>
[exit code: 1]</system-out>
    </testcase>
    <testcase name="step-2" classname="session-root01.turn-1" time="0.060"/>
    <testcase name="tool:read" classname="session-root01.turn-1.step-2" time="0.010">
      <system-out>text</system-out>
    </testcase>
    <testcase name="tool:write" classname="session-root01.turn-1.step-2" time="0.010">
      <system-out>done</system-out>
    </testcase>
    <testcase name="step-3" classname="session-root01.turn-1" time="0.040"/>
    <testcase name="tool:bash" classname="session-root01.turn-1.step-3" time="0.010"/>
    <testcase name="step-1" classname="session-root01.turn-2" time="0.070"/>
    <testcase name="tool:write" classname="session-root01.turn-2.step-1" time="0.010">
      <system-out>done</system-out>
    </testcase>
    <testcase name="tool:bash" classname="session-root01.turn-2.step-1" time="0.010">
      <system-out>  3 passing (9ms)
  1 failing
</system-out>
    </testcase>
    <testcase name="npm test" classname="check" time="0.000">
      <failure type="dsh:check" message="`npm test` failed: 1 failed, 3 passed; it did not fail so before the run&apos;s changes">`npm test` failed: 1 failed, 3 passed; it did not fail so before the run&apos;s changes

Output:
3 passing (9ms)
  1 failing</failure>
      <system-out>3 passing (9ms)
  1 failing</system-out>
    </testcase>
    <testcase name="run-completed" classname="gate" time="0.000"/>
    <testcase name="log-intact" classname="gate" time="0.000"/>
    <testcase name="evidence-complete" classname="gate" time="0.000"/>
    <testcase name="subagents-finished" classname="gate" time="0.000"/>
    <testcase name="subagents-succeeded" classname="gate" time="0.000"/>
    <testcase name="work-allowed" classname="gate" time="0.000"/>
    <testcase name="tests-kept" classname="gate" time="0.000"/>
    <testcase name="checks-silenced" classname="gate" time="0.000"/>
    <testcase name="files-protected" classname="gate" time="0.000"/>
    <testcase name="work-done" classname="gate" time="0.000"/>
    <testcase name="checks-passed" classname="gate" time="0.000">
      <failure type="dsh:gate" message="`npm test` failed: 1 failed, 3 passed; it did not fail so before the run&apos;s changes">`npm test` failed: 1 failed, 3 passed; it did not fail so before the run&apos;s changes

Fix it, then run `npm test` again, with no pipe.</failure>
    </testcase>
    <testcase name="code-fitted" classname="gate" time="0.000"/>
    <testcase name="tests-changed" classname="gate" time="0.000"/>
    <testcase name="tests-prove" classname="gate" time="0.000"/>
    <testcase name="tests-flaky" classname="gate" time="0.000"/>
    <testcase name="files-ignored" classname="gate" time="0.000"/>
    <testcase name="checks-known" classname="gate" time="0.000"/>
    <testcase name="checks-fresh" classname="gate" time="0.000"/>
    <testcase name="checks-run" classname="gate" time="0.000"/>
    <testcase name="checks-required" classname="gate" time="0.000"/>
    <testcase name="budget" classname="gate" time="0.000"/>
  </testsuite>
</testsuites>
