#!/usr/bin/env bash
# The format and type checks. Needs shellcheck and npx. Run scripts/run_pyspark_from_build.sh --setup first.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.venv/bin:$PATH

python -m pip install --quiet --requirement scripts/lint-requirements.txt
ruff check .
ruff format --check .
mypy
PYTHONPATH=python lint-imports --no-cache
mkdocs build --strict
find native python/twinudf/compiler/device -type f ! -name '*.txt' -print0 | xargs -0 clang-format --dry-run --Werror
mvn -B -q com.spotify.fmt:fmt-maven-plugin:check
mvn -B -q -f yarn com.spotify.fmt:fmt-maven-plugin:check
shellcheck .ci/run scripts/*.sh
npx --yes dockerfile-utils@0.16.3 lint Dockerfile
