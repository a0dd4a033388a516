version: "2"
run:
  build-tags: [actionlint, forge]
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, unconvert, unparam, revive]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: indent-error-flow
        - name: error-return
        - name: receiver-naming
        - name: var-naming
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
