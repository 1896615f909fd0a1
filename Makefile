.PHONY: build test lint lint-js api api-baseline e2e

build:
	go build -o bin/meanwhile ./cmd/meanwhile

test:
	go test ./...

lint: lint-js api
	"$$(scripts/tool golangci-lint)/golangci-lint" run ./...
	GOOS=darwin go vet ./cmd/...
	GOOS=windows go vet ./cmd/...

lint-js:
	scripts/need npm
	scripts/lint-js

api:
	scripts/api

api-baseline:
	scripts/api record

# RUN=pattern selects tests. They mostly wait on a harness, so several run at once.
e2e:
	scripts/need tmux npm chromium
	go test -tags e2e -count=1 -parallel 3 -timeout 20m -run '$(RUN)' ./e2e
