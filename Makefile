PYTHON ?= python3
CRAWL ?= data/crawl
GRAPHS ?= data/graphs
REPRODUCTION ?= data/reproduction
SITES ?= data/sites
BENCH ?=
FORCE ?=

RUN := .venv/bin/python -m
INSTALL := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PINS := pyproject.toml constraints.txt

.PHONY: install demo dataset reproduce test lint bench weights pretrained test-loaders

install: .venv/.development

demo: .venv/.installed
	$(RUN) crawler.demo

dataset: .venv/.installed
	.venv/bin/linkroles build "$(CRAWL)" --out "$(GRAPHS)" $(if $(FORCE),--force)

reproduce: .venv/.installed
	.venv/bin/linkroles reproduce "$(GRAPHS)" --out "$(REPRODUCTION)" $(if $(FORCE),--force)

test: .venv/.development
	$(RUN) pytest --numprocesses auto --dist loadfile

test-loaders: .venv-bench/.installed
	.venv-bench/bin/python -m pytest tests/dataset/test_other_libraries.py

lint: .venv/.development
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy

bench: .venv/.development .venv-bench/.installed
	$(RUN) benchmarks $(BENCH)

weights: .venv/.installed
	$(RUN) benchmarks.reference

pretrained: .venv/.installed
	$(RUN) benchmarks.sites "$(SITES)"
	$(RUN) benchmarks.pretrained "$(SITES)"

.venv/.installed: $(PINS)
	$(PYTHON) -m venv .venv
	.venv/bin/python $(INSTALL) --editable .
	touch $@

.venv/.development: .venv/.installed
	.venv/bin/python $(INSTALL) --editable ".[dev,ray,render]"
	touch $@

# The peers live apart: they bring pandas, which pyarrow would then import in our own commands.
.venv-bench/.installed: $(PINS)
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python $(INSTALL) --editable ".[bench]"
	touch $@
