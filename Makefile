PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo up test lint soak benchmark

demo: $(INSTALLED)
	@$(BIN)/reputation demo

up: $(INSTALLED)
	@$(BIN)/reputation up

# The stream's tests mostly wait, so three processes share them. Compiling first spares each from doing it.
test: $(INSTALLED)
	@$(BIN)/python -c 'from reputation.scoring.warm_up import warm_up; warm_up()'
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: $(INSTALLED)
	$(BIN)/pytest -m soak -rP --show-capture=stdout tests/stream_app/faults

# For some of its parts: make benchmark ONLY="peers latency"
benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks.stream $(if $(ONLY),--only $(ONLY))

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "installing into .venv, once"
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@
