PYTHON ?= python3
BIN := .venv/bin
PYTHONS := 3.11 3.15
QUICK_TESTS := tests/extract tests/pages tests/test_database.py tests/test_odd_servers.py
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

# $(call need,TEST,PACKAGES): install the Debian packages unless the shell test passes.
define need
@$(1) >/dev/null 2>&1 || { \
	command -v apt-get >/dev/null || { echo "Install this first, then run make again: $(2)"; exit 1; }; \
	$(AS_ROOT) apt-get update -qq && $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $(2); }
endef

.PHONY: demo test lint bench pythons

demo: .venv/installed
	$(BIN)/gluecrawl demo -o demo.csv

test: .venv/installed-dev
	$(call need,(command -v chromium || command -v chromium-browser || command -v google-chrome),chromium)
	$(call need,command -v redis-server,redis-server)
	$(call need,(command -v initdb || ls /usr/lib/postgresql/*/bin/initdb),postgresql)
	$(call need,(command -v xvfb-run || ! command -v apt-get),xvfb xauth)
	$(BIN)/pytest -n auto $(ARGS)

# The demo and a quick part of the tests, on the oldest and the newest Python that the README names.
pythons: $(PYTHONS:%=python-%)

python-%: .venv-%/installed
	.venv-$*/bin/gluecrawl demo -o .venv-$*/demo.csv --db .venv-$*/demo.db
	.venv-$*/bin/pytest -q -n auto $(QUICK_TESTS)

.PRECIOUS: .venv-%/installed
.venv-%/installed: pyproject.toml requirements.txt
	@if python$* -c "import ensurepip" >/dev/null 2>&1; then python$* -m venv .venv-$*; \
	elif command -v micromamba >/dev/null; then micromamba create -qy -p "$(CURDIR)/.venv-$*" -c conda-forge python=$* pip; \
	else echo "Install Python $* or micromamba, then run make again."; exit 1; fi
	.venv-$*/bin/python -m pip install --quiet --editable . babel hypothesis pytest pytest-xdist trustme
	@touch $@

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(call need,command -v chromium,chromium)
	$(call need,command -v redis-server,redis-server)
	$(call need,(command -v nginx || test -x /usr/sbin/nginx),nginx-light)
	$(call need,test -d /usr/share/doc/postgresql-doc-15/html,postgresql-doc-15)
	$(call need,test -d /usr/share/javascript/vue -a -d /usr/share/javascript/lodash,libjs-vue libjs-lodash)
	$(BIN)/python -m compileall -q gluecrawl
	$(BIN)/python -m benchmarks.race $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11))" || { \
		echo "Gluecrawl needs Python 3.11 or later. Name one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	$(call need,$(PYTHON) -c "import ensurepip",python3-venv)
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
