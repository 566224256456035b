# Each target builds .venv first if it has to. Pass flags with ARGS, as in: make run ARGS="--port 9000"
PYTHON ?= python3
# Test processes. Each loads its own models, and 0 runs the tests in pytest's own process.
JOBS ?= 2
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt $(PIP_FLAGS)
NODE_SDK := tests/clients/node_modules/.package-lock.json

.PHONY: run test lint bench dev models

run: .venv/.run
	$(BIN)/guard serve $(ARGS)

# A file's tests stay in one process, so they share its servers. Files keep their order, so that no slow one is last.
test: dev models
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: dev
	$(BIN)/python -m bench.speed $(if $(DATA),--data $(DATA)) $(ARGS)

# Without npm, the tests of the Node SDK are skipped.
dev: .venv/.dev $(if $(shell command -v npm),$(NODE_SDK))

# Fetched and compiled once, rather than by each test process while a request waits.
models: .venv/.models

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "guard needs Python 3.11 or newer: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch .venv/.run $@

.venv/.models: guard/inference/hub.py $(wildcard guard/inference/weights/* guard/inference/compiled/*.py) | .venv/.dev
	$(BIN)/guard download
	touch $@

$(NODE_SDK): tests/clients/package-lock.json
	npm ci --prefix tests/clients --no-audit --no-fund
