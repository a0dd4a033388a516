protect:
  - reason: What CI runs, and with which rights
    symbols:
      - ".{github,gitea,forgejo}/workflows/**/*.{yml,yaml}::on"
      - ".{github,gitea,forgejo}/workflows/**/*.{yml,yaml}::permissions"
      - ".{github,gitea,forgejo}/workflows/**/*.{yml,yaml}::env"
      - ".{github,gitea,forgejo}/workflows/**/*.{yml,yaml}::defaults"
      - ".{github,gitea,forgejo}/workflows/**/*.{yml,yaml}::jobs"
      - "**/action.{yml,yaml}::runs"
      - ".gitlab-ci.yml::*"
