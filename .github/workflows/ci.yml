name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - run: PATH="$RUNNER_TEMP/bin:$PATH" .ci/run

      - if: github.ref_type == 'tag'
        run: PATH="$PWD/.tools/bin:$PATH" make dist VERSION="${GITHUB_REF_NAME#v}"
        env:
          OWNER: ${{ github.repository_owner }}
          NPM_SCOPE: ${{ vars.NPM_SCOPE }}
          DOWNLOAD_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
          HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v4
        with:
          name: xhs-mcp-${{ github.ref_name }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.mcpb
            dist/checksums.txt
            dist/npm
            dist/homebrew
            dist/scoop
            dist/winget
            dist/registry

  # The tests under test/ start the browser through shell scripts and Linux tools, so only the job above runs them.
  unit:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-15
            install: brew install exiftool
          - os: windows-2025
            install: choco install exiftool --no-progress -y
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      REQUIRE_TEST_PROGRAMS: "1"
    steps:
      # Embedded files and fixtures must keep their line endings.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: ${{ matrix.install }}
      - run: go test -count=1 -timeout 20m ./cmd/... ./internal/...
