# Each target builds .venv first if it has to. Pass flags with ARGS, as in: make run ARGS="--port 9000"
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
NODE_SDK := tests/clients/node_modules/.package-lock.json

.PHONY: run test lint bench dev

run: .venv/.run
	$(BIN)/guard serve $(ARGS)

test: dev
	$(BIN)/pytest $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: dev
	$(BIN)/python -m bench.speed $(if $(DATA),--data $(DATA)) $(ARGS)

# Without npm, the tests of the Node SDK are skipped.
dev: .venv/.dev $(if $(shell command -v npm),$(NODE_SDK))

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "guard needs Python 3.11 or newer: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch .venv/.run $@

$(NODE_SDK): tests/clients/package-lock.json
	npm ci --prefix tests/clients --no-audit --no-fund
