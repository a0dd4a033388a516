# pull_request_target takes this file from the target, so a change cannot edit
# its own check. That is safe while no step checks out or runs the change:
# byleave reads it from git's objects.
name: byleave

on:
  pull_request_target:
    types: [opened, synchronize, reopened, edited] # byleave grant edits, to run this again
    branches: [<% .Branches %>]
  push:
    branches: [<% .Branches %>]

env:
<% include "pin.yml" 2 . %>

jobs:
  check:
    # The required status is "byleave / byleave (pull_request_target)". Gitea counts
    # a skipped job as passed, so this one must run for every pull request.
    name: byleave
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
<% include "steps.yml" 6 . %>
      - name: Check the change
        env:
          JOB_TOKEN: ${{ github.token }}
        run: cd "$BYLEAVE_CLONE" && byleave check

<% include "receipt.yml" 2 . %>
