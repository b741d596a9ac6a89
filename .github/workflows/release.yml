name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95 && mkdir dist
      - if: runner.os == 'Linux'
        run: ./x package && cp target/package/*.deb dist
      - if: runner.os != 'Linux'
        run: cargo build --release --workspace --locked
      - if: runner.os == 'macOS'
        run: tar -czf "dist/toolroom-macos-$(uname -m).tar.gz" -C target/release toolroom toolroom-desktop
      - if: runner.os == 'Windows'
        run: cd target/release && 7z a ../../dist/toolroom-windows-x64.zip toolroom.exe toolroom-desktop.exe
      - run: target/release/toolroom tokens tests/fixtures/format-1
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
