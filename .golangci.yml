version: "2"

run:
  build-tags: [interop, faults, scenes, bench, soak, crash]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      # A struct tag cannot be wrapped. In tests, golines wraps all but long literals.
      - { linters: [lll], source: '`json:"' }
      - { linters: [lll], path: _test\.go }
  settings:
    lll: { line-length: 140, tab-width: 4 }
    misspell:
      ignore-rules: [visiblity]
    # One rule for each group of docs/development/architecture.md. Imports point down that list, never up.
    depguard:
      rules:
        front:
          files: ["**/internal/front/**", "!$test"]
          list-mode: lax
          allow: [xhs-mcp/internal/front, xhs-mcp/internal/catalogue, xhs-mcp/internal/content, xhs-mcp/internal/base]
          deny: &ours
            - { pkg: xhs-mcp/, desc: imports point down the list of groups }
            - { pkg: github.com/chromedp, desc: only base/browser drives Chrome }
        catalogue:
          files: ["**/internal/catalogue/**", "!$test"]
          list-mode: lax
          allow: [xhs-mcp/internal/catalogue, xhs-mcp/internal/daemon/, xhs-mcp/internal/content, xhs-mcp/internal/base]
          deny: *ours
        daemon:
          files: ["**/internal/daemon/**", "!$test"]
          list-mode: lax
          allow: [xhs-mcp/internal/daemon, xhs-mcp/internal/site, xhs-mcp/internal/content, xhs-mcp/internal/base]
          deny: *ours
        site:
          files: ["**/internal/site/**", "!$test"]
          list-mode: lax
          allow: [xhs-mcp/internal/site, xhs-mcp/internal/content, xhs-mcp/internal/base]
          deny: *ours
        content:
          files: ["**/internal/content/**", "!$test"]
          list-mode: lax
          allow: [xhs-mcp/internal/content, xhs-mcp/internal/base]
          deny: *ours
        base:
          files: ["**/internal/base/**", "!$test"]
          list-mode: lax
          allow: [xhs-mcp/internal/base, github.com/chromedp/]
          deny: *ours
        sandbox:
          files: ["**/internal/sandbox/**"]
          list-mode: lax
          allow: [xhs-mcp/internal/sandbox, github.com/chromedp/]
          deny: *ours

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines: { max-len: 140, reformat-tags: false }
    goimports:
      local-prefixes: [xhs-mcp]
