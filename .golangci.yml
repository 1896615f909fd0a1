version: "2"
run:
  build-tags: [e2e, upgrade]
linters:
  default: standard
  enable: [errorlint, misspell, revive, unconvert]
  settings:
    misspell:
      mode: restricted
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
