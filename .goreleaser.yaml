# Run through `make dist`, which sets the variables and skips each package manager that lacks one. Nothing is published.
version: 2
project_name: xhs-mcp

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/xhs-mcp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X xhs-mcp/internal/base/xhs.Version={{ .Version }}"]
    hooks:
      post: node packaging/bundle.js "{{ .Path }}" {{ .Os }} {{ .Version }} dist/xhs-mcp_{{ .Version }}_{{ .Os }}_{{ .Arch }}.mcpb

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, NOTICES.md, README*.md, docs/*, examples/post.md, plugin/skills/*/SKILL.md]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.mcpb

scoops:
  - description: &description "{{ .Env.DESCRIPTION }}"
    homepage: &homepage "{{ .Env.HOMEPAGE }}"
    # Scoop's field takes no template. A test compares this with NOTICES.md.
    license: &license Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND LGPL-3.0-or-later AND MIT AND MIT-0 AND OFL-1.1
    url_template: &url "{{ .Env.DOWNLOAD_URL }}/{{ .ArtifactName }}"
    skip_upload: true

winget:
  - publisher: "{{ .Env.OWNER }}"
    short_description: *description
    homepage: *homepage
    license: *license
    url_template: *url
    repository: { name: winget-pkgs } # Required, though nothing is uploaded.
    skip_upload: true

homebrew_casks:
  - description: *description
    homepage: *homepage
    url: { template: *url }
    hooks:
      post:
        # The program is not signed, so macOS refuses to run a quarantined copy.
        install: |
          system_command "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "#{staged_path}/xhs-mcp"] if OS.mac?
    repository: { name: homebrew-tap } # Required, though nothing is uploaded.
    skip_upload: true

changelog:
  disable: true

release:
  disable: true
