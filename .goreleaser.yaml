version: 2
project_name: ceconv

# The programs that ceconv pack puts in a package, for every platform.
before:
  hooks:
    - go run ./cmd/build-runtime -whole -version v{{ .Version }} runtime

builds:
  - main: ./cmd/ceconv
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/ceconv/ceconv/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: ceconv
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, CONTRIBUTING.md, docs, plugins, .claude-plugin, "runtime/*/ceconv-hooks*"]
  - id: runtime
    meta: true
    formats: [tar.gz]
    name_template: "{{ .ProjectName }}_{{ .Version }}_runtime"
    files: [LICENSE, "runtime/*/*"]

checksum:
  name_template: checksums.txt

release:
  draft: true
