# A merge request can edit its own pipeline. To put these jobs out of its reach,
# keep the pipeline's configuration in another project.
.byleave:
  image: <% if .Pin.Archive %>buildpack-deps:stable-scm<% else %>golang:1<% end %>
  stage: <% printf "%q" .Stage %>
  needs: []
  inherit: {default: false, variables: false}
  timeout: 15m
  variables:
    GIT_STRATEGY: none # the change is read from git's objects, never checked out
<% include "pin.yml" 4 . %>
  before_script:
    - |
      work=$(mktemp -d)
<% include .Install 6 . %>
      export PATH="$work/bin:$PATH"
    - |
      git clone -q --depth 1 --config credential.helper= \
        --config credential.helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f' \
        -- "${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}.git" "$work/clone"
      cd "$work/clone"

byleave:
  extends: .byleave
  rules:
    - if: <% printf "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME =~ %s" .Branches | printf "%q" %>
  script:
    - byleave check

byleave receipt:
  extends: .byleave
  rules:
    - if: <% printf "$CI_PIPELINE_SOURCE == 'push' && $CI_COMMIT_BRANCH =~ %s" .Branches | printf "%q" %>
  allow_failure: true # the job token may have no right to push refs/notes/byleave
  script:
    - byleave check --receipt
