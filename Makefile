PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lab release

run: .venv/installed
	$(BIN)/pcalab demo demo-course

test: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest -n auto --dist loadfile

lab: .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab

# Regenerates the committed release/ and the graded examples.
release: run
	rm -rf release autograded/example-*
	cp -R demo-course/release release
	cd demo-course && tar cf - autograded/example-0[135]/*/*.ipynb | tar xf - -C ..

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@
