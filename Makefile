PYTHON ?= python3
BIN := .venv/bin
# NumPy's threads would spin beside the other tests.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist worksteal

.PHONY: play test test-slow lint benchmarks

play: .venv/.play
	@$(BIN)/python -m harness sweep studies/first.toml > /dev/null
	@$(BIN)/python -m harness compare logs/first --brief --plots logs/first-plots
	@echo "To see every turn and every notebook: $(BIN)/harness view logs/first"

test: .venv/.dev
	$(PYTEST) -m "not slow"

test-slow: .venv/.examples
	$(PYTEST) -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.play: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q harness
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q harness
	touch $@ .venv/.play

.venv/.examples: .venv/.dev
	$(BIN)/python -m pip install --quiet --editable ".[dev,examples]"
	touch $@
