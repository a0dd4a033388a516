# Written by byleave init. With --source, it moves the pin and keeps your edits.
#
# pull_request_target takes this file from the default branch, so a change
# cannot edit its own check. That is safe while no step checks out or runs the
# change: byleave reads it from git's objects.
name: byleave

on:
  pull_request_target:
    types: [opened, synchronize, reopened, edited] # edited: a new target
    branches: ["main"]
  merge_group:
    branches: ["main"]
  push:
    branches: ["main"]

permissions: {}

env:
  BYLEAVE_SOURCE: "https://example.com/byleave.git"
  BYLEAVE_COMMIT: "abababababababababababababababababababab"

jobs:
  check:
    # GitHub counts a skipped job as passed, so a push must not get the required name.
    name: ${{ github.event_name == 'push' && 'landed' || 'byleave' }}
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false # other workflows can write to the cache
      - name: Build byleave from its pinned source
        run: |
          git init -q "$RUNNER_TEMP/byleave"
          cd "$RUNNER_TEMP/byleave"
          git fetch -q --depth 1 -- "$BYLEAVE_SOURCE" "$BYLEAVE_COMMIT"
          git checkout -q --detach "$BYLEAVE_COMMIT"
          go build -trimpath -o "$RUNNER_TEMP/bin/" ./cmd/byleave
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          # The base. In a merge queue the default would be the change.
          ref: ${{ github.event.merge_group.base_sha || github.sha }}
      - name: Check the change
        run: byleave check

  receipt:
    name: byleave receipt
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to push refs/notes/byleave
    steps:
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false # other workflows can write to the cache
      - name: Build byleave from its pinned source
        run: |
          git init -q "$RUNNER_TEMP/byleave"
          cd "$RUNNER_TEMP/byleave"
          git fetch -q --depth 1 -- "$BYLEAVE_SOURCE" "$BYLEAVE_COMMIT"
          git checkout -q --detach "$BYLEAVE_COMMIT"
          go build -trimpath -o "$RUNNER_TEMP/bin/" ./cmd/byleave
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v5
      - name: Record the grants that let this in
        run: byleave check --receipt
