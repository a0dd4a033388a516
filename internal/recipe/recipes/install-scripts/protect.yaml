protect:
  - reason: Code that runs on install
    paths: [binding.gyp, .pnpmfile.cjs, build.rs, setup.py]
    symbols:
      - "**/package.json::scripts.*install"
      - "**/package.json::scripts.*prepare"
      - "**/package.json::scripts.prepublish"
      - "**/package.json::scripts.dependencies"
      - "**/package.json::scripts.predependencies"
      - "**/package.json::scripts.postdependencies"
      - "**/package.json::trustedDependencies"
      - "**/package.json::pnpm.onlyBuiltDependencies"
      - "**/pnpm-workspace.yaml::onlyBuiltDependencies"
      - "**/composer.json::scripts"
      - "**/pyproject.toml::build-system"
      - "**/Cargo.toml::package.build"
