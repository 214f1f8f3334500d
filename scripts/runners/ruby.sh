# Ruby. Debian has ruby-rspec, ruby-minitest, rake and rubocop.

tool_rspec() {
  needs rspec
  specs() {
    write spec/good_spec.rb "RSpec.describe 'Good' do" "  it('adds') { expect(1 + 1).to eq 2 }" "  xit('divides') {}" 'end'
    write spec/more_spec.rb "RSpec.describe 'More' do" "  it('multiplies') { expect(2 * 2).to eq 4 }" "$@" 'end'
  }
  record empty "$NO_TESTS" 'rspec'
  specs
  record passed "$PASSED" 'rspec'
  record passed-verbose "$PASSED" 'rspec --format documentation'
  record empty-skipped "$ALL_SKIPPED" 'rspec -e divides'
  record usage '{}' 'rspec --no-such-flag'
  specs "  it('subtracts') { expect(2 - 1).to eq 0 }"
  record failed "$(one_failed subtracts)" 'rspec'
  record failed-verbose "$(one_failed subtracts)" 'rspec --format documentation'
  specs "  require 'missing'"
  record failed-import "$(fault_in spec/more_spec.rb)" 'rspec'
}

tool_minitest() {
  needs ruby rake
  tests() {
    write test/good_test.rb "require 'minitest/autorun'" 'class GoodTest < Minitest::Test' \
      '  def test_adds = assert_equal(2, 1 + 1)' '  def test_divides = skip' 'end'
    write test/more_test.rb "require 'minitest/autorun'" 'class MoreTest < Minitest::Test' \
      '  def test_multiplies = assert_equal(4, 2 * 2)' "$@" 'end'
  }
  write Rakefile "require 'rake/testtask'" "Rake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }"
  record empty-no-files "$NO_TESTS" 'rake test'
  write test/good_test.rb "require 'minitest/autorun'"
  record empty "$NO_TESTS" 'rake test'
  tests
  record passed "$PASSED" 'rake test'
  record passed-verbose "$PASSED" 'rake test TESTOPTS=-v'
  record empty-skipped "$ALL_SKIPPED" 'ruby -Itest test/good_test.rb -n test_divides'
  record usage '{}' 'ruby -Itest test/good_test.rb --no-such-flag'
  tests '  def test_subtracts = assert_equal(0, 2 - 1)'
  record failed "$(one_failed test_subtracts)" 'rake test'
  record failed-verbose "$(one_failed test_subtracts)" 'rake test TESTOPTS=-v'
  record failed-ruby '{"passed":1,"failed":1,"skipped":0,"failing":["test_subtracts"]}' 'ruby -Itest test/more_test.rb'
  tests "  def test_subtracts = raise('no')"
  record failed-error "$(one_failed test_subtracts)" 'rake test'
  write test/more_test.rb "require_relative 'missing'"
  record failed-import "$(fault_in test/more_test.rb)" 'rake test'
}

tool_rubocop() {
  needs rubocop
  write .rubocop.yml 'AllCops: { NewCops: disable, SuggestExtensions: false }' \
    'Style/FrozenStringLiteralComment: { Enabled: false }'
  record empty '{}' 'rubocop'
  write good.rb 'puts 1'
  record passed '{}' 'rubocop'
  record unchanged '{}' 'rubocop -a'
  record usage '{}' 'rubocop --no-such-flag'
  write bad.rb 'puts "x"'
  record failed "$(fault_in bad.rb)" 'rubocop'
  record passed-warnings '{}' 'rubocop --fail-level error'
  record changed '{}' 'rubocop -a'
  write bad.rb 'puts "x"' '$global = 1'
  record failed-fix "$(fault_in bad.rb)" 'rubocop -a'
}
