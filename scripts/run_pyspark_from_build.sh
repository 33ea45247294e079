#!/usr/bin/env bash
# Sets up and builds whatever is missing or stale, then runs the tests, a job or a shell.
set -euo pipefail

usage() {
  cat <<USAGE
usage: $0 [PYTEST ARGS]          run the tests
       $0 --submit JOB.py ARGS   run a job (options: --submit --help)
       $0 --shell                open pyspark
       $0 --setup                only build and install, into .venv

Needs Python 3.10+, a JDK 17+, Maven and a C++ compiler. Uses SPARK_HOME if it is set.
On Linux the tests and --setup build with CUDA, even with no GPU, unless TWINUDF_BUILD=cpu.
PANDAS=3 runs on that major version of pandas, in place of the one that PySpark supports.
USAGE
}

fail() {
  echo "$0: $1" >&2
  exit 1
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
python=${PYTHON:-python3}
mode=tests
case ${1:-} in
  -h | --help) usage && exit ;;
  --submit | --shell | --setup) mode=${1#--} && shift ;;
esac

[[ $(uname) == Linux || $(uname) == Darwin ]] ||
  fail "twinudf runs on Linux and macOS. On Windows, run this inside WSL."
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
  fail "Python 3.10 or newer is needed. Name one in PYTHON."
for tool in java mvn "${CXX:-c++}"; do
  command -v "$tool" >/dev/null || fail "$tool is missing. Install a JDK 17+, Maven and a C++ compiler."
done

# CUDA and the plugin are large downloads, which a job on a machine with no GPU does not need.
scope=${TWINUDF_BUILD:-}
[[ $scope =~ ^(cpu|full)?$ ]] || fail "TWINUDF_BUILD must be cpu or full, got '$scope'."
asks_for_gpu=false
[[ " $* " != *" --device"[\ =]"gpu "* && " $* " != *" --mig "* && ${TWINUDF_DEVICE:-} != gpu ]] ||
  asks_for_gpu=true
if [[ -z $scope ]]; then
  scope=cpu
  if [[ $(uname) == Linux ]] && { [[ $mode == tests || $mode == setup || $asks_for_gpu == true ]] ||
    [[ -e $root/python/twinudf/lib/twinudf-rapids.jar ]] || nvidia-smi -L &>/dev/null; }; then
    scope=full
  fi
fi

extras=(csv pca)
[[ -n ${SPARK_HOME:-} ]] || extras+=(spark)
[[ $scope != full ]] || extras+=(nvrtc)
if [[ $mode == tests || $mode == setup ]]; then
  extras+=(test)
  if nvidia-smi -L &>/dev/null; then extras+=(cupy); fi
fi

sources=$(cd "$root" && find native udfs scripts pom.xml pyproject.toml python/twinudf/catalogue \
  -type f ! -name '*.pyc' -print0 | sort -z | xargs -0 cksum | cksum)
stamp=$venv/twinudf.stamp

# Kernels for one chip compile fastest. All are for a job that names a GPU, which may be a cluster's,
# and for a checkout that has them already, from such a job or from a release.
if [[ $scope == full && -z ${TWINUDF_BUILD:-}${CUDAARCHS:-} && $asks_for_gpu == false &&
  ! -d $root/.toolchain/release ]] && ! grep -qxF "$sources full  $root" "$stamp" 2>/dev/null; then
  export CUDAARCHS=75-virtual # only PTX, which any chip's driver compiles
  if nvidia-smi -L &>/dev/null; then CUDAARCHS=native; fi
fi

wanted=("$sources $scope ${CUDAARCHS:-} $root" "${extras[@]}")
stale=false
[[ -e $root/python/twinudf/lib/twinudf-cpu.jar ]] || stale=true
[[ $scope != full || -e $root/python/twinudf/lib/twinudf-rapids.jar ]] || stale=true
for line in "${wanted[@]}"; do
  grep -qxF "$line" "$stamp" 2>/dev/null || stale=true
done
if $stale; then
  echo "Building twinudf ($scope) into $venv. The first time takes a few minutes." >&2
  [[ $scope == cpu ]] || echo "That is with CUDA, a download of 1 GB. TWINUDF_BUILD=cpu leaves it out." >&2
  [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
  rm -f "$stamp"
  list=$(IFS=, && echo "${extras[*]}")
  # pip would fetch the libraries only after the build, which leaves a core idle. So Hatch is told
  # to skip the build, which runs beside it. pip is left to finish, so that nothing is half installed.
  HATCH_BUILD_NO_HOOKS=true "$venv/bin/python" -m pip install --quiet --no-compile \
    --editable "${root}[$list]" >&2 &
  installing=$!
  trap wait EXIT
  TWINUDF_BUILD=$scope "$venv/bin/python" "$root/scripts/build_package.py" >&2
  wait "$installing"
  printf '%s\n' "${wanted[@]}" >"$stamp"
fi

if [[ -n ${SPARK_HOME:-} ]]; then # import the PySpark that belongs to it
  for archive in "$SPARK_HOME"/python/lib/*.zip; do
    export PYTHONPATH=$archive${PYTHONPATH:+:$PYTHONPATH}
  done
fi
if [[ -n ${PANDAS:-} ]]; then
  other=$root/.toolchain/pandas-$PANDAS
  [[ -d $other/pandas ]] ||
    "$venv/bin/python" -m pip install --quiet --no-deps --target "$other" "pandas==$PANDAS.*" >&2
  export PYTHONPATH=$other${PYTHONPATH:+:$PYTHONPATH}
fi
case $mode in
  setup) ;;
  tests) # each process has a Spark of some gigabytes
    cd "$root"
    exec "$venv/bin/python" -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile "$@"
    ;;
  *) exec "$venv/bin/python" -m twinudf "$mode" "$@" ;;
esac
