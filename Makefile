# Each target makes its environment first: .venv with the versions in constraints.txt, or .venv-lowest.
PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest
PYTEST_ARGS ?= -n 2

.PHONY: run test test-lowest lint reference

run: .venv/installed-run
	$(BIN)/python -m spacy project run train

test: lint
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest $(PYTEST_ARGS)

# Tests with the lowest version of each dependency that pyproject.toml allows.
test-lowest: $(LOWEST)/installed
	OMP_NUM_THREADS=1 $(LOWEST)/bin/python -m pytest $(PYTEST_ARGS)

lint: .venv/installed-dev
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

# Writes docs/reference.md from the docstrings.
reference: .venv/installed-dev
	$(BIN)/python scripts/write_reference.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/installed-run

# The development tools declare no bounds, so they are resolved apart, at the newest versions that fit.
$(LOWEST)/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct \
		--extra dask --extra serve --extra transformers pyproject.toml --output-file $(LOWEST)/lowest.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/lowest.txt --editable ".[dev]"
	touch $@
