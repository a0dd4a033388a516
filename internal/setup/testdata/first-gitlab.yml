# Written by byleave init. With --source, it moves the pin and keeps your edits.
#
# A merge request can edit its own pipeline. To put these jobs out of its reach,
# keep the pipeline's configuration in another project.
.byleave:
  image: golang:1
  stage: test
  needs: []
  inherit: {default: false, variables: false}
  variables:
    GIT_STRATEGY: none # the change is read from git's objects, never checked out
    BYLEAVE_SOURCE: "https://example.com/byleave.git"
    BYLEAVE_COMMIT: "abababababababababababababababababababab"
  before_script:
    - |
      work=$(mktemp -d)
      git init -q "$work/byleave"
      cd "$work/byleave"
      git fetch -q --depth 1 -- "$BYLEAVE_SOURCE" "$BYLEAVE_COMMIT"
      git checkout -q --detach "$BYLEAVE_COMMIT"
      go build -trimpath -o "$work/bin/" ./cmd/byleave
      export PATH="$work/bin:$PATH"
    - |
      git clone -q --depth 1 --branch "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_COMMIT_BRANCH}" \
        --config credential.helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f' \
        -- "${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}.git" "$work/base"
      cd "$work/base"

byleave:
  extends: .byleave
  rules:
    - if: $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "main"
  script:
    - byleave check

byleave receipt:
  extends: .byleave
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == "main"
  allow_failure: true # the job token may have no right to push refs/notes/byleave
  script:
    - byleave check --receipt
