BIN := bin/xhs-mcp
VERSION = $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' internal/base/xhs/version.go)

.PHONY: run dev demo build browser test faults scenes model fuzz bench soak crash interop lint portable docs clean
.PHONY: dist notices third-party check-packaging check-install clients wine window lan

run: browser ## Serve MCP over HTTP; ARGS adds flags
	$(BIN) mcp --mode http $(ARGS)

dev: browser ## The same, logging each request
	XHS_ENABLE_LOGGING=true $(BIN) mcp --mode http $(ARGS)

demo: browser ## Walk through the tools in the sandbox, as an MCP client
	go run ./examples/demo $(BIN)

build:
	CGO_ENABLED=0 go build -o $(BIN) ./cmd/xhs-mcp

browser: build ## Install a browser if there is none
	@scripts/ensure-browser $(BIN)

# The race detector makes SQLite's engine, the image codecs and the WebAssembly compiler several times slower, so they are built without it.
# List only packages that use no generic code from package sync: the linker may share their copy of it, which causes false reports.
WAZERO_COMPILER = github.com/tetratelabs/wazero/internal/engine/wazevo
NO_RACE_PACKAGES = modernc.org/sqlite/lib image/... compress/... $(WAZERO_COMPILER)/ssa $(WAZERO_COMPILER)/backend/...
# The race detector also turns on slow checks of unsafe pointers, which the rest of SQLite uses heavily.
# These flags go in GOFLAGS, so that they also apply to the binary that test/e2e builds.
RACE_GOFLAGS = $(shell go env GOFLAGS) -gcflags=modernc.org/...=-d=checkptr=0 $(patsubst %,-gcflags=%=-race=false,$(NO_RACE_PACKAGES))
# By default, the race detector sleeps for a second when each package's tests exit.
RACE_TEST = GORACE=atexit_sleep_ms=0 GOFLAGS="$(RACE_GOFLAGS)" go test -race -count=1

# These packages start no goroutines, so their own tests run without the race detector. Other packages' tests still use them with it.
SEQUENTIAL = test/docs $(addprefix internal/,catalogue base/messages base/config base/cookies base/xhs site/wire daemon/insights \
	content/post content/postfile content/markdown content/media/metadata front/setup front/report)
CONCURRENT = $(filter-out $(addprefix xhs-mcp/,$(SEQUENTIAL)),$(shell go list ./...))

# Slow packages are named first, so that none is left running alone at the end.
test: browser
	$(RACE_TEST) -timeout 15m -skip ^TestSlow -p 3 -parallel 4 ./test/e2e/ ./test/model/ ./internal/daemon/console/ $(CONCURRENT)
	CGO_ENABLED=0 go test -count=1 $(addprefix ./,$(SEQUENTIAL))

faults: browser ## Break every kind of write in every known way, and check what the mock site received
	go test -count=1 -run Costly ./internal/content/postfile/
	CGO_ENABLED=0 go test -count=1 -run TestModel ./test/model/ -rapid.checks=100
	$(RACE_TEST) -timeout 40m -tags faults -run TestFault -parallel 4 ./test/e2e/

scenes: browser ## The tests that take too long for `make test`: whole jobs of a creator's, and the unit tests named TestSlow…
	$(RACE_TEST) -run ^TestSlow $(sort $(dir $(shell grep -rl '^func TestSlow' ./internal)))
	$(RACE_TEST) -timeout 40m -tags scenes -run TestScene -parallel 3 ./test/e2e/ ./internal/base/browser/

model: ## By hand: about a million steps of the model test; ARGS adds flags, such as -rapid.seed=N
	go test -count=1 -timeout 2h -run TestModel -v ./test/model/ -rapid.checks=10500 $(ARGS)

FUZZTIME ?= 5m
fuzz: ## Run each fuzz target in turn for FUZZTIME; ARGS adds flags
	@grep -rE --include='*_test.go' -o '^func Fuzz[A-Za-z0-9]+' internal | sort | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $(ARGS) ./$$(dirname $$file) || exit 1; \
	done

bench: browser ## Time each operation beside its floor; needs Linux and an idle machine
	CGO_ENABLED=0 go test -tags bench -run '^$$' -bench . -benchtime 1x -timeout 20m ./test/e2e/
	go test -run '^$$' -bench Render ./internal/content/cards/
	go test -run '^$$' -bench Photos -benchtime 1x ./internal/content/media/heif/

soak: browser ## Ten minutes of mixed calls and faults over every transport; needs Linux
	go test -tags soak -run TestSoak -count=1 -timeout 20m -v ./test/e2e/

crash: browser ## By hand: thirty minutes of writes while processes are killed or frozen and the disk fills; needs Linux and root
	go test -tags crash -run TestCrashes -count=1 -timeout 50m -v ./test/e2e/

interop: browser ## Check against other people's clients and editors; needs Node 22
	cd test/interop && npm ci --no-audit --no-fund
	go test -count=1 -tags interop ./test/interop/
	go test -count=1 -tags interop -run 'TipTap|TestRemote|Accessible|TestViews' ./test/e2e/

clients: browser ## By hand: Codex CLI and Gemini CLI log in and publish, led by a scripted model; needs Node 22
	cd test/clients && npm ci && node agents.js ../../$(BIN)

wine: ## By hand: the Windows build under Wine; the script says what it needs
	test/clients/wine

window: browser ## By hand: tabs behind a minimised window, under Xvfb; the script says what it needs
	test/clients/window

lan: browser ## By hand: a phone link on a local network, in a network namespace of its own; needs Linux, root and iproute2
	test/clients/lan

lint:
	golangci-lint run ./...
	cd packaging/thirdparty && golangci-lint run ./...

portable: ## Vet and build for all three systems
	for os in linux darwin windows; do \
		GOOS=$$os CGO_ENABLED=0 go vet ./... && GOOS=$$os CGO_ENABLED=0 go build ./... || exit 1; \
	done

docs: ## Regenerate docs/reference/tools.md
	go test ./internal/catalogue -run TestReferenceIsCurrent -update

dist: packaging/node_modules ## Every package, in dist/; takes OWNER, NPM_SCOPE and DOWNLOAD_URL, and ARGS for GoReleaser
	VERSION=$(VERSION) node packaging/release.js $(ARGS)

notices: ## Regenerate NOTICES.md
	go -C packaging/thirdparty run . notices

third-party: ## Download or build the embedded decoders, fonts and Temml, and verify them; see docs/development/packaging.md
	go -C packaging/thirdparty run . fetch

check-packaging: packaging/node_modules ## Validate the notices, embedded files, workflow, Compose file, release file and manifests
	go -C packaging/thirdparty test ./...
	go -C packaging/thirdparty run . check
	actionlint .github/workflows/*.yml
	XHS_TOKEN=unused docker-compose config --quiet
	goreleaser check
	packaging/node_modules/.bin/mcpb validate packaging/manifest.json
	node --test packaging/release.test.js

check-install: browser packaging/node_modules ## Build a Linux release, and run the demo from each way of installing it
	scripts/check-install

packaging/node_modules: packaging/package-lock.json
	cd packaging && npm ci

clean:
	rm -rf bin dist .tools packaging/node_modules test/interop/node_modules test/clients/node_modules
