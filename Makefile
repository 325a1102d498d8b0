PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-docker test-model test-slow test-soak bench lint lock

run: .venv/installed
	@$(BIN)/lab run $(ARGS)

test: .venv/installed
	$(BIN)/pytest -q -n 2 --dist loadfile $(ARGS)

# Downloads the local model, and runs it.
test-model: .venv/installed
	$(BIN)/pytest -q -m local_model

# Uses your Docker engine. Without one, root gets a private engine with locally built images.
test-docker: .venv/installed
	$(BIN)/python -m tests.docker.private_engine $(BIN)/pytest -q -m docker tests/docker $(ARGS)

test-slow: .venv/installed
	$(BIN)/pytest -q -n 2 -m slow

test-soak: .venv/installed
	$(BIN)/pytest -q -m soak

bench: .venv/installed
	$(BIN)/python -m benchmarks

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/installed
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --no-header -o requirements.lock

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11")'
	@echo "Installing pinned packages in .venv"
	@test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/python -m pip install -q $$(grep '^uv==' requirements.lock); }
	@$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	@touch $@
