# The gate on a merge request, whoever wrote it. It needs no secret.
# To accept a finding, put the label inquest-accept:ID on the merge request, and run a new pipeline.
'{job}':
  image: 'node:{node}-trixie'
  timeout: 60m
  inherit:
    # A default before_script would run the change's code before the gate is installed.
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # A path that starts with ./ is read from the base. A URL or a name goes to npm.
    INQUEST_PACKAGE: '{package}'
    # The merge base is found in the history.
    GIT_DEPTH: '0'
  before_script:
    - |
      BASE_BRANCH="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      LABELS="${CI_MERGE_REQUEST_LABELS:-}"
      git fetch --quiet origin "+refs/heads/$BASE_BRANCH:refs/remotes/origin/$BASE_BRANCH"
      # The change's code gets no token. Keep CI_JOB_TOKEN if the project's packages need it.
      git remote set-url origin "$CI_PROJECT_URL.git"
      unset CI_JOB_TOKEN CI_REPOSITORY_URL CI_REGISTRY_PASSWORD CI_DEPENDENCY_PROXY_PASSWORD
      # @setup
  script:
    - |
      # @steps
      exit "$status"
  artifacts:
    when: always
    paths: ['{output}']
