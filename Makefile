# Needs Go, Python 3 and make. Everything else is installed under .env/ on first use.

PYTHON ?= python3
GOLANGCI_VERSION := v2.15.0
GOLANGCI := .env/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)

# Each environment lists what it wants in NAME.in, and what the tests ran with in NAME.txt.
ENV ?= .env
LIST ?= txt
TEST_ENVS := pandas2 pandas30 pandas3 numexpr oldest-z3 verify postgres lint

export CGO_ENABLED := 0

.PHONY: build env test test-newest pin lint fuzz fuzz-parsers demo bench dist clean

build:
	go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/magicpush ./cmd/magicpush

# The tests start a PostgreSQL server of their own. Where the machine has none, it comes from conda-forge.
INITDB := $(firstword $(shell command -v initdb) $(wildcard /usr/lib/postgresql/*/bin/initdb) $(ENV)/postgres/server/bin/initdb)

env: $(TEST_ENVS:%=$(ENV)/%/ready) $(INITDB) $(ENV)/neovim/bin/nvim

$(ENV)/postgres/server/bin/initdb: | $(ENV)/postgres/ready
	@command -v micromamba >/dev/null || { echo "The tests need PostgreSQL 14 or later: install it, or micromamba."; exit 1; }
	micromamba create --quiet --yes --prefix "$(abspath $(ENV))/postgres/server" --channel conda-forge postgresql

# The test of the language server takes the machine's Neovim if that is new enough.
$(ENV)/neovim/bin/nvim:
	@if nvim --headless -u NONE -i NONE -c 'execute has("nvim-0.11") ? "quit" : "cquit"' 2>/dev/null; then \
	  mkdir -p $(@D) && ln -sf "$$(command -v nvim)" $@; \
	elif command -v micromamba >/dev/null; then \
	  micromamba create --quiet --yes --prefix "$(abspath $(ENV))/neovim" --channel conda-forge nvim=0.12.2; \
	else echo "The tests need Neovim 0.11 or later: install it, or micromamba."; exit 1; fi

# -trimpath shares what the build has compiled, and `make lint` runs vet.
# -count=1, because Go's test cache cannot see what Python and Z3 read.
test: build env
	MAGICPUSH_TEST_ENV="$(abspath $(ENV))" MAGICPUSH_TEST_BINARY="$(CURDIR)/bin/magicpush" go test -trimpath -vet=off -count=1 -timeout 60m $(ARGS) ./...

test-newest:
	rm -rf .env/newest
	$(MAKE) test ENV=.env/newest LIST=in

NAMES ?= $(basename $(notdir $(wildcard packaging/envs/*.in)))
pin:
	rm -rf $(NAMES:%=.env/newest/%)
	$(MAKE) ENV=.env/newest LIST=in $(NAMES:%=.env/newest/%/ready)
	set -e; for name in $(NAMES); do .env/newest/$$name/bin/python -m pip freeze > packaging/envs/$$name.txt; done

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

bench: build .env/bench/ready .env/jobs/ready
	MAGICPUSH_Z3="$(CURDIR)/.env/bench/bin/z3" .env/bench/bin/python bench/run.py $(ARGS)

dist:
	$(PYTHON) packaging/build_release.py dist $(ARGS)

clean:
	rm -rf bin build dist

$(ENV)/%/ready: packaging/envs/%.$(LIST)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit( \
	  "pandas 3 needs Python 3.11 or later, but $(PYTHON) is %d.%d. Name a newer one: make PYTHON=python3.12" % sys.version_info[:2])'
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
