PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint lock messages

demo: .venv/runtime
	$(BIN)/python manage.py demo $(ARGS)

test: .venv/development
	$(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins every package anew after a change to the ranges. ARGS=--upgrade moves them to their newest versions.
lock: .venv/development
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" requirements-dev.txt -o requirements.lock $(ARGS)

# Updates and compiles one app's Chinese text: make messages APP=rules/inventory
messages:
	cd $(APP) && mkdir -p locale && \
	$(CURDIR)/$(BIN)/django-admin makemessages -l zh_Hans --no-location --no-obsolete --no-wrap \
		$(if $(filter rules,$(APP:/=)),--ignore inventory) && \
	msgfmt --check-format -o locale/zh_Hans/LC_MESSAGES/django.mo locale/zh_Hans/LC_MESSAGES/django.po

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/runtime: requirements.txt requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c requirements.lock -r requirements.txt
	@touch $@

.venv/development: requirements.txt requirements-dev.txt requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c requirements.lock -r requirements-dev.txt
	@touch $@
