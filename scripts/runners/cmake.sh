# CMake. Debian's cmake has ctest.

tool_ctest() {
  needs cmake ctest
  configure() {
    write CMakeLists.txt 'cmake_minimum_required(VERSION 3.20)' 'project(demo NONE)' 'enable_testing()' "$@"
    cmake -B build > /dev/null
  }
  local tests=('add_test(adds true)' 'add_test(multiplies true)' 'add_test(divides sh -c "exit 77")'
    'set_tests_properties(divides PROPERTIES SKIP_RETURN_CODE 77)')
  configure
  record empty "$NO_TESTS" 'ctest --test-dir build'
  configure "${tests[@]}"
  record passed "$PASSED" 'ctest --test-dir build'
  record passed-verbose "$PASSED" 'ctest --test-dir build -V'
  record passed-unknown-flag "$PASSED" 'ctest --test-dir build --no-such-flag'
  record empty-skipped "$ALL_SKIPPED" 'ctest --test-dir build -R divides'
  record usage '{}' 'ctest --test-dir build --repeat never'
  configure "${tests[@]}" 'add_test(subtracts sh -c "echo got 1, want 0; exit 1")'
  record failed "$(one_failed subtracts)" 'ctest --test-dir build'
  record failed-output "$(one_failed subtracts)" 'ctest --test-dir build --output-on-failure'
  configure "${tests[@]}" 'add_test(subtracts not-built)'
  record failed-not-run "$(one_failed subtracts)" 'ctest --test-dir build'
}
