protect:
  - reason: A deleted test
    changes: [delete]
    paths: ["*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"]
    symbols:
      - "**/*_test.go::Test*::function"
      - "**/*_test.go::*.Test*::function"
      - "**/{test_*,*_test}.py::test*::function"
      - "**/{test_*,*_test}.py::*.test*::function"
      - "**/src/test/**/*.java::*::method"
      - "**/*Tests.cs::*::method"
      - "**/tests/*.rs::*::function"
