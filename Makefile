# Pinned tools live outside the checkout, so that every clone shares them.
STATEMEND_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/statemend-tools
override STATEMEND_TOOLS := $(abspath $(STATEMEND_TOOLS))
export STATEMEND_TOOLS

WORKFLOWS = $(shell grep -rlE --include='*.yml' --include='*.yaml' '^ +runs-on:' examples .github 2>/dev/null)

.PHONY: build test tools lint bench

build:
	go build -o statemend .

test: tools
	go test -tags engines -timeout 30m ./...

tools:
	@scripts/tools.sh

lint: tools
	go vet ./...
	go vet -tags engines ./...
	"$(STATEMEND_TOOLS)/bin/golangci-lint" run
	$(if $(WORKFLOWS),"$(STATEMEND_TOOLS)/bin/actionlint" $(WORKFLOWS))

# BENCH passes flags, as in: make bench BENCH='-sizes 1000 -peers 0'. BENCH=-help lists them.
bench: tools
	@go run ./internal/testbed/bench $(BENCH)
