# Each target installs what it needs into .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BUILD ?= _build

BIN := $(VENV)/bin
SPHINX_OPTIONS := -W -j auto -c . -d $(BUILD)/doctrees book $(BUILD)/html
# Pages and tests already run one to a core.
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1

.PHONY: html test test-browser lint bench mutate serve clean
.PRECIOUS: $(VENV)/.installed-%

html: $(VENV)/.installed-book  ## Run the cells, check the lines, write _build/html
	$(ONE_THREAD) $(BIN)/sphinx-build $(SPHINX_OPTIONS)

test: $(VENV)/.installed-test  ## Tests, doctests and line checks
	$(ONE_THREAD) $(BIN)/pytest -q -n auto --dist loadfile

test-browser: html $(VENV)/.installed-browser  ## Try the built site; needs Chromium and npm
	$(ONE_THREAD) $(BIN)/pytest -q -n auto tests/browser

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.installed-bench  ## Time the library and the site beside their peers
	$(BIN)/python -m tests.benchmarks $(ARGS)

mutate: $(VENV)/.installed-test  ## Plant slips in the book and count those that are caught
	$(ONE_THREAD) $(BIN)/python -m tests.mutation $(ARGS)

serve: $(VENV)/.installed-serve  ## Preview on http://127.0.0.1:8000, rebuilding on each change
	$(ONE_THREAD) $(BIN)/sphinx-autobuild --host 127.0.0.1 --watch prml_companion \
		--re-ignore __pycache__ $(ARGS) $(SPHINX_OPTIONS)

clean:
	rm -rf $(BUILD)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	touch $@
