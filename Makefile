GO ?= go
BINARY := bin/continuous-refactoring

.PHONY: build test test-race test-kills test-runners lint lint-probes demo install bench test-agents dist

build:
	$(GO) build -o $(BINARY) .

install:
	$(GO) install .

# Many tests wait on a child process, so more run at once than there are cores.
test:
	$(GO) test -count=1 -parallel=8 $(TESTFLAGS) ./...

# Needs a C compiler. Of the binary's tests, it takes those with several workers or with signals.
test-race:
	$(GO) test -race -short -count=1 $(TESTFLAGS) ./...
	$(GO) test -race ./internal/e2e -count=1 -parallel=8 $(TESTFLAGS) -run 'Worker|Queue|Signal|Concurrent|Conflict|Verdict|Together|SideBySide|AnotherAgent|FindTakes'

# Needs pytest and node on PATH, and NODE_MODULES to name a node_modules with jest and vitest.
test-runners:
	$(GO) test ./internal/e2e -count=1 -parallel=4 -timeout 40m -run 'Runner|Import' $(TESTFLAGS) -runners go,python,javascript -node-modules '$(NODE_MODULES)'

# Kills runs at every step and at seeded moments, and sees that the next one recovers.
test-kills:
	$(GO) test ./internal/e2e -count=1 -timeout 60m -run 'TestKills|TestACrashAtAnyStep' -kills $(or $(KILLS),1000)

lint:
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	$(GO) vet ./...
	GOOS=darwin $(GO) vet ./...
	staticcheck ./...

# Needs ruff and mypy on PATH, and a NODE_MODULES with what .ci/package.json lists.
lint-probes:
	ruff check --no-cache --config .ci/ruff.toml internal
	ruff format --no-cache --config .ci/ruff.toml --check internal
	for file in $$(find internal -name '*.py' -not -path '*/zzdriver/*' -not -path '*_probe/*'); do mypy --strict --cache-dir=/dev/null $$file || exit; done
	NODE_PATH='$(NODE_MODULES)' '$(NODE_MODULES)/.bin/eslint' --config .ci/eslint.config.cjs agent internal
	'$(NODE_MODULES)/.bin/tsc' --project .ci/tsconfig.json --typeRoots '$(NODE_MODULES)/@types'

demo: build
	@sh testdata/demo/demo.sh "$(CURDIR)/$(BINARY)"

bench:
	$(GO) test -p 1 ./internal/e2e ./internal/guard ./internal/confine -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m

# Needs codex, claude, opencode and rg on PATH, but no login: they talk to a mock model.
test-agents:
	$(GO) test ./internal/realagents -count=1 -v $(TESTFLAGS) -real-agents

dist:
	$(GO) run ./internal/dist
