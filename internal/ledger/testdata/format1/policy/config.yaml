version: 1
id: 9f2c41d7a0b35e68
protect:
  - paths: [infra/, "*.sql", "!infra/README.md"]
    reason: Production infrastructure
  - symbols: ["auth/token.go::Verify"]
    approvers: [ana, bo]
    threshold: 2
    pin: true
gate:
  enabled: true
  sensitivity: balanced
  level: nudge
scope:
  level: advisory
advise:
  - {when: edit, paths: ["*.go"], run: [gofmt, -w, "{path}"]}
grants:
  max_ttl: 30d
  revoked: []
remote_refs: refs/byleave
