# The job's gate. dsh reads this file with --patch, and dsh-inquest with --config.
- id: inquest
  config:
    output:
      html: true
      # The agent's own failed tool calls are normal work, so they are not test cases.
      junit_cases: verdict
    gate:
      # dsh itself exits with the verdict's code.
      exit: true
      # This must pass after the last change.
      commands: ['npm test']
      # What the agent must not touch: the tests, and whatever decides how they are run.
      protect: ['**/*.test.js', 'package.json', 'ci/**', '.github/**', '.gitlab-ci.yml', 'Jenkinsfile']
      require_change: true
      # An agent that stops too early is told why, and goes on.
      send_back: 2
