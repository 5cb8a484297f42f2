name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  debian:
    name: Debian 12, with linters and sanitizers
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 45
    steps:
      - name: Install git, which the image lacks
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends git ca-certificates
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - run: .ci/run

  sanitize:
    name: Every scenario under the sanitizers
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - run: tools/dev sanitize

  ubuntu:
    name: Ubuntu 24.04, as the README says
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - run: tools/dev demo
      - run: tools/dev test

  conda:
    name: conda-forge, with the newest git and libraries
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          environment-file: environment.yml
      - run: tools/dev test
        shell: bash -el {0}
