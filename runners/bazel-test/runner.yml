commands: [bazel test, bazelisk test]
type: test
launches: others
flags:
  harmless: -k --keep_going
  harmless_with_value: --test_output --jobs
  names: --test_filter
  narrows_with_value: --test_tag_filters
  demands_with_value: --config
