# Each target creates the environment that it needs. `make run` needs no torch.
PYTHON ?= python3
EXTRAS = dev,sb3,dask,crypto,opendp,sklearn
# The tests start many interpreters, and each would compile every import again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: .venv/installed
	.venv/bin/ldp-envs run $(ARGS)

test: .venv-dev/installed
	.venv-dev/bin/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv-dev/installed
	.venv-dev/bin/ruff check
	.venv-dev/bin/ruff format --check
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports --no-logo

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

# TORCH comes first so that it can name a CPU build, which is gigabytes smaller.
TORCH ?= torch==2.13.0
.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --no-compile $(TORCH)
	.venv-dev/bin/pip install --quiet --no-compile --editable ".[$(EXTRAS)]"
	touch $@
