name: release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-latest, platforms: linux-amd64 linux-arm64 windows-amd64}
          - {runner: macos-latest, platforms: darwin-amd64 darwin-arm64}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Install the cross compilers
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y gcc-aarch64-linux-gnu gcc-mingw-w64-x86-64 zip
      - name: Play the demo
        run: make demo
      - name: Build the archives
        env:
          PLATFORMS: ${{ matrix.platforms }}
        run: make dist VERSION="$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: dist/byleave-*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish the archives with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum byleave-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes byleave-* SHA256SUMS
