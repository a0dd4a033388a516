# pull_request_target takes this file from the default branch, so a change
# cannot edit its own check. That is safe while no step checks out or runs the
# change: byleave reads it from git's objects.
name: byleave

on:
  pull_request_target:
    # An edit can be a new target. Skipping the other edits would pass them.
    types: [opened, synchronize, reopened, edited]
    branches: [<% .Branches %>]
  merge_group:
    branches: [<% .Branches %>]
  push:
    branches: [<% .Branches %>]

permissions: {}

env:
<% include "pin.yml" 2 . %>

jobs:
  check:
    # GitHub counts a skipped job as passed, so one that is skipped must not get the required name.
    name: ${{ (github.event_name == 'push' || github.event.pull_request.merged) && 'landed' || 'byleave' }}
    if: github.event_name != 'push' && !github.event.pull_request.merged
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: byleave-${{ github.event.pull_request.number || github.run_id }}
      cancel-in-progress: true
    permissions:
      contents: read
    steps:
<% include "steps.yml" 6 . %>
      - name: Check the change
        env:
          JOB_TOKEN: ${{ github.token }}
        run: cd "$BYLEAVE_CLONE" && byleave check

<% include "receipt.yml" 2 . %>
