GO ?= go
BINARY := bin/continuous-refactoring
# The race detector needs cgo and a C compiler.
RACE = $(shell [ "$$($(GO) env CGO_ENABLED)" = 1 ] && command -v "$$($(GO) env CC)" >/dev/null && echo -race)

.PHONY: build test lint demo install bench test-agents dist

build:
	$(GO) build -o $(BINARY) .

install:
	$(GO) install .

# Many tests wait on a child process, so more run at once than there are cores.
test:
	$(GO) test $(RACE) -count=1 -parallel=8 $(TESTFLAGS) ./...

lint:
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	$(GO) vet ./...
	GOOS=darwin $(GO) vet ./...
	staticcheck ./...

demo: build
	@sh testdata/demo/demo.sh "$(CURDIR)/$(BINARY)"

bench:
	$(GO) test -p 1 ./internal/e2e ./internal/guard ./internal/confine -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m

# Needs codex and claude on PATH, but no login: they talk to a mock model.
test-agents:
	$(GO) test ./internal/realagents -count=1 -v $(TESTFLAGS) -real-agents

dist:
	$(GO) run ./internal/dist
