ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

.PHONY: run test test-slow lint bench

# Serves if DISCORD_TOKEN is set, and plays the sandbox if not. Options go in ARGS.
run: .venv/.installed
	@$(BIN)/python run.py $(ARGS)

test: .venv/.installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

# Faults in the real process, the browser and other slow tests. tests/conftest.py lists them.
test-slow: .venv/.installed-dev
	$(PYTEST) -m slow $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports

# The model against the baseline. See docs/speed.md.
bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.model $(ARGS)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.installed: setup.cfg constraints.txt | .venv/pyvenv.cfg
	@echo "Installing into .venv. The first time, this compiles llama.cpp, which takes minutes." >&2
	@$(PIP) --editable . >&2
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(PIP) --editable ".[dev]"
	@touch $@
