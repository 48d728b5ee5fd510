version: "2"

run:
  timeout: 10m
  allow-parallel-runners: true

linters:
  default: standard
  settings:
    staticcheck:
      dot-import-whitelist:
        - github.com/parley/parley/internal/apptest
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
