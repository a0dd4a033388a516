protect:
  - reason: A new dependency
    changes: [add]
    symbols:
      - "**/package.json::dependencies.*"
      - "**/package.json::devDependencies.*"
      - "**/package.json::optionalDependencies.*"
      - "**/package.json::peerDependencies.*"
      - "**/composer.json::require*.*"
      - "**/Cargo.toml::*dependencies.*"
      - "**/pyproject.toml::tool.poetry.*dependencies.*"
  - reason: Where dependencies come from
    paths: [.npmrc, .yarnrc, .yarnrc.yml, "**/.cargo/config", "**/.cargo/config.toml"]
    symbols:
      - "**/package.json::overrides"
      - "**/package.json::resolutions"
      - "**/package.json::pnpm.overrides"
      - "**/pnpm-workspace.yaml::overrides"
      - "**/composer.json::repositories"
      - "**/Cargo.toml::patch"
      - "**/Cargo.toml::replace"
      - "**/Cargo.toml::*dependencies.*.git"
      - "**/Cargo.toml::*dependencies.*.package"
      - "**/pyproject.toml::tool.poetry.source"
      - "**/pyproject.toml::tool.poetry.*dependencies.*.git"
      - "**/pyproject.toml::tool.poetry.*dependencies.*.url"
