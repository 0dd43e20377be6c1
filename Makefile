PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
KERNEL_TESTS = tests/kernels tests/entities tests/text/test_splitting.py tests/learn/test_*search.py
# Installing compiles the kernels, so a change to one calls for a new install.
BUILT_FROM = pyproject.toml scripts/build_kernels.py $(wildcard patternner/kernels/*/*.py)

.PHONY: demo test test-checked lint

demo: $(VENV)/has-patternner
	$(BIN)/patternner mine --support 5 --conf 0.5
	$(BIN)/patternner annotate --model mined_rules/sample data/demo.txt

test: $(VENV)/has-test $(VENV)/has-browser
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

test-checked: $(VENV)/has-test
	rm -rf build/checked && mkdir -p build/checked
	cp -R patternner scripts tests pyproject.toml build/checked
	ln -s ../../data ../../grammars ../../mined_rules build/checked
	cd build/checked && $(abspath $(BIN))/python scripts/build_kernels.py --checked
	cd build/checked && PYTHONPATH=. $(abspath $(BIN))/python -m pytest --numprocesses 2 $(KERNEL_TESTS)

lint: $(VENV)/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Each has-* file records an install, so that it is repeated only when it must be.
$(VENV)/has-patternner: $(BUILT_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/has-%: $(BUILT_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
