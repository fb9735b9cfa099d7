# Each target installs what it needs into .venv, and makes that anew if it is broken.
# PYTHON must be 3.15 or later.
PYTHON ?= python3
VENV ?= .venv
BUILD ?= _build

# Windows keeps an environment's programs in Scripts.
SCRIPTS := $(shell $(PYTHON) -c "import os; print('Scripts' if os.name == 'nt' else 'bin')")
BIN = $(VENV)/$(SCRIPTS)
# An environment outlives a change of the default Python, but gives way to one that is named.
ENVIRONMENT := $(PYTHON) .ci/environment.py $(if $(filter file,$(origin PYTHON)),,--this-python)
SPHINX_OPTIONS := -W -j auto -c . -d $(BUILD)/doctrees book $(BUILD)/html
# Pages and tests already run one to a core.
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1

.PHONY: html test test-browser lint bench mutate serve clean distclean FORCE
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
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: $(VENV)/.installed-bench  ## Time the library and the site beside their peers
	$(BIN)/python -m tests.benchmarks $(ARGS)

mutate: $(VENV)/.installed-test  ## Plant slips in the book and count those that are caught
	$(ONE_THREAD) $(BIN)/python -m tests.mutation $(ARGS)

serve: $(VENV)/.installed-serve  ## Preview on http://127.0.0.1:8000, rebuilding on each change
	$(ONE_THREAD) $(BIN)/sphinx-autobuild --host 127.0.0.1 --watch prml_companion \
		--re-ignore __pycache__ $(ARGS) $(SPHINX_OPTIONS)

clean:  ## Remove the built site
	rm -rf $(BUILD)

distclean: clean  ## Remove the environment too
	$(ENVIRONMENT) $(VENV) --remove

$(VENV)/.installed-%: FORCE
	@$(ENVIRONMENT) $(VENV) --install $*
