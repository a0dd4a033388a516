# The tests on the systems that .ci/run does not cover.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash # on Windows, Git Bash brings sh, gpg and ssh-keygen
    env:
      CGO_ENABLED: "1" # without a C compiler, fail rather than leave the parsers out
    steps:
      - name: Check files out as they are stored
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install GnuPG
        if: runner.os == 'macOS'
        run: command -v gpg || brew install gnupg
      - run: go vet ./...
      - run: go test -timeout 30m ./...
