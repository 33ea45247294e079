#!/usr/bin/env bash
# Runs the tests on the oldest or the newest Python, Java, Spark and pandas that twinudf supports.
# It installs them under .toolchain with micromamba, and uses the jars and library of the main build.
set -euo pipefail
cd "$(dirname "$0")/.."
case ${1:-} in
  oldest)
    programs=(python=3.10 openjdk=11)
    libraries=(pyspark==3.5.0 'pandas==2.2.*')
    ;;
  newest)
    programs=(python=3.14 'pytorch=*=cpu*') # PyPI's PyTorch would bring gigabytes of CUDA
    libraries=(pyspark==4.3.0 'pandas>=3')
    ;;
  *) echo "usage: $0 oldest|newest [--setup | PYTEST ARGS]" >&2 && exit 2 ;;
esac
folder=$PWD/.toolchain/$1
python=$folder/bin/python
shift

wanted="${programs[*]} ${libraries[*]} $(cksum pyproject.toml) $PWD"
if ! grep -qxF "$wanted" "$folder/twinudf.stamp" 2>/dev/null; then
  command -v micromamba >/dev/null || { echo "$0: micromamba is missing. Install it." >&2 && exit 1; }
  rm -rf "$folder"
  micromamba create --quiet --yes --no-pyc --prefix "$folder" --override-channels --channel conda-forge \
    uv "${programs[@]}"
  # Unlike pip, uv installs what a project needs without building the project.
  "$folder/bin/uv" pip install --quiet --python "$python" --requirement pyproject.toml --extra test \
    "${libraries[@]}"
  echo "$PWD/python" >"$("$python" -c 'import site; print(site.getsitepackages()[0])')/twinudf.pth"
  # PyPI's wheels would load the system's C++ library, which is too old for conda-forge's PyTorch.
  mkdir "$folder/c++" && ln -s "$folder"/lib/lib{stdc++.so.6,gcc_s.so.1} "$folder/c++"
  echo "$wanted" >"$folder/twinudf.stamp"
fi
[[ ${1:-} != --setup ]] || exit 0

scripts/run_pyspark_from_build.sh --setup
unset SPARK_HOME PYSPARK_PYTHON PYSPARK_DRIVER_PYTHON
[[ ! -d $folder/lib/jvm ]] || export JAVA_HOME=$folder/lib/jvm PATH=$folder/lib/jvm/bin:$PATH
export LD_LIBRARY_PATH=$folder/c++${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
exec "$python" -m pytest "$@"
