PYTHON ?= python3
BIN := .venv/bin
export UV_COMPILE_BYTECODE ?= 1

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/namesake --project namesake-demo demo $(ARGS)

test: .venv/installed-dev .venv/browser
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci --error-on-warnings

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Namesake needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: $(BIN)/uv pyproject.toml requirements.txt
	$(BIN)/uv pip install --quiet --python .venv -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/uv pip install --quiet --python .venv -c requirements.txt -e '.[dev]'
	touch $@

# Without any Chromium the browser tests skip, except in CI.
.venv/browser: | .venv/installed-dev
	command -v chromium || command -v chromium-browser || command -v google-chrome || $(BIN)/playwright install chromium || true
	touch $@

node_modules: package.json
	npm install --silent
	touch $@
