# Each target creates the environment that it needs. `test-all` and `docs` install torch.
PYTHON ?= python3
# Installed first, so that it can name a CPU build, which is gigabytes smaller.
TORCH ?= torch==2.13.0
PYTEST = pytest -n auto --maxprocesses 4 --dist worksteal
# The tests start many interpreters, and each would compile every import again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all test-lowest lint docs pictures lessons

run: .venv/installed
	.venv/bin/ldp-envs run $(ARGS)

# It ends by listing the tests that took over 5 s, which should be marked slow.
test: .venv-test/installed
	.venv-test/bin/$(PYTEST) -m "not slow" --durations 0 --durations-min 5 $(ARGS)

test-all: .venv-dev/installed
	.venv-dev/bin/$(PYTEST) $(ARGS)

# Old releases call what their own dependencies have since deprecated.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/$(PYTEST) -W ignore::DeprecationWarning @.ci/smoke-tests.txt $(ARGS)

lint: .venv-test/installed
	.venv-test/bin/ruff check
	.venv-test/bin/ruff format --check
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports --no-logo

# Any warning is an error. The manual is then at site/index.html. The lessons that have changed are
# executed, unless you add ARGS="-D run_lessons=0".
docs: .venv-dev/installed
	.venv-dev/bin/sphinx-build -W -E -q docs site $(ARGS)

# Draws the manual's pictures again, from the examples of all pages or of those in ARGS.
pictures: .venv-dev/installed
	.venv-dev/bin/python docs/manual.py $(ARGS)

# Two lessons need more, which `make lessons EXTRAS=crypto,sb3` adds.
lessons: .venv-teach/installed $(patsubst examples/%.py,notebooks/%.ipynb,$(wildcard examples/[0-9]*.py))
	$(if $(findstring sb3,$(EXTRAS)),.venv-teach/$(PIP) $(TORCH))
	$(if $(EXTRAS),.venv-teach/$(PIP) --editable ".[$(EXTRAS)]")
	.venv-teach/bin/jupyter-lab notebooks $(ARGS)

# A notebook is the student's, so only a missing one is written.
notebooks/%.ipynb: | .venv-teach/installed
	@mkdir -p notebooks
	@test -e $@ || .venv-teach/bin/jupytext --quiet --set-kernel python3 --output $@ examples/$*.py

# `installed` is written last. A folder without it is half-made, and is made again from nothing.
define environment
@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("ldp-envs needs Python 3.11 or later, and $(PYTHON) is %d.%d. Name another, as in: make run PYTHON=python3.12" % sys.version_info[:2])'
@test -f $@ && test -x $(@D)/bin/python || $(PYTHON) -m venv --clear $(@D)
endef
PIP = bin/python -m pip install --quiet --disable-pip-version-check
INSTALL = $(@D)/$(PIP)

# If the Python behind an environment is uninstalled, this rule has the environment made again.
.PRECIOUS: %/bin/python
%/bin/python: ;

.venv/installed: pyproject.toml .venv/bin/python
	$(environment)
	$(INSTALL) --editable .
	touch $@

.venv-teach/installed: pyproject.toml .venv-teach/bin/python
	$(environment)
	$(INSTALL) --editable ".[teach]"
	touch $@

.venv-test/installed: pyproject.toml .venv-test/bin/python
	$(environment)
	$(INSTALL) --no-compile --editable ".[dev]"
	touch $@

.venv-dev/installed: pyproject.toml .venv-dev/bin/python
	$(environment)
	$(INSTALL) --no-compile $(TORCH)
	$(INSTALL) --no-compile --editable ".[dev,docs,sb3,dask,crypto,opendp,parquet,sklearn]"
	touch $@

.venv-lowest/installed: pyproject.toml .venv-lowest/bin/python
	$(environment)
	$(@D)/bin/python .ci/lowest.py > $(@D)/lowest.txt
	$(INSTALL) --no-compile -r $(@D)/lowest.txt --editable . hypothesis "pytest>=8.2" pytest-xdist
	touch $@
