name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# The sample models and motion capture are not in the repository, so the tests on them say that
# they are skipped. `.ci/run` runs the same commands with them.
jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      FF_REQUIRE_TOOLS: 1
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Tests
            run: .ci/install-preview && cargo xtask test
          - name: Lint
            run: cargo xtask lint
          - name: Exports
            run: .ci/install-interop && cargo xtask test --interop
          - name: Hosts
            run: .ci/install-hosts && cargo xtask test --hosts && cargo xtask lint --hosts
          - name: Packages
            run: .ci/install-packaging && cargo xtask test --packaging
          - name: Compatibility
            run: .ci/install-hosts && cargo xtask test --compat
    steps:
      - uses: actions/checkout@v4
      # A newer clippy has new lints, so the version moves by a commit.
      - run: rustup toolchain install 1.95 --component rustfmt,clippy && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.name }}
      - run: echo "$PWD/target/tools/bin" >> "$GITHUB_PATH"
      - run: ${{ matrix.run }}

  other-systems:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    defaults:
      run:
        shell: bash
    steps:
      # Some tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --component rustfmt,clippy && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask test
      - run: cargo xtask lint
      - run: cargo xtask capi --out target/capi

  oldest-rust:
    name: Oldest Rust
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.89 --profile minimal
      - run: cargo +1.89 check --workspace --all-features
