# Needs Go, Python 3 and make. Everything else is installed under .env/ on first use.

PYTHON ?= python3
GOLANGCI_VERSION := v2.15.0
GOLANGCI := .env/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)

export CGO_ENABLED := 0

.PHONY: build env test lint fuzz fuzz-parsers demo bench dist clean

build:
	go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/magicpush ./cmd/magicpush

env: .env/pandas2/ready .env/pandas3/ready .env/numexpr/ready .env/oldest-z3/ready

# -count=1, because Go's test cache cannot see what Python and Z3 read.
test: build env
	MAGICPUSH_TEST_BINARY="$(CURDIR)/bin/magicpush" go test -count=1 -timeout 30m $(ARGS) ./...

lint: $(GOLANGCI) .env/lint/ready .env/pandas3/ready
	go vet ./...
	$(GOLANGCI) run
	.env/lint/bin/ruff check
	.env/lint/bin/mypy

fuzz: build env
	MAGICPUSH_Z3="$(CURDIR)/.env/pandas3/bin/z3" .env/pandas3/bin/python testdata/fuzz/fuzz.py --tool bin/magicpush --count 20000 $(ARGS)

# Go fuzzes one target at a time.
FUZZTIME ?= 1m
fuzz-parsers: env
	set -e; for package in ./frontend/python ./frontend/pandas ./frontend/plan; do \
	  targets=$$(go test -list '^Fuzz' $$package); \
	  for target in $$(echo "$$targets" | grep '^Fuzz'); do \
	    go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
	  done; \
	done

demo: build .env/demo/ready
	MAGICPUSH_Z3="$(CURDIR)/.env/demo/bin/z3" .env/demo/bin/python examples/demo.py bin/magicpush build/demo

bench: build .env/bench/ready
	MAGICPUSH_Z3="$(CURDIR)/.env/bench/bin/z3" .env/bench/bin/python bench/run.py $(ARGS)

dist:
	$(PYTHON) packaging/build_release.py dist $(ARGS)

clean:
	rm -rf bin build dist

.env/%/ready: packaging/envs/%.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit( \
	  "pandas 3 needs Python 3.11 or later, but $(PYTHON) is %d.%d. Name a newer one: make PYTHON=python3.12" % sys.version_info[:2])'
	test -x .env/$*/bin/pip || $(PYTHON) -m venv .env/$*
	.env/$*/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

.env/bench/ready: packaging/envs/pandas3.txt

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
