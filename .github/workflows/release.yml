# A tag vX.Y.Z publishes the packages that action.yml and the README install.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # The oldest C library that the packages must run on.
    container: debian:12
    timeout-minutes: 45
    steps:
      - name: Install git, which the image lacks
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends git ca-certificates
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: tools/dev test
        env:
          BACKHAUL_HOME: ${{ github.repository }}
      - run: tools/dev package
      - name: The tag must be the program's version
        run: test "$(build/backhaul --version)" = "backhaul ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: |
            build/packages/*.deb
            build/packages/*.tar.gz

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: The package must run on Ubuntu too
        run: |
          sudo apt-get install --yes ./*_amd64.deb
          git backhaul --version
      - run: sha256sum -- *.deb *.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
