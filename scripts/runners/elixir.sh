# Elixir. Debian has elixir.

tool_mix() {
  needs mix
  tests() {
    write test/good_test.exs 'defmodule GoodTest do' 'use ExUnit.Case' 'test "adds", do: assert(1 + 1 == 2)' \
      '@tag :skip' 'test "divides", do: :ok' 'end'
    write test/more_test.exs 'defmodule MoreTest do' 'use ExUnit.Case' 'test "multiplies", do: assert(2 * 2 == 4)' "$@" 'end'
  }
  write mix.exs 'defmodule Demo.MixProject do' 'use Mix.Project' 'def project, do: [app: :demo, version: "0.1.0"]' 'end'
  write test/test_helper.exs 'ExUnit.start()'
  record empty "$NO_TESTS" 'mix test'
  tests
  record passed "$PASSED" 'mix test'
  record passed-verbose "$PASSED" 'mix test --trace'
  record empty-filter '{"passed":0,"failed":0}' 'mix test --only nothing'
  record usage '{}' 'mix test --no-such-flag'
  write lib/calc.ex 'defmodule Calc do' '@doc """' '    iex> Calc.one()' '    1' '"""' 'def one, do: 1' 'end'
  tests 'doctest Calc'
  record passed-doc '{"passed":3,"failed":0,"skipped":1}' 'mix test'
  tests 'test "subtracts", do: assert(2 - 1 == 0)'
  record failed "$(one_failed subtracts)" 'mix test'
  tests 'test "subtracts", do: missing()'
  record failed-build "$(fault_in test/more_test.exs)" 'mix test'
  write test/more_test.exs 'defmodule MoreTest do' 'use ExUnit.Case' '@tag :skip' 'test "divides", do: :ok' 'end'
  record empty-skipped "$ALL_SKIPPED" 'mix test test/more_test.exs'
}
