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
        include:
          # A program needs at least the glibc that it was built with, so this builds inside Debian 12.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm", formats: "deb,appimage" }
          - { os: macos-latest, formats: dmg }
          - { os: windows-latest, formats: nsis }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95 && mkdir dist
      - if: matrix.container
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends file xdg-utils
      - run: ./x package
        env:
          # A container has no FUSE, with which the tools that make an AppImage would mount themselves.
          APPIMAGE_EXTRACT_AND_RUN: 1
          FORMATS: ${{ matrix.formats }}
      - run: find target/release/bundle -maxdepth 2 -type f \( -name '*.deb' -o -name '*.AppImage' -o -name '*.dmg' -o -name '*.exe' \) -exec cp {} dist \;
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
