.PHONY: build test lint lint-js api api-baseline cross e2e e2e-upgrade race fuzz bench dist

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
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/meanwhile
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/meanwhile

# RUN=pattern selects tests.
e2e:
	scripts/e2e -run '$(RUN)'

# It needs the history back to release 0.1.0, so CI does not run it.
e2e-upgrade:
	scripts/e2e -tags e2e,upgrade -run OldProgram

# go vet has nothing to add here, and would go through every dependency again.
# By default a process sleeps for a second as it exits, and the tests start hundreds.
race:
	scripts/need gcc
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -vet=off -timeout 20m ./...

# FUZZTIME is for each target.
fuzz:
	scripts/fuzz

# Built without cgo, as the release is.
bench:
	scripts/need tmux npm
	CGO_ENABLED=0 go run ./bench
	CGO_ENABLED=0 go test -tags e2e ./e2e -run '^$$' -bench IdleSessions -benchtime 1x
	CGO_ENABLED=0 go test -tags e2e ./e2e -run '^$$' -bench ClaudeCalls -benchtime 9x
	CGO_ENABLED=0 go test -p 1 ./internal/view/tui ./internal/view/web ./internal/daemon/fleet ./internal/cli/stepscmd -run '^$$' -bench .

dist:
	scripts/dist
