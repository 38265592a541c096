version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        # Reports and messages are written to buffers, or to a stream whose failure cannot be told to anyone.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      # Cognitive rather than cyclomatic complexity, so that a flat switch over opcodes or queries counts once.
      min-complexity: 30
    gocritic:
      disabled-checks:
        # It fires on the pointer checks that cgo writes around calls into C.
        - dupSubExpr
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # The generated glue needs every entry point to return an error.
      - path: internal/api/
        linters: [unparam]
        text: is always nil

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - vitro
