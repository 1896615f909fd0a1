.PHONY: build test lint lint-js api api-baseline cross e2e e2e-all race fuzz bench dist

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

race:
	go test -race ./...

# FUZZTIME is for each target.
fuzz:
	scripts/fuzz

# Built without cgo, as the release is.
bench:
	CGO_ENABLED=0 go run ./bench
	scripts/need tmux npm
	CGO_ENABLED=0 go test -tags e2e ./e2e -run '^$$' -bench ClaudeCalls -benchtime 7x

dist:
	scripts/dist
