.PHONY: build test lint lint-js api api-baseline cross e2e e2e-all

build:
	go build -o bin/meanwhile ./cmd/meanwhile

test:
	go test ./...

lint: lint-js api
	"$$(scripts/tool golangci-lint)/golangci-lint" run ./...

lint-js:
	scripts/need npm
	scripts/lint-js

api:
	scripts/api

api-baseline:
	scripts/api record

cross:
	GOOS=darwin go vet ./cmd/...
	GOOS=windows go vet ./cmd/...

# RUN=pattern selects tests.
e2e:
	scripts/e2e -run '$(RUN)' -skip "$$(grep -v '^#' e2e/long.txt | paste -s -d '|' -)"

e2e-all:
	scripts/e2e -run '$(RUN)'
