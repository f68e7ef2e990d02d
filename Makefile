RUN := scripts/run
PROFILE ?= default

.PHONY: demo test test-windows test-oldest lint bench bench-full zip install env

demo: env
	$(RUN) python scripts/demo.py build/demo

test: env
	$(RUN) python -m pytest --numprocesses 2 --dist worksteal

test-windows: env
	scripts/windows_python -m pytest -p no:cacheprovider tests/core
	$(RUN) python -m pytest tests/platforms

test-oldest:
	scripts/oldest_python -m pytest -p no:cacheprovider tests/core

lint: env zip
	$(RUN) ruff check .
	$(RUN) ruff format --check --quiet .
	$(RUN) mypy
	rm -rf build/unzipped && python3 -m zipfile --extract dist/tweet_atlas.zip build/unzipped
	$(RUN) bandit --quiet --recursive build/unzipped

bench: env
	$(RUN) python tests/benchmarks/speed.py

bench-full: env
	$(RUN) python tests/benchmarks/speed.py --full

zip:
	python3 scripts/make_zip.py dist/tweet_atlas.zip

install: env zip
	$(RUN) python scripts/install.py dist/tweet_atlas.zip "$(PROFILE)"

env:
	@scripts/make_env
