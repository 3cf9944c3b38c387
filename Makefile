PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: study test test-system gpu fuzz lint lint-pages format docs reference install lock fixtures

study: $(INSTALLED)
	$(BIN)/depspectrum run --no-hooks
	@$(BIN)/depspectrum step headline

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile

SYSTEM_TESTS ?= system
test-system: $(INSTALLED)
	$(BIN)/pytest -m '$(SYSTEM_TESTS)' -n 2 --dist loadfile

gpu: $(INSTALLED)
	HF_HUB_OFFLINE=1 $(BIN)/python -m benchmarks.speed --device cuda --parts lstm
	HF_HUB_OFFLINE=1 $(BIN)/pytest -m gpu
	HF_HUB_OFFLINE=1 $(BIN)/python -m benchmarks.estimate --measure

FUZZ_SECONDS ?= 600
fuzz: $(INSTALLED)
	$(BIN)/pip install --quiet atheris
	for reader in conllu word_lines graphs export vectors table untokenised reply; do \
	  $(BIN)/python -m tests.fuzzing $$reader $(FUZZ_SECONDS) || exit; \
	done

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# The pages need no build. Their types are in comments, which this checks.
lint-pages:
	npx --yes --package typescript@5.9 tsc --project src/depspectrum/serving/pages/jsconfig.json

format: $(INSTALLED)
	$(BIN)/ruff format .
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt Snakefile workflow

docs: $(INSTALLED)
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

reference: $(INSTALLED)
	$(BIN)/python docs/generate_reference.py

install: $(INSTALLED)

# The lock file is a list of constraints, so that torch brings the CUDA libraries only if its own
# build needs them.
$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("depspectrum needs Python 3.11 to 3.13: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

# After upgrading packages in .venv, record them. envs/ repeats some of the versions.
lock:
	$(BIN)/pip freeze --exclude-editable | sed -E 's/\+[a-z0-9]+$$//; /^(nvidia|cuda|triton)/d' > requirements.lock

# At a release: what it stores and offers, for the tests of every later one.
fixtures: $(INSTALLED)
	$(BIN)/python -m tests.releases.store
