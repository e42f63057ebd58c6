name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95

      - name: Lint and run every test, drawing with lavapipe
        if: runner.os == 'Linux'
        run: .ci/run < <(yes)

      - name: Lint the comparisons with other engines
        if: runner.os == 'Linux'
        run: cargo clippy --manifest-path perf/peers/Cargo.toml --all-targets --locked -- -D warnings

      # These runners have no Vulkan driver.
      - name: Run the tests that do not draw
        if: runner.os != 'Linux'
        run: |
          cargo clippy --workspace --all-targets --locked
          cargo test --locked -p ae3d-core -p ae3d-jobs -p ae3d-data -p ae3d-crowd -p ae3d-physics
          cargo test --locked --no-default-features --test engine

  archive:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build and pack the three programs
        run: |
          name=ae3d-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH
          cargo install --locked --no-track --path . --root "$name"
          cp -R README.md CHANGELOG.md LICENSE-* docs "$name"
          mkdir archives
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "archives/$name.zip" "$name"
          else
            tar czf "archives/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: archives

  release:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: archives
          merge-multiple: true
      - name: Attach the archives to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --notes "See CHANGELOG.md."
          gh release upload "$GITHUB_REF_NAME" archives/* --clobber
